"""Handlers of the calls that read one user's or one tenant's memory."""

import itertools

from ...language.secrets.names import alias, alias_scope
from ...replay import audit
from ...replay.rejudge import logged_policies
from ...schemas.errors import InvalidInputError, NotFoundError
from ...schemas.event import Event
from ...schemas.memory import KINDS, STATUSES, Card, Memory
from ...schemas.reports import Export, Trace
from .. import calls
from ..importers.spelling import meant
from .engine import Engine
from .review import with_conflicts
from .thresholds import with_thresholds

NEIGHBOURS = 4
"""The events shown on each side of the one that a conversation is asked around."""


def recall(engine: Engine, call: calls.Recall) -> Card:
    return engine.recall(call)


def memories(engine: Engine, call: calls.Memories) -> list[Memory]:
    status = None if call.status == calls.ALL_STATUSES else call.status
    # Both sets are open, so only what looks like a slip is refused.
    for field, given, known in ("kind", call.kind, KINDS), ("status", status, STATUSES):
        if given and given not in known and (name := meant(given, known)):
            raise InvalidInputError(f"{field}: there is no {given!r}. Did you mean {name!r}?")
    engine.check_query(call.query or "")
    return engine.projector.memories(
        call.owner,
        kind=call.kind,
        status=status,
        query=call.query,
        scope=alias_scope(call.scope),
        metadata=call.metadata,
        limit=call.limit,
        after=call.after,
    )


def find(engine: Engine, call: calls.Find) -> Memory:
    if (memory := engine.projector.find(call.tenant_id, call.id)) is None:
        raise NotFoundError(f"This tenant has no memory {call.id!r}.")
    return memory


def trace(engine: Engine, call: calls.Trace) -> Trace:
    found = audit.trace(engine.journal, call.owner, engine.stored_id(call.owner, call.id))
    found = with_thresholds(found, logged_policies(engine.journal))
    if not (found.memory and found.memory.status == "pending" and found.changes):
        return found
    [memory] = with_conflicts(engine, [found.memory])
    last = found.changes[-1].having(conflicts_with=memory.conflicts_with)
    return found.having(memory=memory, changes=[*found.changes[:-1], last])


def export(engine: Engine, call: calls.Export) -> Export:
    engine.pipeline.wait(None)
    return audit.export(engine.journal, call.tenant_id, call.user_id)


def users(engine: Engine, call: calls.Users) -> list[str]:
    known = engine.projector.users(call.tenant_id, query=call.query, after=call.after)
    return list(itertools.islice((one for one in known if one.startswith(call.prefix)), call.limit))


def conversation(engine: Engine, call: calls.Conversation) -> list[Event]:
    events = engine.recaller.session_events(call.owner, call.session_id and alias(call.session_id))
    if call.around is None:
        return events
    at = next((at for at, event in enumerate(events) if event.id == call.around), None)
    return [] if at is None else events[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]
