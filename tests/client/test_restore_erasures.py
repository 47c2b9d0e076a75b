"""A restore finds what was erased after the backup, or refuses."""

import gzip
import shutil
from pathlib import Path

import pytest
from broker import kafka_settings
from files import holding
from workers import Workers

from memweir import ConflictError, Memweir, Settings, UnavailableError
from memweir.app.cli.main import main
from memweir.app.restore import restore
from memweir.schemas.command import Command

SAID = {"user_id": "a", "id": "e", "text": "My dentist is Dr Quillfeather."}


@pytest.fixture
def backup(tmp_path, monkeypatch):
    """Of the directory `old`, which holds the users a and b."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    with Memweir(tmp_path / "old") as client:
        fill(client)
        client.backup(tmp_path / "backup")
    return tmp_path / "backup"


def fill(client):
    client.add(**SAID)
    client.add("My dentist is Dr Marrowby.", user_id="b")


def erase(directory, **what):
    with Memweir(directory) as client:
        client.erase(**what)
        return client.digest()


def restores_without_a(backup, target):
    assert restore(backup, target, Settings())[1] == 1
    assert holding(target, "Marrowby")
    assert holding(target, "Quillfeather") == []


@pytest.mark.parametrize("lost", [None, "old", "state"])
@pytest.mark.parametrize("event_id", [None, "e"])
def test_a_later_erasure_is_found_in_the_log_or_its_register(backup, tmp_path, lost, event_id):
    digest = erase(tmp_path / "old", user_id="a", event_id=event_id)
    assert holding(tmp_path / "state", "Quillfeather") == []
    if lost:
        shutil.rmtree(tmp_path / lost)
    restores_without_a(backup.rename(tmp_path / "renamed"), tmp_path / "new")
    with Memweir(tmp_path / "new") as client:
        assert client.add(**SAID).decisions == []
        assert client.digest() == digest


def test_a_backup_made_after_the_last_erasure_restores_in_place(backup, tmp_path):
    with Memweir(tmp_path / "old") as client:
        client.erase(user_id="a")
        client.add("I live in Ghent.", user_id="a")
        client.backup(tmp_path / "later")
        digest = client.digest()
    shutil.rmtree(tmp_path / "old")
    assert restore(tmp_path / "later", tmp_path / "old", Settings())[1] == 0
    with Memweir(tmp_path / "old") as client:
        assert client.digest() == digest


def test_an_erasure_in_a_restored_or_moved_log_counts_too(backup, tmp_path):
    restore(backup, tmp_path / "second", Settings())
    erase((tmp_path / "second").rename(tmp_path / "moved"), user_id="a")
    restores_without_a(backup, tmp_path / "third")


def test_a_user_who_came_and_went_after_the_backup_cannot_be_imported_again(backup, tmp_path):
    with Memweir(tmp_path / "old") as client:
        client.add(**SAID | {"user_id": "c"})
        client.erase(user_id="c")
        restore(backup, tmp_path / "new", Settings())
    with Memweir(tmp_path / "new") as client:
        assert client.add(**SAID | {"user_id": "c"}).decisions == []


@pytest.mark.parametrize("register", ["deleted", "damaged"])
def test_a_restore_that_cannot_tell_refuses_until_it_is_told(backup, tmp_path, capsys, register):
    shutil.rmtree(tmp_path / "old")
    Memweir(tmp_path / "old").close()  # Another log in the same place proves nothing.
    [file] = (tmp_path / "state").rglob("*.jsonl")
    file.unlink() if register == "deleted" else file.write_text('{"owner": "07af')
    words = ["restore", str(backup), f"--data={tmp_path / 'new'}"]
    assert main(words) == 1
    assert "--no-later-erasures" in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
    assert main([*words, "--no-later-erasures"]) == 0
    assert holding(tmp_path / "new", "Quillfeather")


def test_a_backup_that_names_no_log_is_refused(tmp_path):
    with pytest.raises(ConflictError, match="which log"):
        restore(Path(__file__).parents[1] / "frozen/1/backup", tmp_path, Settings())


def test_a_register_that_cannot_be_written_is_reported_and_caught_up(backup, tmp_path):
    [file] = (tmp_path / "state").rglob("*.jsonl")
    file.unlink()
    file.mkdir()
    with Memweir(tmp_path / "old") as client:
        client.erase(user_id="a")
        assert str(file) in client.status().problems[0]
    file.rmdir()
    file.touch()
    Memweir(tmp_path / "old").close()
    shutil.rmtree(tmp_path / "old")
    restores_without_a(backup, tmp_path / "new")


def test_an_erasure_on_kafka_by_any_client_is_found(backup, tmp_path, broker):
    settings = kafka_settings(broker)
    restore(backup, tmp_path / "up", settings)
    with Workers(settings, tmp_path / "workers") as workers:
        workers.add()
        with Memweir(tmp_path / "up", config=settings) as client:
            client.backup(tmp_path / "from-kafka")
        with Memweir(tmp_path / "other", config=settings) as client:
            client.erase(user_id="a")
    restores_without_a(tmp_path / "from-kafka", tmp_path / "down")
    restores_without_a(backup, tmp_path / "again")

    header, _, rest = gzip.decompress((tmp_path / "from-kafka").read_bytes()).partition(b"\n")
    gone = header.replace(b'"prefix": "', b'"prefix": "gone.')
    (tmp_path / "orphan").write_bytes(gzip.compress(gone + b"\n" + rest))
    with pytest.raises(ConflictError, match="topics do not exist"):
        restore(tmp_path / "orphan", tmp_path / "refused", Settings())


def test_an_erasure_that_is_logged_but_not_yet_decided_is_found(backup, tmp_path):
    no_model = Settings.model_validate({"embedder": {"path": str(tmp_path / "no-model")}})
    with Memweir(tmp_path / "old", config=no_model) as client:
        client.add("I live in Ghent.", user_id="b", wait=False)
        with pytest.raises(UnavailableError):
            client.erase(user_id="a")
    restores_without_a(backup, tmp_path / "new")


def test_an_erasure_that_waits_for_a_kafka_worker_is_found(backup, tmp_path, broker):
    settings = kafka_settings(broker)
    restore(backup, tmp_path / "up", settings)
    with Memweir(tmp_path / "up", config=settings) as client:
        client._backend.engine.submit(Command(command="erase", user_id="a"))
    restores_without_a(backup, tmp_path / "new")
