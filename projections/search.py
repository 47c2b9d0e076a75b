"""What recall asks of DuckDB about a user who is too large to load."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

import pyarrow as pa

from ..schemas.event import Event
from .contract import END
from .rows import Rows
from .side_by_side import both
from .stores.tables import LATEST_READINGS, RANGE, TableStore, among, listed

_KNOWN = f"{RANGE} AND recorded_at <= $known"
_RETRACTIONS = f"{_KNOWN} AND what = 'event' AND id {among('ids')}"
_ORDER = "(off << 24) + seq"
"""Orders a user's rows as the pair does, and is faster to compare."""


class Window(NamedTuple):
    """One user's rows before an offset that were recorded by a time."""

    owner: str
    end: int
    known: datetime

    @property
    def params(self) -> dict[str, Any]:
        return {**self._asdict(), "start": 0}


class Filter(NamedTuple):
    """Which claims to list, besides every preference, policy, skill and negated fact."""

    pattern: str
    """Those whose terms match this regular expression."""
    ids: Collection[str]
    facts: bool
    """Every fact."""
    period: tuple[float, float] | None
    """Those that were said or began between these seconds since the epoch."""


def extent(store: TableStore, owner: str, start: int, most: int) -> tuple[int, int | None]:
    """How many claims a user has, and the offset by which `most` of those from `start` are past.

    That offset is None if there are no more than `most`.
    """
    [(count, rest)] = store.fetch(
        "SELECT count(*), count(*) FILTER (off >= $start) FROM claims WHERE owner = $owner",
        owner=owner,
        start=start,
    )
    if rest <= most:
        return count, None
    sql = f"SELECT max(off) + 1 FROM (FROM claims WHERE {RANGE} ORDER BY off LIMIT {most:d})"
    return count, store.fetch(sql, owner=owner, start=start, end=END)[0][0]


def turns(store: TableStore, window: Window) -> pa.Table:
    """Every event but the bare readings, without its words, session by session."""
    return store.fetch_arrow(
        f"""SELECT event_id, off, session_id, role, speaker, scope, epoch(time) AS said,
            row_number() OVER (PARTITION BY session_id ORDER BY off) - 1 AS place
        FROM events WHERE {_KNOWN} AND NOT bare ORDER BY session_id, off""",
        **window.params,
    )


def session_marks(store: TableStore, window: Window, session_id: str) -> tuple[int, list[str]]:
    """The offset at which a session was last ended, and its events with session-tier memories."""
    [(ended, events)] = store.fetch(
        f"""SELECT (SELECT max(off) FROM ends WHERE {_KNOWN} AND what = 'session' AND id = $id),
            list(DISTINCT event_id)
        FROM claims WHERE {RANGE}
            AND claim_id IN (SELECT claim_id FROM supports WHERE {_KNOWN} AND memory_id IN (
                SELECT memory_id FROM states WHERE {_KNOWN} AND tier = 'session'))
            AND event_id IN (SELECT event_id FROM events WHERE {_KNOWN} AND session_id = $id)""",
        id=session_id,
        **window.params,
    )
    return -1 if ended is None else ended, events or []


def session_events(store: TableStore, owner: str, session_id: str | None) -> list[Event]:
    where = "owner = $owner AND NOT bare AND session_id IS NOT DISTINCT FROM $id"
    return [row.event for row in store.select({"events": where}, owner=owner, id=session_id).events]


