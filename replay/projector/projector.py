"""The three stores as one: fed from the journal, and read by recall, the client and analysts."""

from collections.abc import Callable, Hashable, Mapping
from datetime import datetime
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

from ...projections import catalog
from ...projections.analytics.sandbox import Params
from ...projections.analytics.snapshots import Snapshots
from ...projections.analytics.views import write_database
from ...projections.rows import Rows
from ...projections.stores.tables import TableStore
from ...schemas.errors import InvalidInputError
from ...schemas.memory import Memory
from ...schemas.record import DeadLetter, Record
from ...schemas.settings import DEFAULT_ENCODER, Settings
from ...schemas.topics import DEAD_LETTER, DECISIONS, Position
from ...streams.log.sqlite import SqliteLog
from . import compare
from .lifecycle import Lifecycle, Listener, Progress
from .store_set import StoreSet

T = TypeVar("T")


class Projector:
    """Safe across threads. One process at a time may have a directory open.

    Opening it catches up, rebuilds stores that cannot be trusted, and finishes any erasure.
    """

    def __init__(self, directory: Path, journal: SqliteLog, settings: Settings) -> None:
        self._journal, self._settings = journal, settings
        self._snapshots = Snapshots(directory / "snapshot", self._write_snapshot, self._stamp)
        self._lifecycle = Lifecycle(directory, journal, settings, self._snapshots.expire)
        self.lock = self._lifecycle.lock
        """Held while listeners are called. Under it, `load` gives just what they have been told."""
        try:
            self.catch_up()
            self.scrub()
        except BaseException:
            self._lifecycle.live.release()
            raise

    def catch_up(self, known: Mapping[Position, Record] = MappingProxyType({})) -> None:
        """Project all that the journal holds. `known` has records that need no decoding."""
        self._lifecycle.catch_up(known)

    def subscribe(self, listener: Listener) -> None:
        with self.lock:
            self._lifecycle.listeners.append(listener)

    @property
    def encoder(self) -> str:
        """The encoder of recall's vectors."""
        manifest = self._lifecycle.live.manifest
        return manifest.commanded or manifest.logged or DEFAULT_ENCODER

    def load(self, owner: str) -> Rows:
        """A user's rows, less rulings, extractions and all but each signal's last bare reading."""

        def gather(live: StoreSet) -> Rows:
            rows = Rows()
            for buffered in live.stores.values():
                with buffered.current({owner}) as store:
                    rows.extend(store.load(owner))
            return rows

        with self.lock:
            return self._lifecycle.using(gather)

    def load_shared(self, tenant_id: str) -> Rows:
        """The rows of the tenant's memories that have ever been active in the shared tier."""

        def gather(live: StoreSet) -> Rows:
            with live.tables.current() as tables:
                claims = tables.shared_claims(tenant_id)
            rows = Rows()
            for buffered in live.stores.values() if claims else ():
                with buffered.current({owner for owner, _ in claims}) as store:
                    rows.extend(store.load_claims(claims))
            return rows

        with self.lock:
            return self._lifecycle.using(gather)

    def _ask(self, question: Callable[..., T], *args: object) -> T:
        def ask(live: StoreSet) -> T:
            with live.tables.current() as tables:
                return question(tables, *args)

        for text in args:
            if isinstance(text, str) and text != text.encode(errors="replace").decode():
                raise InvalidInputError(f"{text!a:.80} is not valid Unicode.")
        return self._lifecycle.using(ask)

    def memories(
        self,
        owner: str,
        *,
        kind: str | None = None,
        status: str | None = "active",
        limit: int | None = None,
        after: str | None = None,
    ) -> list[Memory]:
        """In order of first recording. `after` is the id of the last memory of the page before."""
        return self._ask(catalog.memories, owner, kind, status, _checked(limit), after)

    def pending(
        self, tenant_id: str, *, limit: int | None = None, after: str | None = None
    ) -> list[Memory]:
        return self._ask(catalog.pending, tenant_id, _checked(limit), after)

    def find(self, tenant_id: str, memory_id: str) -> Memory | None:
        return self._ask(catalog.find, tenant_id, memory_id)

    def counts(self) -> dict[str, int]:
        """`events`, `users` and `memories`, then the memories of each status."""
        return self._ask(catalog.counts)

    def outdated(self, weights: str) -> int:
        """How many events were last read by other weights than these."""
        return self._ask(catalog.outdated, weights)

    def outcomes(
        self, tenant_id: str | None = None, since: datetime | None = None
    ) -> list[dict[str, Any]]:
        """The `count` of decisions for each `day` (in the set zone), `outcome` and `reason`."""
        if since and since.tzinfo is None:
            since = since.replace(tzinfo=self._settings.zone)
        return self._ask(catalog.outcomes, tenant_id, since, self._settings.timezone)

    def users(self, tenant_id: str) -> list[str]:
        return self._ask(catalog.users, tenant_id)

    def lag(self) -> dict[str, int]:
        """How many offsets of the journal each store has yet to write."""

        def measure(live: StoreSet) -> dict[str, int]:
            live.flush()
            ends = self._journal.ends(DECISIONS).items()
            return {
                name: sum(max(0, end - store.positions.get(part, 0)) for part, end in ends)
                for name, store in live.stores.items()
            }

        return self._lifecycle.using(measure)

    def digest(self) -> str:
        """A hash of what the stores hold, less vectors, offsets and arrival times."""
        return self._lifecycle.using(compare.digest)

    def rebuild(self, progress: Progress | None = None) -> None:
        """Replay the journal into new stores beside the live ones, then swap."""
        self._lifecycle.rebuild(progress)

    def verify(self, progress: Progress | None = None) -> list[str]:
        """How the live stores differ from a replay. Empty when they do not."""
        return self._lifecycle.verify(progress)

    def scrub(self) -> None:
        """Remove every erased byte from the files."""
        self._lifecycle.scrub()
        self._snapshots.discard()

    def sql(
        self, query: str, params: Params = None, tenant_id: str | None = None
    ) -> list[dict[str, Any]]:
        return self._snapshots.query(query, params, self._settings.timezone, tenant_id)

    def snapshot(self, path: Path, tenant_id: str | None = None) -> None:
        """Write the analysts' tables to a .duckdb or .db file, or else to a Parquet folder."""
        self._snapshots.save(path, tenant_id)

    def _stamp(self) -> Hashable:
        live, journal = self._lifecycle.live, self._journal
        letters = journal.count(DEAD_LETTER), sum(journal.ends(DEAD_LETTER).values())
        return live.folder, sum(live.fed.copy().values()), letters

    def _write_snapshot(self, path: Path, tenant_id: str | None) -> None:
        def write(tables: TableStore, tenant_id: str | None) -> None:
            path.unlink(missing_ok=True)
            values = (entry.value for entry in self._journal.scan(DEAD_LETTER))
            letters = (DeadLetter.decode(value) for value in values if value)
            with tables.roomy():
                write_database(tables, letters, path, tenant_id)

        self._ask(write, tenant_id)

    def close(self) -> None:
        try:
            self._lifecycle.close()
        finally:
            self._snapshots.discard()


def _checked(limit: int | None) -> int | None:
    if limit is not None and (not isinstance(limit, int) or limit < 0):
        raise InvalidInputError(f"limit must be a whole number, 0 or more, not {limit!r:.40}.")
    return limit and min(limit, 1 << 40)
