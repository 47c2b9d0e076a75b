"""The log on SQLite. It is the embedded log, and the local copy that Kafka readers keep."""

import sqlite3
import threading
import time
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from ...schemas.base import FORMAT_VERSION
from ...schemas.errors import IncompatibleError, UnavailableError
from ...schemas.topics import CHAIN, DECISIONS, EVENTS, Position
from . import sqlite_layout as layout
from .contract import Entry, Write
from .sqlite_layout import COLUMNS, code_of, entry_of, join_key, row_of, squeeze, stretch, table_of

_PAGE = 500
_ZEROED, _QUEUE_ERASED = "zeroed_bytes", "queue_erased"
_ROW_BYTES = 80


def _of(topic: str, index: str, **equal: object) -> tuple[str, list[object]]:
    """The clause, and its parameters, for a topic's entries that have these values."""
    given = {"topic": code_of(topic), **equal}
    tests = " AND ".join(f"{name} = ?" for name in given)
    table = table_of(topic)
    return f"{table} INDEXED BY {table}_by_{index} WHERE live AND {tests}", [*given.values()]


def _keyed(topic: str, prefix: str, event: str | None) -> tuple[str, list[object]]:
    """The same for the keys that start with `owner` or `owner/origin`, and name this event."""
    owner, _, origin = prefix.partition("/")
    given = {name: squeeze(one) for name, one in (("origin", origin), ("event", event)) if one}
    return _of(topic, "key", owner=squeeze(owner), **given)


