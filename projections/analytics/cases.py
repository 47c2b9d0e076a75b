"""What reviewers list, across users: the queue and past decisions, filtered and counted by DuckDB.

Each function asks one shard. The counts of the shards add up, and their rows merge by time.
"""

from collections import Counter
from collections.abc import Collection
from datetime import date
from typing import Any, NamedTuple

from ...schemas.memory import Memory
from ...schemas.reasons import VERDICT_REASONS
from .. import listing
from ..stores.tables import TableStore, among, listed

_RULED_BY_HAND = (*VERDICT_REASONS, "reopened")

_PEOPLE = """SELECT DISTINCT owner, tenant_id FROM events
    WHERE tenant_id = coalesce($tenant_id, tenant_id) AND user_id = coalesce($user_id, user_id)
        AND contains(lower(user_id), lower($user_part))"""
_THEIRS = f"owner IN (SELECT owner FROM ({_PEOPLE}))"
_EVER_HELD = "(owner, memory_id) IN (SELECT owner, memory_id FROM states WHERE status = 'pending')"
_WAITING = f"FROM ({listing.current(f'{_THEIRS} AND {_EVER_HELD}')}) WHERE status = 'pending'"

# Both sources give these columns. `off` and `seq` name the memory's latest state.
_QUEUE = f"""SELECT owner, off, seq, w.claim_id, w.memory_id AS id, epoch_us(first_at) AS micros,
        first_off AS place, 'pending' AS outcome, body ->> 'reason' AS reason,
        NULL AS reviewer, NULL AS note, true AS latest
    FROM ({_WAITING}) w JOIN (FROM states WHERE status = 'pending') USING (owner, off, seq)"""
_RULINGS = f"""SELECT r.owner, s.off, s.seq, r.claim_id, r.id, epoch_us(r.recorded_at) AS micros,
        r.off AS place, outcome, reason, reviewer, note, r.off = last_ruled AS latest
    FROM rulings r
    JOIN ({listing.current(_THEIRS)}) s USING (owner, memory_id)
    JOIN (SELECT owner, memory_id, max(off) AS last_ruled FROM rulings WHERE {_THEIRS} GROUP BY ALL)
        USING (owner, memory_id)
    WHERE (NOT $verdicts OR reason IN {_RULED_BY_HAND})
        AND ($day::DATE IS NULL OR timezone($zone, r.recorded_at)::DATE = $day)
        AND ($since::DATE IS NULL OR timezone($zone, r.recorded_at)::DATE >= $since)"""
_WORDED = """(owner, claim_id) IN (SELECT owner, claim_id FROM claims
    WHERE (owner, claim_id) IN (SELECT owner, claim_id FROM source) AND list_bool_and([
        contains(lower(body ->> 'text'), lower(word))
        FOR word IN from_json($words, '["VARCHAR"]')]))"""


class Filter(NamedTuple):
    """A field that is None or empty selects all."""

    tenant_id: str | None = None
    user_id: str | None = None
    user_part: str = ""
    words: str = ""
    """Each of them is in the text, in any case."""
    reason: str | None = None
    ids: tuple[str, ...] = ()
    verdicts: bool = False
    """Only what reviewers approved, rejected or reopened."""
    day: date | None = None
    since: date | None = None
    zone: str = "UTC"


class Found(NamedTuple):
    memory: Memory
    """As it is now."""
    micros: int
    place: int
    id: str
    outcome: str
    reason: str
    reviewer: str | None
    note: str | None
    latest: bool
    """No later decision is about this memory."""


class Page(NamedTuple):
    reasons: Counter[str]
    """What the filter would select with each reason."""
    found: list[Found]


def queue(store: TableStore, chosen: Filter, limit: int) -> Page:
    """The memories that wait, oldest first."""
    return _page(store, _QUEUE, "ASC", chosen, limit)


def decisions(store: TableStore, chosen: Filter, limit: int) -> Page:
    """Newest first."""
    return _page(store, _RULINGS, "DESC", chosen, limit)


def _page(store: TableStore, source: str, direction: str, chosen: Filter, limit: int) -> Page:
    words = chosen.words.split()
    params = chosen._asdict() | {"words": listed(words), "ids": listed(chosen.ids), "limit": limit}
    tests = (_WORDED if words else "true"), (f"id {among('ids')}" if chosen.ids else "true")
    rows = f"(WITH source AS ({source}) FROM source WHERE {' AND '.join(tests)})"
    counted = store.fetch(f"SELECT reason, count(*) FROM {rows} GROUP BY reason", **params)
    if not (counted and limit):
        return Page(Counter(dict(counted)), [])
    page = f"""FROM {rows} WHERE reason = coalesce($reason, reason)
        ORDER BY micros {direction}, place {direction}, id {direction} LIMIT $limit"""
    columns = ", ".join(f"p.{name}" for name in Found._fields[1:])
    found = listing.read(store, page, columns, params)
    return Page(Counter(dict(counted)), [Found(memory, *rest) for memory, rest in found])


def held_memories(store: TableStore, chosen: Filter, ids: Collection[str]) -> list[Memory]:
    """Those of these memories that wait for a reviewer, or once did."""
    page = listing.current(f"memory_id {among('ids')} AND {_THEIRS} AND {_EVER_HELD}")
    params = chosen._asdict() | {"ids": listed(ids)}
    return [memory for memory, _ in listing.read(store, page, "p.off", params)]


def tenants(store: TableStore, chosen: Filter) -> list[tuple[str, int, int]]:
    """Each tenant, with its users and its waiting memories."""
    return store.fetch(
        f"""SELECT tenant_id, count(*), coalesce(sum(waiting), 0) FROM ({_PEOPLE})
        LEFT JOIN (SELECT owner, count(*) AS waiting {_WAITING} GROUP BY owner) USING (owner)
        GROUP BY tenant_id""",
        **chosen._asdict(),
    )


def newest_memories(
    store: TableStore,
    selection: listing.Selection,
    kind: str | None,
    statuses: Collection[str],
    offset: int,
    limit: int,
) -> list[Memory]:
    """One user's memories in order of rank, or else newest first."""
    selected, params = listing.selected_from(store, selection)
    order = "rank, -first_off, first_seq"
    page = f"""FROM (SELECT * {selected})
        WHERE kind = coalesce($kind, kind) AND status {among("statuses")}
        ORDER BY {order} LIMIT $limit OFFSET $offset"""
    more: dict[str, Any] = {"kind": kind, "statuses": listed(statuses)}
    params |= more | {"limit": limit, "offset": offset}
    return [memory for memory, _ in listing.read(store, page, order, params)]
