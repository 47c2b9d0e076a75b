"""Answers read straight from the journal: trace, export and dead letters."""

from collections.abc import Iterable, Iterator, Mapping

from ..language.secrets.names import alias
from ..schemas import topics
from ..schemas.assemble import decisions_of, memory_of
from ..schemas.base import DEFAULT_TENANT
from ..schemas.errors import NotFoundError
from ..schemas.event import Event
from ..schemas.findings import Candidate, Claim
from ..schemas.ids import NOBODY, event_tag, owner_of
from ..schemas.memory import Decision, Memory
from ..schemas.packing import json_of
from ..schemas.record import EXPIRY, DeadLetter, Record, Rereading
from ..schemas.reports import Change, ClaimTrace, ErasureMarker, EventTrace, Export, Trace
from ..schemas.state import MemoryState
from ..streams.log.sqlite import SqliteLog
from ..streams.stages.attribution import named_in


def records(journal: SqliteLog, owner: str, event: str | None = None) -> Iterator[Record]:
    for entry in journal.owned(topics.DECISIONS, owner, event):
        yield Record.decode(entry.value or b"")


def undecided(journal: SqliteLog) -> Iterator[Event]:
    """Only the embedded log holds `events`, and there its offsets are those of `decisions`."""
    for entry in journal.scan(topics.EVENTS, journal.ends(topics.DECISIONS)):
        if event := Record.decode(entry.value or b"").new_event:
            yield event


def _naming(journal: SqliteLog, owner: str, ids: set[str]) -> list[Record]:
    """A user's records that mention any of these hashes. The rest are not even parsed."""
    needles = [name.encode() for name in ids]
    values = (entry.value or b"" for entry in journal.owned(topics.DECISIONS, owner))
    return [Record.decode(v) for v in values if any(map(json_of(v).__contains__, needles))]


def dead_letters_of(journal: SqliteLog, owner: str, event: str | None = None) -> list[DeadLetter]:
    entries = journal.owned(topics.DEAD_LETTER, owner, event)
    return [DeadLetter.decode(entry.value or b"") for entry in entries]


def _memories(history: list[Record]) -> dict[str, Memory]:
    words: dict[str, tuple[Candidate, Event]] = {}
    states: dict[str, MemoryState] = {}
    for record in history:
        if record.event and record.extraction:
            words.update((c.id, (c, record.event)) for c in record.extraction.candidates)
        states.update((state.id, state) for state in record.states)
    return {s.id: memory_of(s, *words[s.claim_id]) for s in states.values() if s.claim_id in words}


def trace(journal: SqliteLog, owner: str, target: str) -> Trace:
    tag = event_tag(owner, target)
    delivered = [r for r in records(journal, owner, tag) if r.new_event or r.is_reading]
    letters = dead_letters_of(journal, owner, tag)
    if delivered or letters:
        own = {candidate.id for record in delivered for candidate, *_ in record.claims()}
        later = _naming(journal, owner, own)
        touched = {s.memory_id for record in later for s in record.supports if s.claim_id in own}
        made = set(touched)
        touched |= {state.id for record in delivered for state in record.states}
        history = _naming(journal, owner, touched)
        return Trace(
            id=target,
            replaced=_replaced(journal, owner, history, made),
            events=_event_traces(delivered, None),
            changes=_changes(history, touched),
            dead_letters=letters,
        )
    history = _naming(journal, owner, {target})
    own = {s.claim_id for record in history for s in record.supports if s.memory_id == target}
    if not any(state.id == target for record in history for state in record.states):
        raise NotFoundError(f"This user has no event or memory {target!r}.")
    evidence = [record for record in _naming(journal, owner, own) if record.is_reading]
    memory = _memories([*evidence, *history]).get(target)
    if memory is None:
        raise NotFoundError(f"This user has no event or memory {target!r}.")
    return Trace(
        id=target,
        memory=memory,
        replaced=_replaced(journal, owner, history, {target}),
        events=_event_traces(evidence, own),
        changes=_changes(history, {target}),
    )


def _replaced(journal: SqliteLog, owner: str, history: list[Record], by: set[str]) -> list[Memory]:
    """The memories that those in `by` now supersede. `history` is the records that name those."""
    ever = {s.id for record in history for s in record.states if s.superseded_by in by}
    if not ever:
        return []
    theirs = _naming(journal, owner, ever)
    latest = {s.id: s for record in theirs for s in record.states if s.id in ever}
    worded = _memories([*_naming(journal, owner, {s.claim_id for s in latest.values()}), *theirs])
    return [worded[s.id] for s in latest.values() if s.superseded_by in by and s.id in worded]


def _event_traces(readings: list[Record], only: set[str] | None) -> list[EventTrace]:
    by_event: dict[str, list[Record]] = {}
    for record in readings:
        by_event.setdefault(record.event_id, []).append(record)
    traces = (_event_trace(own, only) for own in by_event.values())
    # A later event may name a memory's claim, as when it supersedes it, and be no evidence for it.
    return [one for one in traces if only is None or one.claims]


