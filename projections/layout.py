"""How rows lie in DuckDB: one append-only table for each list of `Rows`.

What is filtered or joined on has a column, and a whole record is JSON in `body`.
"""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..schemas.event import Event
from ..schemas.findings import Candidate
from ..schemas.state import MemoryState, Support
from .rows import ClaimRow, EndRow, EventRow, StateRow, SupportRow

_TEXT, _FLAG, _TIME, _NAMES = "VARCHAR", "BOOLEAN", "TIMESTAMPTZ", "VARCHAR[]"
_ARROW = {
    _TEXT: pa.string(),
    _FLAG: pa.bool_(),
    _TIME: pa.timestamp("us", "UTC"),
    _NAMES: pa.list_(pa.string()),
    "BIGINT": pa.int64(),
}


class Column(NamedTuple):
    name: str
    type: str
    get: Callable[[Any], object]


def _column(path: str, type: str = _TEXT, name: str = "") -> Column:
    return Column(name or path.rpartition(".")[2], type, attrgetter(path))


def _body(field: str, model: type[Event | Candidate | MemoryState]) -> Column:
    get, encode = attrgetter(field), model.__pydantic_serializer__.to_json
    return Column("body", _TEXT, lambda row: encode(get(row), exclude_defaults=True))


def _readings(row: EventRow) -> list[str] | None:
    """The names that a bare sensor reading gives a value to. None for any other event."""
    event = row.event
    if event.text or event.action or event.proposals:
        return None
    return [*(event.signals or ()), *(["location"] if event.location else ())]


_HEAD = _column("owner"), _column("offset", "BIGINT", "off")
_RECORDED = _column("recorded_at", _TIME)
_RULING = "id", "claim_id", "memory_id", "outcome", "reason", "policy_version", "reviewer"

COLUMNS: dict[str, tuple[Column, ...]] = {
    "events": (
        *_HEAD,
        _RECORDED,
        _column("event.tenant_id"),
        _column("event.user_id"),
        _column("event.id", name="event_id"),
        _column("event.time", _TIME),
        _column("timed", _FLAG),
        Column("readings", _NAMES, _readings),
        _body("event", Event),
    ),
    "claims": (
        *_HEAD,
        _column("event_id"),
        _column("candidate.id", name="claim_id"),
        _column("act"),
        _column("effect"),
        _body("candidate", Candidate),
    ),
    "states": (
        *_HEAD,
        _RECORDED,
        _column("state.id", name="memory_id"),
        *(_column(f"state.{name}") for name in ("claim_id", "kind", "tier", "status")),
        _body("state", MemoryState),
    ),
    "supports": (
        *_HEAD,
        _RECORDED,
        _column("support.claim_id"),
        _column("support.memory_id"),
        _column("support.live", _FLAG),
        _column("support.shown", _FLAG),
    ),
    "rulings": (
        *_HEAD,
        _RECORDED,
        _column("event_id"),
        *(_column(f"ruling.{name}") for name in _RULING),
        _column("extractor_version"),
        _column("note"),
    ),
    "ends": (*_HEAD, _RECORDED, _column("what"), _column("id")),
}

READERS: dict[str, tuple[str, Callable[..., Any]]] = {
    "events": (
        "owner, off, recorded_at, body, timed",
        lambda owner, off, at, body, timed: EventRow(
            owner, off, at, Event.model_validate_json(body), timed
        ),
    ),
    "claims": (
        "owner, off, event_id, body, act, effect",
        lambda owner, off, event_id, body, act, effect: ClaimRow(
            owner, off, event_id, Candidate.model_validate_json(body), act, effect
        ),
    ),
    "states": (
        "owner, off, recorded_at, body",
        lambda owner, off, at, body: StateRow(
            owner, off, at, MemoryState.model_validate_json(body)
        ),
    ),
    "supports": (
        "owner, off, recorded_at, claim_id, memory_id, live, shown",
        lambda owner, off, at, claim_id, memory_id, live, shown: SupportRow(
            owner, off, at, Support(claim_id=claim_id, memory_id=memory_id, live=live, shown=shown)
        ),
    ),
    "ends": ("owner, off, recorded_at, what, id", EndRow),
}
"""For each table that recall reads, the columns to select and what makes a row of them."""

_UNDATED = """json_merge_patch(body, '{"valid_from": null, "valid_to": null}')"""

TIMELESS = {
    "events": """SELECT * EXCLUDE (recorded_at) REPLACE (
        if(timed, time, NULL) AS time,
        if(timed, body, json_merge_patch(body, '{"time": null}')::VARCHAR) AS body) FROM events""",
    "claims": f"""SELECT claims.* REPLACE (if(timed, body, {_UNDATED}::VARCHAR) AS body)
        FROM claims LEFT JOIN (SELECT owner, off, timed FROM events) USING (owner, off)""",
    "states": f"""SELECT * EXCLUDE (recorded_at) REPLACE (json_merge_patch(
        if(body ->> 'by_arrival' = 'true', {_UNDATED}::VARCHAR, body),
        '{{"recorded_at": null}}') AS body) FROM states""",
    "supports": "SELECT * EXCLUDE (recorded_at) FROM supports",
    "rulings": "SELECT * EXCLUDE (recorded_at, id) FROM rulings",
    "ends": "SELECT * EXCLUDE (recorded_at) FROM ends",
}
"""Each table less what depends on when or where a record arrived."""

VERSIONS_OF = {"states": "memory_id", "supports": "claim_id", "rulings": "claim_id"}
"""Rows that share this column follow one another, so their order is part of what is held."""


def definition(table: str) -> str:
    """`seq` orders the rows that one record made."""
    columns = ", ".join(f"{column.name} {column.type}" for column in COLUMNS[table])
    return f"CREATE TABLE {table} ({columns}, seq INTEGER)"


def to_arrow(table: str, rows: Sequence[object]) -> pa.Table:
    arrays = {c.name: pa.array(list(map(c.get, rows)), _ARROW[c.type]) for c in COLUMNS[table]}
    return pa.table({**arrays, "seq": np.arange(len(rows), dtype=np.int32)})
