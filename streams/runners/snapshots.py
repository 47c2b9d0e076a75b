"""One user's state for one stage, saved in the SQLite log that it was folded from.

A snapshot is a cache. It names the code that made it and the offset that it has reached, and the
log drops it in the transaction that deletes any of the user's records. It has three kinds of row:

- page 0, the head: the state without the entries of its tables;
- page n: the entries, of all tables, that some consecutive records added;
- page -n: the hashes of the keys in the nth group of pages, by which a lookup finds its page.

An entry stays on its page for good, so a save writes the head, the new pages and the changed ones.
New pages then leave memory, until they are asked for.
"""

import zlib
from array import array
from bisect import bisect_left
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, cast

import numpy as np

from ...schemas.errors import MemweirError
from ...schemas.record import Record
from ...schemas.topics import Position
from ..log.history import answer_to
from ..log.snapshot_rows import SnapshotRows
from ..log.sqlite import SqliteLog
from ..stages.table import Table
from . import pickling, record_parts
from .record_parts import Derive, Parts

PAGE_RECORDS = 48
GROUP_PAGES = 64

Page = dict[int, dict[Any, Any]]
"""Each table's entries, by the table's number."""


class SnapshotError(Exception):
    """A snapshot is damaged, or has gone while it was in use."""


class Snapshot:
    def __init__(self, log: SqliteLog, topic: str, owner: str, derive: Derive) -> None:
        self._topic, self._owner, self._derive = topic, owner, derive
        self._log, self._rows = log, SnapshotRows(log, topic, owner)
        self.position = 0
        """The offset up to which the saved state is folded. 0 if there is none."""
        self.folding = False
        """While this is set, a value that is read may be changed in place."""
        self._tables: dict[int, _SavedTable] = {}
        self._count = 0
        self._pages: dict[int, Page] = {}
        self._parts: dict[int, Parts] = {}
        self._changed: set[int] = set()
        self._last_group: list[bytes] = []
        self._index = array("Q")
        """Sorted, a key's hash in the upper half and its page in the lower."""

    @property
    def share_loaded(self) -> float:
        return len(self._pages) / self._count if self._count else 1.0

    def load(self) -> Any:
        """The saved state, or None if there is none that this code made."""
        if (value := self._rows.read(0, 0).get(0)) is None:
            return None
        if not value.startswith(version := pickling.code_version()):
            self._rows.drop()
            return None
        with _as_snapshot_error():
            saved, self.position, self._count, pickled = pickling.load(value[len(version) :])
            state = pickling.unpickled(pickled, self._table_at)
            for number, (count, pages) in saved.items():
                self._tables[number].count, self._tables[number].pages = count, pages
            self._load_index()
        return state

    def _load_index(self) -> None:
        rows = self._rows.read(_group_of(self._count), -1)
        groups = [pickling.load(rows[-1 - number]) for number in range(-_group_of(self._count))]
        self._last_group = groups[-1]
        self._extend_index(1, [page for group in groups for page in group])

    def _extend_index(self, first: int, hashes: list[bytes]) -> None:
        """Take in the hashes of consecutive pages."""
        numbers = np.arange(first, first + len(hashes), dtype=np.uint64)
        pages = np.repeat(numbers, [len(one) // 4 for one in hashes])
        added = np.frombuffer(b"".join(hashes), "<u4").astype(np.uint64) << 32 | pages
        index = np.frombuffer(self._index, np.uint64)
        added.sort()
        self._index = array("Q", np.insert(index, index.searchsorted(added), added).tobytes())

    def _table_at(self, number: int, default: Any) -> Table[Any, Any]:
        table: Table[Any, Any] = Table(default)
        self._tables[number] = _SavedTable(self, number, table)
        return table

    def page(self, number: int) -> Page:
        if number not in self._pages:
            with _as_snapshot_error():
                data = self._rows.read(number, number)[number]
                page, self._parts[number] = record_parts.load(data, self._record, self._derive)
            self._pages[number] = page
            for table, entries in page.items():
                self._tables[table].homes.update(dict.fromkeys(entries, number))
        return self._pages[number]

    def _record(self, origin: Position) -> Record:
        if (record := answer_to(self._log, self._topic, self._owner, origin)) is None:
            raise LookupError(f"the record for {origin} is gone")
        return record

    def fetch(self, key: object) -> None:
        """Load the pages that may hold a key."""
        if len(self._pages) < self._count:
            hashed = _hash(key)
            at = bisect_left(self._index, hashed << 32)
            while at < len(self._index) and self._index[at] >> 32 == hashed:
                self.page(self._index[at] & 0xFFFFFFFF)
                at += 1

    def touch(self, page: int) -> None:
        self._changed.add(page)

    def save(self, state: Any, position: int, records: Sequence[Record]) -> None:
        """Store a state that has taken in these records since the last save.

        After an error, use neither the state nor this object again.
        """
        found: dict[int, Table[Any, Any]] = {}

        def number_of(table: Table[Any, Any]) -> int:
            if table.saved is None:
                number = max(self._tables, default=-1) + 1
                self._tables[number] = _SavedTable(self, number, table)
            found[number := cast(_SavedTable, table.saved).number] = table
            return number

        pickled = pickling.pickled(state, number_of)
        self._forget(self._tables.keys() - found.keys())
        rows = {n: record_parts.dump(self._pages[n], self._parts[n]) for n in self._changed}
        rows |= self._add_pages(found, records)
        saved = {number: (one.count, one.pages) for number, one in self._tables.items()}
        head = pickling.dump((saved, position, self._count, pickled))
        rows[0] = pickling.code_version() + head
        with self._log.transaction():
            if not self.position:
                self._rows.drop()
            elif not self._rows.exist():
                raise SnapshotError("it was deleted")
            self._rows.write(rows)
        self.position, self._changed = position, set()

    def _forget(self, tables: Iterable[int]) -> None:
        """Take out the entries of tables that the state no longer has."""
        for table in tables:
            for number in self._tables[table].pages:
                del self.page(number)[table]
                self.touch(number)
            del self._tables[table]

    def _add_pages(
        self, tables: dict[int, Table[Any, Any]], records: Sequence[Record]
    ) -> dict[int, bytes]:
        """Move the unsaved entries to new pages, and return the rows to write."""
        own = [record for record in records if record.owner == self._owner]
        parts, count = record_parts.parts_of(own, self._derive), max(1, len(own) // PAGE_RECORDS)
        rows: dict[int, bytes] = {}
        groups: dict[int, list[bytes]] = {}
        hashes: list[bytes] = []
        for at, page in enumerate(self._shared_out(tables, count)):
            # A table's entries come at an uneven pace, so the neighbours' records count too.
            near = range((at - 1) * len(own) // count, (at + 2) * len(own) // count)
            if self._count % GROUP_PAGES == 0:
                self._last_group = []
            self._count += 1
            rows[self._count] = record_parts.dump(page, parts, near)
            keys = set[Any]().union(*page.values())
            hashes.append(np.array([*map(_hash, keys)], "<u4").tobytes())
            self._last_group.append(hashes[-1])
            groups[_group_of(self._count)] = self._last_group
        self._extend_index(self._count - count + 1, hashes)
        return rows | {number: pickling.dump(group) for number, group in groups.items()}

    def _shared_out(self, tables: dict[int, Table[Any, Any]], count: int) -> list[Page]:
        """Each table's unsaved entries, in order and in equal shares."""
        pages: list[Page] = [{} for _ in range(count)]
        for number, table in tables.items():
            entries, total = iter(table.unsaved.items()), len(table.unsaved)
            for at, page in enumerate(pages):
                if part := dict(islice(entries, (at + 1) * total // count - at * total // count)):
                    page[number] = part
                    self._tables[number].pages.append(self._count + at + 1)
            self._tables[number].count += total
            table.unsaved = {}
        return pages


class _SavedTable:
    def __init__(self, snapshot: Snapshot, number: int, table: Table[Any, Any]) -> None:
        self._snapshot, self.number, self.count = snapshot, number, 0
        self.pages: list[int] = []
        self.homes: dict[Any, int] = {}
        """The page of each key that has been loaded."""
        table.saved = self

    def holder(self, key: Any, writing: bool) -> dict[Any, Any] | None:
        if key not in self.homes and self.count:
            self._snapshot.fetch(key)
        if (page := self.homes.get(key)) is None:
            return None
        entries = self._snapshot.page(page)[self.number]
        if writing or self._snapshot.folding:
            self._snapshot.touch(page)
        return entries

    def forget(self, key: Any) -> None:
        del self.homes[key]
        self.count -= 1

    def parts(self) -> list[dict[Any, Any]]:
        return [self._snapshot.page(page)[self.number] for page in self.pages]


def _group_of(page: int) -> int:
    """The number of the row that holds a page's hashes."""
    return -1 - (page - 1) // GROUP_PAGES


def _hash(key: object) -> int:
    """The same in every process, and for a named tuple as for a plain one."""
    return zlib.crc32(ascii(tuple(cast(Any, key)) if isinstance(key, tuple) else key).encode())


@contextmanager
def _as_snapshot_error() -> Generator[None]:
    try:
        yield
    except MemweirError:
        raise
    except Exception as error:  # Unpickling damaged bytes can raise anything.
        raise SnapshotError(f"{type(error).__name__}: {error}") from error
