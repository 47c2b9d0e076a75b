"""No credential reaches a file, whichever field or turn it comes in."""

import json

import pytest
from files import holding

from memweir import InvalidInputError, Memweir

MARK = "w4Lnut"
"""Part of every planted credential."""
KEY = f"sk-proj-{MARK}a1B2c3D4e5F6g7H8i9J0"
WORD = f"tq7{MARK}"

CARRIERS = [
    {"location": f"postgres://ana:{WORD}@db.example/shop"},
    {"speaker": f"password={WORD}"},
    {"session_id": KEY},
    {"id": KEY},
    {"signals": {KEY: 1}},
    {"action": {"intent": "call", "params": {KEY: True, "args": ["--password", WORD]}}},
    {"metadata": {KEY: "seen"}},
    {"metadata": {"password": {"value": WORD, "previous": [{"text": WORD + "2"}]}}},
    {"metadata": {"headers": [["Accept", "text/html"], ["X-Api-Key", WORD]]}},
    {"metadata": {"headers": [{"name": "Authorization", "value": WORD}]}},
    {"metadata": {"rawHeaders": ["Accept", "text/html", "Cookie", WORD]}},
    {"metadata": {"auth": ["ana", WORD]}},
    {"text": json.dumps({"headers": [{"name": "X-Api-Key", "value": WORD}]}), "role": "tool"},
]


def test_no_field_of_an_event_a_dead_letter_or_a_command_carries_one_to_the_disk(memory, tmp_path):
    events = [{"user_id": "ana", "text": "I live in Ghent."} | fields for fields in CARRIERS]
    memory.publish(events)
    refused = [event | {"role": "wizard"} for event in events]
    refused += [{"user_id": KEY, "text": "Hello."}, {"user_id": "ana", "text": "Hi.", KEY: 1}]
    with pytest.raises(InvalidInputError):
        memory.publish(refused)
    with pytest.raises(InvalidInputError, match="enant_id is a credential"):
        memory.add("Hello.", user_id="ana", tenant_id=KEY)
    memory.add("Our office is in Leeds.", user_id="ana", share=True)
    memory.approve(memory.pending()[0].id, reviewer=f"token={WORD}")
    memory.end_session(KEY, user_id="ana")
    memory.retract(KEY, user_id="ana")
    assert len(memory.export(user_id="ana").events) == len(events) + 1
    assert len(memory.dead_letters()) == len(refused) + 1
    memory.snapshot(tmp_path / "tables.duckdb")
    assert holding(tmp_path, "Ghent")
    assert holding(tmp_path, MARK) == []


def test_ids_that_hold_a_credential_stay_apart_and_are_found_by_their_own_names(memory):
    one, other, ana = KEY + "1", KEY + "2", {"user_id": "ana"}
    history = [{"role": "user", "content": "How tall is Everest?"}]
    assert [len(memory.add_messages(history, session_id=one, **ana)) for _ in range(2)] == [1, 0]
    for _ in range(2):
        memory.add("How deep is Baikal?", session_id=other, id=other, **ana)

    def recent(session_id):
        return [m.text for m in memory.recall("Hello", session_id=session_id, **ana).recent]

    assert (recent(one), recent(other)) == (["How tall is Everest?"], ["How deep is Baikal?"])
    memory.end_session(one, **ana)
    assert recent(one) == []
    assert len(memory.trace(other, **ana).events) == 1
    assert memory.erase(event_id=other, **ana).events == 1


def test_a_bare_reply_is_masked_across_a_restart_and_when_it_is_sent_again(tmp_path):
    chat = {"user_id": "ana", "session_id": "s"}
    with Memweir(tmp_path) as memory:
        memory.add("What is the password?", role="assistant", **chat)
        memory.add("ORD88421", user_id="ana", session_id="another")
    with Memweir(tmp_path) as memory:
        memory.add("One moment.", **chat)
        with pytest.raises(InvalidInputError):
            memory.publish([{"text": WORD, "role": "wizard", **chat}])
        memory.add(WORD, id="reply", metadata={"typed": WORD}, **chat)
        memory.add("What is the order number?", role="assistant", **chat)
        memory.add("ORD77310", **chat)
        memory.add(WORD, id="reply", metadata={"typed": WORD}, **chat)
        said = [event.text for event in memory.export(user_id="ana").events]
        assert said[1::2] == ["ORD88421", "[masked]", "ORD77310"]
        assert holding(tmp_path, MARK) == []


def test_the_id_of_a_reply_does_not_depend_on_the_credential(memory):
    def reply(user_id, pin):
        chat = {"user_id": user_id, "session_id": "s", "wait": False}
        memory.add_messages([{"role": "assistant", "content": "Please enter your PIN."}], **chat)
        return memory.add_messages([{"role": "user", "content": pin}], **chat)[0].event_id

    assert reply("ana", "4821") == reply("bo", "7703")
