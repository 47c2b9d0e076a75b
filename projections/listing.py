"""Lists of memories and users, filtered and cut into pages by DuckDB."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..schemas.assemble import memory_of
from ..schemas.errors import NotFoundError
from ..schemas.event import Event
from ..schemas.findings import Candidate
from ..schemas.memory import Memory
from ..schemas.scope import applies
from ..schemas.state import MemoryState
from .stores.tables import TableStore, among, listed

OF_TENANT = "owner IN (SELECT owner FROM events WHERE tenant_id = $tenant)"

_EVER_PENDING = f"""{OF_TENANT}
    AND (owner, memory_id) IN (SELECT owner, memory_id FROM states WHERE status = 'pending')"""
_ARRIVAL = "epoch_us(first_at), first_off, owner, first_seq"

Place = tuple[int, int, str, int]
"""Where a memory stands in the review queue, whatever shard it is in."""


class Selection(NamedTuple):
    """Some of a user's memories. A field that is None selects all."""

    owner: str
    scope: Mapping[str, str] | None = None
    """Those that apply in this scope."""
    metadata: Mapping[str, Any] | None = None
    ranked: list[str] | None = None
    """Those worded by these claims, in this order."""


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
    selection: Selection,
    kind: str | None,
    status: str | None,
    limit: int | None,
    after: str | None,
) -> list[Memory]:
    """In order of rank, or else of first recording."""
    selected, params = selected_from(store, selection)
    ranked = (
        f"SELECT *, row_number() OVER (ORDER BY rank, first_off, first_seq) AS place {selected}"
    )
    start = 0
    if after is not None:
        sql = f"SELECT place FROM ({ranked}) WHERE memory_id = $after"
        if not (found := store.fetch(sql, after=after, **params)):
            raise not_listed(after)
        [(start,)] = found
    page = f"""FROM ({ranked}) WHERE place > $start AND kind = coalesce($kind, kind)
        AND status = coalesce($status, status) ORDER BY place LIMIT $limit"""
    params |= {"start": start, "kind": kind, "status": status, "limit": limit}
    return [memory for memory, _ in read(store, page, "place", params)]


def memory_counts(store: TableStore, selection: Selection) -> dict[tuple[str, str], int]:
    selected, params = selected_from(store, selection)
    found = store.fetch(f"SELECT kind, status, count(*) {selected} GROUP BY ALL", **params)
    return {(kind, status): count for kind, status, count in sorted(found)}


def queue_place(store: TableStore, tenant_id: str, memory_id: str) -> Place | None:
    sql = f"SELECT {_ARRIVAL} FROM ({current(f'memory_id = $id AND {_EVER_PENDING}')})"
    return next(iter(store.fetch(sql, tenant=tenant_id, id=memory_id)), None)


def pending(
    store: TableStore, tenant_id: str, limit: int | None, after: Place | None
) -> list[tuple[Memory, Place]]:
    """The oldest first."""
    later = f"AND ({_ARRIVAL}) > ($a, $b, $c, $d)" if after else ""
    page = f"""FROM ({current(_EVER_PENDING)}) WHERE status = 'pending' {later}
        ORDER BY {_ARRIVAL} LIMIT $limit"""
    params = {"tenant": tenant_id, "limit": limit, **dict(zip("abcd", after or (), strict=False))}
    return read(store, page, _ARRIVAL.replace("owner", "p.owner"), params)


def find(store: TableStore, tenant_id: str, memory_id: str) -> Memory | None:
    params = {"tenant": tenant_id, "id": memory_id}
    if not store.fetch("SELECT 1 FROM states WHERE memory_id = $id LIMIT 1", **params):
        return None
    found = read(store, current(f"memory_id = $id AND {OF_TENANT}"), "p.owner", params)
    return found[0][0] if found else None


def users(store: TableStore) -> list[tuple[str, str]]:
    """Each tenant id and user id."""
    return store.fetch("SELECT DISTINCT tenant_id, user_id FROM events")


def not_listed(after: str) -> NotFoundError:
    return NotFoundError(f"Cannot list after {after!r:.80}: this list has no such memory.")


def selected_from(store: TableStore, selection: Selection) -> tuple[str, dict[str, Any]]:
    """A FROM clause for the selected memories, each with a `rank`, and its parameters."""
    params: dict[str, Any] = {"owner": selection.owner}
    sql = f"FROM (SELECT *, 0 AS rank FROM ({current('owner = $owner')}))"
    if selection.ranked is not None:
        params["ranked"] = listed(selection.ranked)
        sql = f"""FROM ({current("owner = $owner")}) JOIN (
            SELECT unnest(ids) AS claim_id, generate_subscripts(ids, 1) AS rank
            FROM (SELECT from_json($ranked, '["VARCHAR"]') AS ids)) USING (claim_id)"""
    tests: list[str] = []
    if scope := selection.scope:
        scopes = store.fetch("SELECT DISTINCT scope FROM events WHERE owner = $owner", **params)
        params["scopes"] = listed(s for (s,) in scopes if s and applies(json.loads(s), scope))
        tests.append(f"(scope IS NULL OR scope {among('scopes')})")
    if selection.metadata:
        params["events"] = listed(_having(store, selection.owner, selection.metadata))
        tests.append(f"event_id {among('events')}")
    if tests:
        sql += f""" WHERE claim_id IN (SELECT claim_id FROM claims WHERE owner = $owner
            AND event_id IN (
                SELECT event_id FROM events WHERE owner = $owner AND {" AND ".join(tests)}))"""
    return sql, params


def _having(store: TableStore, owner: str, wanted: Mapping[str, Any]) -> Iterable[str]:
    """The events whose metadata has these values. As in JSON, 1 equals 1.0 and not `true`."""
    sql = """SELECT event_id, body -> 'metadata' FROM events
        WHERE owner = $owner AND NOT bare AND contains(body, '"metadata":')"""
    for event_id, text in store.fetch(sql, owner=owner):
        given = json.loads(text or "{}")
        if all(key in given and _same(given[key], value) for key, value in wanted.items()):
            yield event_id


def _same(one: object, other: object) -> bool:
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def read(
    store: TableStore, page: str, order: str, params: Mapping[str, Any]
) -> list[tuple[Memory, Any]]:
    """The memories of a query over `current`, each with the values that it is ordered by."""
    found = store.fetch(
        f"""SELECT s.body, c.body, e.body, {order} FROM ({page}) p
        JOIN states s ON s.owner = p.owner AND s.off = p.off AND s.seq = p.seq
        JOIN claims c ON c.owner = p.owner AND c.claim_id = p.claim_id
        JOIN events e ON e.owner = c.owner AND e.event_id = c.event_id
        ORDER BY {order}""",
        **params,
    )
    return [
        (
            memory_of(
                MemoryState.model_validate_json(state),
                Candidate.model_validate_json(claim),
                Event.model_validate_json(event),
            ),
            tuple(place),
        )
        for state, claim, event, *place in found
    ]
