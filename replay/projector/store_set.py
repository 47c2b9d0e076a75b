"""One set of the three stores in one folder, fed from the journal."""

import logging
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter, methodcaller
from pathlib import Path
from typing import Any

from ...projections.contract import ClaimKey, Positions
from ...projections.files import DamagedError, explained
from ...projections.packing import Packed, pack
from ...projections.rows import Rows, VectorRow
from ...projections.stores import kinds
from ...projections.stores.sharded import Sharded
from ...schemas.errors import IncompatibleError, MemweirError, UnavailableError
from ...schemas.record import Record
from ...schemas.settings import Settings
from ...schemas.topics import DECISIONS, Position
from ...streams.log.contract import Entry
from ...streams.log.sqlite import SqliteLog
from . import freed_memory
from .manifest import Manifest, fingerprint
from .reembed import Donor, commanded, reembed

log = logging.getLogger(__name__)

BATCH_RECORDS = 250
FLUSH_BYTES = 4 << 20
"""Of journal records. The feeder waits at twice this, or in a rebuild at four times."""
IDLE_SECONDS = 2.0
_DECODED_AT_ONCE = 6
"""So few records are gone again before the garbage collector has to look at them."""


@dataclass
class Step:
    """What one batch of records came to."""

    rows: Rows = field(default_factory=Rows)
    erased: set[str] = field(default_factory=set[str])
    reembeds: bool = False


