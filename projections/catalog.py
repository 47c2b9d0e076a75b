"""Lists and counts of memories, as DuckDB answers them."""

from datetime import UTC, datetime
from typing import Any

from ..schemas.assemble import memory_of
from ..schemas.errors import NotFoundError
from ..schemas.event import Event
from ..schemas.findings import Candidate
from ..schemas.memory import Memory
from ..schemas.state import MemoryState
from .stores.tables import TableStore

_STATUSES = "active", "superseded", "pending", "rejected", "retracted"
_OF_TENANT = "owner IN (SELECT owner FROM events WHERE tenant_id = $tenant)"


def current(where: str = "true") -> str:
    """SQL for each memory's latest state, with where it was first recorded.

    A state whose claim was erased has no words left, so it is not a memory.
    """
    return f"""
        SELECT latest.* FROM (
            SELECT owner, memory_id, off, seq, claim_id, kind, status,
                first_value(off) OVER history AS first_off,
                first_value(seq) OVER history AS first_seq,
                first_value(recorded_at) OVER history AS first_at
            FROM states WHERE {where}
            WINDOW history AS (PARTITION BY owner, memory_id ORDER BY off, seq)
            QUALIFY lead(off) OVER history IS NULL
        ) latest SEMI JOIN claims USING (owner, claim_id)"""


def memories(
    store: TableStore,
    owner: str,
    kind: str | None,
    status: str | None,
    limit: int | None,
    after: str | None,
) -> list[Memory]:
    scope = _Scope("owner = $owner", "first_off, first_seq", owner=owner)
    return scope.page(store, kind, status, limit, after)


def pending(
    store: TableStore, tenant_id: str, limit: int | None, after: str | None
) -> list[Memory]:
    ever = "(owner, memory_id) IN (SELECT owner, memory_id FROM states WHERE status = 'pending')"
    order = "first_at, first_off, owner, first_seq"
    scope = _Scope(f"{ever} AND {_OF_TENANT}", order, tenant=tenant_id)
    return scope.page(store, None, "pending", limit, after)


def find(store: TableStore, tenant_id: str, memory_id: str) -> Memory | None:
    scope = _Scope(f"memory_id = $id AND {_OF_TENANT}", "owner", tenant=tenant_id, id=memory_id)
    return next(iter(scope.page(store, None, None, 1, None)), None)


class _Scope:
    """Some memories in a stable order, read a page at a time."""

    def __init__(self, where: str, order: str, **params: object) -> None:
        self._where, self._order, self._params = where, order, params

    def page(
        self,
        store: TableStore,
        kind: str | None,
        status: str | None,
        limit: int | None,
        after: str | None,
    ) -> list[Memory]:
        where, order, params = self._where, self._order, self._params
        known = f"SELECT 1 FROM states WHERE {where} AND memory_id = $after LIMIT 1"
        if after is not None and not store.fetch(known, after=after, **params):
            raise NotFoundError(f"Cannot list after {after!r:.80}: this list has no such memory.")
        found = store.fetch(
            f"""WITH ranked AS (
                SELECT *, row_number() OVER (ORDER BY {order}) AS place FROM ({current(where)})),
            page AS (
                SELECT * FROM ranked
                WHERE ($kind IS NULL OR kind = $kind) AND ($status IS NULL OR status = $status)
                    AND ($after IS NULL
                        OR place > (SELECT min(place) FROM ranked WHERE memory_id = $after))
                ORDER BY place LIMIT $limit)
            SELECT s.body, c.body, e.body FROM page p
            JOIN states s ON s.owner = p.owner AND s.off = p.off AND s.seq = p.seq
            JOIN claims c ON c.owner = p.owner AND c.claim_id = p.claim_id
            JOIN events e ON e.owner = c.owner AND e.event_id = c.event_id
            ORDER BY place""",
            kind=kind,
            status=status,
            limit=limit,
            after=after,
            **params,
        )
        return [
            memory_of(
                MemoryState.model_validate_json(state),
                Candidate.model_validate_json(claim),
                Event.model_validate_json(event),
            )
            for state, claim, event in found
        ]


def counts(store: TableStore) -> dict[str, int]:
    [(events, users)] = store.fetch("SELECT count(*), count(DISTINCT owner) FROM events")
    by_status = dict(store.fetch(f"SELECT status, count(*) FROM ({current()}) GROUP BY status"))
    totals = {"events": events, "users": users, "memories": sum(by_status.values())}
    return totals | dict.fromkeys(_STATUSES, 0) | by_status


def outdated(store: TableStore, weights: str) -> int:
    """How many events were last read by other weights than these."""
    [(count,)] = store.fetch(
        """SELECT count(*) FROM (
            SELECT arg_max(weights, off) AS latest FROM extractions
            WHERE owner IN (SELECT owner FROM extractions WHERE weights <> $weights)
            GROUP BY owner, event_id)
        WHERE latest <> $weights""",
        weights=weights,
    )
    return count


def outcomes(
    store: TableStore, tenant_id: str | None, since: datetime | None, zone: str
) -> list[dict[str, Any]]:
    found = store.fetch(
        f"""SELECT timezone($zone, recorded_at)::DATE, outcome, reason, count(*) FROM rulings
        WHERE recorded_at >= $since AND ($tenant IS NULL OR {_OF_TENANT})
        GROUP BY ALL ORDER BY ALL""",
        zone=zone,
        since=since or datetime.min.replace(tzinfo=UTC),
        tenant=tenant_id,
    )
    return [dict(zip(("day", "outcome", "reason", "count"), row, strict=True)) for row in found]


def users(store: TableStore, tenant_id: str) -> list[str]:
    sql = "SELECT DISTINCT user_id FROM events WHERE tenant_id = $tenant ORDER BY user_id"
    return [user for (user,) in store.fetch(sql, tenant=tenant_id)]


def describe(store: TableStore, owner: str) -> str:
    """Whom an owner hash stands for, as far as is known."""
    sql = "SELECT user_id, tenant_id FROM events WHERE owner = $owner LIMIT 1"
    found = store.fetch(sql, owner=owner)
    return "user {!r} of tenant {!r}".format(*found[0]) if found else f"unknown user {owner}"
