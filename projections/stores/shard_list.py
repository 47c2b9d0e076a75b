"""The shards of one store in owner order, with the map that records them."""

import shutil
import threading
import uuid
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Generic, TypeVar

from ...schemas.errors import UnavailableError
from ..contract import Positions, Tables
from ..files import explained
from ..packing import marks
from .shard import Entry, Opener, RetiredError, S, Shard, ShardMap

T = TypeVar("T")

BEYOND = "~"
"""Sorts after every owner."""


class ClosedError(UnavailableError):
    """The store was closed, or replaced by a rebuilt one."""


class ShardList(Generic[S]):
    """A shard is only ever replaced by shards that divide its range, so a `start` stays one."""

    def __init__(self, folder: Path, opener: Opener[S], most_open: int) -> None:
        self.folder = folder
        self.positions: Positions = {}
        self._opener, self._most_open = opener, most_open
        self._shards = [Shard(folder, Entry(), opener)]
        self._recent: dict[Shard[S], None] = {}
        """The shards that may be open, least recently used first."""
        self._replaced: list[Shard[S]] = []
        self._closed = False
        self._lock, self._saving, self._removing = (threading.RLock() for _ in range(3))

    def resume(self) -> None:
        """Read the map, and remove the folders that a crash left outside it."""
        found = ShardMap.read(self.folder)
        self.positions = found.positions
        self._shards = [Shard(self.folder, entry, self._opener) for entry in found.shards]
        for folder in set(self.folder.glob("*/")) - {shard.folder for shard in self._shards}:
            shutil.rmtree(folder)

    def find(self, owner: str) -> tuple[Shard[S], str]:
        """The shard whose range has this owner, and where that range ends."""
        if self._closed:
            raise ClosedError("The stores are closed. Open the client again.")
        shards = self._shards
        at = bisect(shards, owner, key=lambda shard: shard.entry.start)
        return shards[at - 1], shards[at].entry.start if at < len(shards) else BEYOND

    def visit(self, owner: str, work: Callable[[Shard[S], str], T]) -> T:
        """Do something with what `find` gives; again, if the shard was replaced meanwhile."""
        while True:
            shard, end = self.find(owner)
            with suppress(RetiredError):
                done = work(shard, end)
                self._rest_others(shard)
                return done

    def visit_all(self, work: Callable[[Shard[S], str], T]) -> Iterator[T]:
        start = ""
        while start != BEYOND:
            done, start = self.visit(start, lambda shard, end: (work(shard, end), end))
            yield done

    def _rest_others(self, used: Shard[S]) -> None:
        if not used.is_open:
            return
        with self._lock:
            self._recent.pop(used, None)
            self._recent = {shard: None for shard in (*self._recent, used) if shard.is_open}
            surplus = list(self._recent)[: -self._most_open]
        for shard in surplus:
            shard.rest()

    def build(self, start: str, pages: Iterable[Tables]) -> Shard[S]:
        """A new shard with these rows. It counts for nothing until `replace` lists it."""
        entry = Entry(start=start, folder=uuid.uuid4().hex[:12])
        shard, folder = Shard(self.folder, entry, self._opener), self.folder / str(entry.folder)
        try:
            with explained(self.folder, damage=True):
                folder.mkdir()
                store = self._opener(folder, True)
                try:
                    for page in pages:
                        store.append(page)
                        entry.rows += sum(map(len, page.values()))
                        entry.marks = entry.marks.union(*starmap(marks, page.items()))
                finally:
                    store.close()
                entry.fresh_bytes = shard.size()
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return shard

    def empty(self, start: str) -> Shard[S]:
        return Shard(self.folder, Entry(start=start), self._opener)

    def replace(self, old: Shard[S], new: Sequence[Shard[S]]) -> None:
        """Put these in the place of a shard, whose `writing` is held. It may be among them."""
        with self._saving:
            at = self._shards.index(old)
            shards = [*self._shards[:at], *new, *self._shards[at + 1 :]]
            try:
                self._save(shards, self.positions)
            except BaseException:
                self.abandon(shard for shard in new if shard is not old)
                raise
            self._shards = shards
            if old not in new:
                old.retired = True
                self.abandon([old])

    def abandon(self, shards: Iterable[Shard[S]]) -> None:
        """Have `remove_replaced` remove these too."""
        self._replaced.extend(shards)

    def remove_replaced(self) -> None:
        """Delete the files of the shards that were replaced, once their readers have left."""
        with self._removing, explained(self.folder):
            while self._replaced:
                (shard := self._replaced[0]).close(discard=True)
                if shard.folder and shard.folder.exists():
                    shutil.rmtree(shard.folder)
                del self._replaced[0]

    def save(self, positions: Positions | None = None) -> None:
        """Write the map. Positions only move forward."""
        with self._saving:
            moved = dict(self.positions)
            for part, offset in (positions or {}).items():
                moved[part] = max(offset, moved.get(part, 0))
            self._save(self._shards, moved)
            self.positions = moved

    def _save(self, shards: Sequence[Shard[S]], positions: Positions) -> None:
        if self._closed:
            raise ClosedError("The stores are closed. Open the client again.")
        entries = [shard.entry for shard in shards]
        ShardMap(positions=dict(positions), shards=entries).write(self.folder)

    def close(self, discard: bool) -> None:
        with self._saving:
            self._closed = True
        for shard in self._shards:
            with shard.writing:
                shard.close(discard)
        for shard in self._replaced.copy():
            shard.close(discard=True)
