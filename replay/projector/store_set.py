"""One set of the three stores in one folder, fed from the journal."""

import logging
import shutil
import threading
import time
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...projections.contract import ClaimKey, Positions, Store
from ...projections.files import DamagedError, explained
from ...projections.packing import Packed, pack
from ...projections.rows import Rows, VectorRow
from ...projections.stores.buffered import Batch, Buffered
from ...projections.stores.graph import GraphStore
from ...projections.stores.tables import TableStore
from ...schemas.errors import IncompatibleError, MemweirError, UnavailableError
from ...schemas.record import Record
from ...schemas.settings import Settings
from ...schemas.topics import DECISIONS, Position
from ...streams.log.contract import Entry
from ...streams.log.sqlite import SqliteLog
from .manifest import Manifest, Seal, fingerprint
from .reembed import Donor, commanded, reembed

log = logging.getLogger(__name__)

BATCH_RECORDS = 250
FLUSH_BYTES = 4 << 20
"""Of journal records. The feeder waits at twice this, or in a rebuild at four times."""
IDLE_SECONDS = 2.0


@dataclass
class Step:
    """What one batch of records came to."""

    rows: Rows = field(default_factory=Rows)
    owners: set[str] = field(default_factory=set[str])
    erased: set[str] = field(default_factory=set[str])
    reembeds: bool = False


def _open_vectors(folder: Path, create: bool) -> Store:
    # Importing LanceDB takes seconds, and many commands never need it.
    from ...projections.stores.vectors import VectorStore

    return VectorStore(folder, create)


class StoreSet:
    def __init__(
        self, folder: Path, manifest: Manifest, journal: SqliteLog, settings: Settings
    ) -> None:
        self.folder, self.manifest = folder, manifest
        self._journal, self._settings = journal, settings
        self.tables = Buffered(folder / "tables", TableStore)
        self.vectors = Buffered(folder / "vectors", _open_vectors)
        self.graph = Buffered(folder / "graph", partial(GraphStore, engine=manifest.engine))
        self.stores: dict[str, Buffered[Any]] = {
            store.folder.name: store for store in (self.tables, self.vectors, self.graph)
        }
        self.fed: dict[int, int] = {}
        """The next offset to read on each partition."""
        self.donor: Donor | None = None
        self.serving = True
        """While false nobody reads the stores, so their upkeep can wait."""
        self._born: Positions = {}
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
                store.plan()
        self.manifest.write(self.folder)

    def resume(self) -> None:
        """Find each store's position. Raises DamagedError if one cannot be trusted."""
        ends, seals = self._journal.ends(DECISIONS), self.manifest.seals
        for name, store in self.stores.items():
            with explained(store.folder, damage=True):
                seal = seals.get(name)
                if seal and seal.files == fingerprint(store.folder):
                    store.positions = seal.positions
                elif seal and store is not self.tables:
                    # These have no checksums, and a garbled graph file can crash its reader.
                    raise DamagedError(f"{store.folder} was changed or removed while closed.")
                else:
                    with store.current() as opened:
                        if seal:
                            deque(opened.tally(exact=True), maxlen=0)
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
            batch = Batch(part, start, end, self._packed(step), step.owners, size)
            self.purge(step.erased)
            for store in self.stores.values():
                store.offer(batch)
            self.fed[part], self._last_fed = end, time.monotonic()
            self._wake.set()
            return step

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
                step.owners.add(record.owner)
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
        with suppress(UnavailableError), self.vectors.current() as store:
            return store.load_claims(claims).vectors
        return []

    def purge(self, owners: Iterable[str]) -> None:
        """Keep only the rows of these users' records that the journal still holds."""
        with self._feeding:
            if kept := {
                owner: {position.offset for position in self._journal.keys(DECISIONS, owner)}
                for owner in owners
            }:
                for store in self.stores.values():
                    store.purge(kept)

    def scrub(self) -> None:
        for store in self.stores.values():
            store.scrub()

    def flush(self) -> None:
        for store in self.stores.values():
            store.flush(tidy=self.serving)

    def complete(self) -> None:
        """Write all that is buffered and do the upkeep that was put off, in the stores at once."""

        def finish(store: Buffered[Any]) -> None:
            with store.current() as opened:
                opened.tidy()

        with ThreadPoolExecutor(len(self.stores)) as pool:
            deque(pool.map(finish, self.stores.values()), maxlen=0)

    def make_room(self) -> None:
        """Have a full buffer written behind the feeder, and wait only if that falls behind."""
        for store in self.stores.values():
            if (waiting := store.waiting) >= (2 if self.serving else 4) * FLUSH_BYTES:
                store.flush(tidy=self.serving)
            # A rebuild's first write creates the stores, which is best done while it reads on.
            elif waiting >= FLUSH_BYTES or not (self.serving or self.tables.positions):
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
                self.flush()
                if quiet <= 0 and self.serving:
                    self.scrub()
            except MemweirError as error:
                # The rows stay buffered, and the next reader or feeder meets the error itself.
                log.warning("%s", error)

    def release(self, doomed: bool = False) -> None:
        """Stop writing and close the stores, dropping whatever is buffered."""
        for signal in (self._stop, self._wake, self._full):
            signal.set()
        self._writer.join()
        for store in self.stores.values():
            store.close(doomed)

    def close(self) -> None:
        try:
            # Once the interpreter is exiting, LanceDB cannot write. The next start catches up.
            if threading.main_thread().is_alive():
                self.flush()
                self.scrub()
        finally:
            self.release()
        with explained(self.folder):
            seals = {
                name: Seal(files=fingerprint(store.folder), positions=dict(store.positions))
                for name, store in self.stores.items()
            }
        self._record(seals=seals)

    def destroy(self) -> None:
        self.release(doomed=True)
        shutil.rmtree(self.folder, ignore_errors=True)
