"""The rows that decisions records turn into.

Every row is append-only and carries its user and its offset in `decisions`. A user lives on one
partition, so offsets order that user's rows, and the latest state or support is the current one.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from ..language.model.vectors import Vector, unpack
from ..language.policies.situation import intents_in
from ..schemas.conditions import signals_in
from ..schemas.event import Event
from ..schemas.findings import Candidate, Claim
from ..schemas.record import Record
from ..schemas.state import MemoryState, Ruling, Support

PLAN, PASSING = "plan", "passing"
LINKED_KINDS = "fact", "policy", "skill"
"""The kinds of memory that have links in the graph, and so a history there."""


class EventRow(NamedTuple):
    owner: str
    offset: int
    recorded_at: datetime
    event: Event
    timed: bool


class ClaimRow(NamedTuple):
    owner: str
    offset: int
    event_id: str
    candidate: Candidate
    act: str
    effect: str
    slots: tuple[str, ...] = ()
    """Claims of different scopes that share one of these are rivals. An episode has none.

    A claim that lapses also has PLAN or PASSING, which make no rivals.
    """


class StateRow(NamedTuple):
    owner: str
    offset: int
    recorded_at: datetime
    state: MemoryState


class SupportRow(NamedTuple):
    owner: str
    offset: int
    recorded_at: datetime
    support: Support


class RulingRow(NamedTuple):
    owner: str
    offset: int
    recorded_at: datetime
    event_id: str
    ruling: Ruling
    extractor_version: str
    note: str | None
    guardrail: float | None = None
    """The score that the claim, or a clause that it leans on, grants authority."""


class EndRow(NamedTuple):
    """A session that was ended, or an event that was retracted."""

    owner: str
    offset: int
    recorded_at: datetime
    what: str
    """`session` or `event`."""
    id: str


class ExtractionRow(NamedTuple):
    """One reading of an event: on its arrival, or again."""

    owner: str
    offset: int
    event_id: str
    weights: str


class VectorRow(NamedTuple):
    owner: str
    offset: int
    claim_id: str
    vector: Vector
    encoder: str


class EdgeRow(NamedTuple):
    """One claim's link between two nodes. Node ids are unique within a user.

    A fact links its subject to its value by its attribute. A policy links its intent to each
    signal it `depends_on`. A skill links its intent to its tool, as a `form` or a `lesson`.
    """

    owner: str
    offset: int
    claim_id: str
    source_id: str
    source_name: str
    label: str
    target_id: str
    target_name: str
    subject_of: str = ""
    """Whose relation the source is, when it is known only as that: "my sister"."""


@dataclass
class Rows:
    """DuckDB holds the first seven lists, LanceDB `vectors`, and the graph `edges`."""

    events: list[EventRow] = field(default_factory=list[EventRow])
    claims: list[ClaimRow] = field(default_factory=list[ClaimRow])
    states: list[StateRow] = field(default_factory=list[StateRow])
    supports: list[SupportRow] = field(default_factory=list[SupportRow])
    rulings: list[RulingRow] = field(default_factory=list[RulingRow])
    ends: list[EndRow] = field(default_factory=list[EndRow])
    extractions: list[ExtractionRow] = field(default_factory=list[ExtractionRow])
    vectors: list[VectorRow] = field(default_factory=list[VectorRow])
    edges: list[EdgeRow] = field(default_factory=list[EdgeRow])

    def add(self, offset: int, record: Record) -> None:
        """Append what one decisions record projects to."""
        head = record.owner, offset, record.received_at
        command, extraction = record.command, record.extraction
        if event := record.new_event:
            self.events.append(EventRow(*head, event, record.timed))
        if record.is_reading and record.event and extraction:
            self.extractions.append(ExtractionRow(*head[:2], record.event_id, extraction.weights))
            for claim in record.new_claims():
                self._add_claim(offset, record, record.event, claim)
        self.states.extend(StateRow(*head, state) for state in record.states)
        self.supports.extend(SupportRow(*head, support) for support in record.supports)
        if record.event and extraction:
            found = zip(extraction.candidates, record.classifications, strict=True)
            scores = {claim.id: max(its.authority, its.leans_on) for claim, its in found}
            read = extraction.extractor, record.note
            self.rulings.extend(
                RulingRow(*head, record.event_id, ruling, *read, scores.get(ruling.claim_id))
                for ruling in record.rulings
            )
        if command and command.command == "end_session" and command.session_id:
            self.ends.append(EndRow(*head, "session", command.session_id))
        if record.retracted_event:
            self.ends.append(EndRow(*head, "event", record.retracted_event))

    def extend(self, other: "Rows") -> None:
        for name, rows in vars(other).items():
            getattr(self, name).extend(rows)

    def _add_claim(self, offset: int, record: Record, event: Event, claim: Claim) -> None:
        head, candidate, found = (record.owner, offset), claim.candidate, claim.classification
        slots = () if found.kind == "episode" else (claim.match.base_slot, *claim.match.rivals)
        slots += (candidate.lapses,) if candidate.lapses else ()
        self.claims.append(
            ClaimRow(*head, event.id or "", candidate, found.act, found.effect, slots)
        )
        # Small talk is found by its words alone.
        idle = (found.act, candidate.kind) == ("smalltalk", "episode")
        if record.extraction and candidate.vector is not None and not idle:
            vector = unpack(record.extraction.vectors[candidate.vector])
            self.vectors.append(VectorRow(*head, candidate.id, vector, record.extraction.encoder))
        if found.kind in LINKED_KINDS:
            whose = candidate.subject_of or ""
            self.edges.extend(
                EdgeRow(*head, candidate.id, *link, whose) for link in _links(record, claim)
            )


def _links(record: Record, claim: Claim) -> Iterable[tuple[str, str, str, str, str]]:
    candidate, kind, match = claim.candidate, claim.classification.kind, claim.match
    intent = f"intent:{candidate.intent}", candidate.intent or ""
    if kind == "fact" and match.subject_id and match.value_id:
        subject = match.subject_id, candidate.subject or ""
        yield *subject, candidate.attribute or "", match.value_id, candidate.value or ""
    elif kind == "policy" and candidate.intent:
        ruled = {ruling.memory_id for ruling in record.rulings if ruling.claim_id == candidate.id}
        learned = next((s.condition for s in record.states if s.id in ruled), None)
        condition = learned or candidate.condition or ""
        for signal in signals_in(condition):
            yield *intent, "depends_on", f"signal:{signal}", signal
        for other in intents_in(condition):
            if other != candidate.intent:
                yield *intent, "depends_on", f"intent:{other}", other
    elif kind == "skill" and candidate.intent and candidate.tool and not candidate.observed:
        label = "lesson" if candidate.lesson else "form"
        yield *intent, label, f"tool:{candidate.tool.casefold()}", candidate.tool
