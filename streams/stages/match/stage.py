"""Match: name each claim's entity, slot and value. It knows earlier claims, never their status."""

from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ....language.facts import attributes
from ....language.model.vectors import unpack
from ....language.text import grammar, projects
from ....language.text.terms import terms
from ....schemas.findings import USER, Candidate, Classification, Match
from ....schemas.ids import derive
from ....schemas.record import Record
from ..contract import Stage
from ..table import Table
from .acts import Act
from .facts import Entities
from .preferences import COMPARED, match_preference, tastes_ended_by
from .routines import Earlier, habits_ended_by, match_policy, match_skill
from .said import Transcript, spoken
from .scopes import area_for, area_of, of_same_project, placed, with_own_topic, with_rivals

_SCOPED = "*"
_FIRST_FEW = 3


class Lesson(NamedTuple):
    """What later claims can learn from one. Episodes and sightings are only counted."""

    slot: str
    value: str
    kind: str
    claim: tuple[Candidate, Match] | None = None
    credible: bool = False
    vector: str | None = None
    speaker: str | None = None


@dataclass
class Known:
    claims: MutableMapping[str, list[Earlier]] = field(default_factory=lambda: Table())
    """Earlier preferences, stated policies and skills, oldest first. No list is changed.

    The key is the kind and the area; or the kind and `_SCOPED`, for those of every scope.
    """
    entities: Entities = field(default_factory=Entities)
    counts: Table[tuple[str, str], int] = field(default_factory=lambda: Table(int))

    def learn(self, lesson: Lesson) -> None:
        if lesson.claim is None:
            return
        candidate, match = lesson.claim
        area = area_of(match.slot)
        if lesson.kind == "fact":
            self.entities.in_area(area).learn(candidate, match, lesson.credible)
        elif lesson.credible or lesson.kind != "preference":
            words, project = frozenset(terms(candidate.text)), projects.named_in(candidate.text)
            earlier = Earlier(candidate, match, words, lesson.vector, project, lesson.speaker)
            for part in (area, _SCOPED) if match.slot != match.base_slot else (area,):
                claims = [*self.claims.get(lesson.kind + part, ()), earlier]
                kept = claims[-COMPARED:] if lesson.kind == "preference" else claims
                self.claims[lesson.kind + part] = kept

    def in_area(self, area: str, kind: str) -> "Known":
        """What a claim of this kind is matched against."""
        wanted = (kind, "preference") if kind == "fact" else (kind,)
        claims = {one: self.claims.get(one + area, []) for one in wanted}
        return Known(claims, self.entities.in_area(area), self.counts)

    def outside(self, area: str, kind: str) -> list[Earlier]:
        """The earlier claims of a kind that have another scope than this area, or none."""
        general = self.claims.get(kind, []) if "." in area else []
        scoped = self.claims.get(kind + _SCOPED, [])
        return [*general, *(one for one in scoped if area_of(one.match.slot) != area)]


class History:
    """Each event's latest reading. One that is read again is matched as of its own arrival."""

    def __init__(self) -> None:
        self._places: Table[str, int] = Table()
        self._lessons: Table[int, list[Lesson]] = Table()
        self.transcript = Transcript()
        self._size = 0
        self._known, self._reached = Known(), 0
        """A cache: all that was learned from the events before that place."""

    def __len__(self) -> int:
        return self._size

    def place(self, event_id: str) -> int:
        return self._places.get(event_id, len(self._lessons))

    def put(self, event_id: str, lessons: list[Lesson]) -> None:
        place = self._places.setdefault(event_id, len(self._lessons))
        self._size += len(lessons) - len(self.of(event_id))
        is_new = place not in self._lessons
        self._lessons[place] = lessons
        if is_new:
            self._reach(place + 1)  # A snapshot then holds what the next event needs.
        elif place < self._reached:
            self._reach(0)

    def of(self, event_id: str) -> list[Lesson]:
        return self._lessons.get(self._places.get(event_id, -1), [])

    def before(self, event_id: str) -> Known:
        self._reach(self.place(event_id))
        return self._known

    def _reach(self, place: int) -> None:
        if place < self._reached:
            self._known, self._reached = Known(), 0
        for earlier in range(self._reached, place):
            for lesson in self._lessons[earlier]:
                self._known.counts[lesson.slot, lesson.value] += 1
                self._known.learn(lesson)
        self._reached = place


