"""Match: name each claim's entity, slot and value. It knows earlier claims, never their status."""

from collections import Counter
from dataclasses import dataclass, field

from ...language.facts import attributes
from ...language.text.terms import terms
from ...schemas.findings import USER, Candidate, Classification, Match
from ...schemas.ids import derive
from ...schemas.record import Record
from .contract import Stage
from .match_facts import Entities
from .match_preferences import match_preference, tastes_ended_by
from .match_routines import Earlier, match_policy, match_skill


@dataclass
class Known:
    claims: dict[str, list[Earlier]] = field(default_factory=dict[str, list[Earlier]])
    """Earlier preferences, stated policies and skills, by kind, oldest first."""
    entities: Entities = field(default_factory=Entities)
    counts: Counter[tuple[str, str]] = field(default_factory=Counter[tuple[str, str]])

    def __len__(self) -> int:
        return len(self.counts)

    def learn(
        self, record: Record, candidate: Candidate, found: Classification, match: Match
    ) -> None:
        if found.kind == "episode" or candidate.observed:
            return
        credible = _credible(record, candidate, found)
        if found.kind == "fact":
            self.entities.learn(candidate, match, credible)
        elif credible or found.kind != "preference":
            words = frozenset(terms(candidate.text))
            earlier = Earlier(candidate, match, words, _vector(record, candidate))
            self.claims.setdefault(found.kind, []).append(earlier)


class MatchStage(Stage[Known]):
    def initial(self) -> Known:
        return Known()

    def fold(self, state: Known, output: Record) -> None:
        candidates = output.extraction.candidates if output.extraction else []
        for claim in zip(candidates, output.classifications, output.matches, strict=True):
            state.counts[claim[2].slot, claim[2].value] += 1
            state.learn(output, *claim)

    def step(self, state: Known, record: Record) -> Record:
        if not record.extraction:
            return record
        known = state
        if any(found.kind != "episode" for found in record.classifications):
            # An event's later claims see its earlier ones, and the state stays as it is.
            claims = {kind: list(earlier) for kind, earlier in state.claims.items()}
            known = Known(claims, state.entities.overlay())
        matches: list[Match] = []
        for candidate, found in zip(
            record.extraction.candidates, record.classifications, strict=True
        ):
            match = _match(record, candidate, found, known)
            if seen := state.counts.get((match.slot, match.value)):
                match = match.model_copy(update={"earlier": seen})
            matches.append(match)
            known.learn(record, candidate, found, match)
        return record.having(matches=matches)


def _credible(record: Record, candidate: Candidate, found: Classification) -> bool:
    """Whether later claims may take their identity from this one. That decides nothing."""
    said = record.event is not None and record.event.role != "assistant" and candidate.span
    return bool(said) and found.confidence > 0.4 > max(found.authority, found.leans_on)


def _vector(record: Record, candidate: Candidate) -> str | None:
    if record.extraction and candidate.vector is not None:
        return record.extraction.vectors[candidate.vector]
    return None


def _match(record: Record, candidate: Candidate, found: Classification, known: Known) -> Match:
    event, kind = record.event, found.kind
    speaker = event.speaker if event and event.speaker else USER
    earlier = known.claims.get(kind, ())
    if kind == "policy":
        return match_policy(candidate, _vector(record, candidate), earlier)
    if kind == "skill":
        said = event.text if event else None
        return match_skill(candidate, _vector(record, candidate), said, earlier)
    if kind == "preference":
        who = known.entities.named(speaker)
        match = match_preference(candidate, found, who, _vector(record, candidate), earlier)
        given_up = known.entities.pastimes(who, candidate.value) if candidate.negated else []
        return match.model_copy(update={"ends": match.ends + given_up})
    if kind == "fact" and candidate.attribute:
        match = known.entities.match(candidate)
        tastes = tastes_ended_by(candidate, match, known.claims.get("preference", ()))
        return match.model_copy(update={"ends": match.ends + tastes}) if tastes else match
    day = (candidate.valid_from or record.time).date() if kind == "episode" else None
    return Match(slot=derive(kind, speaker, day, attributes.entity_key(candidate.text)), value="")
