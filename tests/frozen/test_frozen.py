"""What users stored with any release opens, whole, in this one, and carries on."""

import gzip
import json
from pathlib import Path

import pytest
from misreading import older_weights

from memweir import ConflictError, Memweir, Settings
from memweir.app.http.tokens import Tokens
from memweir.app.restore import restore
from memweir.schemas.base import FORMAT_VERSION

FOLDERS = sorted(Path(__file__).parent.glob("[0-9]*/"))
FOR_EVER = Settings(limits={"dead_letter_days": 100_000})


def test_every_earlier_format_is_frozen():
    assert {folder.name for folder in FOLDERS} >= set(map(str, range(1, FORMAT_VERSION)))


def thaw(folder, data):
    for packed in folder.glob("*.gz"):
        (data / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def as_then(now, then):
    """`now`, less the fields that later releases added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_then(now[name], value) for name, value in then.items()}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


@pytest.mark.parametrize("source", ["log", "backup"])
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"format {folder.name}")
def test_stored_memory_opens_whole_and_carries_on(folder, source, tmp_path):
    expected, data = thaw(folder, tmp_path), tmp_path
    if source == "backup":
        data = tmp_path / "restored"
        restore(folder / "backup", data, FOR_EVER, no_later_erasures=True)
    with Memweir(data, config=FOR_EVER) as client:
        for user, held in expected["users"].items():
            assert as_then(client.export(user_id=user).model_dump(mode="json"), held) == held
            listed = client.memories(user_id=user, status=None)
            assert {one.id: one.status for one in listed} == {
                one["id"]: one["status"] for one in held["memories"]
            }
        assert [one.value for one in client.memories(user_id="queued")] == ["sesame"]

        card = client.recall("Where do I live?", user_id="ana").text
        assert "Porto" in card and "missing documents" in card and "Leeds" not in card
        assert "张玉" in client.recall("他老婆是谁", user_id="li").text
        assert "90 days" in client.recall("When is a valuation redone?", user_id="li").text

        again = client.add("I live in Leeds.", user_id="ana", id="leeds", time="2023-01-01")
        assert again.decisions[0].policy_version == expected.get("policy", "default-1")
        with pytest.raises(ConflictError):
            client.add("I live in York.", user_id="ana", id="leeds")
        [same] = client.add("I live in Porto.", user_id="ana").decisions
        [moved] = client.add("I live in Ghent.", user_id="ana").decisions
        assert (same.reason, moved.reason) == ("reinforced", "supersedes")
        assert moved.policy_version == "frozen"
        [waiting] = [one for one in client.pending() if one.event_ids == ["waiting"]]
        assert client.approve(waiting.id, reviewer="reviewer").memory.tier == "shared"
        assert client.replay(verify=True).mismatches == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"format {folder.name}")
def test_stored_events_can_be_read_again_and_what_people_decided_stands(folder, tmp_path):
    expected = thaw(folder, tmp_path)
    mistakes = {"I live in Porto.": "ok thanks", "My dentist is Dr Okafor.": "I live in Cork."}
    with older_weights(mistakes), Memweir(tmp_path, config=FOR_EVER) as client:
        assert client.status().notices
        trial = client.replay(reread=True).reread
        applied = client.replay(reread=True, apply=True)
        assert (applied.reread.changed, applied.reread.failed) == (trial.changed, 0)
        assert client.status().notices == []
        now = {one.id: one for one in client.memories(user_id="ana", status=None)}
        for then in expected["users"]["ana"]["memories"]:
            if then["event_ids"][0] in ("approved", "refused", "dentist", "french"):
                assert now[then["id"]].status == then["status"]
            if then["event_ids"] == ["leeds"]:
                assert (then["status"], now[then["id"]].status) == ("superseded", "active")
        assert "Cork" not in {one.value for one in now.values()}
        [habit] = [m for m in expected["users"]["li"]["memories"] if m["reason"] == "learned"]
        assert habit["id"] in {one.id for one in client.memories(user_id="li")}
        assert client.export(user_id="gone").events == []
        assert client.replay().digest == applied.digest


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"format {folder.name}")
def test_stored_tokens_still_sign_in(folder, tmp_path):
    secret = thaw(folder, tmp_path)["token"]
    with Tokens(tmp_path) as tokens:
        token = tokens.find(secret)
    assert (token.name, token.user_id, token.scopes) == ("agent", "ana", ["read"])
