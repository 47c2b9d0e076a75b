"""How DuckDB's append-only tables are read back, and hashed."""

from collections.abc import Callable
from typing import Any

from ...schemas.event import Event
from ...schemas.findings import Candidate
from ...schemas.state import MemoryState, Support
from ..rows import ClaimRow, EndRow, EventRow, StateRow, SupportRow

TABLES = "events", "claims", "states", "supports", "rulings", "ends", "extractions"

READERS: dict[str, tuple[str, Callable[..., Any]]] = {
    "events": (
        "owner, off, recorded_at, body, timed",
        lambda owner, off, at, body, timed: EventRow(
            owner, off, at, Event.model_validate_json(body), timed
        ),
    ),
    "claims": (
        "owner, off, event_id, body, act, effect, slots",
        lambda owner, off, event_id, body, act, effect, slots: ClaimRow(
            owner,
            off,
            event_id,
            Candidate.model_validate_json(body).slimmed(),
            act,
            effect,
            (*(slots or ()),),
        ),
    ),
    "states": (
        "owner, off, recorded_at, body",
        lambda owner, off, at, body: StateRow(
            owner, off, at, MemoryState.model_validate_json(body).slimmed()
        ),
    ),
    "supports": (
        "owner, off, recorded_at, claim_id, memory_id, live, shown",
        lambda owner, off, at, claim_id, memory_id, live, shown: SupportRow(
            owner,
            off,
            at,
            Support(claim_id=claim_id, memory_id=memory_id, live=live, shown=shown).slimmed(),
        ),
    ),
    "ends": ("owner, off, recorded_at, what, id", EndRow),
}
"""For each table that recall reads, the columns to select and what makes a row of them."""

_UNDATED = """json_merge_patch(body, '{"valid_from": null, "valid_to": null}')"""

_TIMELESS = {
    "events": """SELECT * EXCLUDE (recorded_at) REPLACE (
        if(timed, time, NULL) AS time,
        if(timed, body, json_merge_patch(body, '{"time": null}')::VARCHAR) AS body) FROM events""",
    "claims": f"""SELECT claims.* REPLACE (if(timed, body, {_UNDATED}::VARCHAR) AS body)
        FROM claims LEFT JOIN (SELECT owner, event_id, timed FROM events)
        USING (owner, event_id)""",
    "states": f"""SELECT * EXCLUDE (recorded_at, valid_from, valid_to) REPLACE (json_merge_patch(
        if(body ->> 'by_arrival' = 'true', {_UNDATED}::VARCHAR, body),
        '{{"recorded_at": null}}') AS body) FROM states""",
    "supports": "SELECT * EXCLUDE (recorded_at) FROM supports",
    "rulings": "SELECT * EXCLUDE (recorded_at, id, guardrail) FROM rulings",
    "ends": "SELECT * EXCLUDE (recorded_at) FROM ends",
    "extractions": "SELECT * FROM extractions",
}
"""Each table less what depends on when or where a record arrived."""

_VERSIONS_OF = {"states": "memory_id", "supports": "claim_id", "rulings": "claim_id"}
"""Rows that share this column follow one another, so their order is part of what is held."""


def checksums(table: str, exact: bool) -> str:
    """The query for each owner's count of rows, and the sum of their hashes."""
    source = f"SELECT * FROM {table}" if exact else _TIMELESS[table]
    key = _VERSIONS_OF.get(table)
    place = "row_number() OVER (PARTITION BY owner, key ORDER BY off, seq)" if key else "0"
    term = "md5_number_lower(concat(line, ':', place))" if key else "line"
    left_out = "seq" if exact else "seq|off"
    return f"""WITH hashed AS (
        SELECT owner, off, seq, {key or "NULL"} AS key,
            md5_number_lower(json_array(*COLUMNS(
                lambda name: NOT regexp_full_match(name, '{left_out}')))) AS line
        FROM ({source})),
    placed AS (SELECT owner, line, {place} AS place FROM hashed)
    SELECT owner, count(*), sum({term}) FROM placed GROUP BY owner"""
