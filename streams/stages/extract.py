"""Extract: recognise redeliveries, keep the context, and ask the model for candidates."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ...language.extract import lessons, tool_results
from ...language.extract.contract import Extractor, Job, Turn
from ...schemas.base import Signal
from ...schemas.errors import MemweirError
from ...schemas.event import Correction, Event
from ...schemas.findings import Candidate, Extraction
from ...schemas.ids import derive
from ...schemas.record import Record, Refusal
from ...schemas.scope import within
from ...schemas.topics import Position
from . import shaping
from .contract import Stage
from .correction_claim import as_correction
from .erasures import Erasures
from .in_force import InForce
from .llm_claims import credited_to_llm, with_llm_proposals
from .stored_turns import StoredTurns, packed_turn
from .table import Table

TURNS_KEPT = 6
RUNS_KEPT = 40
READINGS_LAST = timedelta(hours=3)

_log = logging.getLogger(__name__)


class _Reading(NamedTuple):
    name: str
    misdated: bool
    scope: tuple[tuple[str, str], ...]


@dataclass
class Context:
    seen: Table[str, tuple[str, Position]] = field(default_factory=lambda: Table())
    """Each event id, with its content's fingerprint and its first delivery."""
    turns: Table[str | None, list[Turn]] = field(default_factory=lambda: Table())
    readings: dict[_Reading, tuple[datetime, Signal]] = field(default_factory=lambda: {})
    """The latest of each. A misdated one is kept apart, so that it blocks no later ones."""
    runs: list[Event] = field(default_factory=list[Event])
    """The latest actions that had an outcome."""
    tried: Table[str, list[Event]] = field(default_factory=lambda: Table())
    """For each event that taught a lesson, the runs that it was read with."""
    erasures: Erasures = field(default_factory=Erasures)
    stored: StoredTurns = field(default_factory=StoredTurns)
    in_force: InForce = field(default_factory=InForce)

    def __len__(self) -> int:
        return len(self.seen)


class Extract(Stage[Context]):
    def __init__(self, extractor: Extractor[Any]) -> None:
        self._extractor = extractor
        self._read_ahead: dict[Position, Any] = {}

    def initial(self) -> Context:
        return Context()

    def fold(self, state: Context, output: Record) -> None:
        state.in_force.fold(output)
        if output.command and output.command.command == "end_session":
            state.turns.pop(output.command.session_id, None)
        if output.reread_id and output.is_reading:
            _fold_reread(state, output)
        event = output.new_event
        state.erasures.fold(output, _earlier(state, output))
        if event is None:
            return
        state.seen[output.event_id] = output.fingerprint or "", output.origin
        for name, value in (event.signals or {}).items():
            signal = _Reading(name, output.misdated, tuple((event.scope or {}).items()))
            if signal not in state.readings or state.readings[signal][0] <= output.time:
                state.readings[signal] = output.time, value
        if output.extraction:
            state.stored.add(output, _earlier(state, output))
        if run := lessons.run_of(event):
            if tried := _tried(state, output):
                state.tried[output.event_id] = tried
            state.runs = [*state.runs, run][-RUNS_KEPT:]
        if event.text and output.extraction and not state.erasures.unlinked_time(output):
            turn = Turn(event, output.extraction.candidates)
            earlier = state.turns.get(event.session_id, [])
            state.turns[event.session_id] = [*earlier, turn][-TURNS_KEPT:]

    def derived(self, output: Record) -> Sequence[object]:
        return [packed_turn(output)] if output.event and output.extraction else []

    def prepare(self, batch: Sequence[tuple[Context, Record]]) -> None:
        """Read a batch in one call, giving each event the context that `step` would give it."""
        jobs: dict[Position, Job] = {}
        windows: dict[tuple[str, str | None], list[Event]] = {}
        taken: set[tuple[str, str]] = set()
        for state, record in batch:
            if record.command and record.command.command == "end_session":
                windows[record.owner, record.command.session_id] = []
            if record.reread_id and record.reread_id in state.stored and not _is_refile(record):
                jobs[record.origin] = _job_again(state, record.reread_id)[0]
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
                jobs[record.origin] = Job(
                    event, [e for e in earlier if within(event.scope, e.scope)]
                )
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
        if record.reread_id and _is_refile(record):
            return _refile(state, record, record.reread_id)
        if record.reread_id:
            return self._reread(state, record, record.reread_id)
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
        if detail := tool_results.past_limits(event):
            return record.having(refusal=Refusal(reason="too_large", detail=detail))
        earlier = _earlier(state, record)
        job = Job(event, [turn.event for turn in earlier], tried=_tried(state, record))
        extraction = self._propose(record, job, earlier)
        if isinstance(extraction, Refusal):
            return record.having(refusal=extraction)
        if event.corrects:
            extraction = as_correction(extraction, event, _lent(state, record, event.corrects))
        extraction = shaping.shaped(extraction, event, earlier, state.in_force.gate(record))
        candidates = [
            _expiring(candidate, event).having(id=derive(record.owner, fingerprint, number))
            for number, candidate in enumerate(extraction.candidates)
        ]
        fresh = {
            signal.name: value
            for signal, (time, value) in sorted(state.readings.items())
            if timedelta(0) <= record.time - time <= READINGS_LAST
            and within(event.scope, dict(signal.scope))
        }
        filled = extraction.having(candidates=candidates, readings=fresh | (event.signals or {}))
        return record.having(fingerprint=fingerprint, extraction=filled)

    def _reread(self, state: Context, record: Record, event_id: str) -> Record:
        """Give a `reread` command its event and a new reading, for the stages that follow."""
        if event_id not in state.stored:
            detail = f"this user has no event {event_id!r} to read"
            return record.having(refusal=Refusal(reason="not_found", detail=detail))
        stored = state.stored[event_id]
        extraction = self._propose(record, *_job_again(state, event_id))
        if isinstance(extraction, Refusal):
            return record.having(refusal=extraction)
        if record.command and record.command.weights != extraction.weights:
            detail = f"extract reads with {extraction.weights}, not {record.command.weights}"
            return record.having(refusal=Refusal(reason="other_weights", detail=detail))
        extraction = credited_to_llm(extraction, stored.event, stored.extraction)
        if stored.event.corrects:
            extraction = as_correction(extraction, stored.event, stored.extraction.candidates)
        return _with_reading(state, record, event_id, extraction)

    def _propose(self, record: Record, job: Job, earlier: Sequence[Turn]) -> Extraction | Refusal:
        try:
            reading = self._read_ahead.pop(record.origin, None)
            if reading is None or job.tried:  # `prepare` does not follow the runs.
                [reading] = self._extractor.read([job])
            return self._extractor.propose(reading, earlier)
        except MemweirError:
            raise
        except Exception as error:
            # One event must not stall its partition. It can be retried from the dead letters.
            _log.exception("The extractor failed on the event at %s", record.origin)
            detail = f"the extractor failed with {type(error).__name__}"
            return Refusal(reason="extractor_failed", detail=detail)