class SqliteLog:
    """Safe across threads. A write is on disk when its outermost transaction ends."""

    def __init__(self, path: Path, partitions: int = 1, durable: bool = True) -> None:
        """A copy that can be fetched again need not be `durable` against a power cut.

        A file of an earlier format is migrated, so the caller must hold the directory's lock.
        """
        self.path = path
        self.partitions = partitions
        self._lock = threading.RLock()
        self._readers = threading.Lock()
        with self._explained():
            from .migration import migrate  # It fills a new SqliteLog.

            migrate(path)
            self._db = sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)
        try:
            self._prepare(durable)
        except BaseException:
            self._db.close()
            raise
        self.id = self.note("id") or ""
        """Tells this log from any other, so that stores built from another are noticed."""

    def _prepare(self, durable: bool) -> None:
        fresh = not self.query("PRAGMA page_count")[0][0]
        synchronous = f"synchronous = {'FULL' if durable else 'NORMAL'}"
        for pragma in (*(layout.NEW_FILE if fresh else ()), *layout.EACH_OPENING, synchronous):
            self.query(f"PRAGMA {pragma}")
        with self.transaction():
            version = self.query("PRAGMA user_version")[0][0]
            if version > FORMAT_VERSION:
                raise IncompatibleError(
                    f"{self.path} has format version {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade memweir."
                )
            if version == 0:
                for statement in layout.SCHEMA:
                    self._db.execute(statement)
                self.set_note("id", uuid.uuid4().hex)

    @property
    def is_embedded(self) -> bool:
        """Whether this is the whole log. No copy of Kafka's topics has both ends of the chain."""
        sql = "SELECT count(DISTINCT topic) FROM ends WHERE topic IN (?, ?)"
        return self.query(sql, (EVENTS, DECISIONS))[0][0] == 2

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

    def query(self, sql: str, params: Sequence[object] = ()) -> list[Any]:
        """For this package's own tables."""
        with self._lock, self._explained():
            return self._db.execute(sql, params).fetchall()

    def _entries(self, clause: str, params: Sequence[object]) -> list[Entry]:
        return [entry_of(row) for row in self.query(f"SELECT {COLUMNS} FROM {clause}", params)]

    def append(self, writes: Sequence[Write]) -> list[Position]:
        with self.transaction():
            now = time.time()
            ends = {(row[0], row[1]): row[2] for row in self.query("SELECT * FROM ends")}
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
            for table, same in groupby(entries, lambda entry: table_of(entry.position.topic)):
                self._db.executemany(
                    f"INSERT OR IGNORE INTO {table} ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    map(row_of, same),
                )
            for (topic, partition), end in ends.items():
                self.advance(Position(topic, partition, end))

    def advance(self, end: Position) -> None:
        """Move a partition's end forward, over entries that are not kept here."""
        self.query(
            "INSERT INTO ends VALUES (?, ?, ?) ON CONFLICT (topic, part) "
            "DO UPDATE SET off = max(off, excluded.off)",
            end,
        )

    def read(self, topic: str, partition: int, start: int, limit: int) -> list[Entry]:
        clause, params = _of(topic, "position", part=partition)
        return self._entries(f"{clause} AND off >= ? ORDER BY off LIMIT ?", (*params, start, limit))

    def scan(self, topic: str, starts: Mapping[int, int] | None = None) -> Iterator[Entry]:
        """A whole topic, partition by partition, a page at a time."""
        for partition in range(self.partitions):
            start = starts[partition] if starts else 0
            while page := self.read(topic, partition, start, _PAGE):
                yield from page
                start = page[-1].position.offset + 1

    def ends(self, topic: str) -> dict[int, int]:
        known = self.query("SELECT part, off FROM ends WHERE topic = ?", (topic,))
        return dict.fromkeys(range(self.partitions), 0) | dict(known)

    def count(self, topic: str) -> int:
        clause, params = _of(topic, "position")
        return self.query(f"SELECT count(*) FROM {clause}", params)[0][0]

    def last(self, topic: str, partition: int) -> Entry | None:
        clause, params = _of(topic, "position", part=partition)
        return next(iter(self._entries(f"{clause} ORDER BY off DESC LIMIT 1", params)), None)

    def owners(self, topic: str) -> Iterator[str]:
        """Each owner with entries on a topic, by one index seek each."""
        (clause, params), after = _of(topic, "key"), ""
        sql = f"SELECT min(owner) FROM {clause} AND owner > ?"
        while after := self.query(sql, (*params, after))[0][0]:
            yield stretch(after)

    def owned(
        self, topic: str, owner: str, event: str | None = None, start: int = 0
    ) -> Iterator[Entry]:
        """A user's entries in order from an offset, or only those that name this event's tag."""
        clause, params = _keyed(topic, owner, event)
        found = self.query(f"SELECT rowid FROM {clause} AND off >= ?", (*params, start))
        rows = sorted(row for (row,) in found)
        for first in range(0, len(rows), _PAGE):
            page = rows[first : first + _PAGE]
            # A row number can be reused after a deletion, so the key is checked again.
            yield from self._entries(
                f"{table_of(topic)} NOT INDEXED WHERE rowid IN ({','.join('?' * len(page))}) "
                "AND live AND topic = ? AND owner = ? ORDER BY rowid",
                (*page, *params[:2]),
            )

    def answer(self, topic: str, owner: str, origin: Position) -> Entry | None:
        """The first entry that answers the submission at `origin`."""
        clause, params = _keyed(topic, f"{owner}/{origin}", None)
        return next(iter(self._entries(f"{clause} ORDER BY off LIMIT 1", params)), None)

    def keys(self, topic: str, owner: str, event: str | None = None) -> dict[Position, str]:
        """Where `owned` would read, with each key."""
        clause, params = _keyed(topic, owner, event)
        rows = self.query(f"SELECT part, off, owner, origin, event, nonce FROM {clause}", params)
        return {Position(topic, *row[:2]): join_key(*row[2:]) or "" for row in rows}

    def delete(self, positions: Iterable[Position]) -> None:
        """Delete entries, and the snapshots that may have been folded from them."""
        with self.transaction():
            gone: set[tuple[str, str]] = set()
            for topic, partition, offset in positions:
                owners = self._remove(topic, *_of(topic, "position", part=partition, off=offset))
                gone.update((topic, owner) for owner in owners if topic in CHAIN)
            for topic, owner in gone:
                # In the embedded log, every stage folds `decisions`.
                for folded in CHAIN if topic == DECISIONS else [topic]:
                    self.drop_snapshot(folded, owner)
            if gone and self.is_embedded:
                self.set_note(_QUEUE_ERASED, "yes")

    def _remove(self, topic: str, clause: str, params: Sequence[object]) -> list[str]:
        """Returns the entries' owners."""
        rows = self.query(f"SELECT rowid, owner, length(value) FROM {clause}", params)
        if table_of(topic) == layout.QUEUE:
            sql = "DELETE FROM queue WHERE rowid = ?"
        else:
            # The row keeps its size, so SQLite overwrites it where it lies.
            zeros = "iif(value IS NULL, NULL, zeroblob(length(value)))"
            sql = f"UPDATE entries SET live = 0, value = {zeros} WHERE rowid = ?"
            if size := sum(_ROW_BYTES + (row[2] or 0) for row in rows):
                self.set_note(_ZEROED, str(int(self.note(_ZEROED) or 0) + size))
        self._db.executemany(sql, [row[:1] for row in rows])
        return [stretch(row[1] or "") for row in rows]

    def drop_snapshot(self, topic: str, owner: str) -> None:
        with self.transaction():
            self.query("DELETE FROM snapshots WHERE owner = ? AND topic = ?", (owner, topic))
            keys = layout.snapshot_keys(topic)
            self._remove(keys, *_keyed(keys, owner, None))

    def release(self, topic: str, partition: int, end: int) -> None:
        """Delete a queue's entries below `end`, which decisions records now stand in for."""
        clause, params = _of(topic, "position", part=partition)
        self.query(f"DELETE FROM {clause} AND off < ?", (*params, end))

    def expire(self, topic: str, before: float) -> None:
        clause, params = _of(topic, "position")
        with self.transaction():
            self._remove(topic, f"{clause} AND time < ?", (*params, before))

    def scrub(self) -> None:
        """Remove the last copies of what was deleted: in the queue and the write-ahead log."""
        with self._readers:
            if self.note(_QUEUE_ERASED):
                self._rewrite(layout.QUEUE, _QUEUE_ERASED)
            with suppress(UnavailableError):  # This only saves room, and may lack the room to.
                pages, size = (self.query(f"PRAGMA page_{one}")[0][0] for one in ("count", "size"))
                if 4 * int(self.note(_ZEROED) or 0) > pages * size:
                    self._rewrite(layout.ENTRIES, _ZEROED)
                self._shrink()
            busy = self.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
        if busy:
            raise UnavailableError(f"Another program is reading {self.path}. Close it and retry.")

    def _rewrite(self, table: str, note: str) -> None:
        with self.transaction():
            for statement in layout.rewrite(table):
                self._db.execute(statement)
            self.set_note(note, "")

    def _shrink(self) -> None:
        """Give the free pages back to the file system. The cost follows their number."""
        with self._lock, self._explained():
            if not self._db.in_transaction and self.query("PRAGMA freelist_count")[0][0]:
                self._db.executescript("PRAGMA incremental_vacuum")

    @contextmanager
    def snapshot(self) -> Generator["SqliteLog"]:
        """The log as it is now, to read at leisure while writers go on."""
        with self._readers, closing(SqliteLog(self.path, self.partitions)) as frozen:
            frozen.query("BEGIN")
            frozen.ends("")  # The first read fixes what the transaction sees.
            yield frozen

    def note(self, name: str) -> str | None:
        rows = self.query("SELECT value FROM notes WHERE name = ?", (name,))
        return rows[0][0] if rows else None

    def set_note(self, name: str, value: str) -> None:
        """Keep a small value, such as a reader's position, in the log's own transactions."""
        self.query("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def close(self) -> None:
        with self._lock:
            with suppress(UnavailableError, sqlite3.Error):  # Closed already, or the disk is full.
                if self._db.total_changes:
                    self._shrink()
            self._db.close()
