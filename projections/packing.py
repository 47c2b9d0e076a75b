"""Rows as flat tuples, which is how they wait to be written.

Tuples of plain values take a fraction of the records' memory, and cost the garbage collector
nothing. Each starts with its owner and offset; times are microseconds since the epoch.
"""

import json
from collections.abc import Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from ..language.text.terms import terms
from ..schemas.event import Event
from ..schemas.findings import USER, Candidate
from ..schemas.state import MemoryState
from .rows import LINKED_KINDS, EdgeRow, Rows

Packed = dict[str, list[tuple[Any, ...]]]
"""The tuples of each table in COLUMNS."""

_TIME = pa.timestamp("us", "UTC")
_TYPES = {
    "off": pa.int64(),
    **dict.fromkeys(("readings", "slots"), pa.list_(pa.string())),
    "vector": pa.binary(),
    "guardrail": pa.float64(),
    **dict.fromkeys(("recorded_at", "time", "valid_from", "valid_to"), _TIME),
    **dict.fromkeys(("timed", "bare", "negated", "live", "shown", "by_arrival"), pa.bool_()),
}
"""Every other column is text. `body` is a whole record as JSON, and the columns before it are
what searches need of it."""

COLUMNS = {
    table: ("owner", "off", *names.split())
    for table, names in {
        "events": "recorded_at tenant_id user_id event_id time timed bare readings location scope "
        "session_id role speaker body",
        "claims": "event_id claim_id act effect slots kind negated tool terms body",
        "states": "recorded_at memory_id claim_id kind tier status valid_from valid_to body",
        "supports": "recorded_at claim_id memory_id live shown",
        "rulings": "recorded_at event_id id claim_id memory_id outcome reason policy_version "
        "reviewer extractor_version note guardrail",
        "ends": "recorded_at what id",
        "extractions": "event_id weights",
        "vectors": "claim_id vector encoder",
        "edges": " ".join(EdgeRow._fields[2:]),
        "history": "recorded_at memory_id claim_id kind tier status reason superseded_by "
        "valid_from valid_to by_arrival",
    }.items()
}
_LABELS = [COLUMNS["states"].index(name) for name in ("tier", "status")]

_event, _claim, _state = (
    model.__pydantic_serializer__.to_json for model in (Event, Candidate, MemoryState)
)


def micros(time: datetime | None) -> int | None:
    return None if time is None else round(time.timestamp() * 1e6)


def _event_columns(e: Event) -> tuple[Any, ...]:
    """From `bare` to `speaker`. A bare event is a sensor reading and nothing else."""
    readings = (*(e.signals or ()), *(["location"] if e.location else ())) or None
    scope = json.dumps(e.scope) if e.scope else None
    bare = not (e.text or e.action or e.proposals)
    return bare, readings, e.location, scope, e.session_id, e.role, e.speaker


def _terms(c: Candidate, location: str | None) -> str:
    """The words that a claim is found by, with a space on either side of each."""
    if c.kind == "episode" and not location:
        return f" {' '.join(terms(c.text))} "
    subject = c.subject if c.subject != USER else None
    parts = c.text, subject, c.attribute, c.value, c.intent, c.tool, location
    return f" {' '.join(terms(' '.join(filter(None, parts))))} "


def pack(rows: Rows) -> Packed:
    """The rows may come from several partitions, so an offset alone names no record."""
    dated = rows.events, rows.states, rows.supports, rows.rulings, rows.ends
    arrivals = {(row.owner, row.offset): row.recorded_at for share in dated for row in share}
    at = {record: micros(time) for record, time in arrivals.items()}
    places = {(row.owner, row.offset): row.event.location for row in rows.events}
    # fmt: off
    return {
        "events": [
            (owner, off, at[owner, off], e.tenant_id, e.user_id, e.id, micros(e.time), timed,
             *_event_columns(e), _event(e, exclude_defaults=True))
            for owner, off, _, e, timed in rows.events
        ],
        "claims": [
            (owner, off, event_id, c.id, act, effect, slots or None, c.kind, c.negated, c.tool,
             _terms(c, places.get((owner, off))), _claim(c, exclude_defaults=True))
            for owner, off, event_id, c, act, effect, slots in rows.claims
        ],
        "states": [
            (owner, off, at[owner, off], s.id, s.claim_id, s.kind, s.tier, s.status,
             micros(s.valid_from), micros(s.valid_to), _state(s, exclude_defaults=True))
            for owner, off, _, s in rows.states
        ],
        "supports": [
            (owner, off, at[owner, off], s.claim_id, s.memory_id, s.live, s.shown)
            for owner, off, _, s in rows.supports
        ],
        "rulings": [
            (owner, off, at[owner, off], event_id, r.id, r.claim_id, r.memory_id, r.outcome,
             r.reason, r.policy_version, r.reviewer, extractor, note, guardrail)
            for owner, off, _, event_id, r, extractor, note, guardrail in rows.rulings
        ],
        "ends": [(owner, off, at[owner, off], what, id) for owner, off, _, what, id in rows.ends],
        "extractions": list(map(tuple, rows.extractions)),
        "vectors": [
            (owner, off, claim_id, vector.tobytes(), encoder)
            for owner, off, claim_id, vector, encoder in rows.vectors
        ],
        "edges": list(map(tuple, rows.edges)),
        "history": [
            (owner, off, at[owner, off], s.id, s.claim_id, s.kind, s.tier, s.status, s.reason,
             s.superseded_by, micros(s.valid_from), micros(s.valid_to), s.by_arrival)
            for owner, off, _, s in rows.states if s.kind in LINKED_KINDS
        ],
    }
    # fmt: on


def marks(table: str, rows: Any) -> set[str]:
    """Which of `shared` and `pending` is a state's tier or status, in tuples or an Arrow table."""
    if table != "states":
        return set()
    if isinstance(rows, pa.Table):
        found = {name for at in _LABELS for name in rows[at].unique().to_pylist()}
    else:
        found = {row[at] for row in rows for at in _LABELS}
    return found & {"shared", "pending"}


def to_arrow(table: str, tuples: Sequence[tuple[Any, ...]]) -> pa.Table:
    """Adds `seq`, which orders the rows that one record made."""
    # Not `zip(*tuples)`: an iterator for each row would set the garbage collector off.
    arrays = {
        name: pa.array(list(map(itemgetter(at), tuples)), _TYPES.get(name, pa.string()))
        for at, name in enumerate(COLUMNS[table])
    }
    return pa.table({**arrays, "seq": np.arange(len(tuples), dtype=np.int64)})
