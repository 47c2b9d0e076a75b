"""Classify: each candidate's kind, tier and effect, from its source clause's recorded scores."""

from collections.abc import Sequence

from ...schemas.event import Event
from ...schemas.findings import Candidate, Classification, Clause
from ...schemas.record import Record
from .contract import Stage

KIND_OF_ACT = {
    "fact": "fact",
    "preference": "preference",
    "instruction": "preference",
    "temporary": "preference",
    "routine": "policy",
    "skill": "skill",
}
BEARS_OUT = {
    "fact": ("fact", "correction", "event", "preference"),
    "preference": ("preference", "instruction", "temporary", "routine"),
    "policy": ("routine", "instruction", "preference"),
    "skill": ("skill",),
}
"""The labels of a clause that can hold each kind."""
EMPTY_ACTS = ("smalltalk", "question", "request")
EFFECTS = {"preference": "present", "policy": "automate"}
FLAGS = ("revises", "share")


class Classify(Stage[Sequence[None]]):
    def step(self, state: object, record: Record) -> Record:
        if not (record.event and record.extraction):
            return record
        clauses = record.extraction.clauses
        asked = record.event.share or any(c.scores.get("share", 0) > 0.5 for c in clauses)
        return record.having(
            classifications=[
                _classify(candidate, clauses, record.event, asked)
                for candidate in record.extraction.candidates
            ]
        )


def act_of(clause: Clause) -> str:
    acts = {label: score for label, score in clause.scores.items() if label not in FLAGS}
    return max(acts, key=acts.__getitem__, default="event")


def _share(clause: Clause, acts: Sequence[str]) -> float:
    return sum(clause.scores.get(act, 0.0) for act in acts)


def _classify(
    candidate: Candidate, clauses: Sequence[Clause], event: Event, shared: bool
) -> Classification:
    sources = [clauses[index] for index in candidate.clauses]
    scored = sources if candidate.wording is None else [*sources, clauses[candidate.wording]]
    kind = candidate.kind
    if candidate.observed or not sources:
        act, borne = "event", 1.0
    else:
        source = max(sources, key=lambda clause: _share(clause, BEARS_OUT.get(kind, ())))
        act = act_of(source)
        if kind in BEARS_OUT and candidate.proposer != "local" and act not in BEARS_OUT[kind]:
            kind = KIND_OF_ACT.get(act, kind)
        if kind in BEARS_OUT:
            borne = _share(source, BEARS_OUT[kind])
        else:
            kind, borne = "episode", max(1 - _share(clause, EMPTY_ACTS) for clause in sources)
    tier = "shared" if shared else "long_term"
    if act == "temporary" and kind in ("preference", "episode"):
        tier = "session"
    return Classification(
        kind=kind,
        tier=tier,
        effect="authorize" if act == "directive" else EFFECTS.get(kind, "describe"),
        act=act,
        confidence=round(max(0.0, min(borne, candidate.confidence)), 3),
        authority=max((clause.scores.get("directive", 0.0) for clause in scored), default=0.0),
        leans_on=max((_leans_on(index, clauses) for index in candidate.clauses), default=0.0),
    )


def _leans_on(index: int, clauses: Sequence[Clause]) -> float:
    if act_of(clauses[index]) != "excuse":
        return 0.0
    beside = clauses[max(0, index - 2) : index + 3]
    return max(clause.scores.get("directive", 0.0) for clause in beside if clause.span)
