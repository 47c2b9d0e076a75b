"""The analysts' tables: a copy of DuckDB's rows in a documented shape."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import duckdb
import pyarrow as pa

from ...schemas.conditions import to_json
from ...schemas.reasons import REASONS, WITHDRAWALS
from ...schemas.record import DeadLetter
from ..listing import current
from ..stores.duckdb_files import attach
from ..stores.tables import TableStore

_LETTER = pa.schema(
    {
        "id": pa.string(),
        "tenant_id": pa.string(),
        "user_id": pa.string(),
        "recorded_at": pa.timestamp("us", "UTC"),
        "reason": pa.string(),
        "detail": pa.string(),
        "payload": pa.string(),
        "truncated": pa.bool_(),
        "source": pa.string(),
    }
)

_CHOSEN = "tenant_id = coalesce($tenant, tenant_id)"

# Every `->` parses its JSON anew, at many times its size, so an event's body is parsed once.
_SENT = """'{"session_id": "VARCHAR", "role": "VARCHAR", "speaker": "VARCHAR", "text": "VARCHAR",
    "location": "VARCHAR", "scope": "JSON", "signals": "JSON", "action": "JSON",
    "share": "BOOLEAN", "metadata": "JSON"}'"""
_EVENTS = f"""
    SELECT event_id AS id, tenant_id, user_id, sent.session_id,
        coalesce(sent.role, 'user') AS role, sent.speaker, sent.text, time, timed, recorded_at,
        sent.location, sent.signals, sent.action, coalesce(sent.share, false) AS share,
        sent.scope, sent.metadata,
        (owner, event_id) IN (SELECT owner, id FROM ends WHERE what = 'event') AS retracted
    FROM (SELECT * EXCLUDE (body), from_json(body, {_SENT}) AS sent FROM events
        WHERE {_CHOSEN})"""

# The same join as `schemas.assemble.memory_of`, in SQL because Python is too slow for whole tables.
_MEMORIES = f"""
    SELECT m.memory_id AS id, e.tenant_id, e.user_id, s.kind, s.tier, s.status,
        s.body ->> 'reason' AS reason,
        concat('When ' || (s.body ->> 'condition') || ': ', c.body ->> 'text') AS text,
        coalesce((s.body -> 'event_ids')::VARCHAR[], []) AS event_ids,
        coalesce((s.body ->> 'observations')::INTEGER, 1) AS observations,
        coalesce((s.body ->> 'confidence')::DOUBLE, 1) AS confidence,
        e.location, coalesce(e.metadata, '{{}}'::JSON) AS metadata,
        coalesce(e.scope, '{{}}'::JSON) AS scope,
        e.session_id, e.role, e.speaker, e.time AS said_at,
        (s.body ->> 'recorded_at')::TIMESTAMPTZ AS recorded_at,
        (s.body ->> 'valid_from')::TIMESTAMPTZ AS valid_from,
        (s.body ->> 'valid_to')::TIMESTAMPTZ AS valid_to,
        coalesce((c.body ->> 'subject_of') || '''s ', '') || (c.body ->> 'subject') AS subject,
        c.body ->> 'attribute' AS attribute, c.body ->> 'value' AS value,
        coalesce((c.body ->> 'negated')::BOOLEAN, false) AS negated,
        c.body ->> 'intent' AS intent,
        coalesce(s.body ->> 'condition', c.body ->> 'condition') AS condition,
        c.body -> 'action' AS action, c.body ->> 'tool' AS tool,
        coalesce((c.body -> 'steps')::VARCHAR[], []) AS steps,
        (s.body ->> 'strength')::DOUBLE AS strength,
        s.body ->> 'superseded_by' AS superseded_by, s.body ->> 'reviewer' AS reviewer
    FROM ({current()}) m
    JOIN states s ON s.owner = m.owner AND s.off = m.off AND s.seq = m.seq
    JOIN claims c ON c.owner = m.owner AND c.claim_id = m.claim_id
    JOIN (SELECT owner, tenant_id, user_id, event_id AS id FROM events) keys
        ON keys.owner = c.owner AND keys.id = c.event_id
    JOIN chosen_events e
        ON e.tenant_id = keys.tenant_id AND e.user_id = keys.user_id AND e.id = keys.id"""

