"""A store behind a write buffer, opened when first needed and safe across threads."""

import shutil
import threading
from collections import deque
from collections.abc import Callable, Generator, Mapping, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ...schemas.errors import NotFoundError, UnavailableError
from ..contract import Positions, Store
from ..files import DamagedError, explained
from ..packing import Packed

S = TypeVar("S", bound=Store)


class Batch(NamedTuple):
    """The rows of one partition's records from offset `start` up to `end`."""

    partition: int
    start: int
    end: int
    packed: Packed
    owners: Set[str]
    size: int


class ClosedError(UnavailableError):
    """The store was closed, or replaced by a rebuilt one."""


class Buffered(Generic[S]):
    """Buffered rows are still in the journal, so a crash loses nothing but time."""

    def __init__(self, folder: Path, opener: Callable[[Path, bool], S]) -> None:
        self.folder = folder
        self.positions: Positions = {}
        """What the store itself holds."""
        self._opener = opener
        self._store: S | None = None
        self._waiting: deque[Batch] = deque()
        self._lock = threading.RLock()
        self._closed = False
        self._unscrubbed = folder.with_suffix(".unscrubbed")
        self._unborn = folder.with_suffix(".unborn")

    def plan(self) -> None:
        """Have the store created at its first use. Until then it is empty, not missing."""
        self._unborn.touch()

    def offer(self, batch: Batch) -> None:
        """Never waits for a write under way."""
        self._waiting.append(batch)

    @property
    def waiting(self) -> int:
        return sum(batch.size for batch in self._waiting.copy())

    @property
    def needs_scrub(self) -> bool:
        return self._unscrubbed.exists()

    def _open(self) -> S:
        if create := self._unborn.exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
        store = self._store = self._opener(self.folder, create)
        self._unborn.unlink(missing_ok=True)
        positions = store.positions()
        if any(positions.get(part, 0) < offset for part, offset in self.positions.items()):
            raise DamagedError(f"{self.folder} has lost writes. `memweir replay` rebuilds it.")
        self.positions = positions
        return store

    @contextmanager
    def _held(self) -> Generator[S]:
        with self._lock, explained(self.folder, damage=True):
            if self._closed:
                raise ClosedError("The stores are closed. Open the client again.")
            try:
                yield self._store or self._open()
            except NotFoundError:
                raise
            except BaseException:
                # A failed write may or may not have landed. Reopening reads the truth.
                self._release()
                raise

    def _release(self, doomed: bool = False) -> None:
        store, self._store = self._store, None
        if store:
            with suppress(Exception):
                store.close(doomed)

    def flush(self, tidy: bool = True) -> None:
        if self._waiting:
            with self._held() as store:
                self._write(store)
                if tidy:
                    store.tidy()

    def _write(self, store: S) -> None:
        batches, positions = self._waiting.copy(), dict(self.positions)
        packed: Packed = {}
        for batch in batches:
            # After a crash the stores differ, and all are fed from the one furthest behind.
            if (held := positions.get(batch.partition, 0)) < batch.end:
                for table, rows in batch.packed.items():
                    new = [row for row in rows if row[1] >= held] if held > batch.start else rows
                    packed.setdefault(table, []).extend(new)
                positions[batch.partition] = batch.end
        if positions != self.positions:
            store.write(packed, positions)
            self.positions = positions
        for _ in batches:
            self._waiting.popleft()

    @contextmanager
    def current(self, owners: Set[str] | None = None) -> Generator[S]:
        """The store, with all that was offered written; or at least all of these users' rows."""
        with self._held() as store:
            if owners is None or any(owners & batch.owners for batch in self._waiting.copy()):
                self._write(store)
            yield store

    def purge(self, kept: Mapping[str, Set[int]]) -> None:
        """For each of these users, delete the rows of every offset but those given."""
        with self.current() as store:
            for owner, offsets in kept.items():
                if gone := store.offsets(owner) - offsets:
                    self._unscrubbed.touch()
                    store.delete(owner, gone)

    def scrub(self) -> None:
        if self.needs_scrub:
            with self._held() as store:
                if self.needs_scrub:
                    store.scrub()
                    self._unscrubbed.unlink()

    def close(self, doomed: bool = False) -> None:
        with self._lock:
            self._closed = True
            self._release(doomed)
