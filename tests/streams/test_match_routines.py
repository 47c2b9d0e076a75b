import pytest

from memweir.language.skills.procedures import skill_candidate
from memweir.language.text.terms import terms
from memweir.schemas.event import Event
from memweir.streams.stages.match.routines import Earlier, match_skill

PHOTOS = "To resize photos, open each one in GIMP and then export it."
REPORT = "导出报表的步骤：先登录后台，再手动复制到Excel。"


def replaces(old, new):
    first, second = (skill_candidate(t, Event(user_id="ana", text=t), []) for t in (old, new))
    match = match_skill(first, None, None, [])
    earlier = Earlier(first, match, frozenset(terms(old)), None)
    return match_skill(second, None, None, [earlier]).ends == [(match.slot, match.value)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PHOTOS, "Update: to resize photos just run `mogrify -resize`, no need for GIMP."),
        (PHOTOS, "The best way to resize photos is to drop them on the converter."),
        (PHOTOS, "I now resize photos with `vips`."),
        (REPORT, "导出报表不用手动复制了，直接跑`export.py`就行。"),
        (REPORT, "导出报表用脚本更省事，老办法不要了。"),
    ],
)
def test_a_way_worded_as_better_replaces_the_old(old, new):
    assert replaces(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PHOTOS, "To resize photos you can also run `mogrify -resize`."),
        (PHOTOS, "A better way to print photos: order them online."),
        ("To merge in Git, fetch and then rebase.", "The best way to merge in SVN is to update."),
        (REPORT, "导入名单以后改用脚本。"),
    ],
)
def test_another_way_task_or_tool_leaves_it_standing(old, new):
    assert not replaces(old, new)
