"""What recall keeps of one user, or of a tenant's shared memories: a fold of projection rows.

The same rows give the same view, however they are cut into batches.
"""

import math
from array import array
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ..language.model.vectors import Vector
from ..language.text.terms import terms
from ..language.time.dates import Period
from ..projections.rows import ClaimRow, EventRow, Rows, VectorRow
from ..schemas.assemble import memory_of
from ..schemas.base import Span, overlap
from ..schemas.event import Event, is_misdated
from ..schemas.findings import Candidate
from ..schemas.memory import Memory
from ..schemas.state import MemoryState, Support
from . import areas
from .index import KINDS, NO_TURN, Index, Standing, tool_tag, with_characters
from .meanings import Meanings
from .readings import Readings
from .relations import Relations
from .replaced import replacements

SITTING_GAP = timedelta(minutes=30)

_STANDINGS = {"active": Standing.ACTIVE, "superseded": Standing.SUPERSEDED}


@dataclass(slots=True, eq=False)
class Turn:
    """An event with its claims."""

    event: Event
    time: datetime
    offset: int
    place: int
    """Among its session's turns."""
    number: int = NO_TURN
    timed: bool = False
    """The producer gave its time, and a credible one."""
    retracted: bool = False
    entries: list["Entry"] = field(default_factory=list["Entry"])

    def hidden_spans(self) -> list[Span]:
        return [e.claim.span for e in self.entries if e.claim.span and e.hidden]


@dataclass(slots=True, eq=False)
class Entry:
    """A claim, with the memory that it now supports. `row` is its place in the index.

    An episode whose words another kind took supports none.
    """

    row: int
    turn: Turn
    claim: Candidate
    act: str
    slots: tuple[str, ...]
    support: Support | None = None
    state: MemoryState | None = None
    period: tuple[Period | None] | None = None
    """The time that its words name, once they have been read for one."""

    @property
    def hidden(self) -> bool:
        return self.turn.retracted or (self.support is not None and not self.support.shown)

    def beside(self) -> list["Entry"]:
        """The event's other claims that share words with this one."""
        span = self.claim.span
        return [e for e in self.turn.entries if e is not self and overlap(span, e.claim.span)]


@dataclass(slots=True)
class Session:
    turns: list[Turn] = field(default_factory=list[Turn])
    """In order of arrival."""
    times: "array[float]" = field(default_factory=lambda: array("d"))
    begins: int = 0
    """How many of the turns came before it was last ended."""
    briefs: set[int] = field(default_factory=set[int])
    """The places of the turns that have held a memory of the session tier."""


class Whole(NamedTuple):
    """What a view of some of a user's events must know about all of them."""

    speakers: Sequence[str]
    has_assistant: bool
    places: Mapping[str, int]
    """The place of each of its events among their session's."""
    claims: int
    counts: Mapping[str, int]
    """How many claims have each word that is searched for."""
    sample: Sequence[Vector]


