"""Snapshots are caches: they make a first add cheap, and never change an answer."""

import json
import os
import pickle
import sqlite3
import zlib
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memweir import Settings
from memweir.app.engine.wiring import build_extractor
from memweir.schemas import topics
from memweir.schemas.command import Command
from memweir.schemas.ids import owner_of
from memweir.schemas.record import Record
from memweir.streams.log.snapshot_rows import SnapshotRows
from memweir.streams.log.sqlite import SqliteLog
from memweir.streams.log.sqlite_layout import snapshot_keys
from memweir.streams.runners import driver, pickling, record_parts, snapshots
from memweir.streams.runners.contract import Submission
from memweir.streams.runners.embedded import EmbeddedPipeline
from memweir.streams.runners.snapshots import Snapshot
from memweir.streams.stages.table import Table

ANA = owner_of("default", "ana")
COOL = {"action": {"intent": "cool", "params": {"celsius": 16}}, "signals": {"outside": 33}}
PAST = [
    "I live in Leeds.",
    "My sister is called Imke.",
    "Always list missing documents first.",
    "To release, first run the tests, then tag the commit, then upload the wheel.",
    "夏天把空调调到16度",
    COOL,
    COOL,
    *({"signals": {"lux": n}, "role": "sensor"} for n in range(40)),
    "I enjoy jogging.",
]
NEXT = [
    "I moved to Porto.",
    "My sister lives in Tartu.",
    "I can't stand jogging any more.",
    "Always list missing documents first.",
    COOL,
]


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(driver, "FIRST_SAVE", 4)
    monkeypatch.setattr(driver, "SAVE_EVERY", 2)
    monkeypatch.setattr(snapshots, "PAGE_RECORDS", 2)
    monkeypatch.setattr(snapshots, "GROUP_PAGES", 8)


def live(path, contents, first=0, command=None):
    """Open the log, decide these events, and return what was found about each."""
    pipeline = EmbeddedPipeline(SqliteLog(path), build_extractor(Settings()), Settings(), 8)
    with closing(pipeline):
        pipeline.start(lambda known: None)
        start = pipeline.journal.ends(topics.DECISIONS)
        for n, content in enumerate(contents, first):
            event = {"user_id": "ana", "id": f"e{n}", "time": 1.7e9 + n * 86400}
            event |= {"text": content} if isinstance(content, str) else content
            pipeline.publish([Submission(ANA, json.dumps(event).encode())])
        if command:
            pipeline.command(command)
        pipeline.wait(None)
        found = [Record.decode(e.value) for e in pipeline.journal.scan(topics.DECISIONS, start)]
    arrival = {"received_at": True, "states": {"__all__": {"recorded_at"}}}
    return [record.model_dump(exclude=arrival) for record in found]


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "log.sqlite"
    live(path, PAST)
    assert len(sql(path, "SELECT * FROM snapshots WHERE page = 0")) == 3
    return path


def copy_of(path, name):
    path.with_name(name).write_bytes(path.read_bytes())
    return path.with_name(name)


def test_answers_are_the_same_with_snapshots_without_them_and_with_damaged_ones(saved, caplog):
    upsets = {
        "none": "DELETE FROM snapshots",
        "heads": "UPDATE snapshots SET value = substr(value, 1, 40) WHERE page = 0",
        "pages": "UPDATE snapshots SET value = x'00' WHERE page > 0",
        "text": "UPDATE snapshots SET value = 'junk'",
        "hashes": "DELETE FROM snapshots WHERE page = -2",
        "other code": "UPDATE snapshots SET value = CAST('?' || value AS BLOB) WHERE page = 0",
    }
    copies = {name: copy_of(saved, name) for name in upsets}
    expected = live(saved, NEXT, len(PAST)) + live(saved, PAST[:1])
    assert not caplog.records
    reasons = {ruling["reason"] for record in expected for ruling in record["rulings"]}
    assert reasons >= {"supersedes", "reinforced", "learned"} and expected[-1]["repeats"]
    for name, path in copies.items():
        sql(path, upsets[name])
        assert live(path, NEXT, len(PAST)) + live(path, PAST[:1]) == expected, name


def test_a_first_add_reads_few_pages_and_few_records(saved, monkeypatch):
    loads, decoded, load, decode = [], [], record_parts.load, Record.decode
    monkeypatch.setattr(record_parts, "load", lambda *given: loads.append(1) or load(*given))
    monkeypatch.setattr(Record, "decode", lambda value: decoded.append(1) or decode(value))
    live(saved, ["We walked along the canal."], len(PAST))
    [[pages]] = sql(saved, "SELECT count(*) FROM snapshots WHERE page > 0")
    assert len(loads) < pages / 5 and len(decoded) < len(PAST) / 2


@pytest.mark.parametrize("event_id", [None, "e1"])
def test_an_erasure_drops_them(saved, event_id):
    def held():
        with closing(SqliteLog(saved)) as log:
            rows = [SnapshotRows(log, topic, ANA).read(0, 10**6) for topic in topics.CHAIN]
        pages = (value if page else value[16:] for one in rows for page, value in one.items())
        return b"".join(map(zlib.decompress, pages)).lower()

    with closing(SqliteLog(saved)) as log:
        keys = [e.value for topic in topics.CHAIN for e in log.scan(snapshot_keys(topic))]

    assert b"imke" in held()
    live(saved, [], command=Command(command="erase", user_id="ana", event_id=event_id))
    assert not sql(saved, "SELECT * FROM snapshots")
    assert len(keys) == 3 and not any(key in saved.read_bytes() for key in keys)
    live(saved, NEXT[:1] * 5, len(PAST))
    assert b"porto" in held() and b"imke" not in held()


def test_a_snapshot_cannot_run_code():
    class Runs:
        def __reduce__(self):
            return os.getpid, ()

    with pytest.raises(pickle.UnpicklingError, match="no part of a state"):
        pickling.load(zlib.compress(pickle.dumps(Runs())))


changes = st.tuples(
    st.sampled_from(["set", "append", "delete", "save", "reopen", "replace"]),
    st.integers(0, 1),
    st.sampled_from(["a", "b", None, 3, ("a", 1), "字"]),
)


@settings(max_examples=60)
@given(st.lists(changes, min_size=10, max_size=40))
def test_a_table_acts_as_a_dict_across_saves(tmp_path_factory, steps):
    with closing(SqliteLog(tmp_path_factory.mktemp("table") / "log", durable=False)) as log:
        snapshot, tables, dicts = (
            Snapshot(log, "t", ANA, tuple),
            [Table(list), Table(list)],
            [{}, {}],
        )
        for number, (verb, which, key) in enumerate(steps, 1):
            snapshot.folding = verb == "append"
            for mapping in (tables[which], dicts[which]):
                if verb == "set":
                    mapping[key] = [number]
                elif verb == "append":
                    mapping.setdefault(key, []).append(number)
                elif verb == "delete":
                    mapping.pop(key, None)
            if verb == "replace":
                tables[which], dicts[which] = Table(list), {}
            if verb in ("save", "reopen"):
                snapshot.save(tables, number, [])
            if verb == "reopen":
                snapshot = Snapshot(log, "t", ANA, tuple)
                tables = snapshot.load()
            snapshot.folding = False
            assert (tables[which].get(key), len(tables[which])) == (
                dicts[which].get(key),
                len(dicts[which]),
            )
        assert [list(one.items()) for one in tables] == [list(one.items()) for one in dicts]
