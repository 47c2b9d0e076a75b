"""Bring a SQLite log of format 1, or a copy of Kafka's topics, to the present format.

The new log is built beside the old one, which is only read, and takes its place in one rename. So
an interrupted migration loses nothing, and starts again at the next opening. Positions, keys and
the log's id are kept. Kafka's topics need no migration: a format 1 record is a whole record.
"""

import logging
import os
import shutil
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from ...schemas import topics
from ...schemas.base import FORMAT_VERSION
from ...schemas.errors import MemweirError, UnavailableError
from ...schemas.record import Record
from ...schemas.topics import Position
from .contract import Entry
from .history import is_redundant
from .sqlite import SqliteLog
from .sqlite_layout import UNDECIDED

_SELECT = "SELECT topic, part, off, key, value, time FROM entries"
_BATCH = 2000

_log = logging.getLogger(__name__)


@contextmanager
def _format_1(path: Path) -> Generator[sqlite3.Connection | None]:
    """A connection to the file if it has format 1, and None if it has another or is not there."""
    if not path.exists():
        yield None
        return
    with closing(sqlite3.connect(path, 30, isolation_level=None)) as old:
        yield old if old.execute("PRAGMA user_version").fetchone()[0] == 1 else None


def format_1_markers(path: Path) -> tuple[str, list[bytes]] | None:
    """The id of a log of format 1, and its values that may be erase markers. It is not migrated."""
    try:
        with _format_1(path) as old:
            if old is None:
                return None
            [log_id] = old.execute("SELECT value FROM notes WHERE name = 'id'").fetchone()
            rows = old.execute(
                "SELECT value FROM entries WHERE topic IN (?, ?) AND instr(value, ?)",
                (topics.EVENTS, topics.DECISIONS, b'"erasure"'),
            )
            return log_id, [value for (value,) in rows]
    except sqlite3.Error as error:
        raise UnavailableError(f"Cannot use the log at {path}: {error}.") from error


def migrate(path: Path) -> None:
    """Does nothing unless the file has format 1."""
    new = path.with_name(f"{path.name}.migrating")
    with _format_1(path) as old:
        if old is None:
            return
        _log.warning("Migrating %s to format %d", path, FORMAT_VERSION)
        _take_alone(old, path)
        _remove(new)
        try:
            with closing(SqliteLog(new)) as log:
                _fill(log, old)
                log.scrub()
        except BaseException:
            _remove(new)
            raise
    try:
        shutil.copymode(path, new)
        new.replace(path)
        _sync(path.parent)
    except OSError as error:
        raise UnavailableError(f"Cannot migrate {path}: {error.strerror}.") from error


def _take_alone(old: sqlite3.Connection, path: Path) -> None:
    """Take in the write-ahead log, which SQLite refuses while the file is open elsewhere."""
    try:
        old.execute("PRAGMA journal_mode = DELETE")
        old.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        raise UnavailableError(
            f"Cannot migrate {path} while another program has it open. Close it and retry."
        ) from None


def _remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _sync(folder: Path) -> None:
    """Make the rename durable before anything is acknowledged on the new file."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _fill(log: SqliteLog, old: sqlite3.Connection) -> None:
    with log.transaction():
        for row in old.execute("SELECT topic, part, off FROM ends"):
            log.advance(Position(*row))
        for name, value in old.execute("SELECT name, value FROM notes"):
            log.set_note(name, value)
    entries = _converted(old)
    while batch := list(islice(entries, _BATCH)):
        log.copy(batch)


def _converted(old: sqlite3.Connection) -> Iterator[Entry]:
    ends: dict[str, int] = dict(old.execute("SELECT topic, off FROM ends"))
    embedded = not old.execute("SELECT 1 FROM notes WHERE name LIKE 'bookmark/%'").fetchone()
    for row in old.execute(f"{_SELECT} ORDER BY rowid"):
        entry = Entry(Position(*row[:3]), *row[3:])
        topic, partition, offset = entry.position
        record = _decoded(entry.value) if topic in topics.CHAIN else None
        if record and embedded and topic != topics.DECISIONS:
            found = old.execute(
                "SELECT value FROM entries WHERE topic = ? AND part = ? AND off = ?",
                (topics.DECISIONS, partition, offset),
            ).fetchone()
            decided = _decoded(found[0]) if found else None
            passed = topic == topics.EVENTS and offset < ends.get(topics.DECISIONS, 0)
            if passed or (decided and is_redundant(record, topic, decided)):
                continue
            if topic == topics.CANDIDATES and offset >= ends.get(topics.DECISIONS, 0):
                entry = entry._replace(position=Position(UNDECIDED, partition, offset))
        yield entry._replace(value=record.pack()) if record and topic != topics.EVENTS else entry


def _decoded(value: bytes | None) -> Record | None:
    """None for a damaged value too. That is kept as it is, for its reader to report."""
    try:
        return Record.decode(value) if value else None
    except MemweirError:
        return None
