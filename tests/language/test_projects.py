import pytest

from memweir.language.text.projects import named_in


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("For atlas, use tabs.", "atlas"),
        ("In the Atlas repo our database is Postgres.", "atlas"),
        ("I prefer tabs in the `web-ui` codebase.", "web-ui"),
        ("For project Apollo the deadline is 3 March.", "apollo"),
        ("When I work on kestrel, run the linter first.", "kestrel"),
        ("In osprey we write docs first.", "osprey"),
        ("在 atlas 项目里用制表符。", "atlas"),
        ("atlas仓库的注释用英文。", "atlas"),
        ("在支付项目里，提交信息用英文。", "支付"),
        ("For now, keep it short.", None),
        ("In fact, I prefer tea.", None),
        ("In June, I moved to Porto.", None),
        ("On Mondays, I swim.", None),
        ("In this repo, use tabs.", None),
        ("For every project, use tabs.", None),
        ("Write commit messages in German.", None),
        ("在这个项目里用制表符。", None),
        ("我是IT项目经理。", None),
    ],
)
def test_the_project_that_a_sentence_names(text, name):
    assert named_in(text) == name
