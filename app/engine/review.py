"""Handlers of the calls by which a person rules on a memory or puts it right."""

from ...schemas.command import Command
from ...schemas.errors import ConflictError, NotFoundError
from ...schemas.memory import Decision, Memory
from .. import calls
from .engine import Engine


def pending(engine: Engine, call: calls.Pending) -> list[Memory]:
    return engine.projector.pending(call.tenant_id, limit=call.limit, after=call.after)


def review(engine: Engine, call: calls.Review) -> Decision:
    memory = engine.projector.find(call.tenant_id, call.id)
    if memory is None:
        raise NotFoundError(f"This tenant has no memory {call.id!r}.")
    if memory.status != "pending":
        raise ConflictError(f"Memory {call.id} is {memory.status} ({memory.reason}), not pending.")
    verdict = Command(
        command=call.verdict,
        tenant_id=call.tenant_id,
        user_id=memory.user_id,
        memory_id=call.id,
        reviewer=call.reviewer,
        note=call.note,
    )
    if decisions := engine.decided(engine.submit(verdict)):
        return decisions[0]
    raise NotFoundError(f"Memory {call.id} was erased meanwhile.")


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


def _own_memory(engine: Engine, user: calls.OfUser, id: str) -> Memory | None:
    memory = engine.projector.find(user.tenant_id, id)
    return memory if memory and memory.user_id == user.user_id else None