def _event_trace(readings: list[Record], only: set[str] | None) -> EventTrace:
    """Each claim as it was last read. Those that a reread replaced come last."""
    first, last = readings[0], readings[-1]
    assert first.event is not None
    read: dict[str, tuple[Record, Claim]] = {}
    decided: dict[str, Decision] = {}
    replaced: set[str] = set()
    for record in readings:
        fitted = record.rereading or Rereading()
        claims = (claim for claim in record.claims() if claim.candidate.id not in fitted.withheld)
        read.update((claim.candidate.id, (record, claim)) for claim in claims)
        decided.update(zip((r.claim_id for r in record.rulings), decisions_of(record), strict=True))
        replaced.update(candidate.id for candidate in fitted.dropped)
    return EventTrace(
        event=first.event,
        recorded_at=first.received_at,
        extractor=last.extraction.extractor if last.extraction else None,
        note=first.extraction.note if first.extraction else None,
        claims=[
            _claim_trace(*read[id], decided.get(id)).having(replaced=id in replaced)
            for id in sorted(read, key=replaced.__contains__)
            if only is None or id in only
        ],
    )


def _claim_trace(record: Record, claim: Claim, decision: Decision | None) -> ClaimTrace:
    assert record.event is not None and record.extraction is not None
    candidate = claim.candidate
    internal = {"id", "text", "span", "clauses", "wording", "vector", "verified"}
    proposed = candidate.model_dump(mode="json", exclude_defaults=True, exclude=internal)
    scores = [record.extraction.clauses[index].scores for index in candidate.clauses]
    return ClaimTrace(
        id=candidate.id,
        text=candidate.text,
        span=candidate.span,
        quote=(record.event.text or "")[slice(*candidate.span)] if candidate.span else None,
        extract={"proposer": candidate.proposer, **proposed, "scores": scores},
        classify=claim.classification.model_dump(mode="json"),
        match=claim.match.model_dump(mode="json", exclude_none=True),
        evidence={"role": record.event.role, **claim.proof.model_dump(mode="json")},
        decide=decision,
        extractor=record.extraction.extractor,
    )


def _changes(history: list[Record], memories: set[str]) -> list[Change]:
    states = ((record, state) for record in history for state in record.states)
    return [_change(record, state) for record, state in states if state.id in memories]


def _change(record: Record, state: MemoryState) -> Change:
    follows = _follows(record, state)
    return Change(
        recorded_at=record.received_at,
        memory_id=state.id,
        cause=_cause(record),
        event_id=record.event_id or None,
        status=state.status,
        reason=next((r.reason for r in record.rulings if r.memory_id == state.id), state.reason),
        superseded_by=state.superseded_by,
        conflicts_with=state.conflicts_with,
        reviewer=None if follows else record.person,
        note=None if follows else record.note,
        follows=follows,
    )


def _follows(record: Record, state: MemoryState) -> str | None:
    """What a verdict, retraction or correction named, unless it was about this memory."""
    command, fix = record.command, record.new_event and record.new_event.corrects
    named = fix.memory_id if fix else command and (command.memory_id or command.id)
    ruled = {one.memory_id for one in (*record.rulings, *record.supports)}
    own = state.id == named or state.id in ruled or state.status == "retracted"
    return None if own else named


def _cause(record: Record) -> str:
    if record.command:
        return record.command.command
    if record.event and record.event.corrects:
        return "correct"
    return "erase" if record.erasure else "event"


def export(journal: SqliteLog, tenant_id: str, user_id: str) -> Export:
    owner = owner_of(tenant_id, user_id)
    history = list(records(journal, owner))
    return Export(
        tenant_id=tenant_id,
        user_id=user_id,
        events=[event for record in history if (event := record.new_event)],
        memories=list(_memories(history).values()),
        decisions=[decision for record in history for decision in decisions_of(record)],
        commands=[
            record.command.model_dump(mode="json", exclude_defaults=True, exclude={"after"})
            | {"recorded_at": record.received_at.isoformat()}
            for record in history
            if record.command and not record.refusal
        ],
        dead_letters=dead_letters_of(journal, owner),
    )


def erasures(
    journal: SqliteLog, starts: Mapping[int, int] | None = None
) -> Iterator[ErasureMarker]:
    return markers_in(entry.value for entry in journal.scan(topics.DECISIONS, starts))


def markers_in(values: Iterable[bytes | None]) -> Iterator[ErasureMarker]:
    """The erasures among encoded records. The rest are not even parsed."""
    for record in (Record.decode(value) for value in values if value and b'"erasure"' in value):
        if (erasure := record.erasure) and erasure.event != EXPIRY:
            yield ErasureMarker(
                owner=record.owner,
                event=erasure.event,
                erased_at=record.received_at,
                hashes=erasure.hashes,
                through=erasure.through,
            )


def claimed_by(letter: DeadLetter) -> tuple[str, str | None]:
    """The owner and the event tag that a dead letter which was filed under nobody gives."""
    tenant_id, user_id, event_id = named_in(letter.payload)
    if user_id is None:
        return NOBODY, None
    owner = owner_of(letter.tenant_id or tenant_id or DEFAULT_TENANT, user_id)
    return owner, event_tag(owner, alias(event_id)) if event_id else None
