"""Handlers of the calls that erase a user or an event, and list past erasures."""

from datetime import UTC, datetime

from ...language.secrets.names import alias
from ...replay import audit
from ...schemas import topics
from ...schemas.command import Command
from ...schemas.errors import NotFoundError, UnavailableError
from ...schemas.ids import NOBODY, event_tag
from ...schemas.record import DeadLetter, Record
from ...schemas.reports import Erased, ErasureMarker, Remainder
from ...schemas.topics import Position
from .. import calls
from .engine import Engine
from .erased_letters import hashes_of

_STUCK_SECONDS = 1.0


def erase(engine: Engine, call: calls.Erase) -> Erased:
    owner, journal = call.owner, engine.journal
    event_id = call.event_id and engine.stored_id(owner, call.event_id)
    tag = None if event_id is None else event_tag(owner, event_id)
    settled = _settle(engine)  # The marker is logged even while a stage is stuck.
    strays = _unfiled_letters(engine, owner, event_id)
    if event_id is not None and not strays:
        engine.require(lambda: engine.holds_event(owner, event_id), f"event {event_id!r}")
    before = _ids_held(engine, call)
    if settled and not (strays or any(before) or journal.keys(topics.DECISIONS, owner)):
        raise NotFoundError(
            f"The tenant {call.tenant_id!r} has no user {call.user_id!r}. Nothing was erased."
        )
    for position in strays:
        engine.pipeline.dismiss(position)
    letters = [*audit.dead_letters_of(journal, owner, tag), *strays.values()]
    # Even so many hashes must leave the command within the size limit.
    hashes = hashes_of(owner, letters)[: engine.settings.limits.event_bytes // 64] or None
    user = {"tenant_id": call.tenant_id, "user_id": call.user_id}
    erasure = Command.model_validate(
        {"command": "erase", **user, "event_id": event_id, "letters": hashes}
    )
    engine.decided(ticket := engine.submit(erasure))
    marker = engine.answer(ticket)
    if isinstance(marker, Record) and marker.erasure and marker.erasure.dependants:
        _settle(engine)  # They are queued again, so they do not count as gone.
        before[0] &= {event_id}
    gone = [len(was - left) for was, left in zip(before, _ids_held(engine, call), strict=True)]
    gone[2] += len(strays)
    now, deadlines = datetime.now(UTC), engine.pipeline.erasure_deadlines()
    remains = [
        Remainder(where=at, until=now + wait if wait else None) for at, wait in deadlines.items()
    ]
    remains.append(Remainder(where="backups, snapshots and exports made before now"))
    return Erased(events=gone[0], memories=gone[1], dead_letters=gone[2], remains=remains)


def erasures(engine: Engine, call: calls.Erasures) -> list[ErasureMarker]:
    return list(audit.erasures(engine.journal))


def _settle(engine: Engine) -> bool:
    """Wait for all that was submitted, but not for a stuck stage. Say whether it came."""
    try:
        engine.pipeline.wait(_STUCK_SECONDS if engine.pipeline.health().problems else None)
    except UnavailableError:
        return False
    return True


def _unfiled_letters(
    engine: Engine, owner: str, event_id: str | None
) -> dict[Position, DeadLetter]:
    """The dead letters that were filed under nobody, and name this user or event after all."""
    tag = None if event_id is None else event_tag(owner, alias(event_id))
    found: dict[Position, DeadLetter] = {}
    for entry in engine.journal.owned(topics.DEAD_LETTER, NOBODY):
        letter = DeadLetter.decode(entry.value or b"")
        whose, event = audit.claimed_by(letter)
        if whose == owner and tag in (None, event):
            found[entry.position] = letter
    return found


def _ids_held(engine: Engine, user: calls.OfUser) -> list[set[str | None]]:
    """The ids of a user's events, memories and dead letters."""
    held = audit.export(engine.journal, user.tenant_id, user.user_id)
    return [{one.id for one in part} for part in (held.events, held.memories, held.dead_letters)]
