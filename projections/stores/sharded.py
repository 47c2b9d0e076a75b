"""A store cut into shards of bounded size, each a range of owners, behind a write buffer.

Erasing a user rewrites one shard, and reading a user opens one, however large the store is. A
shard that outgrows the bound is divided, and a user who fills half of one gets a shard alone.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from ..contract import Holding, Positions, Tables
from ..files import explained
from ..packing import Packed, marks, to_arrow
from .shard import Opener, RetiredError, S, Shard
from .shard_list import ShardList

T = TypeVar("T")

REWRITE_AFTER_APPENDS = 32
"""Small appends leave small fragments and dead pages. Each 1,000 rows allow one more."""
_BLOATED = 1.3
"""At closing, a shard is rewritten if its files have grown by this factor."""


class Kind(NamedTuple, Generic[S]):
    """One of the three stores."""

    opener: Opener[S]
    tables: tuple[str, ...]
    most_rows: int
    """In one shard, unless they are all one user's."""
    most_open: int


class _Part(NamedTuple):
    """Consecutive owners who go into one shard."""

    start: str
    owners: list[str]


class Sharded(Generic[S]):
    """Safe across threads. Buffered rows are in the journal too, so a crash loses only time."""

    def __init__(self, folder: Path, kind: Kind[S]) -> None:
        self.folder, self._kind = folder, kind
        self.shards = ShardList(folder, kind.opener, kind.most_open)
        self._waiting: dict[str, deque[tuple[str, list[tuple[Any, ...]]]]] = {}
        """For each owner, runs of rows with their table."""
        self._offered: dict[int, int] = {}
        self._offered_bytes = self._written_bytes = 0
        self._appended: set[str] = set()
        """The starts of the shards that were appended to since opening."""
        self._lock = threading.Lock()

    def create(self) -> None:
        self.folder.mkdir()
        self.shards.save()

    @property
    def positions(self) -> Positions:
        return self.shards.positions

    @property
    def waiting(self) -> int:
        """The journal's bytes behind the rows that are buffered."""
        return self._offered_bytes - self._written_bytes

    def offer(self, packed: Packed, positions: Positions, size: int) -> None:
        """Buffer this store's share of the rows that lead up to these positions."""
        with self._lock:
            for table in self._kind.tables:
                for owner, run in groupby(packed.get(table, ()), itemgetter(0)):
                    self._waiting.setdefault(owner, deque()).append((table, list(run)))
            self._offered.update(positions)
            self._offered_bytes += size

    def flush(self) -> None:
        """Write all that was offered, and then record the positions."""
        with self._lock:
            owners, offered, size = sorted(self._waiting), self._offered.copy(), self._offered_bytes
        written = ""
        for owner in owners:
            if owner >= written:
                written = self.shards.visit(owner, self._write)
        if owners or any(at > self.positions.get(part, 0) for part, at in offered.items()):
            self.shards.save(offered)
        self._written_bytes = max(self._written_bytes, size)

    def _write(self, shard: Shard[S], _: str) -> str:
        """Write what is buffered for one shard's range, and say where that range ended."""
        with shard.writing:
            current, end = self.shards.find(shard.entry.start)
            if current is not shard:
                raise RetiredError
            with self._lock:
                owners = (owner for owner in self._waiting if shard.entry.start <= owner < end)
                taken = {owner: list(self._waiting[owner]) for owner in sorted(owners)}
            if taken:
                self._append(shard, end, taken)
            with self._lock:
                for owner, runs in taken.items():
                    for _run in runs:
                        self._waiting[owner].popleft()
                    if not self._waiting[owner]:
                        del self._waiting[owner]
            return end

    def _append(
        self, shard: Shard[S], end: str, taken: Mapping[str, list[tuple[str, list[Any]]]]
    ) -> None:
        held, entry = shard.holdings(), shard.entry
        new: dict[str, Packed] = {}
        for owner, runs in taken.items():
            # After a crash the journal is read again from the last positions that were recorded.
            last = held[owner].last if owner in held else -1
            for table, run in runs:
                entry.marks = entry.marks | marks(table, run)
                if rows := run if run[0][1] > last else [row for row in run if row[1] > last]:
                    new.setdefault(owner, {}).setdefault(table, []).extend(rows)
        sizes = {owner: sum(map(len, packed.values())) for owner, packed in new.items()}
        # Users who sort after all that a full shard holds start new shards, as in a rebuild.
        greatest, beyond = max(held, default=""), dict[str, int]()
        if not held or entry.rows + sum(sizes.values()) > self._kind.most_rows:
            beyond = {owner: size for owner, size in sizes.items() if owner > greatest}
        if within := [owner for owner in new if owner not in beyond]:
            with shard.use() as store:
                assert store
                store.append(_arrow([new[owner] for owner in within]))
            shard.answers, entry.appends = {}, entry.appends + 1
            self._appended.add(entry.start)
            for owner in within:
                last = max(rows[-1][1] for rows in new[owner].values())
                held[owner] = Holding(held.get(owner, (0,))[0] + sizes[owner], last)
                entry.rows += sizes[owner]
        if beyond:
            parts = self._parts(beyond, _after(greatest) if held else entry.start, end, fill=0.8)
            built = self._build(parts, lambda owners: [_arrow([new[o] for o in owners])])
            self.shards.replace(shard, [shard, *built] if held else built)

    def _parts(self, sizes: Mapping[str, int], start: str, end: str, fill: float) -> list[_Part]:
        """Divide a range among shards. A part with no owners keeps others away from a large one."""
        most, parts, room = self._kind.most_rows, [_Part(start, [])], 0.0
        for owner, size in sorted(sizes.items()):
            large = size >= most / 2
            if (large or (parts[-1].owners and size > room)) and owner != parts[-1].start:
                parts.append(_Part(owner, []))
            room = (room if parts[-1].owners else fill * most) - size
            parts[-1].owners.append(owner)
            if large and _after(owner) < end:
                parts.append(_Part(_after(owner), []))
        return parts

    def _build(
        self, parts: list[_Part], pages: Callable[[list[str]], Iterable[Tables]]
    ) -> list[Shard[S]]:
        built: list[Shard[S]] = []
        try:
            for start, owners in parts:
                built.append(
                    self.shards.build(start, pages(owners)) if owners else self.shards.empty(start)
                )
        except BaseException:
            self.shards.abandon(built)
            raise
        return built

    def _rewrite(self, shard: Shard[S], gone: Mapping[str, Set[int] | None]) -> None:
        """Copy a shard to new files, less some users' offsets; None stands for all of a user's."""
        with shard.writing:
            current, end = self.shards.find(shard.entry.start)
            if current is not shard:
                raise RetiredError
            sizes = {owner: held.rows for owner, held in shard.holdings().items()}
            sizes = {
                owner: rows for owner, rows in sizes.items() if gone.get(owner, ()) is not None
            }
            fill = 0.6 if sum(sizes.values()) > self._kind.most_rows else 1.0
            with shard.use() as store:

                def pages(owners: list[str]) -> Iterator[Tables]:
                    for page in store.dump(owners[0], owners[-1]) if store else ():
                        yield {table: _without(rows, gone) for table, rows in page.items()}

                parts = self._parts(sizes, shard.entry.start, end, fill)
                built = self._build(parts, pages)
            self.shards.replace(shard, built)

    def purge(self, kept: Mapping[str, Set[int]]) -> None:
        """Drop these users' rows but for the offsets given. `scrub` then removes the old files."""

        def purge_shard(shard: Shard[S], _: str) -> str:
            with shard.writing:
                end = self._write(shard, "")
                if self.shards.find(shard.entry.start) != (shard, end):
                    raise RetiredError
                gone: dict[str, Set[int] | None] = {}
                for owner in kept.keys() & shard.holdings().keys():
                    with shard.use() as store:
                        offsets = store.offsets(owner) if store else set[int]()
                    if lost := offsets - kept[owner]:
                        gone[owner] = None if lost == offsets else lost
                if gone:
                    self._rewrite(shard, gone)
                return end

        purged = ""
        for owner in sorted(kept):
            if owner >= purged:
                purged = self.shards.visit(owner, purge_shard)

    def scrub(self) -> None:
        self.shards.remove_replaced()

    def tidy(self, closing: bool = False) -> None:
        """Rewrite the shards that appends have made too large, fragmented or bloated."""

        def tidy_shard(shard: Shard[S], _: str) -> None:
            with shard.writing, explained(self.folder):
                entry = shard.entry
                due = entry.appends >= REWRITE_AFTER_APPENDS + entry.rows // 1000
                due = due or (entry.rows > self._kind.most_rows and len(shard.holdings()) > 1)
                if closing and not (due or shard.retired):
                    shard.rest()
                    due = shard.size() > _BLOATED * entry.fresh_bytes
            if due:
                self._rewrite(shard, {})

        for start in self._appended.copy():
            self.shards.visit(start, tidy_shard)
        self.scrub()

    def read(self, owner: str, work: Callable[[S], T]) -> T | None:
        """Ask the shard that has all of a user's rows so far. None if that shard is empty."""
        if owner in self._waiting:
            self.shards.visit(owner, self._write)
        return self.shards.visit(owner, lambda shard, _: _asked(shard, work))

    def read_all(
        self, work: Callable[[S], T], *, mark: str | None = None, remember: Hashable = None
    ) -> Iterator[T]:
        """Ask each shard that has rows, or each that has a mark.

        Under a `remember` key, a shard's answer is kept until its next append.
        """

        def ask(shard: Shard[S], _: str) -> T | None:
            if mark and mark not in shard.entry.marks:
                return None
            if remember not in (answers := shard.answers if remember else {}):
                answers[remember] = _asked(shard, work)
            return answers[remember]

        with self._lock:
            waiting = {owner: list(runs) for owner, runs in self._waiting.items()}
        for owner, runs in waiting.items():
            marked = not mark or mark in self.shards.find(owner)[0].entry.marks
            if owner in self._waiting and (marked or any(mark in marks(*run) for run in runs)):
                self.shards.visit(owner, self._write)
        return (answer for answer in self.shards.visit_all(ask) if answer is not None)

    def check(self) -> None:
        """Open every shard. Raises DamagedError if one cannot be read or has lost rows."""

        def check_shard(shard: Shard[S], _: str) -> None:
            with shard.writing:
                shard.holdings()

        deque(self.shards.visit_all(check_shard), maxlen=0)


def _asked(shard: Shard[S], work: Callable[[S], T]) -> T | None:
    with shard.use() as store:
        return work(store) if store else None


def _after(owner: str) -> str:
    """The start of the range that follows an owner. Owners have one length."""
    return f"{owner}0"


def _arrow(users: list[Packed]) -> Tables:
    merged: Packed = {}
    for packed in users:
        for table, rows in packed.items():
            merged.setdefault(table, []).extend(rows)
    return {table: to_arrow(table, rows) for table, rows in merged.items()}


def _without(rows: pa.Table, gone: Mapping[str, Set[int] | None]) -> pa.Table:
    for owner, offsets in gone.items():
        lost = pc.field("owner") == owner
        rows = rows.filter(~(lost if offsets is None else lost & pc.field("off").isin(offsets)))
    return rows
