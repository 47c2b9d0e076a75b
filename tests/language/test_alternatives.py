import pytest

from memweir.language.facts.alternatives import are_alternatives


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always give prices in euros.", "Give all prices in US dollars here."),
        ("Keep lines under 80 characters.", "In this repo, keep lines under 120 characters."),
        ("Never exceed 80 columns.", "Never exceed 100 columns."),
        ("Use npm.", "Always use pnpm."),
        ("Call me Sam.", "Call me Dr Lee."),
        ("Keep your answers short.", "Give detailed explanations."),
        ("价格一律用欧元。", "这个项目里价格用人民币。"),
        ("日期写成年月日。", "日期写成月日年。"),
        ("回答尽量简短。", "回复要详细一点。"),
    ],
)
def test_one_choice_made_differently(one, other):
    assert are_alternatives(one, other) and are_alternatives(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always run the tests before committing.", "Always run the linter before committing."),
        ("Always add type hints.", "Always add docstrings."),
        ("Never use eval in scripts.", "Never use sudo in scripts."),
        ("Use npm.", "Use pip."),
        ("Always be polite.", "Always be honest."),
        ("Remind me to stretch.", "Remind me to drink."),
        ("Give prices in euros.", "Give salaries in dollars."),
        ("Keep commit messages short.", "Give detailed explanations."),
        ("提交前先跑测试。", "提交前先跑格式化。"),
        ("", "Use tabs."),
    ],
)
def test_rules_that_can_both_be_followed(one, other):
    assert not are_alternatives(one, other) and not are_alternatives(other, one)