class View:
    def __init__(self, shared: bool, whole: Whole | None = None) -> None:
        self.shared, self._whole = shared, whole
        self.index = Index(whole.claims, whole.counts) if whole else Index()
        self.meanings = Meanings(whole.sample if whole else ())
        self.readings = Readings()
        self.relations = Relations()
        self.entries: list[Entry] = []
        self.by_claim: dict[str, Entry] = {}
        self.sessions: dict[str | None, Session] = {}
        self.by_slot: dict[str, list[int]] = {}
        self.scopes: list[Mapping[str, str]] = [{}]
        """By their numbers in the index."""
        self._scope_numbers: dict[tuple[tuple[str, str], ...], int] = {(): 0}
        self.speakers = {name: at for at, name in enumerate(whole.speakers if whole else (), 1)}
        """Each speaker's number in the index, from 1."""
        self.has_assistant = bool(whole and whole.has_assistant)
        self._turns: dict[tuple[str, str], Turn] = {}
        self._latest: dict[tuple[str, str | None], Turn] = {}
        self._states: dict[str, MemoryState] = {}
        self._members: dict[str, list[Entry]] = {}

    def fold(self, rows: Rows) -> None:
        for row in rows.events:
            self._add_event(row)
        changed = self._add_claims(rows)
        for row in rows.supports:
            if entry := self.by_claim.get(row.support.claim_id):
                if entry.support is None or entry.support.memory_id != row.support.memory_id:
                    self._members.setdefault(row.support.memory_id, []).append(entry)
                entry.support = row.support
                changed.add(entry.turn)
        for row in rows.states:
            self._states[row.state.id] = row.state
        for memory_id in {row.state.id for row in rows.states}:
            changed.update(entry.turn for entry in self._members.get(memory_id, ()))
        for row in rows.ends:
            if row.what == "session":
                if session := self.sessions.get(row.id):
                    ended = bisect(session.turns, row.offset, key=lambda turn: turn.offset)
                    session.begins = max(session.begins, ended)
                continue
            self.readings.retract(row.id)
            if turn := self._turns.get((row.owner, row.id)):
                turn.retracted = True
                changed.add(turn)
        self._restate(entry for turn in changed for entry in turn.entries)
        if self.shared:
            self._replace()

    def _replace(self) -> None:
        """Let shared memories supersede those of other authors. A shared view is folded once."""
        for old, new in replacements(self.active()):
            if (state := self._states[old.id]).status == "active" and new.valid_from:
                said = self.by_claim[self._states[new.id].claim_id].turn.time
                status = "superseded" if new.valid_from <= said else "active"
                end = min(new.valid_from, state.valid_to or new.valid_from)
                self._states[old.id] = state.having(status=status, valid_to=end)
                self._restate(self._members[old.id])

    def active(self) -> list[Memory]:
        return [
            memory_of(state, entry.claim, entry.turn.event)
            for entry in self.entries
            if (state := entry.state)
            and (state.status, state.claim_id) == ("active", entry.claim.id)
        ]

    def _add_event(self, row: EventRow) -> None:
        event, key = row.event, (row.owner, row.event.id or "")
        time = event.time or row.recorded_at
        if event.signals or event.location:
            self.readings.add(row)
        # The stores hand over only the latest bare readings, so nothing else may rest on them.
        if event.text or event.action or event.proposals:
            if (session := self.sessions.get(event.session_id)) is None:
                session = self.sessions[event.session_id] = Session()
            turn = self._turns[key] = Turn(event, time, row.offset, len(session.turns))
            turn.timed = row.timed and not is_misdated(time, row.recorded_at)
            session.turns.append(turn)
            session.times.append(time.timestamp())

    def _add_claims(self, rows: Rows) -> set[Turn]:
        first = len(self.entries)
        for row in sorted(rows.claims, key=_in_order):
            if turn := self._turns.get((row.owner, row.event_id)):
                if not turn.entries:
                    self._place(row.owner, turn)
                entry = Entry(len(self.entries), turn, row.candidate, row.act, row.slots)
                for slot in row.slots:
                    self.by_slot.setdefault(slot, []).append(entry.row)
                turn.entries.append(entry)
                self.entries.append(entry)
                self.by_claim[row.candidate.id] = entry
        added = self.entries[first:]
        self._index(added, rows)
        return {entry.turn for entry in added}

    def _place(self, owner: str, turn: Turn) -> None:
        """Give a turn its number, and link it to the one before it in the conversation."""
        turns, session = self.index.turns, (owner, turn.event.session_id)
        turn.number = turns.size
        turns.grow(turn.number + 1)
        last, self._latest[session] = self._latest.get(session), turn
        if last and _in_dialogue(last, turn):
            if (step := self._session_place(turn, 1) - self._session_place(last, 0)) == 1:
                turns["before"][turn.number], turns["after"][last.number] = last.number, turn.number
            turns["sitting"][turn.number] = turns["sitting"][last.number]
            turns["place"][turn.number] = turns["place"][last.number] + step
        else:
            turns["sitting"][turn.number] = turn.number
            turns["place"][turn.number] = self._session_place(turn, 0) if session[1] else 0
        if turn.event.speaker:
            self.speakers.setdefault(turn.event.speaker, len(self.speakers) + 1)
        self.has_assistant |= turn.event.role == "assistant"

    def _session_place(self, turn: Turn, default: int) -> int:
        """In a view of some events, where a turn stands in its whole session."""
        return self._whole.places.get(turn.event.id or "", default) if self._whole else default

    def _scope_number(self, scope: Mapping[str, str] | None) -> int:
        number = self._scope_numbers.setdefault(tuple((scope or {}).items()), len(self.scopes))
        if number == len(self.scopes):
            self.scopes.append(scope or {})
        return number

    def _index(self, added: list[Entry], rows: Rows) -> None:
        index = self.index
        index.claims.grow(len(self.entries))
        stored = {row.claim_id: row for row in rows.vectors}
        linked: dict[str, list[str]] = {}
        for edge in rows.edges:
            if entry := self.by_claim.get(edge.claim_id):
                self.relations.add(edge, entry.row, entry.claim)
                names = edge.source_name, edge.label, edge.target_name
                own = entry.claim.subject in ("user", entry.turn.event.speaker)
                words = terms(" ".join(names[own and entry.claim.kind == "fact" :]))
                linked.setdefault(edge.claim_id, []).extend(words)
        records: list[dict[str, Any]] = []
        for entry in added:
            claim, event = entry.claim, entry.turn.event
            place = terms(event.location) if event.location else ()
            words = with_characters((*terms(claim.text), *linked.get(claim.id, ())))
            tags = [areas.tag(area) for area in areas.touched_by(words)]
            tags += [tool_tag(claim.tool)] if claim.tool else []
            index.add_words(entry.row, (*words, *with_characters(place), *tags))
            records.append(
                {
                    "turn": entry.turn.number,
                    "speaker": self.speakers.get(event.speaker or "", 0),
                    "scope": self._scope_number(event.scope),
                    "said": entry.turn.time.timestamp(),
                    "happened": entry.turn.time.timestamp() if entry.turn.timed else -math.inf,
                    "instructs": entry.act in ("instruction", "temporary"),
                    "negated": claim.negated,
                    "dated": claim.valid_from is not None,
                    "asks": entry.act == "question" or claim.text.endswith(("?", "？")),
                }
            )
        index.claims.write([entry.row for entry in added], records)
        self._embed(added, stored)

    def _embed(self, added: list[Entry], stored: dict[str, VectorRow]) -> None:
        """One vector for each wording in a record. Small talk is found by its words alone."""
        places: dict[tuple[int, Turn, str], int] = {}
        vectors: list[Vector] = []
        picks: list[int | None] = []
        for entry in added:
            claim, idle = entry.claim, (entry.act, entry.claim.kind) == ("smalltalk", "episode")
            key = stored[claim.id].offset if claim.id in stored else -1, entry.turn, claim.text
            if key not in places and claim.id in stored and not idle:
                places[key] = len(vectors)
                vectors.append(stored[claim.id].vector)
            picks.append(places.get(key))
        self.meanings.add(picks, vectors)

    def _restate(self, entries: Iterable[Entry]) -> None:
        rows: list[int] = []
        records: list[dict[str, Any]] = []
        for entry in entries:
            support = entry.support
            state = self._states.get(support.memory_id) if support and support.live else None
            entry.state = state
            if state and state.tier == "session":
                self.sessions[entry.turn.event.session_id].briefs.add(entry.turn.place)
            standing = _standing(entry)
            lends = standing > Standing.HIDDEN and not any(
                overlap(entry.claim.span, span) for span in entry.turn.hidden_spans()
            )
            start = (state and state.valid_from) or entry.turn.time
            rows.append(entry.row)
            records.append(
                {
                    "standing": standing,
                    "lends": lends,
                    "ends_on_time": bool(state and state.valid_to and not state.by_arrival),
                    "kind": KINDS.index(state.kind) if state and state.kind in KINDS else 0,
                    "start": start.timestamp(),
                    "end": state.valid_to.timestamp() if state and state.valid_to else math.inf,
                }
            )
        self.index.claims.write(rows, records)


def _in_order(row: ClaimRow) -> tuple[str, int, Span, str]:
    return row.owner, row.offset, row.candidate.span or (0, 0), row.candidate.id


def _in_dialogue(last: Turn, turn: Turn) -> bool:
    """With no session, a user's own notes stand alone, and others' words join those close by."""
    if turn.event.session_id:
        return True
    notes = all(one.event.role == "user" and not one.event.speaker for one in (last, turn))
    return not notes and abs(turn.time - last.time) <= SITTING_GAP


def _standing(entry: Entry) -> Standing:
    state = entry.state
    if state is None or entry.hidden:
        return Standing.HIDDEN
    if state.status == "rejected":
        return Standing.HIDDEN if state.reason == "ungrounded" else Standing.CONTEXT
    if state.tier == "session":
        return Standing.CONTEXT
    return _STANDINGS.get(state.status, Standing.HIDDEN)
