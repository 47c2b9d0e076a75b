"""The log on SQLite. It is the embedded log, and the local copy that Kafka readers keep."""

import sqlite3
import threading
import time
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...schemas.base import FORMAT_VERSION
from ...schemas.errors import IncompatibleError, UnavailableError
from ...schemas.topics import Position
from .contract import Entry, Write

_SCHEMA = (
    """CREATE TABLE entries (
        topic TEXT NOT NULL, part INTEGER NOT NULL, off INTEGER NOT NULL,
        key TEXT, time REAL NOT NULL, value BLOB)""",
    "CREATE UNIQUE INDEX by_position ON entries (topic, part, off)",
    "CREATE INDEX by_key ON entries (topic, key)",
    """CREATE TABLE ends (topic TEXT, part INTEGER, off INTEGER NOT NULL,
        PRIMARY KEY (topic, part)) WITHOUT ROWID""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_SELECT = "SELECT topic, part, off, key, value, time FROM entries"
_KEYED = "INDEXED BY by_key WHERE topic = ? AND key >= ? AND key < ? AND instr(key, ?)"
_PAGE = 500


def _keyed(topic: str, prefix: str, event: str | None) -> tuple[str, str, str, str]:
    """Parameters for _KEYED. Keys are `owner/origin/event/nonce`, and "0" follows "/"."""
    return topic, f"{prefix}/", f"{prefix}0", f"/{event}/" if event else "/"


class SqliteLog:
    """Safe across threads. A write is on disk when its outermost transaction ends."""

    def __init__(self, path: Path, partitions: int = 1, durable: bool = True) -> None:
        """A copy that can be fetched again need not be `durable` against a power cut."""
        self.path = path
        self.partitions = partitions
        self._lock = threading.RLock()
        self._snapshots = threading.Lock()
        with self._explained():
            self._db = sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)
        try:
            self._prepare(durable)
        except BaseException:
            self._db.close()
            raise
        self.id = self.note("id") or ""
        """Tells this log from any other, so that stores built from another are noticed."""

    def _prepare(self, durable: bool) -> None:
        synchronous = f"synchronous = {'FULL' if durable else 'NORMAL'}"
        for pragma in ("journal_mode = WAL", synchronous, "secure_delete = ON"):
            self._query(f"PRAGMA {pragma}")
        with self.transaction():
            version = self._query("PRAGMA user_version")[0][0]
            if version > FORMAT_VERSION:
                raise IncompatibleError(
                    f"{self.path} has format version {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade memweir."
                )
            if version == 0:
                for statement in _SCHEMA:
                    self._db.execute(statement)
                self.set_note("id", uuid.uuid4().hex)

    @contextmanager
    def _explained(self) -> Generator[None]:
        try:
            yield
        except sqlite3.Error as error:
            damaged = getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
            advice = " Restore a backup into a new directory." if damaged else ""
            raise UnavailableError(
                f"Cannot use the log at {self.path}: {error}.{advice}"
            ) from error

    @contextmanager
    def transaction(self) -> Generator[None]:
        """Make the writes inside all-or-nothing. Transactions nest into the outermost."""
        with self._lock, self._explained():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")

    def _query(self, sql: str, params: Sequence[object] = ()) -> list[Any]:
        with self._lock, self._explained():
            return self._db.execute(sql, params).fetchall()

    def _entries(self, clause: str, params: Sequence[object]) -> list[Entry]:
        rows = self._query(f"{_SELECT} {clause}", params)
        return [Entry(Position(*row[:3]), *row[3:]) for row in rows]

    def append(self, writes: Sequence[Write]) -> list[Position]:
        with self.transaction():
            now = time.time()
            ends = {(row[0], row[1]): row[2] for row in self._query("SELECT * FROM ends")}
            entries: list[Entry] = []
            for topic, partition, key, value in writes:
                offset = ends.get((topic, partition), 0)
                ends[topic, partition] = offset + 1
                entries.append(Entry(Position(topic, partition, offset), key, value, now))
            self.copy(entries)
        return [entry.position for entry in entries]

    def copy(self, entries: Sequence[Entry]) -> None:
        """Store entries at the positions that another log gave them."""
        ends = {entry.position[:2]: entry.position.offset + 1 for entry in entries}
        with self.transaction():
            self._db.executemany(
                "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?)",
                [(*entry.position, entry.key, entry.timestamp, entry.value) for entry in entries],
            )
            for (topic, partition), end in ends.items():
                self.advance(Position(topic, partition, end))

    def advance(self, end: Position) -> None:
        """Move a partition's end forward, over entries that are not kept here."""
        self._query(
            "INSERT INTO ends VALUES (?, ?, ?) ON CONFLICT (topic, part) "
            "DO UPDATE SET off = max(off, excluded.off)",
            end,
        )

    def read(self, topic: str, partition: int, start: int, limit: int) -> list[Entry]:
        return self._entries(
            "WHERE topic = ? AND part = ? AND off >= ? ORDER BY off LIMIT ?",
            (topic, partition, start, limit),
        )

    def scan(self, topic: str, starts: Mapping[int, int] | None = None) -> Iterator[Entry]:
        """A whole topic, partition by partition, a page at a time."""
        for partition in range(self.partitions):
            start = starts[partition] if starts else 0
            while page := self.read(topic, partition, start, _PAGE):
                yield from page
                start = page[-1].position.offset + 1

    def ends(self, topic: str) -> dict[int, int]:
        known = self._query("SELECT part, off FROM ends WHERE topic = ?", (topic,))
        return dict.fromkeys(range(self.partitions), 0) | dict(known)

    def count(self, topic: str) -> int:
        return self._query("SELECT count(*) FROM entries WHERE topic = ?", (topic,))[0][0]

    def last(self, topic: str, partition: int) -> Entry | None:
        found = self._entries(
            "WHERE topic = ? AND part = ? ORDER BY off DESC LIMIT 1", (topic, partition)
        )
        return found[0] if found else None

    def owners(self, topic: str) -> Iterator[str]:
        """Each owner with entries on a topic, by one index seek each."""
        sql, after = "SELECT min(key) FROM entries WHERE topic = ? AND key >= ?", ""
        while key := self._query(sql, (topic, after))[0][0]:
            yield (owner := key.partition("/")[0])
            after = f"{owner}0"

    def owned(self, topic: str, owner: str, event: str | None = None) -> Iterator[Entry]:
        """A user's entries in order, or only those that name the event with this tag."""
        found = self._query(f"SELECT rowid FROM entries {_KEYED}", _keyed(topic, owner, event))
        rows = sorted(row for (row,) in found)
        for start in range(0, len(rows), _PAGE):
            page = rows[start : start + _PAGE]
            # A row number can be reused after an erasure, so the key is checked again.
            yield from self._entries(
                f"NOT INDEXED WHERE rowid IN ({','.join('?' * len(page))}) "
                "AND topic = ? AND key LIKE ? ORDER BY rowid",
                (*page, topic, f"{owner}/%"),
            )

    def answer(self, topic: str, owner: str, origin: Position) -> Entry | None:
        """The first entry that answers the submission at `origin`."""
        found = self._entries(
            f"{_KEYED} ORDER BY off LIMIT 1", _keyed(topic, f"{owner}/{origin}", None)
        )
        return found[0] if found else None

    def keys(self, topic: str, owner: str, event: str | None = None) -> dict[Position, str]:
        """Where `owned` would read, with each key."""
        rows = self._query(
            f"SELECT part, off, key FROM entries {_KEYED}", _keyed(topic, owner, event)
        )
        return {Position(topic, partition, offset): key for partition, offset, key in rows}

    def delete(self, positions: Iterable[Position]) -> None:
        with self.transaction():
            self._db.executemany(
                "DELETE FROM entries WHERE topic = ? AND part = ? AND off = ?", positions
            )

    def overwrite(self, position: Position, value: bytes) -> None:
        self._query(
            "UPDATE entries SET value = ? WHERE topic = ? AND part = ? AND off = ?",
            (value, *position),
        )

    def expire(self, topic: str, before: float) -> None:
        self._query("DELETE FROM entries WHERE topic = ? AND time < ?", (topic, before))

    def scrub(self) -> None:
        """Remove deleted bytes from the write-ahead log. `secure_delete` clears the main file."""
        with self._snapshots:
            busy = self._query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
        if busy:
            raise UnavailableError(f"Another program is reading {self.path}. Close it and retry.")

    @contextmanager
    def snapshot(self) -> Generator["SqliteLog"]:
        """The log as it is now, to read at leisure while writers go on."""
        with self._snapshots, closing(SqliteLog(self.path, self.partitions)) as frozen:
            frozen._query("BEGIN")
            frozen.ends("")  # The first read fixes what the transaction sees.
            yield frozen

    def note(self, name: str) -> str | None:
        rows = self._query("SELECT value FROM notes WHERE name = ?", (name,))
        return rows[0][0] if rows else None

    def set_note(self, name: str, value: str) -> None:
        """Keep a small value, such as a reader's position, in the log's own transactions."""
        self._query("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def close(self) -> None:
        with self._lock:
            self._db.close()
