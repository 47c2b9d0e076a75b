"""Try a policy's attributes and categories on one user's stored readings, with no model.

The stages themselves run over copies of their states, so a trial shows what its commands would do.
"""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from ..language.extract.contract import Extractor
from ..schemas.command import MAX_COMMAND_BYTES, Command
from ..schemas.errors import InvalidInputError
from ..schemas.record import Record
from ..streams.stages import shaping
from ..streams.stages.contract import Stage
from ..streams.stages.in_force import Gate
from ..streams.topology import CHAIN

_NO_EXTRACTOR = cast(Extractor[Any], None)


def refiled(history: Sequence[Record], gate: Gate) -> Iterator[tuple[Command, Record]]:
    """A command for each event whose claims would change, with the `verified` record it gives.

    `history` is the user's decisions, and ends with the policy to try.
    """
    readings = {record.event_id: record for record in history if record.is_reading}
    for record in history:
        readings.pop(record.retracted_event or "", None)
    policy = gate.policy
    if not (policy.attributes or policy.categories or any(map(_is_shaped, readings.values()))):
        return
    [(extract, context)] = _folded(CHAIN[:1], history)
    later: list[tuple[Stage[Any], Any]] = []
    for reading in readings.values():
        assert reading.extraction
        request = _request(reading)
        record = extract.step(context, request)
        if not record.extraction or shaping.is_same(record.extraction, reading.extraction):
            continue
        extract.fold(context, record)
        later = later or _folded(CHAIN[1:-1], history)
        for stage, state in later:
            record = stage.step(state, record)
            stage.fold(state, record)
        yield _fitting(cast(Command, request.command)), record


def _is_shaped(record: Record) -> bool:
    read = record.extraction
    return bool(read and (read.unshaped or any(one.flags for one in read.candidates)))


def _folded(links: Sequence[Any], history: Sequence[Record]) -> list[tuple[Stage[Any], Any]]:
    stages = [(stage := link.build(_NO_EXTRACTOR), stage.initial()) for link in links]
    for stage, state in stages:
        for record in history:
            stage.fold(state, record)
    return stages


def _request(reading: Record) -> Record:
    event, read = reading.event, reading.extraction
    assert event and read
    command = Command(
        command="refile",
        tenant_id=event.tenant_id,
        user_id=event.user_id,
        event_id=event.id,
        recorded=shaping.recorded(read),
    )
    head = "version", "origin", "source", "owner", "received_at"
    return Record(**{name: getattr(reading, name) for name in head}, command=command)


def _fitting(command: Command) -> Command:
    if len(command.model_dump_json(exclude_defaults=True).encode()) > MAX_COMMAND_BYTES:
        raise InvalidInputError(
            f"Event {command.event_id!r} of user {command.user_id!r} falls under the policy, and "
            "has too many sentences to be filed again. Retract or erase it first."
        )
    return command
