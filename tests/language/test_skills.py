import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memweir.language.extract.actions import observed_candidates
from memweir.language.skills.procedures import skill_candidate, skill_spans, transfer
from memweir.schemas.event import Event

GIT = (
    "To publish a change with Git: first get the latest work with `git pull`, then record the"
    " change with git commit -a, then run `git push`."
)
GIT_ZH = "用Git提交代码：先用`git pull`拉取最新代码，再用git commit记录修改，最后用`git push`推送。"


def skill(text, **fields):
    return skill_candidate(text, Event(user_id="ana", text=text, **fields), [])


@pytest.mark.parametrize(
    ("text", "intent", "tool", "steps"),
    [
        (GIT, "publish_change", "Git", 3),
        (GIT_ZH, "提交代码", "Git", 3),
        (
            "To descale the kettle, fill it with vinegar, boil it, and rinse.",
            "descale_kettle",
            None,
            3,
        ),
        ("How to restore:\n1. Stop it, gently\n2. Run `borg extract a,b`", "restore", "borg", 2),
        ("发布版本的步骤是先跑测试，然后用docker打包", "发布版本", "docker", 2),
    ],
)
def test_a_procedure_gives_its_task_tool_and_steps(text, intent, tool, steps):
    found = skill(text)
    assert (found.intent, found.tool, len(found.steps), found.lesson) == (
        intent,
        tool,
        steps,
        False,
    )


@pytest.mark.parametrize(
    "text",
    [
        "To search, use `ripgrep` instead of grep from now on.",
        "搜索代码别再用grep了，改用ripgrep",
        "Forget `grep`; I now search with `ripgrep`.",
        "grep太慢了，搜索改为ripgrep",
    ],
)
def test_a_better_way_names_the_new_tool(text):
    assert (skill(text).tool, skill(text).revises) == ("ripgrep", True)


@pytest.mark.parametrize(
    "text", ["On staging Helm times out unless you wait longer.", "教训：Helm在测试集群上会超时"]
)
def test_a_lesson_is_tied_to_its_tool(text):
    assert (skill(text).tool, skill(text).lesson) == ("Helm", True)


def test_the_event_s_action_names_the_task():
    found = skill(GIT, action={"intent": "ship", "tool": "git"})
    assert (found.intent, found.tool) == ("ship", "git")


@pytest.mark.parametrize(
    ("text", "query", "kept"),
    [
        (
            GIT,
            "Publish my change with SVN",
            "get the latest work, then record the change, then push",
        ),
        (GIT, "svn: how do I publish?", "Learned with Git"),
        (GIT, "we use sapling here, how do I publish?", "Learned with Git"),
        (GIT, "Publish my change in SourceTree", "Learned with Git"),
        (GIT_ZH, "sapling怎么提交代码", "记录修改"),
        (GIT_ZH, "用svn怎么提交代码", "先拉取最新代码，再记录修改，最后推送"),
    ],
)
def test_another_tool_gets_the_steps_without_the_commands(text, query, kept):
    carried = transfer(skill(text), query)
    assert kept in carried
    assert not re.search("git [a-z]|`", carried.lower())


@pytest.mark.parametrize(
    "query",
    [
        "Publish with Git",
        "Publish my change",
        "Publish my npm app",
        "Publish my change in Leeds",
        "What do I use to publish?",
        "push怎么做",
    ],
)
def test_nothing_is_dropped_when_no_other_tool_is_asked_for(query):
    assert transfer(skill(GIT), query) is None


def test_a_procedure_over_several_sentences_is_one_skill():
    sentences = [
        "Hi.",
        "To deploy:",
        "1. Lint.",
        "2. Push.",
        "Then wait.",
        "Lesson: be calm.",
        "Bye.",
    ]
    text = "\n".join(sentences)
    spans = [(text.index(one), text.index(one) + len(one)) for one in sentences]
    teaches = [False, False, True, False, False, True, False]
    assert skill_spans(text, spans, teaches) == [[1, 2, 3, 4], [5]]


@pytest.mark.parametrize(
    ("action", "seen"),
    [
        ({"params": {"celsius": 16}}, [("policy", "set it with ac: celsius 16", None)]),
        ({"outcome": "OK"}, [("skill", "set it with ac", "success")]),
        ({"outcome": "失败", "params": {"on": True}}, [("skill", "set it with ac", "failure")]),
        (
            {"outcome": "success", "params": {"on": True}},
            [("policy", "set it with ac: on true", None), ("skill", "set it with ac", "success")],
        ),
    ],
)
def test_an_action_is_a_sighting_or_a_run(action, seen):
    event = Event(user_id="ana", action={"intent": "set_it", "tool": "ac", **action})
    assert [(one.kind, one.text, one.outcome) for one in observed_candidates(event)] == seen


pieces = st.lists(st.sampled_from(f"{GIT} {GIT_ZH}".split()) | st.text(max_size=3), min_size=1)


@given(pieces.map(" ".join).filter(bool), st.text(min_size=1, max_size=5))
def test_any_text_and_tool_give_steps_from_the_text(text, tool):
    found = skill(text, action={"intent": "x", "tool": tool})
    assert all(step in text for step in found.steps)
    assert transfer(found, "with Zork") is None or tool in transfer(found, "with Zork")