def _is_refile(record: Record) -> bool:
    return record.command is not None and record.command.command == "refile"


def _refile(state: Context, record: Record, event_id: str) -> Record:
    """Give a `refile` command its event's last reading, shaped by the policy now in force."""
    assert record.command
    parts = record.command.recorded
    record = record.having(command=record.command.model_copy(update={"recorded": None}))
    held = parts is not None and event_id in state.stored
    read = shaping.restored(state.stored[event_id].extraction, parts) if parts and held else None
    if read is None:
        detail = f"this user has no such reading of event {event_id!r}"
        return record.having(refusal=Refusal(reason="not_found", detail=detail))
    return _with_reading(state, record, event_id, read)


def _with_reading(state: Context, record: Record, event_id: str, read: Extraction) -> Record:
    stored, earlier = state.stored[event_id], state.stored.before(event_id, 1)
    read = shaping.shaped(read, stored.event, earlier, state.in_force.gate())
    reading = record.owner, state.seen[event_id][0], "reread", state.stored.rereads(event_id)
    candidates = [
        _expiring(candidate, stored.event).having(id=derive(*reading, number))
        for number, candidate in enumerate(read.candidates)
    ]
    filled = read.having(candidates=candidates, readings=stored.extraction.readings)
    return record.having(event=stored.event, timed=stored.timed, extraction=filled)


def _job_again(state: Context, event_id: str) -> tuple[Job, list[Turn]]:
    stored, earlier = state.stored[event_id], state.stored.before(event_id, TURNS_KEPT)
    event = with_llm_proposals(stored.event, stored.extraction)
    tried = state.tried.get(event_id, ())
    return Job(event, [turn.event for turn in earlier], again=True, tried=tried), earlier


def _lent(state: Context, record: Record, fix: Correction) -> list[Candidate]:
    """The claims from which a correction takes its subject. After an erasure it has none."""
    if not fix.subject_from or state.erasures.unlinked_time(record):
        return []
    if (lender := fix.subject_from[0]) not in state.stored:
        return []
    return [*state.stored[lender].extraction.candidates, *state.stored[lender].former]


def _fold_reread(state: Context, output: Record) -> None:
    assert output.event and output.extraction
    state.erasures.fold_reread(output, state.stored.before(output.event_id, TURNS_KEPT))
    state.stored.replace(output)
    if turns := state.turns.get(session_id := output.event.session_id):
        new = Turn(output.event, output.extraction.candidates)
        state.turns[session_id] = [new if t.event.id == output.event_id else t for t in turns]


def _earlier(state: Context, record: Record) -> list[Turn]:
    """The turns that an event is read with: none that has a scope which the event lacks.

    An event whose context was erased is read alone, or its "she" would be someone else.
    """
    if (event := record.new_event) is None or state.erasures.unlinked_time(record):
        return []
    turns = state.turns.get(event.session_id, [])
    return [turn for turn in turns if within(event.scope, turn.event.scope)]


def _tried(state: Context, record: Record) -> list[Event]:
    if record.new_event is None or state.erasures.unlinked_time(record):
        return []
    return lessons.tried_before(record.new_event, state.runs)


def _worth_reading(event: Event) -> bool:
    """Bare readings are context, and cost no model call."""
    return bool(event.text or event.action or event.proposals)


def _expiring(candidate: Candidate, event: Event) -> Candidate:
    ends = [end for end in (candidate.valid_to, event.expires) if end]
    return candidate.having(valid_to=min(ends)) if event.expires else candidate


def _fingerprint(event: Event, timed: bool) -> str:
    content = event.model_dump(mode="json", exclude_defaults=True, exclude={"time"})
    moment = event.time.timestamp() if timed and event.time else None
    return derive(json.dumps(content, sort_keys=True), moment)
