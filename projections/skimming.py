"""Pack the commonest records straight from their JSON, at under half the cost of decoding them.

A rebuild needs no models, only tuples. What comes out must equal `pack` of the decoded record,
so anything beyond a new event whose memories have no links is left to that.
"""

from binascii import a2b_base64
from datetime import datetime
from typing import Any

from pydantic_core import from_json, to_json

from ..language.text.terms import terms
from ..schemas.base import DEFAULT_TENANT, FORMAT_VERSION
from .packing import LINKED_KINDS, Packed, micros

_PLAIN = frozenset((
    "version", "origin", "source", "owner", "received_at", "event", "timed", "fingerprint",
    "extraction", "classifications", "matches", "proofs", "rulings", "supports", "states",
))  # fmt: skip


def skim(offset: int, value: bytes, into: Packed) -> str | None:
    """Add a record's tuples and return its owner; or add nothing and return None."""
    try:
        record: dict[str, Any] = from_json(value, cache_strings="keys")
        if not _is_plain(record):
            return None
        found = _tuples(offset, record)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None  # Decoding will say what is wrong with it.
    for table, tuples in found.items():
        into.setdefault(table, []).extend(tuples)
    return record["owner"]


def _is_plain(record: dict[str, Any]) -> bool:
    if record["version"] != FORMAT_VERSION or not record.keys() <= _PLAIN:
        return False
    kinds = {one["kind"] for part in ("classifications", "states") for one in record.get(part, ())}
    return kinds.isdisjoint(LINKED_KINDS)


def _tuples(off: int, record: dict[str, Any]) -> Packed:
    owner, e, found = record["owner"], record["event"], record.get("extraction", {})
    at, time = (micros(datetime.fromisoformat(t)) for t in (record["received_at"], e["time"]))
    bare = e.keys().isdisjoint(("text", "action", "proposals"))
    readings = (*e.get("signals", ()), *(["location"] if "location" in e else ())) if bare else None
    claims = found.get("candidates", ())
    # fmt: off
    return {
        "events": [
            (owner, off, at, e.get("tenant_id", DEFAULT_TENANT), e["user_id"], e["id"], time,
             record.get("timed", True), readings, to_json(e))
        ],
        "claims": [
            (owner, off, e["id"], c["id"], read["act"], read.get("effect", "describe"), to_json(c))
            for c, read in zip(claims, record.get("classifications", ()), strict=True)
        ],
        "states": [
            (owner, off, at, s["id"], s["claim_id"], s["kind"], s.get("tier", "long_term"),
             s["status"], to_json(s))
            for s in record.get("states", ())
        ],
        "supports": [
            (owner, off, at, s["claim_id"], s["memory_id"], s.get("live", True),
             s.get("shown", True))
            for s in record.get("supports", ())
        ],
        "rulings": [
            (owner, off, at, e["id"], r["id"], r["claim_id"], r["memory_id"], r["outcome"],
             r["reason"], r["policy_version"], r.get("reviewer"), found["extractor"], None)
            for r in record.get("rulings", ())
        ],
        "extractions": (
            [(owner, off, e["id"], found["extractor"].partition("+")[0])] if found else []
        ),
        "vectors": [
            (owner, off, c["id"], " ".join(terms(c["text"])),
             a2b_base64(found["vectors"][c["vector"]]), found["encoder"])
            for c in claims if "vector" in c
        ],
    }
    # fmt: on
