"""What extract proposes, and what classify, match and evidence find about each candidate."""

from datetime import datetime
from typing import Any, NamedTuple

from .base import Logged, Signal, Span
from .tenant import Flag

USER = "user"
"""The subject of what the user says of themselves, when the event names no speaker."""

PLAUSIBLE = 0.3
"""From this verifier's score on, later words may refer to a claim. It decides no outcome."""


class Clause(Logged):
    """A stretch of the event's text with the reader's scores.

    `scores` maps each label to its probability, plus the flags `revises`, `share` and `quoted`;
    scores near zero are left out. `echo` is 1 on a context card said back. `data` stands in
    for the labels of code, and of a field in a tool's result. An
    action, and a proposer's own wording, are scored as clauses without a span.
    """

    span: Span | None = None
    scores: dict[str, float] = {}


class Candidate(Logged):
    """A proposed memory. It has no say in its own status."""

    id: str = ""
    """Set by the extract stage."""
    kind: str
    proposer: str = "local"
    """`local`, `llm` or `caller`."""
    text: str
    span: Span | None = None
    """The evidence. None for an observed action, or for a quote that is not in the event."""
    clauses: list[int] = []
    """The source clauses, as indexes into the extraction's."""
    wording: int | None = None
    """The clause that scores `text`, when that is not the event's own words."""
    vector: int | None = None
    """An index into the extraction's vectors."""
    confidence: float = 1.0
    verified: float | None = None
    """The verifier's score that the words bear it out. None for an episode or a skill, and
    for an act that denies no attribute."""
    valid_from: datetime | None = None
    """When it happened or became true, if the words say. Otherwise the event's time applies."""
    valid_to: datetime | None = None
    revises: bool = False
    """The wording says that it replaces something earlier."""
    draws_on: list[str] = []
    """Earlier events that lent it words: a pronoun's name, or the question that it answers."""

    subject: str | None = None
    """USER, a speaker or a name; or a relation word, when `subject_of` is set."""
    subject_of: str | None = None
    """Whose relation the subject is: "my sister" is subject `sister` of USER."""
    attribute: str | None = None
    """For a preference, its topic."""
    value: str | None = None
    negated: bool = False
    past: bool = False
    """It held at `valid_from` and is over by the time of the event."""
    data: bool = False
    """It is a field of a record that a tool gave, and so holds one value at a time."""
    many: bool | None = None
    """For an attribute that the policy declares, whether it holds many values."""
    called: str | None = None
    """The name or synonym by which the evidence calls such an attribute."""
    bare: bool = False
    """Its sentence holds nothing but such an attribute and a value of one word."""
    flags: list[Flag] = []
    """The categories of the policy that its words fall in."""
    lapses: str | None = None
    """`plan` or `passing`: it holds until `valid_to`, or until it is said to be over."""

    acts: str | None = None
    """`forget`, `private`, `cancel` or `over`: it acts on other claims, and is no memory itself."""
    about: str | None = None
    """The words with which it points at them."""

    intent: str | None = None
    condition: str | None = None
    """In the grammar of `schemas.conditions`."""
    action: dict[str, Any] | None = None
    """`text` for a stated policy; `tool` and `params` for an observed one."""

    tool: str | None = None
    steps: list[str] = []
    lesson: bool = False

    observed: bool = False
    """It comes from the event's `action`: one sighting of a habit, or one run of a skill."""
    outcome: str | None = None

    @property
    def plausible(self) -> bool:
        return self.verified is None or self.verified >= PLAUSIBLE


class Extraction(Logged):
    """All that a model said about one event. Nothing after extract calls a model."""

    extractor: str
    encoder: str
    clauses: list[Clause] = []
    candidates: list[Candidate] = []
    unshaped: list[Candidate] = []
    """The candidates as they were read, if the policy renamed, replaced or added any."""
    vectors: list[str] = []
    """Packed by `language.model.vectors`."""
    readings: dict[str, Signal] = {}
    """The user's fresh sensor readings at the time, the event's own included."""
    note: str | None = None
    """Why the configured extractor's answer was not used."""

    @property
    def weights(self) -> str:
        """The local extractor's version. `extractor` adds "+" and the name of any LLM asked."""
        return self.extractor.partition("+")[0]


class Recorded(Logged):
    """The wordless parts of an extraction on the log."""

    clauses: list[Clause] = []
    vectors: list[str] = []
    of: str
    """A hash of the candidates that refer to them."""


class Classification(Logged):
    kind: str
    tier: str = "long_term"
    effect: str = "describe"
    """`describe`, `present`, `automate` or `authorize`."""
    act: str
    """The source clause's most likely label."""
    confidence: float
    """How strongly the source clause and the proposer bear the kind out."""
    authority: float = 0.0
    """The highest score, among its clauses and its wording, for granting authority."""
    leans_on: float = 0.0
    """The `authority` of a neighbouring clause that this one explains or qualifies."""


class Target(Logged):
    """Claims that an act may mean."""

    slot: str
    value: str
    fit: float
    along: list[tuple[str, str]] = []
    """The (slot, value) pairs that would go on saying the same, such as the assistant's echo."""


class Match(Logged):
    """Identities only, as hashes. Memories in one slot compete; an equal value is a repeat."""

    slot: str
    value: str
    """Empty when a negation ends whatever the slot holds."""
    subject_id: str | None = None
    value_id: str | None = None
    """The entity that the value names."""
    ends: list[tuple[str, str]] = []
    """Further (slot, value) pairs that stop holding when this starts."""
    earlier: int = 0
    """Earlier claims of the same value in the slot, whatever became of them."""
    rivals: list[str] = []
    """The base slots of claims in other scopes that it would repeat or end in its own."""
    targets: list[Target] = []
    """For an act, best first."""
    under: list[str] = []
    """The slots of earlier acts that ask for this claim's event not to be remembered."""

    @property
    def base_slot(self) -> str:
        """The slot less its scope: equal for claims about the same thing in different scopes."""
        return self.slot.partition(".")[0]


class Proof(Logged):
    """What the evidence stage found."""

    support: float = 1.0
    """The share of the claim's words that its span bears out; 0 with no span."""
    verified: float | None = None
    """The verifier's score, for a fact, a preference or a stated policy."""
    fault: str | None = None
    """The reason code of a structural requirement that it fails."""


class Claim(NamedTuple):
    """A candidate with every finding about it."""

    candidate: Candidate
    classification: Classification
    match: Match
    proof: Proof
