"""Handlers of the calls that list dead letters and send them again, or drop them."""

import itertools
from collections.abc import Iterator

from pydantic import ValidationError

from ...schemas import topics
from ...schemas.base import DEFAULT_TENANT
from ...schemas.command import Command
from ...schemas.errors import InvalidInputError, NotFoundError, explain
from ...schemas.event import Event
from ...schemas.memory import Decision
from ...schemas.record import DeadLetter
from ...schemas.topics import Position
from .. import calls, desk_calls
from . import writing
from .engine import Engine


def dead_letters(engine: Engine, call: calls.DeadLetters) -> list[DeadLetter]:
    letters = (one for _, one in _letters(engine) if call.tenant_id in (None, one.tenant_id))
    if call.after is not None and not any(letter.id == call.after for letter in letters):
        raise NotFoundError(f"There is no dead letter {call.after!r}.")
    return list(itertools.islice(letters, call.limit))


def retry(engine: Engine, call: calls.Retry) -> list[Decision]:
    """The letter goes once its input is accepted for a decision; otherwise it stays."""
    at, letter = find(engine, call.id)
    again = resubmission(letter, call.event)
    if isinstance(again, Command):
        decisions = engine.decided(engine.submit(again))
    else:
        decisions = writing.add(engine, calls.Add(event=again)).decisions
    engine.pipeline.dismiss(at)
    return decisions


def dismiss(engine: Engine, call: desk_calls.Dismiss) -> None:
    engine.pipeline.dismiss(find(engine, call.id)[0])


def find(engine: Engine, id: str) -> tuple[Position, DeadLetter]:
    for at, letter in _letters(engine):
        if letter.id == id:
            return at, letter
    raise NotFoundError(f"There is no dead letter {id!r}.")


def resubmission(letter: DeadLetter, corrected: Event | None) -> Event | Command:
    """What a retry submits. An event that names no tenant stays in the letter's."""
    again = corrected or _parsed(letter)
    if isinstance(again, Command):
        return again
    named = again if again.id else again.model_copy(update={"id": f"retry-{letter.id}"})
    if named.tenant_id == DEFAULT_TENANT and letter.tenant_id:
        return named.model_copy(update={"tenant_id": letter.tenant_id})
    return named


def _letters(engine: Engine) -> Iterator[tuple[Position, DeadLetter]]:
    for entry in engine.journal.scan(topics.DEAD_LETTER):
        yield entry.position, DeadLetter.decode(entry.value or b"")


def _parsed(letter: DeadLetter) -> Event | Command:
    advice = "Retry it with a corrected event."
    if letter.truncated:
        raise InvalidInputError(f"Only the start of dead letter {letter.id} was kept. {advice}")
    try:
        kind = Command if letter.origin.topic in topics.COMMAND_INPUTS else Event
        return kind.model_validate_json(letter.payload)
    except ValidationError as error:
        cause = f"Dead letter {letter.id} is still invalid ({explain(error)})."
        raise InvalidInputError(f"{cause} {advice}") from None
