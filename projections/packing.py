"""Rows as flat tuples, which is how they wait to be written.

Tuples of plain values take a fraction of the records' memory, and cost the garbage collector
nothing. Each starts with its owner and offset; times are microseconds since the epoch.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from ..schemas.event import Event
from ..schemas.findings import Candidate
from ..schemas.state import MemoryState
from .rows import EdgeRow, Rows

Packed = dict[str, list[tuple[Any, ...]]]
"""The tuples of each table in COLUMNS."""

LINKED_KINDS = "fact", "policy", "skill"
"""The kinds of memory that have links in the graph, and so a history there."""

_TIME = pa.timestamp("us", "UTC")
_TYPES = {
    "off": pa.int64(),
    "readings": pa.list_(pa.string()),
    "vector": pa.binary(),
    **dict.fromkeys(("recorded_at", "time", "valid_from", "valid_to"), _TIME),
    **dict.fromkeys(("timed", "live", "shown", "by_arrival"), pa.bool_()),
}
"""Every other column is text. `body` is a whole record as JSON."""

COLUMNS = {
    table: ("owner", "off", *names.split())
    for table, names in {
        "events": "recorded_at tenant_id user_id event_id time timed readings body",
        "claims": "event_id claim_id act effect body",
        "states": "recorded_at memory_id claim_id kind tier status body",
        "supports": "recorded_at claim_id memory_id live shown",
        "rulings": "recorded_at event_id id claim_id memory_id outcome reason policy_version "
        "reviewer extractor_version note",
        "ends": "recorded_at what id",
        "extractions": "event_id weights",
        "vectors": "claim_id terms vector encoder",
        "edges": " ".join(EdgeRow._fields[2:]),
        "history": "recorded_at memory_id claim_id kind tier status reason superseded_by "
        "valid_from valid_to by_arrival",
    }.items()
}

_event, _claim, _state = (
    model.__pydantic_serializer__.to_json for model in (Event, Candidate, MemoryState)
)


def micros(time: datetime | None) -> int | None:
    return None if time is None else round(time.timestamp() * 1e6)


def _readings(event: Event) -> tuple[str, ...] | None:
    """The names that a bare sensor reading gives a value to. None for any other event."""
    if event.text or event.action or event.proposals:
        return None
    return *(event.signals or ()), *(["location"] if event.location else ())


def pack(rows: Rows) -> Packed:
    """The rows must come from one partition."""
    dated = rows.events, rows.states, rows.supports, rows.rulings, rows.ends
    arrivals = {row.offset: row.recorded_at for share in dated for row in share}
    at = {offset: micros(time) for offset, time in arrivals.items()}
    # fmt: off
    return {
        "events": [
            (owner, off, at[off], e.tenant_id, e.user_id, e.id, micros(e.time), timed,
             _readings(e), _event(e, exclude_defaults=True))
            for owner, off, _, e, timed in rows.events
        ],
        "claims": [
            (owner, off, event_id, c.id, act, effect, _claim(c, exclude_defaults=True))
            for owner, off, event_id, c, act, effect in rows.claims
        ],
        "states": [
            (owner, off, at[off], s.id, s.claim_id, s.kind, s.tier, s.status,
             _state(s, exclude_defaults=True))
            for owner, off, _, s in rows.states
        ],
        "supports": [
            (owner, off, at[off], s.claim_id, s.memory_id, s.live, s.shown)
            for owner, off, _, s in rows.supports
        ],
        "rulings": [
            (owner, off, at[off], event_id, r.id, r.claim_id, r.memory_id, r.outcome, r.reason,
             r.policy_version, r.reviewer, extractor, note)
            for owner, off, _, event_id, r, extractor, note in rows.rulings
        ],
        "ends": [(owner, off, at[off], what, id) for owner, off, _, what, id in rows.ends],
        "extractions": list(map(tuple, rows.extractions)),
        "vectors": [
            (owner, off, claim_id, " ".join(terms), vector.tobytes(), encoder)
            for owner, off, claim_id, terms, vector, encoder in rows.vectors
        ],
        "edges": list(map(tuple, rows.edges)),
        "history": [
            (owner, off, at[off], s.id, s.claim_id, s.kind, s.tier, s.status, s.reason,
             s.superseded_by, micros(s.valid_from), micros(s.valid_to), s.by_arrival)
            for owner, off, _, s in rows.states if s.kind in LINKED_KINDS
        ],
    }
    # fmt: on


def to_arrow(table: str, tuples: Sequence[tuple[Any, ...]]) -> pa.Table:
    """Adds `seq`, which orders the rows that one record made."""
    arrays = {
        name: pa.array([row[at] for row in tuples], _TYPES.get(name, pa.string()))
        for at, name in enumerate(COLUMNS[table])
    }
    return pa.table({**arrays, "seq": np.arange(len(tuples), dtype=np.int64)})
