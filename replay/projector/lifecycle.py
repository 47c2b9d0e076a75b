"""Keep one set of the stores live and caught up, and replace it when asked or damaged."""

import logging
import shutil
import threading
import uuid
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from ...projections.contract import Positions
from ...projections.files import DamagedError, explained, write_whole
from ...projections.stores.cypher import engine_for
from ...projections.stores.shard_list import ClosedError
from ...recall.source import Listener
from ...schemas.errors import IncompatibleError, UnavailableError
from ...schemas.record import Record
from ...schemas.settings import Settings
from ...schemas.topics import DECISIONS, Position
from ...streams.log.sqlite import SqliteLog
from .compare import differences
from .manifest import LAYOUT, Manifest
from .reembed import logged_encoder
from .store_set import StoreSet

log = logging.getLogger(__name__)

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Takes the records done and the records to do."""

_PREFIX = "stores-"
_NEARLY = 100
"""So few records that projecting them under the lock keeps nobody waiting."""


class Lifecycle:
    """Locks are taken in this order: `_building`, `lock`, a store set's, a store's."""

    def __init__(
        self, directory: Path, journal: SqliteLog, settings: Settings, on_erase: Callable[[], None]
    ) -> None:
        self.lock = threading.RLock()
        self.listeners: list[Listener] = []
        self._directory, self._journal, self._settings = directory, journal, settings
        self._on_erase = on_erase
        self._engine = engine_for(settings.graph.engine, directory)
        self._pointer = directory / "current"
        self._building = threading.RLock()
        self._beside: StoreSet | None = None
        self._healed: StoreSet | None = None
        self._closed = False
        with explained(directory):
            directory.mkdir(parents=True, exist_ok=True)
        self.live, fault = self._reopen()
        try:
            self._sweep()
            if fault:
                log.warning("%s Rebuilding the stores from the log.", fault)
                self.rebuild()
            with _warned(UnavailableError):
                self._follow_encoder()
        except BaseException:
            self.live.release()
            raise

    def _reopen(self) -> tuple[StoreSet, str | None]:
        """The store set last in use, and why it cannot serve, if it cannot."""
        try:
            if not self._pointer.exists():
                raise DamagedError(f"There are no stores in {self._directory}.")
            with explained(self._directory, damage=True):
                folder = self._directory / Path(self._pointer.read_text("utf-8").strip()).name
            manifest = Manifest.read(folder)
            manifest.require(self._journal.id, self._engine)
        except DamagedError as error:
            empty = self._create()
            try:
                self._point_to(empty)
            except BaseException:
                empty.destroy()
                raise
            return empty, _cause(error) if any(self._journal.ends(DECISIONS).values()) else None
        found = StoreSet(folder, manifest, self._journal, self._settings)
        try:
            found.resume()
        except DamagedError as error:
            return found, _cause(error)
        except BaseException:
            found.release()
            raise
        return found, None

    def _create(self) -> StoreSet:
        encoder = logged_encoder(self._journal)
        manifest = Manifest(
            layout=LAYOUT, log=self._journal.id, engine=self._engine, commanded=encoder
        )
        folder = self._directory / f"{_PREFIX}{uuid.uuid4().hex[:12]}"
        store_set = StoreSet(folder, manifest, self._journal, self._settings)
        try:
            store_set.create()
        except BaseException:
            store_set.destroy()
            raise
        return store_set

    def _point_to(self, store_set: StoreSet) -> None:
        with explained(self._directory):
            write_whole(self._pointer, store_set.folder.name)

    def _sweep(self) -> None:
        """Remove what an interrupted rebuild or an earlier release left behind."""
        with explained(self._directory):
            for folder in self._directory.glob("*-*/"):
                if folder not in {kept.folder for kept in (self.live, self._beside) if kept}:
                    shutil.rmtree(folder)

    def using(self, work: Callable[[StoreSet], T]) -> T:
        """Do something with the live stores; again, if they were swapped or had to be rebuilt."""
        while True:
            live = self.live
            try:
                return work(live)
            except ClosedError:
                if self.live is live:
                    raise
            except DamagedError as error:
                # The caller may hold `lock`, so this cannot wait for another thread's rebuild.
                if live is self._healed or not self._building.acquire(blocking=False):
                    raise
                try:
                    if self.live is live:
                        log.warning("%s Rebuilding the stores from the log.", _cause(error))
                        self.rebuild()
                        self._healed = self.live
                finally:
                    self._building.release()

    def catch_up(self, known: Mapping[Position, Record]) -> None:
        ends, reembeds = self._journal.ends(DECISIONS), False
        try:
            while self.live.behind(ends):
                self.using(StoreSet.make_room)
                with self.lock:
                    reembeds |= self.using(lambda live: self._step(live, ends, known))
        except IncompatibleError:
            # A command further on may settle which encoder is meant.
            if not self._follow_encoder():
                raise
        if reembeds:
            self._follow_encoder()

    def _step(self, live: StoreSet, ends: Positions, known: Mapping[Position, Record]) -> bool:
        """Project one batch, and say whether it held a `reembed` command."""
        self._require_open()
        if (step := live.step(ends, known)) is None:
            return False
        for listener in self.listeners:
            listener.applied(step.rows)
            for owner in step.erased:
                listener.dropped(owner)
        if step.erased:
            self._on_erase()
            if self._beside:
                self._beside.purge(step.erased)
        return step.reembeds

    def _follow_encoder(self) -> bool:
        """Rebuild if the log names another encoder. A rebuild under way looks when it ends."""
        due = logged_encoder(self._journal) != self.live.manifest.commanded
        if not (due and self._building.acquire(blocking=False)):
            return False
        try:
            self.rebuild()
        finally:
            self._building.release()
        return True

    def _require_open(self) -> None:
        if self._closed:
            raise ClosedError("The stores are closed. Open the client again.")

    @contextmanager
    def _replayed(self, progress: Progress | None) -> Generator[StoreSet]:
        """A new store set that has caught up, with `lock` held so that it stays so."""
        self._require_open()
        fresh = self._create()
        try:
            fresh.serving = False
            if fresh.manifest.commanded == self.live.manifest.commanded:
                fresh.donor = self.live.lend
            with self.lock:
                self._beside = fresh
            self._fill(fresh, progress)
            fresh.complete()
            # Each round takes what came during the last. A writer that outruns it is held up.
            for _ in range(3):
                if fresh.behind(self._journal.ends(DECISIONS)) > _NEARLY:
                    self._feed(fresh)
            with self.lock:
                self._feed(fresh)
                yield fresh
        finally:
            self._retire(fresh)

    def _retire(self, store_set: StoreSet) -> None:
        """Destroy a store set unless it is live. Until it is gone, erasures still reach it."""
        if store_set is not self.live:
            with self.lock:
                store_set.destroy()
                self._beside = None

    def _fill(self, fresh: StoreSet, progress: Progress | None) -> None:
        done, total = 0, self._journal.count(DECISIONS)
        for records in fresh.fill():
            self._require_open()
            fresh.make_room()
            if progress:
                progress(done := min(done + records, total), total)

    def _feed(self, fresh: StoreSet) -> None:
        ends = self._journal.ends(DECISIONS)
        while fresh.behind(ends):
            self._require_open()
            fresh.step(ends, {})
            fresh.make_room()

    def rebuild(self, progress: Progress | None = None) -> None:
        with self._building:
            with self._replayed(progress) as fresh:
                fresh.scrub()
                self._point_to(fresh)
                fresh.serving, fresh.donor = True, None
                old, self.live = self.live, fresh
                self._retire(old)
                self._on_erase()
                for listener in self.listeners:
                    listener.dropped(None)
            self._follow_encoder()

    def verify(self, progress: Progress | None = None) -> list[str]:
        with self._building:
            with self._replayed(progress) as fresh:
                while self.live.behind(fresh.fed):
                    self._step(self.live, fresh.fed, {})
                found = list(differences(self.live, fresh))
            self._follow_encoder()
            return found

    def scrub(self) -> None:
        self.using(StoreSet.scrub)
        if self._building.acquire(blocking=False):
            try:
                self._sweep()
            finally:
                self._building.release()
        if beside := self._beside:
            try:
                beside.scrub()
            except ClosedError:
                # It is being destroyed, under the lock.
                with self.lock:
                    return

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            with self._building, self.lock, _warned(DamagedError):
                self.live.close()


def _cause(error: DamagedError) -> str:
    return str(error).removesuffix(" `memweir replay` rebuilds it.")


@contextmanager
def _warned(kind: type[Exception]) -> Generator[None]:
    try:
        yield
    except kind as error:
        log.warning("%s", error)
