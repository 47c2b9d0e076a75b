import gzip
import shutil

import pytest
from broker import kafka_settings
from files import holding
from pydantic_core import to_json
from workers import Workers

from memweir import ConflictError, IncompatibleError, InvalidInputError, Memweir, Settings
from memweir.app import calls
from memweir.app.restore import restore
from memweir.language.model.encoder import Encoder


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A log with a verdict, a retraction, an erasure, a policy and a dead letter, backed up.

    It goes on to erase more, and is then lost with its register, as on another machine.
    """
    folder = tmp_path_factory.mktemp("source")
    (folder / "policy.toml").write_text('version = "mine"')
    with Memweir(folder / "data") as client, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder / "state"))
        for user in "abcd":
            client.add("I live in Leeds.", user_id=user, id="1", time="2024-01-01")
            client.add(f"My dentist is Dr Marrow{user}by.", user_id=user, id="2")
        client.add("I live in Leeds.", user_id="a", id="1", time="2024-01-01")
        client.add("Valuations older than 90 days are redone.", user_id="a", share=True)
        client.approve(client.pending()[0].id, reviewer="r")
        client.retract("2", user_id="b")
        client.erase(user_id="d", event_id="1")
        client.replay(policy=folder / "policy.toml", apply=True)
        with pytest.raises(InvalidInputError):
            client.publish([{"user_id": "a"}])
        client.backup(folder / "backup")
        digest = client.digest()
        client.erase(user_id="c")
        client.erase(user_id="a", event_id="2")
        (folder / "erasures").write_bytes(to_json(client._backend.call(calls.Erasures())))
        erased_digest = client.digest()
    shutil.rmtree(folder / "data")
    shutil.rmtree(folder / "state")
    return folder, digest, erased_digest


def carries_on(client):
    assert len(client.dead_letters()) == 1
    first = client.add("I live in Leeds.", user_id="a", id="1", time="2024-01-01")
    assert first.decisions[0].policy_version == "default-2"
    [moved] = client.add("I live in Porto.", user_id="a").decisions
    assert (moved.reason, moved.policy_version) == ("supersedes", "mine")


def test_a_restored_log_has_the_same_digest_with_no_model_call(source, tmp_path, monkeypatch):
    folder, digest, _ = source
    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "stream", lambda *_: pytest.fail("restore called the model"))
        restore(folder / "backup", tmp_path, Settings(), no_later_erasures=True)
    with Memweir(tmp_path) as client:
        assert client.digest() == digest
        carries_on(client)
    with pytest.raises(ConflictError, match="not empty"):
        restore(folder / "backup", tmp_path, Settings(), no_later_erasures=True)


def test_later_erasures_can_be_applied_again(source, tmp_path):
    folder, _, digest = source
    assert restore(folder / "backup", tmp_path, Settings(), folder / "erasures")[1] == 2
    assert holding(tmp_path, "Marrowdby")
    assert holding(tmp_path, "Marrowcby") == holding(tmp_path, "Marrowaby") == []
    with Memweir(tmp_path) as client:
        assert client.digest() == digest


def test_an_embedded_backup_moves_up_to_kafka_and_back(source, tmp_path, broker):
    folder, digest, erased_digest = source
    settings = kafka_settings(broker)
    restore(folder / "backup", tmp_path / "up", settings, no_later_erasures=True)
    with Memweir(tmp_path / "up", config=settings) as client:
        assert client.digest() == digest  # No worker runs yet, so no model can have been called.
        with Workers(settings, tmp_path / "workers") as workers:
            workers.add()
            client.erase(user_id="c")
            client.erase(user_id="a", event_id="2")
            assert client.digest() == erased_digest
            client.backup(tmp_path / "again")
            carries_on(client)
    restore(tmp_path / "again", tmp_path / "down", Settings())
    with Memweir(tmp_path / "down") as client:
        assert client.digest() == erased_digest
        carries_on(client)


def test_queued_input_is_in_a_backup(tmp_path):
    missing = Settings.model_validate({"embedder": {"path": str(tmp_path / "no-model")}})
    with Memweir(tmp_path / "old", config=missing) as client:
        client.add("I live in Ghent.", user_id="a", wait=False)
        client.backup(tmp_path / "backup")
        with pytest.raises(ConflictError, match="already exists"):
            client.backup(tmp_path / "backup")
    restore(tmp_path / "backup", tmp_path / "new", Settings())
    with Memweir(tmp_path / "new") as client:
        assert [memory.value for memory in client.memories(user_id="a")] == ["Ghent"]


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda data: data[: len(data) // 2], InvalidInputError, "truncated"),
        (lambda data: data[:-3], InvalidInputError, "truncated"),
        (lambda data: data[:900] + b"\0" * 9 + data[909:], InvalidInputError, "damaged"),
        (lambda data: b"", InvalidInputError, "not a memweir backup"),
        (lambda data: gzip.decompress(data), InvalidInputError, "not a memweir backup"),
        (lambda data: gzip.compress(b'{"memweir_backup": 99}\n'), IncompatibleError, "Upgrade"),
    ],
)
def test_a_bad_backup_changes_nothing(source, tmp_path, spoil, error, message):
    (tmp_path / "bad").write_bytes(spoil((source[0] / "backup").read_bytes()))
    with pytest.raises(error, match=message):
        restore(tmp_path / "bad", tmp_path / "data", Settings())
    assert not (tmp_path / "data").exists()