class StoreSet:
    def __init__(
        self, folder: Path, manifest: Manifest, journal: SqliteLog, settings: Settings
    ) -> None:
        self.folder, self.manifest = folder, manifest
        self._journal, self._settings = journal, settings
        self.tables = Sharded(folder / "tables", kinds.TABLES)
        self.vectors = Sharded(folder / "vectors", kinds.VECTORS)
        self.graph = Sharded(folder / "graph", kinds.graph(manifest.engine))
        self.stores: dict[str, Sharded[Any]] = {
            store.folder.name: store for store in (self.tables, self.vectors, self.graph)
        }
        self.fed: dict[int, int] = {}
        """The next offset to read on each partition."""
        self.donor: Donor | None = None
        self.serving = True
        """False while it is being built beside the live stores."""
        self._born: Positions = {}
        self._kept: dict[str, set[int]] = {}
        """While `fill` runs, the offsets that are left of each user who was erased meanwhile."""
        self._feeding = threading.RLock()
        self._last_fed = 0.0
        self._wake, self._stop = threading.Event(), threading.Event()
        self._full = threading.Event()
        self._writer = threading.Thread(target=self._write_behind, name="memweir-stores")
        self._writer.daemon = True
        self._writer.start()

    def create(self) -> None:
        self._born = self._journal.ends(DECISIONS)
        with explained(self.folder):
            self.folder.mkdir()
            for store in self.stores.values():
                store.create()
        self.manifest.write(self.folder)

    def resume(self) -> None:
        """Find each store's position. Raises DamagedError if one cannot be trusted."""
        ends, seals = self._journal.ends(DECISIONS), self.manifest.seals
        for name, store in self.stores.items():
            with explained(store.folder, damage=True):
                changed = name in seals and seals[name] != fingerprint(store.folder)
                if changed and store is not self.tables:
                    # These have no checksums, and a garbled graph file can crash its reader.
                    raise DamagedError(f"{store.folder} was changed or removed while closed.")
                store.shards.resume()
                if changed:
                    deque(store.read_all(lambda shard: deque(shard.tally(True), 0)), maxlen=0)
                if changed or name not in seals:
                    store.check()
            if any(offset > ends.get(part, 0) for part, offset in store.positions.items()):
                raise DamagedError(f"{store.folder} is ahead of the log.")
        self.fed = {
            part: min(store.positions.get(part, 0) for store in self.stores.values())
            for part in ends
        }
        self._record(seals={})

    def _record(self, **fields: object) -> None:
        manifest = self.manifest.model_copy(update=fields)
        manifest.write(self.folder)
        self.manifest = manifest

    def behind(self, ends: Positions) -> int:
        return sum(max(0, end - self.fed.get(part, 0)) for part, end in ends.items())

    def step(self, ends: Positions, known: Mapping[Position, Record]) -> Step | None:
        """Buffer the next batch before `ends`, if there is one. A failed step can be repeated."""
        with self._feeding:
            part = next((p for p, end in ends.items() if self.fed.get(p, 0) < end), None)
            if part is None:
                return None
            start, end = self.fed.get(part, 0), ends[part]
            entries = self._journal.read(DECISIONS, part, start, min(BATCH_RECORDS, end - start))
            step, size, end = self._read(entries, known, end)
            packed = self._packed(step)
            self.purge(step.erased)
            self._offer(packed, {part: end}, size)
            if len(entries) == BATCH_RECORDS:
                freed_memory.give_back()
            return step

    def fill(self) -> Iterator[int]:
        """Project what the journal held at `create` user by user, so each shard is written once.

        It yields the number of records in each batch.
        """
        born, journal = self._born, self._journal
        owned = ((o, e) for o in journal.owners(DECISIONS) for e in journal.owned(DECISIONS, o))
        due = (one for one in owned if one[1].position.offset < born[one[1].position.partition])
        while batch := list(islice(due, BATCH_RECORDS)):
            with self._feeding:
                entries = [
                    entry
                    for owner, entry in batch
                    if owner not in self._kept or entry.position.offset in self._kept[owner]
                ]
                # A model wants whole batches.
                most = BATCH_RECORDS if self.manifest.commanded else _DECODED_AT_ONCE
                for first in range(0, len(entries), most):
                    step, size = Step(), 0
                    for position, _, value, _ in entries[first : first + most]:
                        if value:
                            step.rows.add(position.offset, Record.decode(value))
                            size += len(value)
                    self._offer(self._packed(step), {}, size)
            yield len(batch)
        with self._feeding:
            self._offer({}, born, 0)

    def _offer(self, packed: Packed, positions: Positions, size: int) -> None:
        for store in self.stores.values():
            store.offer(packed, positions, size)
        self.fed.update(positions)
        self._last_fed = time.monotonic()
        self._wake.set()

    def _read(
        self, entries: list[Entry], known: Mapping[Position, Record], end: int
    ) -> tuple[Step, int, int]:
        """What the first of these entries come to, their bytes, and the offset to read on from."""
        step, size = Step(), 0
        for position, _, value, _ in entries:
            if position.offset >= end or size >= FLUSH_BYTES:
                return step, size, min(end, position.offset)
            size += len(value or b"")
            if value:
                record = known.get(position) or Record.decode(value)
                step.rows.add(position.offset, record)
                step.reembeds |= commanded(record) is not None
                # What an older marker covers was gone before these stores read anything.
                if record.erasure and position.offset >= self._born.get(position.partition, 0):
                    step.erased.add(record.owner)
        return step, size, entries[-1].position.offset + 1 if entries else end

    def _packed(self, step: Step) -> Packed:
        """All of a step's tuples, with the vectors of recall's encoder."""
        if chosen := self.manifest.commanded:
            reembed(step.rows, chosen, self._settings.embedder, self.donor)
        packed = pack(step.rows)
        if packed["vectors"] and not chosen:
            self._settle_encoder([(off, encoder) for _, off, *_, encoder in packed["vectors"]])
        return packed

    def _settle_encoder(self, used: list[tuple[int, str]]) -> None:
        """`used` has the offset and the encoder of each vector. The log's first sets the rule."""
        if self.manifest.logged is None:
            self._record(logged=min(used)[1])
        if other := {encoder for _, encoder in used} - {self.manifest.logged}:
            raise IncompatibleError(
                f"The log holds vectors from {min(other)}, and recall's are from "
                f"{self.manifest.logged}. Run the same encoder on every worker, then log a "
                "`reembed` command that names the one for recall."
            )

    def lend(self, claims: Collection[ClaimKey]) -> list[VectorRow]:
        """The vectors held for these claims, or none if the store cannot say."""
        found = Rows()
        with suppress(UnavailableError):
            for owner, keys in groupby(sorted(claims), itemgetter(0)):
                load = methodcaller("load_claims", owner, [id for _, id in keys])
                found.extend(self.vectors.read(owner, load) or Rows())
        return found.vectors

    def purge(self, owners: Iterable[str]) -> None:
        """Keep only the rows of these users' records that the journal still holds."""
        with self._feeding:
            if kept := {
                owner: {position.offset for position in self._journal.keys(DECISIONS, owner)}
                for owner in owners
            }:
                if not self.serving:
                    self._kept |= kept
                self._in_each(lambda store: store.purge(kept))

    def scrub(self) -> None:
        for store in self.stores.values():
            store.scrub()

    def flush(self) -> None:
        for store in self.stores.values():
            store.flush()

    def complete(self, closing: bool = False) -> None:
        """Write all that is buffered, and rewrite the shards that are due."""
        self._in_each(lambda store: (store.flush(), store.tidy(closing)))

    def _in_each(self, work: Callable[[Sharded[Any]], object]) -> None:
        """Do something in the three stores at once. Their libraries need no interpreter for it."""
        if not threading.main_thread().is_alive():  # No thread can start once it is exiting.
            deque(map(work, self.stores.values()), maxlen=0)
            return
        with ThreadPoolExecutor(len(self.stores)) as pool:
            deque(pool.map(work, self.stores.values()), maxlen=0)

    def make_room(self) -> None:
        """Have a full buffer written behind the feeder, and wait only if that falls behind."""
        for store in self.stores.values():
            if (waiting := store.waiting) >= (2 if self.serving else 4) * FLUSH_BYTES:
                store.flush()
            if waiting >= FLUSH_BYTES:
                self._full.set()

    def _write_behind(self) -> None:
        while self._wake.wait() and not self._stop.is_set():
            quiet = self._last_fed + IDLE_SECONDS - time.monotonic()
            if quiet > 0 and not self._full.wait(quiet):
                continue
            if self._stop.is_set():
                return
            self._full.clear()
            if quiet <= 0:
                self._wake.clear()
            try:
                for store in self.stores.values():
                    store.flush()
                    store.tidy()
                freed_memory.give_back()
            except MemweirError as error:
                # The rows stay buffered, and the next reader or feeder meets the error itself.
                if threading.main_thread().is_alive():
                    log.warning("%s", error)

    def release(self, discard: bool = False) -> None:
        """Stop writing and close the stores, dropping whatever is buffered."""
        for signal in (self._stop, self._wake, self._full):
            signal.set()
        self._writer.join()
        for store in self.stores.values():
            store.shards.close(discard)

    def close(self) -> None:
        try:
            # Once the interpreter is exiting, LanceDB cannot write. The next start catches up.
            if threading.main_thread().is_alive():
                self.complete(closing=True)
                for store in self.stores.values():
                    store.shards.save()
        finally:
            self.release()
        with explained(self.folder):
            seals = {name: fingerprint(store.folder) for name, store in self.stores.items()}
        self._record(seals=seals)

    def destroy(self) -> None:
        self.release(discard=True)
        shutil.rmtree(self.folder, ignore_errors=True)