def candidates(store: TableStore, window: Window, wanted: Filter) -> pa.Table:
    """The claims that pass the filter and may be read, with their memories' kind and status."""
    matched = f"""(regexp_matches(terms, $pattern) OR claim_id {among("ids")}
        OR (slots IS NOT NULL AND (kind <> 'fact' OR negated OR $facts OR len(slots) > 1)))"""
    first, last = wanted.period or (0, 0)
    then = f"""OR start BETWEEN $first AND $last OR event_id IN (
        SELECT event_id FROM events WHERE {_KNOWN} AND epoch(time) BETWEEN $first AND $last)"""
    return store.fetch_arrow(
        f"""WITH chosen AS MATERIALIZED (
            SELECT claim_id, event_id, act, slots, negated, tool, terms, {matched} AS matched
            FROM claims WHERE {RANGE} {"" if wanted.period else "AND matched"}),
        supported AS MATERIALIZED (
            SELECT claim_id, arg_max(memory_id, {_ORDER}) AS memory_id
            FROM supports WHERE {_KNOWN} AND claim_id IN (SELECT claim_id FROM chosen)
            GROUP BY claim_id HAVING arg_max(live AND shown, {_ORDER})),
        stated AS (
            SELECT memory_id, arg_max(kind, {_ORDER}) AS kind, arg_max(tier, {_ORDER}) AS tier,
                arg_max(status, {_ORDER}) AS status, arg_max(claim_id, {_ORDER}) AS worded_by,
                arg_max_null(epoch(valid_from), {_ORDER}) AS start,
                arg_max_null(epoch(valid_to), {_ORDER}) AS stop
            FROM states WHERE {_KNOWN} AND memory_id IN (SELECT memory_id FROM supported)
            GROUP BY memory_id)
        SELECT claim_id, event_id, slots, negated, tool, terms, kind, start, stop, worded_by,
            act IN ('instruction', 'temporary') AS instructs,
            status = 'active' AND tier <> 'session' AS active,
            status = 'superseded' AND tier <> 'session' AS superseded
        FROM chosen JOIN supported USING (claim_id) JOIN stated USING (memory_id)
        WHERE status IN ('active', 'superseded', 'rejected')
            AND (matched {then if wanted.period else ""})
            AND event_id NOT IN (SELECT id FROM ends WHERE {_KNOWN} AND what = 'event')""",
        pattern=wanted.pattern,
        ids=listed(wanted.ids),
        facts=wanted.facts,
        first=first,
        last=last,
        **window.params,
    )


def events_of(store: TableStore, window: Window, claim_ids: Collection[str]) -> list[str]:
    sql = f"SELECT DISTINCT event_id FROM claims WHERE {RANGE} AND claim_id {among('ids')}"
    return [id for (id,) in store.fetch(sql, ids=listed(claim_ids), **window.params)]


def merge(rows: Rows, more: Rows) -> None:
    """Add the rows of more events, some of which may be there already."""
    held = {row.event.id for row in rows.events}
    more.events = [row for row in more.events if row.event.id not in held]
    more.claims = [row for row in more.claims if row.event_id not in held]
    rows.extend(more)
    rows.events.sort(key=lambda row: row.offset)


def readings(store: TableStore, window: Window) -> Rows:
    """The events with the latest readings, and the retractions among them."""
    latest = f"{_KNOWN} AND off IN ({LATEST_READINGS})"
    rows = store.select({"events": latest}, **window.params)
    if ids := [row.event.id or "" for row in rows.events]:
        rows.extend(store.select({"ends": _RETRACTIONS}, ids=listed(ids), **window.params))
    return rows


def events(store: TableStore, window: Window, event_ids: Collection[str]) -> Rows:
    """These events whole: every claim of each, with its supports and its memory's latest state."""
    if not event_ids:
        return Rows()

    def select(ids: Collection[str], **filters: str) -> Rows:
        return store.select(filters, ids=listed(ids), **window.params)

    def claims() -> Rows:
        rows = select(event_ids, claims=f"{RANGE} AND event_id {among('ids')}")
        ids = [row.candidate.id for row in rows.claims]
        rows.extend(select(ids, supports=f"{_KNOWN} AND claim_id {among('ids')}"))
        place = "row_number() OVER (PARTITION BY memory_id ORDER BY off DESC, seq DESC)"
        latest = f"{_KNOWN} AND memory_id {among('ids')} QUALIFY {place} = 1"
        rows.extend(select({row.support.memory_id for row in rows.supports}, states=latest))
        return rows

    rows, said = both(
        claims,
        lambda: select(
            event_ids,
            events=f"{_KNOWN} AND event_id {among('ids')}",
            ends=_RETRACTIONS,
        ),
    )
    rows.extend(said)
    # A reread adds claims to an event later, in a record that also holds their supports.
    first = {row.offset for row in rows.events}
    known = {row.support.claim_id for row in rows.supports}
    later = {row.offset for row in rows.claims if row.candidate.id in known}
    rows.claims = [row for row in rows.claims if row.offset in first or row.offset in later]
    return rows


def matching(store: TableStore, owner: str, pattern: str, text: str) -> tuple[int, list[Any]]:
    """How many claims a user has; and those whose terms match, or whose words hold `text`.

    Each comes as its id, its terms and whether it holds the text, in any case.
    """
    found = store.fetch(
        """SELECT claim_id, terms, contains(lower(body ->> 'text'), lower($text)) AS whole
        FROM claims WHERE owner = $owner AND (whole OR regexp_matches(terms, $pattern))""",
        owner=owner,
        pattern=pattern,
        text=text,
    )
    return extent(store, owner, 0, END)[0], found
