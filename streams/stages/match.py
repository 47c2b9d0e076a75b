"""Match: name each claim's entity, slot and value. It knows earlier claims, never their status."""

from collections import Counter
from dataclasses import dataclass, field

from ...language import attributes
from ...language.terms import terms
from ...schemas.findings import USER, Candidate, Classification, Match
from ...schemas.ids import derive
from ...schemas.record import Record
from .contract import Stage
from .match_routines import Earlier, match_policy, match_skill


@dataclass
class Known:
    claims: dict[str, list[Earlier]] = field(default_factory=dict[str, list[Earlier]])
    """Earlier claims by kind, oldest first. Episodes and observed actions are only counted."""
    counts: Counter[tuple[str, str]] = field(default_factory=Counter[tuple[str, str]])

    def __len__(self) -> int:
        return len(self.counts)


class MatchStage(Stage[Known]):
    def initial(self) -> Known:
        return Known()

    def fold(self, state: Known, output: Record) -> None:
        if not output.extraction:
            return
        for candidate, found, match in zip(
            output.extraction.candidates, output.classifications, output.matches, strict=True
        ):
            state.counts[match.slot, match.value] += 1
            if _comparable(candidate, found):
                earlier = _earlier(output, candidate, match)
                state.claims.setdefault(found.kind, []).append(earlier)

    def step(self, state: Known, record: Record) -> Record:
        if not record.extraction:
            return record
        matches: list[Match] = []
        own: dict[str, list[Earlier]] = {}
        for candidate, found in zip(
            record.extraction.candidates, record.classifications, strict=True
        ):
            earlier = [*state.claims.get(found.kind, ()), *own.get(found.kind, ())]
            match = _match(record, candidate, found.kind, earlier)
            if seen := state.counts.get((match.slot, match.value)):
                match = match.model_copy(update={"earlier": seen})
            matches.append(match)
            if _comparable(candidate, found):
                own.setdefault(found.kind, []).append(_earlier(record, candidate, match))
        return record.having(matches=matches)


def _comparable(candidate: Candidate, found: Classification) -> bool:
    return found.kind != "episode" and not candidate.observed


def _vector(record: Record, candidate: Candidate) -> str | None:
    if record.extraction and candidate.vector is not None:
        return record.extraction.vectors[candidate.vector]
    return None


def _earlier(record: Record, candidate: Candidate, match: Match) -> Earlier:
    return Earlier(candidate, match, frozenset(terms(candidate.text)), _vector(record, candidate))


def _match(record: Record, candidate: Candidate, kind: str, earlier: list[Earlier]) -> Match:
    speaker = record.event.speaker if record.event else None
    if kind == "policy":
        return match_policy(candidate, _vector(record, candidate), earlier)
    if kind == "skill":
        said = record.event.text if record.event else None
        return match_skill(candidate, _vector(record, candidate), said, earlier)
    if kind == "preference":
        return _preference(candidate, speaker)
    if kind == "fact" and candidate.attribute:
        return _fact(candidate)
    day = (candidate.valid_from or record.time).date()
    return Match(slot=derive(kind, speaker, day, attributes.entity_key(candidate.text)), value="")


def _fact(candidate: Candidate) -> Match:
    subject = derive(attributes.entity_key(candidate.subject or USER), candidate.subject_of)
    attribute = attributes.canonical(candidate.attribute or "")
    value = derive(attributes.entity_key(candidate.value), None) if candidate.value else ""
    apart = value if attributes.holds_many(attribute) else ""
    ended = () if candidate.negated else attributes.ends(attribute)
    return Match(
        slot=derive("fact", subject, attributes.family(attribute), apart),
        value=value,
        subject_id=subject,
        value_id=value or None,
        ends=[(derive("fact", subject, attributes.family(other), ""), value) for other in ended],
    )


def _preference(candidate: Candidate, speaker: str | None) -> Match:
    value = derive(sorted(set(terms(candidate.value or candidate.text))))
    return Match(slot=derive("preference", speaker, value), value=value)
