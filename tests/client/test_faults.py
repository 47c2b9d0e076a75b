import itertools
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from files import command, holding, write_events

from memweir import (
    ConflictError,
    IncompatibleError,
    InvalidInputError,
    Memweir,
    MemweirError,
    Settings,
    UnavailableError,
)
from memweir.language.extract.local import LocalExtractor


def decided(directory):
    try:
        with closing(sqlite3.connect(f"file:{directory}/log.sqlite?mode=ro", uri=True)) as log:
            return log.execute("SELECT total(off) FROM ends WHERE topic='decisions'").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_an_ingest_killed_again_and_again_ends_with_the_undisturbed_digest(tmp_path):
    places = itertools.cycle(["Leeds", "Porto", "Ghent", "Tartu", "Turku"])
    events = [
        {"user_id": f"u{n % 7}", "text": f"I live in {next(places)}."}
        | ({"time": f"2024-01-01T{n % 24:02}:00"} if n % 2 else {})
        for n in range(300)
    ]
    file = write_events(tmp_path / "events.jsonl", events)

    def ingest(directory):
        return command("ingest", file, "--json", "--data", tmp_path / directory)

    subprocess.run(ingest("calm"), check=True, capture_output=True)
    for reached in (1, 120):
        with subprocess.Popen(ingest("upset"), stderr=subprocess.DEVNULL) as process:
            while decided(tmp_path / "upset") < reached:
                assert process.poll() is None
                time.sleep(0.01)
            process.kill()
    counts = json.loads(subprocess.run(ingest("upset"), check=True, capture_output=True).stdout)
    assert counts["events"] + counts["duplicates"] == 300
    with Memweir(tmp_path / "calm") as calm, Memweir(tmp_path / "upset") as upset:
        assert upset.status().counts["events"] == 300
        assert upset.digest() == calm.digest()


def test_a_guest_takes_over_from_a_killed_owner_and_finds_all_it_acknowledged(tmp_path):
    script = (
        "import sys; from memweir import Memweir; m = Memweir(sys.argv[1])\n"
        "m.add('I live in Ghent.', user_id='a', wait=False); print(flush=True); input()"
    )
    directory = tmp_path / ("too-long-for-a-socket-" * 6)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, directory], **pipes) as owner:
        owner.stdout.readline()
        with Memweir(directory) as guest:
            guest.add("I am allergic to sesame.", user_id="a", wait=False)
            assert guest._backend.engine is None
            owner.kill()
            guest.wait()
            assert [one.value for one in guest.memories(user_id="a")] == ["Ghent", "sesame"]


def test_a_guests_own_token_counter_bounds_its_card(tmp_path):
    with Memweir(tmp_path, count_tokens=len) as owner, Memweir(tmp_path, count_tokens=len) as guest:
        for number in range(12):
            owner.add(f"Planted {number} tulip bulbs by the fence.", user_id="a")
        for client in (owner, guest):
            card = client.recall("tulip bulbs", user_id="a", budget=200)
            assert card.items
            assert card.tokens == len(card.text) <= 200


def test_one_directory_cannot_serve_two_logs_at_once(memory, tmp_path):
    with pytest.raises(ConflictError, match="in use with the embedded log"):
        Memweir(tmp_path / "data", kafka="127.0.0.1:1")


def test_without_the_model_input_is_kept_and_decided_later(tmp_path):
    missing = Settings.model_validate({"embedder": {"path": str(tmp_path / "nowhere")}})
    with Memweir(tmp_path / "data", config=missing) as client:
        assert client.add(user_id="a", role="sensor", signals={"temp": 3}).decisions == []
        with pytest.raises(UnavailableError, match=r"nowhere.*input is kept"):
            client.add("I live in Ghent.", user_id="a")
        status = client.status()
        assert (status.lag["extract"], len(status.problems)) == (1, 1)
    with Memweir(tmp_path / "data") as client:
        client.wait()
        assert [one.value for one in client.memories(user_id="a")] == ["Ghent"]


