"""Evidence: is the span there, does it bear the claim out, and may this source say it?"""

import json
from collections.abc import Sequence

from ...language.extract.literal import is_literal
from ...language.facts import attributes
from ...language.model.labels import STANDING
from ...language.secrets.credentials import MASK
from ...language.text.terms import terms
from ...schemas.event import Event
from ...schemas.findings import Candidate, Classification, Clause, Extraction, Proof
from ...schemas.record import Record
from .classify import mass
from .contract import Stage

_FRAMING = frozenset(terms("user users prefers wants likes said says asked 用户 喜欢 希望 偏好"))
"""A proposer may add these to report what was said."""


class Evidence(Stage[Sequence[None]]):
    def step(self, state: object, record: Record) -> Record:
        event, extraction = record.event, record.extraction
        if not (event and extraction):
            return record
        pairs = zip(extraction.candidates, record.classifications, strict=True)
        return record.having(
            proofs=[
                Proof(
                    support=_support(candidate, event, extraction),
                    verified=_verified(candidate, found, event, extraction.clauses),
                    fault=_fault(candidate, found, event, extraction.clauses),
                )
                for candidate, found in pairs
            ]
        )


def _verified(
    candidate: Candidate, found: Classification, event: Event, clauses: Sequence[Clause]
) -> float | None:
    unasked = found.kind in ("episode", "skill") and not candidate.acts
    return None if unasked or is_literal(candidate, event, clauses) else candidate.verified


def _support(candidate: Candidate, event: Event, extraction: Extraction) -> float:
    if candidate.observed:
        return 1.0
    if candidate.span is None:
        return 0.0
    if candidate.proposer == "local":
        return 1.0  # Its words are the span's own. What they mean is the verifier's to judge.
    spans = [candidate.span, *(extraction.clauses[index].span for index in candidate.clauses)]
    source = " ".join((event.text or "")[slice(*span)] for span in spans if span)
    said = {*terms(source), *terms(event.speaker or "")}
    # The words that carry the claim must be there; those that frame it need not be.
    framing = _FRAMING.union(terms((candidate.attribute or "").replace("_", " ")))
    action = (candidate.action or {}).get("text")
    claimed = [
        _share(_unframed(candidate.text), said | framing, source),
        _share(candidate.value, said, source, whole=True),
        _share(" ".join(candidate.steps), said, source),
        _share(action if isinstance(action, str) else json.dumps(action or ""), said, source),
    ]
    return round(min(claimed), 3)


def _unframed(text: str) -> str:
    """Chinese terms are pairs of characters, so a framing word would spoil its neighbour's."""
    return text.replace("用户", " ")


def _share(words: str | None, said: set[str], source: str, whole: bool = False) -> float:
    """The share of the words' terms that were said. A number that was not said is fatal."""
    own = set(terms(words or ""))
    if not own or ((words or "").casefold() in source.casefold() and not own - said):
        return 1.0
    missing = {term for term in own - said if term.isascii() or not set(term) <= set(source)}
    if whole and attributes.value_key("marital_status", words or "") == "married":
        return float(bool(attributes.WEDDING.search(source)))
    return 0.0 if any(term[0].isdigit() for term in missing) else 1 - len(missing) / len(own)


def _fault(
    candidate: Candidate, found: Classification, event: Event, clauses: Sequence[Clause]
) -> str | None:
    """The structural rules. No policy and no wording can change them."""
    if event.role == "system":
        return "system_prompt"
    sources = [clauses[index] for index in candidate.clauses]
    if any("echo" in clause.scores for clause in sources):
        return "echo"
    if candidate.observed:
        return None
    if MASK in (candidate.value or ""):
        return "credential"
    if event.role == "user":
        return None
    standing = found.kind in ("preference", "policy") or found.act in STANDING
    standing = standing or any(mass(clause, *STANDING) >= 0.5 for clause in sources)
    if event.role == "assistant":
        return "hearsay" if standing or found.kind == "fact" else None
    return "source_not_allowed" if standing else None
