"""Format 2: packed values, references between topics, and the migration from format 1."""

import gzip
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from memweir import IncompatibleError, MemweirError, UnavailableError
from memweir.replay import backup
from memweir.schemas import topics
from memweir.schemas.packing import json_of, unpack
from memweir.schemas.record import Record
from memweir.schemas.topics import Position
from memweir.streams.log import migration
from memweir.streams.log.history import history_of
from memweir.streams.log.references import resolved
from memweir.streams.log.sqlite import SqliteLog

FROZEN = Path(__file__).parents[1] / "frozen" / "1"


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "log.sqlite"
    path.write_bytes(gzip.decompress((FROZEN / "log.sqlite.gz").read_bytes()))
    return path


def rows(path, topic):
    """The keys and records of a format 1 log, by offset."""
    with closing(sqlite3.connect(path)) as db:
        found = sorted(db.execute("SELECT off, key, value FROM entries WHERE topic = ?", [topic]))
        return {off: (key, Record.decode(value)) for off, key, value in found}


def same(record):
    return record.model_dump(exclude={"version", "source", "references"})


def test_a_packed_record_is_read_back_whole_and_damage_is_noticed(old):
    records = [record for _, record in rows(old, topics.DECISIONS).values()]
    assert [same(Record.decode(one.pack())) for one in records] == [*map(same, records)]
    assert sum(len(one.pack()) for one in records) < sum(len(one.encode()) for one in records) / 2
    value = records[0].pack()
    assert records[0].event.text.encode() in value
    for damaged in (value[:3], value[:60], value[:-1], value[:-384]):
        with pytest.raises(MemweirError, match="damaged"):
            Record.decode(damaged)
    with pytest.raises(IncompatibleError, match="Upgrade"):
        Record.decode(b"\x03" + value[1:])


def test_migration_keeps_every_decision_and_what_each_stage_folds(old):
    before = {topic: rows(old, topic) for topic in topics.CHAIN}
    with closing(sqlite3.connect(old)) as db:
        notes = dict(db.execute("SELECT * FROM notes"))
    with closing(SqliteLog(old)) as log:
        assert {name: log.note(name) for name in notes} == notes
        keys = {entry.position.offset: entry.key for entry in log.scan(topics.DECISIONS)}
        assert keys == {off: key for off, (key, _) in before[topics.DECISIONS].items()}
        for topic in (topics.CANDIDATES, topics.MATCHED, topics.DECISIONS):
            for owner in log.owners(topics.DECISIONS):
                then = [r for _, r in before[topic].values() if r.owner in (owner, "all")]
                assert [*map(same, history_of(log, topic, owner, 0))] == [*map(same, then)]
        assert [Record.decode(e.value).event.user_id for e in log.scan(topics.EVENTS)] == ["queued"]
        assert log.count(topics.CANDIDATES) < len(before[topics.CANDIDATES]) / 4


def test_a_migration_that_is_killed_leaves_the_old_log_and_starts_again(old):
    before = rows(old, topics.DECISIONS)
    script = (
        "import os, sys, pathlib; from memweir.streams.log import migration as m\n"
        "m._BATCH, copy = 5, m.SqliteLog.copy\n"
        "m.SqliteLog.copy = lambda log, batch: (copy(log, batch), os.kill(os.getpid(), 9))\n"
        "m.migrate(pathlib.Path(sys.argv[1]))"
    )
    killed = subprocess.run([sys.executable, "-c", script, old], capture_output=True, check=False)
    assert killed.returncode == -signal.SIGKILL and list(old.parent.glob("*.migrating"))
    assert rows(old, topics.DECISIONS) == before
    with closing(SqliteLog(old)) as log:
        assert log.count(topics.DECISIONS) == len(before)
    assert list(old.parent.iterdir()) == [old]


def test_a_log_that_another_program_has_open_is_read_but_not_migrated(old):
    with closing(sqlite3.connect(old)) as other:
        other.execute("SELECT count(*) FROM entries").fetchall()
        _, markers = migration.format_1_markers(old)
        assert len({Record.decode(value).origin for value in markers}) == 2
        with pytest.raises(UnavailableError, match="Close it"):
            SqliteLog(old)
        assert other.execute("PRAGMA user_version").fetchone() == (1,)


class Topics:
    """A log that is not the embedded one, so a restore writes every topic as on Kafka."""

    def __init__(self, log):
        self.partitions, self.append, self.read, self.ends = 1, log.append, log.read, log.ends


def test_a_topic_holds_its_own_finding_and_refers_to_the_rest(old, tmp_path):
    original = rows(old, topics.DECISIONS)[0][1]
    with closing(SqliteLog(tmp_path / "topics.sqlite")) as log:
        backup.restore(FROZEN / "backup", Topics(log))
        first = {topic: log.read(topic, 0, 0, 1)[0] for topic in topics.CHAIN}
        assert [t for t, entry in first.items() if unpack(entry.value)[1]] == [topics.CANDIDATES]
        worded = [t for t, entry in first.items() if b'"user_id"' in json_of(entry.value)]
        assert worded == [topics.EVENTS, topics.DECISIONS]
        assert b'classifications":[{' not in json_of(first[topics.MATCHED].value)
        verified, decided = (
            Record.decode(entry.value)
            for entry in resolved(log, [first[topics.VERIFIED], first[topics.DECISIONS]])
        )
        assert same(decided.having(origin=original.origin)) == same(original)
        assert (verified.event, verified.claims()) == (original.event, original.claims())

        log.delete([Position(topics.CANDIDATES, 0, 0)])
        [head] = resolved(log, [first[topics.DECISIONS]])
        assert Record.decode(head.value).event is None
