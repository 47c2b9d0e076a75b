"""The three stores as one: fed from the journal, and read by recall, the client and analysts."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from datetime import datetime
from functools import cached_property, partial
from operator import itemgetter, methodcaller
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

from ...language.model.encoder import load_encoder
from ...projections import counts, listing, search
from ...projections.analytics import views
from ...projections.analytics.sandbox import Params
from ...projections.analytics.snapshots import Snapshots
from ...projections.contract import END
from ...projections.rows import Rows
from ...projections.stores.graph import GraphStore
from ...projections.stores.tables import TableStore
from ...recall.finding import ranked_claims
from ...recall.source import Listener
from ...schemas.errors import InvalidInputError
from ...schemas.ids import partition_of
from ...schemas.memory import STATUSES, Memory
from ...schemas.record import DeadLetter, Record
from ...schemas.settings import DEFAULT_ENCODER, Settings
from ...schemas.topics import DEAD_LETTER, DECISIONS, Position
from ...streams.log.sqlite import SqliteLog
from . import compare
from .lifecycle import Lifecycle, Progress
from .store_set import StoreSet

if TYPE_CHECKING:
    from ...projections.stores.vectors import VectorStore

T = TypeVar("T")


class Projector:
    """Safe across threads. One process at a time may have a directory open.

    Opening it catches up, rebuilds stores that cannot be trusted, and finishes any erasure.
    """

    def __init__(self, directory: Path, journal: SqliteLog, settings: Settings) -> None:
        self._journal, self._settings = journal, settings
        self._snapshots = Snapshots(directory / "snapshot", self._write_snapshot, self._stamp)
        self._lifecycle = Lifecycle(directory, journal, settings, self._snapshots.expire)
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
        with self._lifecycle.lock:
            self._lifecycle.listeners.append(listener)

    @property
    def encoder(self) -> str:
        """The encoder of recall's vectors."""
        manifest = self._lifecycle.live.manifest
        return manifest.commanded or manifest.logged or DEFAULT_ENCODER

    def position(self, owner: str) -> int:
        """An offset: the stores have the user's rows before it, and listeners will get the rest."""
        return self._lifecycle.live.fed.get(partition_of(owner, self._journal.partitions), 0)

    def in_tables(self, owner: str, work: Callable[[TableStore], T]) -> T:
        """Ask the shard of DuckDB that has this user."""
        found = self._lifecycle.using(lambda live: live.tables.read(owner, lambda s: (work(s),)))
        return found[0] if found else work(self._no_rows)

    def in_vectors(self, owner: str, work: "Callable[[VectorStore], T]") -> T | None:
        """The same for LanceDB. None if that shard is empty."""
        return self._lifecycle.using(lambda live: live.vectors.read(owner, work))

    def in_graph(self, owner: str, work: Callable[[GraphStore], T]) -> T | None:
        return self._lifecycle.using(lambda live: live.graph.read(owner, work))

    def in_every_shard(self, work: Callable[[TableStore], T], **options: Any) -> list[T]:
        return self._lifecycle.using(lambda live: list(live.tables.read_all(work, **options)))

    @cached_property
    def _no_rows(self) -> TableStore:
        return TableStore(None, create=True)

    def extent(self, owner: str, start: int, most: int) -> tuple[int, int | None]:
        return self.in_tables(owner, lambda store: search.extent(store, owner, start, most))

    def load(self, owner: str, start: int = 0, end: int = END) -> Rows:
        """A user's rows, less rulings, extractions and all but each signal's last bare reading."""
        return self._gather(owner, methodcaller("load", owner, start, end))

    def load_shared(self, tenant_id: str) -> Rows:
        """The rows of the tenant's memories that have ever been active in the shared tier."""
        rows = Rows()
        for found in self.in_every_shard(methodcaller("shared_claims", tenant_id), mark="shared"):
            for owner, claim_ids in found:
                rows.extend(self._gather(owner, methodcaller("load_claims", owner, claim_ids)))
        return rows

    def _gather(self, owner: str, load: Callable[[Any], Rows]) -> Rows:
        def gather(live: StoreSet) -> Rows:
            rows = live.tables.read(owner, load) or Rows()
            for store in (live.vectors, live.graph) if rows.claims else ():
                rows.extend(store.read(owner, load) or Rows())
            return rows

        return self._lifecycle.using(gather)

    def memories(
        self,
        owner: str,
        *,
        kind: str | None = None,
        status: str | None = "active",
        query: str | None = None,
        scope: Mapping[str, str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> list[Memory]:
        """Best first with a query, and else in order of first recording.

        `after` is the id of the last memory of the page before.
        """
        _require_unicode(kind, status, after)
        page = self.selection(owner, query, scope, metadata), kind, status, _checked(limit), after
        return self.in_tables(owner, lambda store: listing.memories(store, *page))

    def memory_counts(
        self,
        owner: str,
        *,
        query: str | None = None,
        scope: Mapping[str, str] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> dict[tuple[str, str], int]:
        """How many memories `memories` would list for each kind and status."""
        selection = self.selection(owner, query, scope, metadata)
        return self.in_tables(owner, lambda store: listing.memory_counts(store, selection))

    def selection(
        self,
        owner: str,
        query: str | None,
        scope: Mapping[str, str] | None,
        metadata: Mapping[str, Any] | None,
    ) -> listing.Selection:
        _require_unicode(query)
        ranked = None
        if query and query.strip():
            encoder = load_encoder(self._settings.embedder, self.encoder)
            ranked = ranked_claims(self, owner, query, encoder)
        return listing.Selection(owner, scope, metadata, ranked)

    def pending(
        self, tenant_id: str, *, limit: int | None = None, after: str | None = None
    ) -> list[Memory]:
        """The oldest first."""
        _require_unicode(tenant_id, after)
        limit, place = _checked(limit), None
        if after is not None:
            find = partial(listing.queue_place, tenant_id=tenant_id, memory_id=after)
            if not (places := self.in_every_shard(find, mark="pending")):
                raise listing.not_listed(after)
            place = places[0]
        page = partial(listing.pending, tenant_id=tenant_id, limit=limit, after=place)
        found = (one for each in self.in_every_shard(page, mark="pending") for one in each)
        return [memory for memory, _ in sorted(found, key=itemgetter(1))[:limit]]

    def find(self, tenant_id: str, memory_id: str) -> Memory | None:
        _require_unicode(tenant_id, memory_id)
        find = partial(listing.find, tenant_id=tenant_id, memory_id=memory_id)

        def first(live: StoreSet) -> Memory | None:
            # Reviewers ask most, and only some shards have ever had anything for them.
            held = next(live.tables.read_all(find, mark="pending"), None)
            return held or next(live.tables.read_all(find), None)

        return self._lifecycle.using(first)

    def counts(self) -> dict[str, int]:
        """`events`, `users` and `memories`, then the memories of each status."""
        found = sum(self.in_every_shard(counts.totals, remember="totals"), Counter[str]())
        return dict.fromkeys(("events", "users", "memories", *STATUSES[:5]), 0) | found

    def outdated(self, weights: str) -> int:
        """How many events were last read by other weights than these."""
        count = partial(counts.outdated, weights=weights)
        return sum(self.in_every_shard(count, remember=("outdated", weights)))

    def outcomes(
        self, tenant_id: str | None = None, since: datetime | None = None
    ) -> list[dict[str, Any]]:
        """The `count` of decisions for each `day` (in the set zone), `outcome` and `reason`."""
        _require_unicode(tenant_id)
        if since and since.tzinfo is None:
            since = since.replace(tzinfo=self._settings.zone)
        count = partial(
            counts.outcomes, tenant_id=tenant_id, since=since, zone=self._settings.timezone
        )
        found = sum(self.in_every_shard(count), Counter[Any]())
        names = "day", "outcome", "reason", "count"
        return [dict(zip(names, (*key, found[key]), strict=True)) for key in sorted(found)]

    def users(
        self,
        tenant_id: str,
        *,
        query: str | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> list[str]:
        """In order of id. `query` is any part of the id, in any case."""
        _require_unicode(tenant_id, query, after)
        shards, part = (
            self.in_every_shard(listing.users, remember="users"),
            (query or "").casefold(),
        )
        ids = (user for found in shards for tenant, user in found if tenant == tenant_id)
        return sorted(id for id in ids if part in id.casefold() and id > (after or ""))[
            : _checked(limit)
        ]

    def user_count(self, tenant_id: str, *, query: str | None = None) -> int:
        return len(self.users(tenant_id, query=query))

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
        def write(live: StoreSet) -> None:
            path.unlink(missing_ok=True)
            values = (entry.value for entry in self._journal.scan(DEAD_LETTER))
            letters = (DeadLetter.decode(value) for value in values if value)
            add = partial(views.add_shard, path=path, tenant_id=tenant_id)
            if not list(live.tables.read_all(lambda store: (add(store),))):
                add(self._no_rows)
            views.add_letters(self._no_rows, letters, path, tenant_id)

        _require_unicode(tenant_id)
        self._lifecycle.using(write)

    def close(self) -> None:
        try:
            self._lifecycle.close()
        finally:
            self._snapshots.discard()


def _require_unicode(*texts: str | None) -> None:
    for text in texts:
        if text and text != text.encode(errors="replace").decode():
            raise InvalidInputError(f"{text!a:.80} is not valid Unicode.")


def _checked(limit: int | None) -> int | None:
    if limit is not None and (not isinstance(limit, int) or limit < 0):
        raise InvalidInputError(f"limit must be a whole number, 0 or more, not {limit!r:.40}.")
    return limit and min(limit, 1 << 40)