class MatchStage(Stage[History]):
    def initial(self) -> History:
        return History()

    def fold(self, state: History, output: Record) -> None:
        if output.is_reading and output.extraction:
            parts = output.extraction.candidates, output.classifications, output.matches
            lessons = [_lesson(output, *claim) for claim in zip(*parts, strict=True)]
            state.put(output.event_id, lessons)
            event = spoken(output, output.matches)
            # A habit's first few sightings stand for the rest.
            lasts = any(one.kind != "episode" for one in event.claims)
            lasts = lasts and any(one.earlier < _FIRST_FEW for one in output.matches)
            state.transcript.put(state.place(output.event_id), event, lasts)

    def step(self, state: History, record: Record) -> Record:
        if not record.extraction:
            return record
        known = before = state.before(record.event_id)
        if any(found.kind != "episode" for found in record.classifications):
            # An event's later claims see its earlier ones, and the state stays as it is.
            known = Known(ChainMap({}, before.claims), before.entities.overlay())
        matches: list[Match] = []
        for candidate, found in zip(
            record.extraction.candidates, record.classifications, strict=True
        ):
            match = _same_stranger(candidate, found, state.of(record.event_id))
            match = match or _match_in_area(record, candidate, found, known)
            if seen := before.counts.get((match.slot, match.value)):
                match = match.model_copy(update={"earlier": seen})
            matches.append(match)
            known.learn(_lesson(record, candidate, found, match))
        return record.having(matches=_with_acts(record, matches, state))


def _with_acts(record: Record, matches: list[Match], state: History) -> list[Match]:
    """Name each act's targets, and the earlier acts that keep this event off the record."""
    assert record.extraction
    place, past = state.place(record.event_id), state.transcript
    candidates = record.extraction.candidates
    event = spoken(record, matches if any(one.acts for one in candidates) else [])
    under = past.covering(place, event)

    def completed(claim: Candidate, match: Match) -> Match:
        if not claim.acts:
            return match.having(under=under) if under else match
        vector = _vector(record, claim)
        act = Act(claim, unpack(vector) if vector else None, event, place, past)
        return match.having(targets=act.targets())

    return [completed(*pair) for pair in zip(candidates, matches, strict=True)]


def _lesson(record: Record, candidate: Candidate, found: Classification, match: Match) -> Lesson:
    head = match.slot, match.value, found.kind
    if found.kind == "episode" or candidate.observed:
        return Lesson(*head)
    claim = with_own_topic(candidate, found.kind)
    vector = None if found.kind == "fact" else _vector(record, candidate)
    speaker = record.event and record.event.speaker
    return Lesson(*head, (claim, match), _credible(record, candidate, found), vector, speaker)


def _same_stranger(fact: Candidate, found: Classification, old: list[Lesson]) -> Match | None:
    """An unresolved "she" is an entity of its own, and stays that one when it is read again."""
    if found.kind != "fact" or (fact.subject or "").lower() not in grammar.PRONOUNS:
        return None
    said = "subject", "attribute", "value", "negated"
    for one, match in (lesson.claim for lesson in old if lesson.claim and lesson.kind == "fact"):
        if all(getattr(one, name) == getattr(fact, name) for name in said):
            return match
    return None


def _credible(record: Record, candidate: Candidate, found: Classification) -> bool:
    """Whether later claims may take their identity from this one. That decides nothing."""
    said = record.event is not None and record.event.role != "assistant" and candidate.span
    return (
        bool(said)
        and candidate.plausible
        and found.confidence > 0.4 > max(found.authority, found.leans_on)
    )


def _vector(record: Record, candidate: Candidate) -> str | None:
    if record.extraction and candidate.vector is not None:
        return record.extraction.vectors[candidate.vector]
    return None


def _match_in_area(record: Record, claim: Candidate, found: Classification, known: Known) -> Match:
    area = area_for(record, claim, found.kind)
    claim = with_own_topic(claim, found.kind)
    match = placed(_match(record, claim, found, known.in_area(area, found.kind)), area)
    if claim.observed or not (others := known.outside(area, found.kind)):
        return match
    elsewhere = Known({found.kind: others}, known.entities, known.counts)
    return with_rivals(claim, match, _match(record, claim, found, elsewhere), others)


def _match(record: Record, candidate: Candidate, found: Classification, known: Known) -> Match:
    event, kind = record.event, found.kind
    speaker = event.speaker if event and event.speaker else USER
    if candidate.acts:
        act = record.event_id, candidate.span, candidate.acts, candidate.about
        return Match(slot=derive("act", *act), value="")
    earlier = known.claims.get(kind, ())
    if kind == "policy":
        return match_policy(candidate, event and event.speaker, earlier)
    earlier = of_same_project(candidate, earlier)
    if kind == "skill":
        said = event.text if event else None
        return match_skill(candidate, _vector(record, candidate), said, earlier)
    if kind == "preference":
        who = known.entities.named(speaker)
        match = match_preference(candidate, found, who, _vector(record, candidate), earlier)
        given_up = known.entities.pastimes(who, candidate.value) if candidate.negated else []
        habits = habits_ended_by(candidate, event and event.speaker)
        return match.model_copy(update={"ends": match.ends + given_up + habits})
    if kind == "fact" and candidate.attribute:
        match = known.entities.match(candidate)
        tastes = tastes_ended_by(candidate, match, known.claims.get("preference", ()))
        return match.model_copy(update={"ends": match.ends + tastes}) if tastes else match
    day = (candidate.valid_from or record.time).date() if kind == "episode" else None
    return Match(slot=derive(kind, speaker, day, attributes.entity_key(candidate.text)), value="")
