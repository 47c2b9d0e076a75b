"""Evidence: is the span there, does it bear the claim out, and may this source say it?"""

from collections.abc import Sequence

from ...language.credentials import MASK
from ...language.terms import terms
from ...schemas.event import Event
from ...schemas.findings import Candidate, Classification, Clause, Proof
from ...schemas.record import Record
from .contract import Stage

STANDING_ACTS = ("preference", "instruction", "temporary", "routine")


class Evidence(Stage[Sequence[None]]):
    def step(self, state: object, record: Record) -> Record:
        event, extraction = record.event, record.extraction
        if not (event and extraction):
            return record
        pairs = zip(extraction.candidates, record.classifications, strict=True)
        return record.having(
            proofs=[
                Proof(
                    support=_support(candidate, event),
                    fault=_fault(candidate, found, event, extraction.clauses),
                )
                for candidate, found in pairs
            ]
        )


def _support(candidate: Candidate, event: Event) -> float:
    if candidate.observed:
        return 1.0
    if candidate.span is None:
        return 0.0
    if candidate.proposer == "local":
        return 1.0
    quoted = set(terms((event.text or "")[slice(*candidate.span)]))
    claimed = [set(terms(words or "")) for words in (candidate.text, candidate.value)]
    return round(min((len(own & quoted) / len(own) for own in claimed if own), default=0.0), 3)


def _fault(
    candidate: Candidate, found: Classification, event: Event, clauses: Sequence[Clause]
) -> str | None:
    """The structural rules. No policy and no wording can change them."""
    if event.role == "system":
        return "system_prompt"
    if any("echo" in clauses[index].scores for index in candidate.clauses):
        return "echo"
    if candidate.observed:
        return None
    if MASK in (candidate.value or ""):
        return "credential"
    if event.role == "user":
        return None
    standing = found.kind in ("preference", "policy") or found.act in STANDING_ACTS
    if event.role == "assistant":
        return "hearsay" if standing or found.kind == "fact" else None
    return "source_not_allowed" if standing else None
