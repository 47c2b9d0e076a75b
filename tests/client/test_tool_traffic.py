"""Tool calls in a history teach lessons, and a tool's JSON has limits."""

import inspect
import json
import textwrap

import pytest

from memweir import InvalidInputError, Memweir

ERROR = "npm ERR! ERESOLVE unable to resolve dependency tree"
RUNS = [
    ("npm install", ERROR),
    ("ls", "package.json"),
    ("npm install --force", "added 12 packages"),
]


def chat(id, command, output):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return [
        {"role": "assistant", "tool_calls": [{"id": id, "function": function}]},
        {"role": "tool", "tool_call_id": id, "content": output},
    ]


def responses(id, command, output):
    arguments = json.dumps({"command": command.split()})
    return [
        {"type": "reasoning", "id": f"r{id}", "summary": []},
        {"type": "function_call", "call_id": id, "name": "shell", "arguments": arguments},
        {"type": "function_call_output", "call_id": id, "output": output},
    ]


def anthropic(id, command, output):
    call = {"type": "tool_use", "id": id, "name": "bash", "input": {"command": command}}
    failed = output == ERROR
    said = output.removeprefix("npm ERR! ") if failed else ""
    result = {"type": "tool_result", "tool_use_id": id, "content": said, "is_error": failed}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


def history(shape, runs=RUNS):
    return [message for at, run in enumerate(runs) for message in shape(f"c{at}", *run)]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Memweir(tmp_path_factory.mktemp("data")) as opened:
        yield opened


@pytest.mark.parametrize("shape", [chat, responses, anthropic])
def test_a_failed_call_and_its_fix_are_one_lesson(client, shape):
    user = shape.__name__
    client.add_messages(history(shape), user_id=user, session_id="s1")
    assert client.add_messages(history(shape), user_id=user, session_id="s1") == []
    [lesson] = client.memories(user_id=user, kind="skill")
    assert lesson.steps == ["`npm install --force`"] and "ERESOLVE" in lesson.text
    for query in ("I get ERESOLVE again", "Install the packages with npm"):
        assert "npm install --force" in client.recall(query, user_id=user).text


def test_a_result_is_paired_with_a_call_that_was_added_before(client):
    for message in history(chat):
        client.add_messages([message], user_id="singly", session_id="s1")
    assert len(client.memories(user_id="singly", kind="skill")) == 1


def test_another_command_that_works_is_no_fix(client):
    runs = [("make test", "3 failed, 9 passed"), ("make lint", "ok"), ("git status", "clean")]
    client.add_messages(history(chat, runs), user_id="other", session_id="s1")
    assert client.memories(user_id="other", kind="skill") == []


def test_erasing_a_failure_takes_its_words_out_of_the_lesson(client):
    receipts = client.add_messages(history(chat), user_id="erased", session_id="s1")
    client.erase(user_id="erased", event_id=receipts[1].event_id)
    client.add_messages(history(chat), user_id="erased", session_id="s1")
    assert "ERESOLVE" not in str(client.export(user_id="erased"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a":' * 40 + "1" + "}" * 40, "nested more than 32"),
        (json.dumps({"n": [0] * 2001}), "more than 2000 values"),
    ],
    ids=["deep", "large"],
)
def test_json_past_a_limit_is_refused_and_kept(client, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        client.add(text, user_id="limits", role="tool")
    assert any(cause in row["detail"] for row in client.sql("SELECT detail FROM dead_letters"))
    turn = {"role": "tool", "content": text}
    assert client.add_messages([turn], user_id="limits", session_id=cause)[0].decisions


@pytest.mark.parametrize("wrapping", ["{}", "```python\n{}\n```"])
def test_pasted_code_leaves_only_episodes(client, wrapping):
    code = inspect.getsource(textwrap.TextWrapper)[:7000]
    decisions = client.add(wrapping.format(code), user_id="coder").decisions
    assert {one.memory.kind for one in decisions} == {"episode"}
    assert "pending" not in {one.outcome for one in decisions}