def test_a_history_is_taken_once_while_the_model_is_out_and_across_a_restart(tmp_path):
    missing = Settings.model_validate({"embedder": {"path": str(tmp_path / "nowhere")}})
    turns = [{"role": "user", "content": f"Planted {number} bulbs."} for number in range(4)]
    for windows in ([turns[:2], turns[1:3]], [turns[2:]]):
        with Memweir(tmp_path / "data", config=missing) as client:
            for window in windows:
                client.add_messages(window, user_id="a", session_id="s", wait=False)
    with Memweir(tmp_path / "data") as client:
        texts = [event.text for event in client.export(user_id="a").events]
    assert texts == [turn["content"] for turn in turns]


def test_an_event_that_crashes_the_extractor_is_a_dead_letter_and_stalls_nothing(
    memory, monkeypatch
):
    read = LocalExtractor.read

    def fragile(self, jobs):
        assert all("Ghent" not in job.event.text for job in jobs)
        return read(self, jobs)

    with monkeypatch.context() as patch:
        patch.setattr(LocalExtractor, "read", fragile)
        texts = ["I live in Ghent.", "I am allergic to sesame."]
        memory.publish({"user_id": "a", "text": text} for text in texts)
        memory.wait()
    assert [one.value for one in memory.memories(user_id="a")] == ["sesame"]
    [letter] = memory.dead_letters()
    assert memory.retry(letter.id)[0].memory.value == "Ghent"


def test_a_full_disk_is_a_clear_error_and_loses_nothing_acknowledged(tmp_path):
    script = """
import resource, signal, sys
from memweir import Memweir, UnavailableError
with Memweir(sys.argv[1]) as client:
    client.add("I live in Ghent.", user_id="a")
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, resource.RLIM_INFINITY))
    try:
        for count in range(1000):
            client.add(user_id="a", signals={"n": "x" * 50_000}, wait=False)
    except UnavailableError as error:
        print(count, error)
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    acknowledged, message = done.stdout.split(" ", 1)
    assert "log.sqlite" in message
    with Memweir(tmp_path) as client:
        assert len(client.export(user_id="a").events) == 1 + int(acknowledged)


def test_an_unusable_directory_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnavailableError, match="data directory"):
        Memweir(tmp_path / "file" / "data")
    (tmp_path / "log.sqlite").write_text("not a database, " * 99)
    with pytest.raises(UnavailableError, match=r"log\.sqlite"):
        Memweir(tmp_path)


def test_a_newer_format_halts_with_advice(tmp_path):
    with closing(sqlite3.connect(tmp_path / "log.sqlite")) as log:
        log.execute("PRAGMA user_version = 99")
    with pytest.raises(IncompatibleError, match="Upgrade memweir"):
        Memweir(tmp_path)


def test_a_closed_client_says_so(memory):
    memory.close()
    with pytest.raises(MemweirError, match="closed"):
        memory.add("x", user_id="a")


def test_a_missing_log_is_refused_and_the_stores_are_left_alone(tmp_path):
    with Memweir(tmp_path) as client:
        client.add("I live in Ghent.", user_id="a")
    (tmp_path / "log.sqlite").rename(tmp_path / "aside")
    with pytest.raises(UnavailableError, match=r"log\.sqlite is missing"):
        Memweir(tmp_path)
    assert holding(tmp_path / "projections", "Ghent")


def test_a_script_that_never_closes_exits_in_silence_and_loses_nothing(tmp_path, caplog):
    script = "import sys, memweir; memweir.Memweir(sys.argv[1]).add(sys.argv[2], user_id='a')"
    for text in ("I live in Ghent.", "I am allergic to sesame."):
        done = subprocess.run([sys.executable, "-c", script, tmp_path, text], capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
    with Memweir(tmp_path) as client:
        assert [one.value for one in client.memories(user_id="a")] == ["Ghent", "sesame"]
    assert caplog.records == []


def test_a_slip_in_a_filter_or_an_address_is_named(memory):
    memory.add("ok thanks", user_id="a")
    assert [one.status for one in memory.memories(user_id="a", status="all")] == ["rejected"]
    with pytest.raises(InvalidInputError, match="mean 'fact'"):
        memory.memories(user_id="a", kind="facts")
    with pytest.raises(InvalidInputError, match="url="):
        Memweir("http://127.0.0.1:8765")