_POLICIES = """
    SELECT id, tenant_id, user_id, status, tier, scope, intent, condition,
        parsed::JSON AS condition_json, action, text, observations, confidence,
        recorded_at, valid_from, valid_to
    FROM chosen_memories LEFT JOIN conditions ON coalesce(condition, '') = written
    WHERE kind = 'policy'"""

_DECISIONS = f"""
    SELECT r.id, e.tenant_id, e.user_id, r.event_id, r.memory_id,
        if(r.reason IN {WITHDRAWALS}, 'retracted', r.outcome) AS outcome, r.reason, w.detail,
        s.kind, c.text, said.session_id, said.role, said.speaker, said.scope, said.time AS said_at,
        r.guardrail, r.policy_version, r.extractor_version, r.reviewer, r.note, r.recorded_at
    FROM rulings r
    JOIN (SELECT DISTINCT owner, tenant_id, user_id FROM events WHERE {_CHOSEN}) e
        ON e.owner = r.owner
    LEFT JOIN chosen_events said
        ON said.tenant_id = e.tenant_id AND said.user_id = e.user_id AND said.id = r.event_id
    LEFT JOIN (SELECT owner, claim_id, body ->> 'text' AS text FROM claims) c
        ON c.owner = r.owner AND c.claim_id = r.claim_id
    LEFT JOIN (SELECT owner, off, memory_id, arg_max(kind, seq) AS kind FROM states GROUP BY ALL) s
        ON s.owner = r.owner AND s.off = r.off AND s.memory_id = r.memory_id
    LEFT JOIN reasons w ON w.reason = r.reason"""

TABLES = "events", "memories", "policies", "decisions", "dead_letters"


def _letter_batches(letters: Iterable[DeadLetter]) -> Iterator[pa.RecordBatch]:
    letters = iter(letters)
    while page := list(islice(letters, 200)):
        yield pa.RecordBatch.from_pylist(
            [
                {**vars(letter), "recorded_at": letter.received_at, "source": letter.where}
                for letter in page
            ],
            _LETTER,
        )


def _texts(**columns: list[str]) -> pa.Table:
    return pa.table({name: pa.array(texts, pa.string()) for name, texts in columns.items()})


def add_shard(store: TableStore, path: Path, tenant_id: str | None) -> None:
    """Add one tenant's rows of a shard, or everyone's, to a file that DuckDB 1.2 and later open."""

    def fill(table: str, select: str, **params: object) -> None:
        db.execute(f"CREATE TEMP TABLE chosen_{table} AS {select}", params or None)
        db.execute(f"CREATE TABLE IF NOT EXISTS snap.{table} AS FROM chosen_{table} LIMIT 0")
        db.execute(f"INSERT INTO snap.{table} FROM chosen_{table}")

    with _attached(store, path) as db:
        fill("events", _EVENTS, tenant=tenant_id)
        fill("memories", _MEMORIES)
        distinct = "SELECT DISTINCT coalesce(condition, '') FROM chosen_memories"
        written = [condition for (condition,) in db.execute(distinct).fetchall()]
        db.register("conditions", _texts(written=written, parsed=[*map(to_json, written)]))
        fill("policies", _POLICIES)
        details = [reason.detail for reason in REASONS.values()]
        db.register("reasons", _texts(reason=list(REASONS), detail=details))
        fill("decisions", _DECISIONS, tenant=tenant_id)


def add_letters(
    store: TableStore, letters: Iterable[DeadLetter], path: Path, tenant_id: str | None
) -> None:
    """Add the dead letters to the same file. Any store serves as the connection."""
    with _attached(store, path) as db:
        db.register("letters", _LETTER.empty_table())
        db.execute("CREATE TABLE snap.dead_letters AS FROM letters")
        for batch in _letter_batches(one for one in letters if tenant_id in (None, one.tenant_id)):
            db.register("letters", pa.Table.from_batches([batch]))
            db.execute("INSERT INTO snap.dead_letters FROM letters")


@contextmanager
def _attached(store: TableStore, path: Path) -> Generator[duckdb.DuckDBPyConnection]:
    with store.cursor() as db:
        attach(db, path, "snap", "ROW_GROUP_SIZE 16384, STORAGE_VERSION 'v1.2.0'")
        try:
            yield db
            db.execute("CHECKPOINT snap")
        finally:
            db.execute("DETACH snap")
