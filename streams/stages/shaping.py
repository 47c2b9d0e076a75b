"""Apply a policy's attributes and categories to a reading: a new one, or one from the log."""

from collections.abc import Sequence

from ...language.extract.contract import Turn
from ...language.tenants.categories import Categories
from ...language.tenants.vocabulary import Vocabulary
from ...schemas.event import Event
from ...schemas.findings import Candidate, Extraction, Recorded
from ...schemas.ids import derive
from .in_force import Gate


def shaped(read: Extraction, event: Event, earlier: Sequence[Turn], gate: Gate) -> Extraction:
    """Any earlier shaping is undone first. The caller gives the candidates their ids."""
    plain = [_unmarked(one) for one in read.unshaped or read.candidates]
    read, policy = read.having(candidates=plain, unshaped=[]), gate.policy
    if policy.attributes and (named := Vocabulary(policy.attributes).applied(read, event)) != plain:
        read = read.having(candidates=named, unshaped=plain)
    if policy.categories:
        categories = Categories(policy.categories, gate.probes)
        flagged = categories.flagged(read, event, earlier[-1] if earlier else None)
        added = len(flagged) > len(read.candidates)
        read = read.having(candidates=flagged, unshaped=plain if added else read.unshaped)
    return read


def _unmarked(candidate: Candidate) -> Candidate:
    """A correction copies the fields of the claim that it corrects, and with them its marks."""
    if candidate.id or candidate.flags or candidate.many is not None:
        return candidate.having(id="", flags=[], many=None, called=None, bare=False)
    return candidate


def is_same(one: Extraction, other: Extraction) -> bool:
    return [c.having(id="") for c in one.candidates] == [c.having(id="") for c in other.candidates]


def recorded(read: Extraction) -> Recorded:
    """What a `refile` command hands to extract, which keeps neither scores nor vectors."""
    return Recorded(clauses=read.clauses, vectors=read.vectors, of=_outline(read))


def restored(slim: Extraction, parts: Recorded) -> Extraction | None:
    """None if the event has been read again since the parts were taken."""
    if parts.of != _outline(slim):
        return None
    return slim.having(clauses=parts.clauses, vectors=parts.vectors)


def _outline(read: Extraction) -> str:
    claims = read.unshaped or read.candidates
    return derive(read.extractor, *((one.span, one.clauses, one.vector) for one in claims))
