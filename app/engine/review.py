"""Handlers of the calls by which a person rules on a memory or puts it right."""

from ...language.secrets.names import alias
from ...replay import audit
from ...schemas.assemble import decisions_of
from ...schemas.command import Command
from ...schemas.errors import ConflictError, NotFoundError
from ...schemas.ids import event_tag
from ...schemas.memory import Decision, Memory, Receipt
from ...schemas.reasons import VERDICT_REASONS
from .. import calls, desk_calls
from ..backend import with_id
from . import writing
from .correcting import correcting_event
from .engine import Engine


def pending(engine: Engine, call: calls.Pending) -> list[Memory]:
    held = engine.projector.pending(call.tenant_id, limit=call.limit, after=call.after)
    return with_conflicts(engine, held)


def with_conflicts(engine: Engine, memories: list[Memory]) -> list[Memory]:
    """Decide knows one author. What others shared is in the tenant's view."""
    held = [one for one in memories if (one.tier, one.status) == ("shared", "pending")]
    more = engine.recaller.replaced_by(held) if held else {}
    return [
        one.having(conflicts_with=[*dict.fromkeys(one.conflicts_with + more[one.id])])
        if one.id in more
        else one
        for one in memories
    ]


def review(engine: Engine, call: calls.Review) -> Decision:
    memory = engine.projector.find(call.tenant_id, call.id)
    if memory is None:
        raise NotFoundError(f"This tenant has no memory {call.id!r}.")
    standing = f"Memory {call.id} is {memory.status} ({memory.reason})"
    if call.verdict == "reopen" and memory.reason not in VERDICT_REASONS:
        raise ConflictError(f"{standing}, with no verdict to undo.")
    if call.verdict != "reopen" and memory.status != "pending":
        raise ConflictError(f"{standing}, not pending.")
    if decisions := engine.decided(engine.submit(verdict_on(memory, call))):
        return decisions[0]
    raise NotFoundError(f"Memory {call.id} was erased meanwhile.")


def verdict_on(memory: Memory, call: calls.Review | desk_calls.ReviewMany) -> Command:
    return Command(
        command=call.verdict,
        tenant_id=memory.tenant_id,
        user_id=memory.user_id,
        memory_id=memory.id,
        reviewer=call.reviewer,
        note=call.note,
    )


def retract(engine: Engine, call: calls.Retract) -> list[Decision]:
    id = engine.stored_id(call.owner, call.id)
    engine.require(
        lambda: engine.holds_event(call.owner, id) or _own_memory(engine, call, id),
        f"memory or event {id!r}",
    )
    command = Command(
        command="retract",
        tenant_id=call.tenant_id,
        user_id=call.user_id,
        id=id,
        note=call.reason,
        reviewer=call.reviewer,
    )
    return engine.decided(engine.submit(command))


def correct(engine: Engine, call: calls.Correct) -> Receipt:
    """A correction is an event, so the gate judges its words like any others of the user's."""
    if call.event_id and (receipt := _first_receipt(engine, call, alias(call.event_id))):
        return receipt
    engine.require(lambda: _own_memory(engine, call, call.id), f"memory {call.id!r}")
    event = correcting_event(audit.trace(engine.journal, call.owner, call.id), call)
    return writing.add(engine, calls.Add(event=with_id(event)))


def _first_receipt(engine: Engine, call: calls.Correct, event_id: str) -> Receipt | None:
    """The answer to this call, if it has been made before."""
    earlier = audit.records(engine.journal, call.owner, event_tag(call.owner, event_id))
    if (record := next((one for one in earlier if one.new_event), None)) is None:
        return None
    if not (record.event and record.event.corrects and record.event.corrects.memory_id == call.id):
        raise ConflictError(f"The id {event_id!r} already names another event.")
    return Receipt(event_id=event_id, status="decided", decisions=decisions_of(record))


def _own_memory(engine: Engine, user: calls.OfUser, id: str) -> Memory | None:
    memory = engine.projector.find(user.tenant_id, id)
    return memory if memory and memory.user_id == user.user_id else None
