import json

import pytest

from memweir import IncompatibleError, Settings
from memweir.schemas.ids import owner_of, partition_of
from memweir.schemas.record import DeadLetter, Record
from memweir.schemas.topics import Position
from memweir.streams.log.contract import Entry
from memweir.streams.stages.intake import Intake


def step(value, topic="inbox"):
    value = json.dumps(value).encode() if isinstance(value, dict | list) else value
    return Intake(Settings(), 6).step(Entry(Position(topic, 2, 7), "any key", value, 1e9))


def test_an_event_goes_to_its_users_partition_and_a_redelivery_gets_the_same_record():
    event = {"user_id": 42, "text": "hi", "session_id": "", "time": None}
    [first], [again] = step(event), step(event)
    assert (first.topic, first.partition) == ("events", partition_of(owner_of("default", "42"), 6))
    assert (first.value, first.key != again.key) == (again.value, True)
    record = Record.decode(first.value)
    assert (record.event.session_id, record.timed, record.time.timestamp()) == (None, False, 1e9)


def test_the_partition_hash_never_changes():
    owner = owner_of("default", "ana")
    assert (owner, partition_of(owner, 6)) == ("07af6de4f8c3c14d6115559bd3b94df4", 0)


@pytest.mark.parametrize(
    ("value", "topic", "reason", "cause"),
    [
        (None, "inbox", "empty", "no value"),
        (b"\xff\xfe", "inbox", "not_json", "JSON"),
        (b"[" * 100_000, "inbox", "not_json", "JSON"),
        (b" " * 600_000, "inbox", "too_large", "limits.event_bytes"),
        ([], "inbox", "invalid", "object"),
        ({"user_id": "a", "text": "x", "status": "active"}, "inbox", "invalid", "status"),
        ({"user_id": "a", "text": "x", "scope": {"p": {"q": "r"}}}, "inbox", "invalid", "nested"),
        ({"user_id": "a", "text": "x", "scope": {"p": "q" * 257}}, "inbox", "invalid", "256"),
        ({"user_id": "a", "text": "x", "scope": "atlas"}, "inbox", "invalid", "scope: must be"),
        (
            {"user_id": "a", "text": "x", "scope": {f"k{n}": "v" for n in range(17)}},
            "inbox",
            "invalid",
            "17 keys",
        ),
        ({"user_id": "a", "text": "\ud800"}, "inbox", "not_json", "JSON"),
        ({"user_id": "a", "text": "x", "time": "0001-01-01"}, "inbox", "invalid", "years"),
        (
            {"command": "approve", "user_id": "a", "memory_id": "m"},
            "inbox",
            "misplaced",
            "commands",
        ),
        ({"command": "approve", "user_id": "a"}, "commands", "invalid", "memory_id and reviewer"),
        ({"command": "erase", "user_id": "a", "event_id": ""}, "commands", "invalid", "event_id"),
        ({"command": "erase", "user_id": "a"}, "commands", "not_allowed", "verdicts only"),
        ({"command": "policy", "policy": {"version": "v"}}, "commands", "not_allowed", "policy"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_a_dead_letter_with_its_cause(value, topic, reason, cause):
    [write] = step(value, topic)
    letter = DeadLetter.decode(write.value)
    assert (write.topic, letter.reason, letter.origin) == ("dead-letter", reason, (topic, 2, 7))
    assert cause in letter.detail


def test_an_empty_scope_is_logged_as_none():
    plain = {"user_id": "a", "text": "x"}
    for empty in (None, "", {}, {"project": ""}):
        assert step(plain | {"scope": empty})[0].value == step(plain)[0].value
    assert b"scope" not in step(plain)[0].value


def test_scopes_that_hold_credentials_are_masked_and_stay_apart():
    def stored(scope):
        return Record.decode(
            step({"user_id": "a", "text": "x", "scope": scope})[0].value
        ).event.scope

    first, second = stored({"api_key": "hunter2", "team": 7}), stored({"api_key": "hunter3"})
    assert "hunter" not in str([first, second])
    assert first["api_key"] != second["api_key"]
    assert stored(first) == first == {"api_key": first["api_key"], "team": "7"}


def test_an_erase_marker_holds_no_names():
    [write] = step({"command": "erase", "user_id": "zebedee", "event_id": "quill"}, "operations")
    assert b"zebedee" not in write.value
    assert b"quill" not in write.value


def test_a_policy_goes_whole_to_every_partition():
    writes = step({"command": "policy", "policy": {"version": "v"}}, "operations")
    assert [write.partition for write in writes] == list(range(6))
    assert json.loads(writes[0].value)["command"]["policy"]["evidence"]["min_occasions"] == 3


def test_a_record_from_a_newer_release_halts():
    record = json.loads(step({"user_id": "a", "text": "hi"})[0].value)
    for newer in (record | {"version": 3}, {"version": 3, "shape": "unknown"}):
        with pytest.raises(IncompatibleError, match="Upgrade"):
            Record.decode(json.dumps(newer).encode())
