import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memweir.app.importers.messages import events_for
from memweir.schemas.errors import InvalidInputError
from memweir.schemas.ids import derive

BASE = {"user_id": "ana", "tenant_id": "default", "session_id": "s1"}
ROLES = {"u": "user", "a": "assistant", "s": "system"}


def history(words):
    """`u1 a1` is a user's message and a reply."""
    return [{"role": ROLES[word[0]], "content": word} for word in words.split()]


def recorded(*calls):
    events = []
    for call in calls:
        events += events_for(history(call), BASE, ["plain", *(event.id for event in events)])
    assert len({event.id for event in events}) == len(events)
    return " ".join(event.text for event in events)


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        (["u1 a1", "u1 a1", "u1 a1 u2"], "u1 a1 u2"),
        (["u1 a1 u2 a2", "u2 a2 u3", "u3 a3"], "u1 a1 u2 a2 u3 a3"),
        (["s1 u1 a1 u2 a2", "s2 a2 u3", "s3 u3 a3"], "s1 u1 a1 u2 a2 u3 a3"),
        (["s1", "s1", "s1 u1"], "s1 u1"),
        (["u1 a1 u2 a2 u3 a3", "u1 a3 u4"], "u1 a1 u2 a2 u3 a3 u4"),
        (["u1 a1 u2 a2", "u1 a1", "u1"], "u1 a1 u2 a2"),
        (["uyes", "uyes uyes"], "uyes uyes"),
        (["uyes aok", "uyes aok uyes aok"], "uyes aok uyes aok"),
        (["u1 a1", "uyes aok", "u2 aok", "uyes aok"], "u1 a1 uyes aok u2 aok uyes aok"),
        (["uyes a1", "uyes a2"], "uyes a1 uyes a2"),
        (["u1 a1 uyes a2", "uyes"], "u1 a1 uyes a2 uyes"),
        (["u1 a1 u2 a2", "u1 a1 u2 a2b", "u1 a1 u2 a2b u3"], "u1 a1 u2 a2 a2b u3"),
        (["u1 a1 u2 aok", "u1 a1 u2b aok"], "u1 a1 u2 aok u2b aok"),
        (["u1 a1 u2 a2", "asum u2 a2 u3", "asum u2 a2 u3 a3"], "u1 a1 u2 a2 asum u3 a3"),
        (["u2 a2", "u1 a1 u2 a2 u3", "u1 a1 u2 a2 u3 a3"], "u2 a2 u1 a1 u3 a3"),
    ],
)
def test_only_new_turns_are_recorded(calls, expected):
    assert recorded(*calls) == expected


def test_an_erased_turn_does_not_come_back_with_the_history():
    ids = [event.id for event in events_for(history("u1 a1 u2 a2"), BASE, [])]
    del ids[2]
    assert [event.text for event in events_for(history("u1 a1 u2 a2 u3"), BASE, ids)] == ["u3"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["uyes", "uno", "aok"]), min_size=1, max_size=12), st.data())
def test_a_whole_history_is_recorded_once_however_it_repeats_itself(words, data):
    ends = sorted(data.draw(st.lists(st.integers(1, len(words)), max_size=5)))
    assert recorded(*(" ".join(words[:end]) for end in [*ends, len(words)])) == " ".join(words)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["uyes", "uno"]), min_size=1, max_size=8), st.data())
def test_a_trimmed_history_is_recorded_once(answers, data):
    words = [word for at, answer in enumerate(answers) for word in (answer, f"a{at}")]
    calls = []
    for end in range(2, len(words) + 1, 2):
        start = data.draw(st.integers(0, max(0, end - 3)))
        opening = data.draw(st.integers(0, min(start, 2)))
        calls.append(" ".join([*words[:opening], *words[start:end]]))
    assert recorded(*calls) == " ".join(words)


def test_parts_names_tool_calls_and_replies():
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": "x"}}]
    calls = [
        {"id": "1", "type": "function", "function": {"name": "cool", "arguments": '{"to": 16}'}},
        {"id": "2", "type": "function", "function": {"name": "log", "arguments": "{oops"}},
    ]
    said, cool, log, reply = events_for(
        [
            {"role": "user", "name": "Ana", "content": parts},
            {"role": "assistant", "content": None, "tool_calls": calls, "refusal": None},
            {"role": "tool", "tool_call_id": "1", "content": "done"},
        ],
        {**BASE, "location": "home"},
        [],
    )
    assert (said.text, said.speaker, said.location) == ("Look", "Ana", "home")
    assert (cool.action.intent, cool.action.params) == ("cool", {"to": 16})
    assert log.action.params == {"arguments": "{oops"}
    assert (reply.role, reply.text) == ("tool", "done")


def test_tool_traffic_among_the_parts_is_not_the_users_speech():
    call = {"type": "tool_use", "id": "1", "name": "cool", "input": {"to": 16}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": "done"}
    sent = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    cool, reply = events_for(sent, BASE, [])
    assert (cool.action.params, reply.role, reply.text) == ({"to": 16}, "tool", "done")


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("hello", "must be an object"),
        ({"content": "hi"}, "no role"),
        ({"role": "wizard", "content": "hi"}, "'wizard' is not"),
        ({"role": "user", "contnet": "hi"}, "did you mean 'content'"),
        ({"role": "user", "content": {"a": 1}}, "text or a list of parts"),
        ({"role": "user", "content": [{"type": "text"}]}, "needs a string"),
        ({"role": "assistant", "tool_calls": [{}]}, "name of its function"),
        ({"role": "user", "content": "hi", "name": ["x"]}, "speaker"),
    ],
)
def test_a_bad_message_is_named(message, cause):
    with pytest.raises(InvalidInputError, match=rf"messages\[1\]: .*{cause}"):
        events_for([*history("u1"), message], BASE, [])


def login(secret):
    call = {"name": "log_in", "arguments": {"password": secret}}
    return [
        {"role": "system", "content": f"The admin password is {secret}99."},
        {"role": "user", "content": f"My password is {secret}42."},
        {"role": "assistant", "content": "That failed. What is the password?"},
        {"role": "user", "content": secret},
        {"role": "assistant", "function_call": call},
        {"role": "tool", "content": f"password={secret}42", "tool_call_id": "c1"},
        {"role": "user", "content": "Ghent"},
    ]


def added(*calls):
    events = []
    for call in calls:
        events += events_for(call, BASE, [event.id for event in events], events)
    return [event.id for event in events]


@pytest.mark.parametrize("window", [1, 2, 3, 7])
def test_no_id_tells_two_passwords_apart_and_each_turn_is_added_once(window):
    chat = login("sunshine")
    calls = [chat[max(0, end - window) : end] for end in range(1, len(chat) + 1)]
    twice = [call for call in calls for _ in range(2)]
    assert added(*twice, chat) == added(login("daffodil"))


def test_a_history_whose_ids_hash_its_passwords_is_not_added_again():
    chat = login("sunshine")[1:4]
    marks = [derive(one["role"], None, None, one["content"], size=8) for one in chat]
    ids = [f"turn-{derive('s1', size=6)}-{at}-{mark}" for at, mark in enumerate(marks)]
    assert events_for(chat, BASE, ids) == []
    [again] = events_for([*chat, chat[0]], BASE, ids)
    assert marks[0] not in again.id
    assert events_for([*chat, chat[0]], BASE, [*ids, again.id]) == []
