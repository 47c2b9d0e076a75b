"""Extract: recognise redeliveries, keep the context, and ask the model for candidates."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from ...language.extract.contract import Extractor, Job, Turn
from ...schemas.base import Signal
from ...schemas.errors import MemweirError
from ...schemas.event import Event
from ...schemas.findings import Extraction
from ...schemas.ids import derive
from ...schemas.record import Record, Refusal
from ...schemas.topics import Position
from .contract import Stage
from .erasures import Erasures

TURNS_KEPT = 6
READINGS_LAST = timedelta(hours=3)

_log = logging.getLogger(__name__)


@dataclass
class Context:
    seen: dict[str, tuple[str, Position]] = field(default_factory=dict[str, tuple[str, Position]])
    """Each event id, with its content's fingerprint and its first delivery."""
    turns: dict[str | None, list[Turn]] = field(default_factory=dict[str | None, list[Turn]])
    readings: dict[tuple[str, bool], tuple[datetime, Signal]] = field(
        default_factory=dict[tuple[str, bool], tuple[datetime, Signal]]
    )
    """By signal, and by whether it is misdated: such a reading must not block later ones."""
    erasures: Erasures = field(default_factory=Erasures)

    def __len__(self) -> int:
        return len(self.seen)


class Extract(Stage[Context]):
    def __init__(self, extractor: Extractor[Any]) -> None:
        self._extractor = extractor
        self._read_ahead: dict[Position, Any] = {}

    def initial(self) -> Context:
        return Context()

    def fold(self, state: Context, output: Record) -> None:
        if output.command and output.command.command == "end_session":
            state.turns.pop(output.command.session_id, None)
        event = output.new_event
        state.erasures.fold(output, _earlier(state, output))
        if event is None:
            return
        state.seen[output.event_id] = output.fingerprint or "", output.origin
        for name, value in (event.signals or {}).items():
            signal = name, output.misdated
            if signal not in state.readings or state.readings[signal][0] <= output.time:
                state.readings[signal] = output.time, value
        if event.text and output.extraction and not state.erasures.unlinked_time(output):
            turn = Turn(event, output.extraction.candidates)
            earlier = state.turns.get(event.session_id, [])
            state.turns[event.session_id] = [*earlier, turn][-TURNS_KEPT:]

    def prepare(self, batch: Sequence[tuple[Context, Record]]) -> None:
        """Read a batch in one call, giving each event the context that `step` would give it."""
        jobs: dict[Position, Job] = {}
        windows: dict[tuple[str, str | None], list[Event]] = {}
        taken: set[tuple[str, str]] = set()
        for state, record in batch:
            if record.command and record.command.command == "end_session":
                windows[record.owner, record.command.session_id] = []
            event, named = record.new_event, (record.owner, record.event_id)
            if event is None or record.event_id in state.seen or named in taken:
                continue
            if state.erasures.is_erased(record):
                continue
            taken.add(named)
            if state.erasures.unlinked_time(record):
                continue
            session = record.owner, event.session_id
            earlier = windows.get(session, [t.event for t in state.turns.get(session[1], [])])
            if _worth_reading(event):
                jobs[record.origin] = Job(event, earlier)
            if event.text:
                windows[session] = [*earlier, event][-TURNS_KEPT:]
        self._read_ahead = {}
        try:
            readings = self._extractor.read(list(jobs.values())) if jobs else []
        except MemweirError:
            raise
        except Exception:
            return  # `step` reads each event alone, so only the one at fault is refused.
        self._read_ahead = dict(zip(jobs, readings, strict=True))

    def step(self, state: Context, record: Record) -> Record:
        if record.erasure:
            return record.having(erasure=state.erasures.completed(record.owner, record.erasure))
        event = record.new_event
        if event is None:
            return record
        fingerprint = _fingerprint(event, record.timed)
        first = state.seen.get(record.event_id)
        if first and first[0] == fingerprint:
            return record.having(event=None, repeats=first[1])
        if state.erasures.is_erased(record):
            return record.having(event=None, erased=True)
        if not record.timed and (time := state.erasures.unlinked_time(record)):
            event = event.model_copy(update={"time": time})
            record = record.having(event=event)
        if first:
            detail = f"the id {event.id!r} already names an event with different content"
            return record.having(refusal=Refusal(reason="conflict", detail=detail))
        if not _worth_reading(event):
            return record.having(fingerprint=fingerprint)
        try:
            extraction = self._propose(state, record, event)
        except MemweirError:
            raise
        except Exception as error:
            # One event must not stall its partition. It can be retried from the dead letters.
            _log.exception("The extractor failed on the event at %s", record.origin)
            detail = f"the extractor failed with {type(error).__name__}"
            return record.having(refusal=Refusal(reason="extractor_failed", detail=detail))
        candidates = [
            candidate.having(id=derive(record.owner, fingerprint, number))
            for number, candidate in enumerate(extraction.candidates)
        ]
        fresh = {
            name: value
            for (name, _), (time, value) in sorted(state.readings.items())
            if timedelta(0) <= record.time - time <= READINGS_LAST
        }
        filled = extraction.having(candidates=candidates, readings=fresh | (event.signals or {}))
        return record.having(fingerprint=fingerprint, extraction=filled)

    def _propose(self, state: Context, record: Record, event: Event) -> Extraction:
        earlier = _earlier(state, record)
        reading = self._read_ahead.pop(record.origin, None)
        if reading is None:
            [reading] = self._extractor.read([Job(event, [turn.event for turn in earlier])])
        return self._extractor.propose(reading, earlier)


def _earlier(state: Context, record: Record) -> list[Turn]:
    """An event whose context was erased is read alone, or its "she" would be someone else."""
    if record.new_event is None or state.erasures.unlinked_time(record):
        return []
    return state.turns.get(record.new_event.session_id, [])


def _worth_reading(event: Event) -> bool:
    """Bare readings are context, and cost no model call."""
    return bool(event.text or event.action or event.proposals)


def _fingerprint(event: Event, timed: bool) -> str:
    content = event.model_dump(mode="json", exclude_defaults=True, exclude={"time"})
    moment = event.time.timestamp() if timed and event.time else None
    return derive(json.dumps(content, sort_keys=True), moment)
