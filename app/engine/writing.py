"""Handlers of the calls that add events."""

import time

from ...language.secrets.names import alias
from ...schemas.command import Command
from ...schemas.errors import InvalidInputError
from ...schemas.event import Event
from ...schemas.memory import Receipt
from ...schemas.record import DeadLetter, Record
from .. import calls
from ..backend import Line, Ticket
from ..importers.messages import events_for
from .engine import Engine
from .erased_turns import realigned


def add(engine: Engine, call: calls.Add) -> Receipt:
    events = [call.event]
    return _receipts(engine, events, _publish_events(engine, events, call.timeout), call)[0]


def add_messages(engine: Engine, call: calls.AddMessages) -> list[Receipt]:
    owner, session_id = call.owner, alias(call.session_id)
    base = {name: value for name, value in call if name in Event.model_fields}
    with engine.in_flight.session_lock(owner, session_id):
        # In this order, a turn that lands meanwhile is seen twice rather than missed.
        queued = engine.in_flight.of(owner, session_id)
        stored = engine.recaller.session_events(owner, session_id)
        held = {one.id or "": one for one in (*stored, *queued)}
        base["session_id"] = session_id
        events = events_for(call.messages, base, list(held), list(held.values()))
        events = realigned(events, engine.journal, owner)
        engine.in_flight.add(events)
        try:
            tickets = _publish_events(engine, events, call.timeout)
        except BaseException:
            engine.in_flight.remove(events)
            raise
    return _receipts(engine, events, tickets, call)


def _publish_events(engine: Engine, events: list[Event], timeout: float | None) -> list[Ticket]:
    lines = [Line.of(event) for event in events]
    most = engine.settings.limits.event_bytes
    for line in lines:
        if (size := len(line.value.encode())) > most:
            limit = f"limits.event_bytes is {most}. Split the text into several events"
            raise InvalidInputError(f"The event has {size} bytes, and {limit}.")
    return engine.publish(lines, timeout)


def _receipts(
    engine: Engine, events: list[Event], tickets: list[Ticket], how: calls.Waiting
) -> list[Receipt]:
    if not how.wait:
        return [Receipt(event_id=event.id or "", status="queued") for event in events]
    deadline = None if how.timeout is None else time.monotonic() + how.timeout
    receipts: list[Receipt] = []
    for event, ticket in zip(events, tickets, strict=True):
        left = None if deadline is None else max(0.0, deadline - time.monotonic())
        decisions = engine.decided(ticket, how.timeout if not receipts else left)
        receipts.append(Receipt(event_id=event.id or "", status="decided", decisions=decisions))
    return receipts


def publish(engine: Engine, call: calls.Publish) -> list[Ticket]:
    return engine.publish(call.lines)


def results(engine: Engine, call: calls.Results) -> list[calls.LineResult]:
    return [_result(engine, ticket) for ticket in call.tickets]


def _result(engine: Engine, ticket: Ticket) -> calls.LineResult:
    engine.pipeline.wait_for(*ticket, None)
    match engine.answer(ticket):
        case Record(refusal=None) as record:
            outcomes = tuple(ruling.outcome for ruling in record.rulings)
            duplicate = record.erased or bool(record.repeats)
            return calls.LineResult(duplicate=duplicate, outcomes=outcomes)
        case Record(refusal=refusal) | (DeadLetter() as refusal) if refusal:
            return calls.LineResult(problem=refusal.detail)
        case _:
            return calls.LineResult()


def wait(engine: Engine, call: calls.Wait) -> None:
    engine.pipeline.wait(call.timeout)


def end_session(engine: Engine, call: calls.EndSession) -> None:
    engine.decided(engine.submit(Command(command="end_session", **dict(call))))
