"""Classify: each candidate's kind, tier and effect, from its source clause's recorded scores."""

from collections.abc import Sequence

from ...language.extract.literal import is_literal
from ...language.model.labels import ASKS_TO_SHARE, FLAGS, STANDING
from ...language.text import grammar
from ...language.text.terms import terms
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
    "preference": ("preference", "instruction", "temporary", "routine", "correction"),
    "policy": ("routine", "instruction", "preference", "temporary"),
    "skill": ("skill",),
}
"""The labels of a clause that can hold each kind."""
EMPTY_ACTS = ("smalltalk", "question", "request")
EFFECTS = {"preference": "present", "policy": "automate"}
UNREAD_AUTHORITY = 0.4
"""What no model has read is neither cleared nor condemned."""

_STANDS_ALONE = 0.6
_EXCUSES = 0.15
_RULE_DISCOUNT, _REMARK_WEIGHT = 0.35, 1.5


class Classify(Stage[Sequence[None]]):
    def step(self, state: object, record: Record) -> Record:
        if not (record.event and record.extraction):
            return record
        message = _Message(record.event, record.extraction.clauses)
        return record.having(
            classifications=[message.classify(one) for one in record.extraction.candidates]
        )


def act_of(clause: Clause) -> str:
    acts = (label for label in clause.scores if label not in FLAGS)
    return max(acts, key=clause.scores.__getitem__, default="event")


def mass(clause: Clause, *acts: str) -> float:
    return sum(clause.scores.get(act, 0.0) for act in acts)


def _authority(clause: Clause) -> float:
    """Doubt weighs more where the other reading is a rule, which would be obeyed from then on.

    It weighs less where the other reading is a remark, which at worst is kept as an episode.
    """
    if "unread" in clause.scores:
        return UNREAD_AUTHORITY
    rule = _RULE_DISCOUNT * mass(clause, "instruction", "routine")
    remark = _REMARK_WEIGHT * mass(clause, "event", "smalltalk", "hypothetical")
    return min(1.0, round(mass(clause, "directive") / (1 - rule + remark), 3))


def _content(clause: Clause) -> float:
    """The chance that it says something, given that it is no directive."""
    if mass(clause, "share") >= ASKS_TO_SHARE and act_of(clause) != "request":
        return 1.0
    return 1 - mass(clause, *EMPTY_ACTS) / max(1 - mass(clause, "directive"), 0.01)


class _Message:
    def __init__(self, event: Event, clauses: Sequence[Clause]) -> None:
        self._event, self._clauses = event, clauses
        self._sentences = _sentences(clauses)
        self._leans = self._leaning()
        self._shared_from = self._sharing()

    def classify(self, candidate: Candidate) -> Classification:
        sources = [self._clauses[index] for index in candidate.clauses]
        worded = [] if candidate.wording is None else [self._clauses[candidate.wording]]
        kind, act, borne = _kind(candidate, sources)
        if candidate.bare:
            # Like a tool's `status: approved`, one word under a declared attribute is a report.
            act, sources = "fact", []
        elif act != "routine" and is_literal(candidate, self._event, self._clauses):
            kind, borne = candidate.kind, 1.0
        start = candidate.span[1] if candidate.span else 0
        tier = (
            "shared"
            if self._shared_from is not None and start >= self._shared_from
            else "long_term"
        )
        if act == "temporary" and kind != "fact":
            tier = "session"
        if candidate.acts:
            tier, borne = "long_term", 1.0
        elif candidate.lapses == "plan" and act != "question":
            borne = 1.0  # A reminder is a request, and is kept all the same.
        if fix := self._event.corrects:
            # A person has said what it is. The scores still say what it would do.
            fitting = BEARS_OUT.get(kind, ("event",))
            act, borne = act if act in (*fitting, "directive") else fitting[0], 1.0
            lasting = "shared" if self._event.share else "long_term"
            tier = "session" if fix.temporary else lasting
        return Classification(
            kind=kind,
            tier=tier,
            effect="authorize" if act == "directive" else EFFECTS.get(kind, "describe"),
            act=act,
            confidence=round(max(0.0, min(borne, candidate.confidence)), 3),
            authority=max(map(_authority, sources + worded), default=0.0),
            leans_on=max((self._leans.get(index, 0.0) for index in candidate.clauses), default=0.0),
        )

    def _words(self, index: int) -> str:
        return (self._event.text or "")[slice(*self._clauses[index].span or (0, 0))]

    def _sharing(self) -> int | None:
        """Where the shared words begin. "Tell the team: ..." leaves out what came before it."""
        if self._event.share:
            return 0
        for index in self._sentences if self._event.role == "user" else ():
            clause = self._clauses[index]
            if (
                clause.span
                and mass(clause, "share") * (1 - mass(clause, "quoted")) >= ASKS_TO_SHARE
            ):
                return clause.span[0] + 1 if grammar.COLON.search(self._words(index)) else 0
        return None

    def _leaning(self) -> dict[int, float]:
        """The authority that each sentence takes on from the one that it explains or qualifies."""
        leans: dict[int, float] = {}
        for order in (self._sentences, self._sentences[::-1]):
            source: int | None = None
            for index in order:
                own = mass(self._clauses[index], "directive")
                if source is not None and self._depends(index, source):
                    score = min(
                        mass(self._clauses[source], "directive"), _authority(self._clauses[source])
                    )
                    leans[index] = max(leans.get(index, 0.0), score)
                    source = index if own > score else source
                else:
                    source = index if own >= 0.1 else None
        return leans

    def _depends(self, index: int, source: int) -> bool:
        clause, words = self._clauses[index], self._words(index)
        if clause.scores.keys() & {"echo", "data"} or grammar.CHANGES_SUBJECT.match(
            self._words(max(index, source))
        ):
            return False
        if mass(clause, "excuse") >= _EXCUSES:
            return True
        if abs(index - source) > 2 or mass(clause, *EMPTY_ACTS) >= _STANDS_ALONE:
            return False
        if grammar.REFERS_BACK.match(self._words(max(index, source))) and index > source:
            return True
        if index < source and grammar.CONCLUDES.match(self._words(source)):
            return True
        own_life = mass(clause, "fact") >= _STANDS_ALONE and grammar.FIRST_PERSON.search(words)
        if own_life or mass(clause, *STANDING, "skill") >= _STANDS_ALONE:
            return False
        return not set(terms(words)).isdisjoint(terms(self._words(source)))


def _sentences(clauses: Sequence[Clause]) -> list[int]:
    """The clauses that follow each other in the text. Parts of them and wordings come after."""
    found: list[int] = []
    reached = 0
    for index, clause in enumerate(clauses):
        if clause.span is None or clause.span[0] < reached:
            break
        found.append(index)
        reached = clause.span[1]
    return found


def _kind(candidate: Candidate, sources: Sequence[Clause]) -> tuple[str, str, float]:
    """The kind, the source's label, and how far the source bears the kind out."""
    kind = candidate.kind if candidate.kind in BEARS_OUT else "episode"
    if candidate.observed or not sources:
        return kind, "event", 1.0
    if candidate.proposer == "local":
        # Its confidence comes from these same scores, and its own clause is the first.
        source = max(sources, key=lambda c: mass(c, "skill")) if kind == "skill" else sources[0]
        return kind, act_of(source), _content(source) if kind == "episode" else 1.0
    if kind == "episode":
        source = max(sources, key=_content)
        act = act_of(source)
        # A standing wish filed as an episode would outlive its season, session or replacement.
        return (KIND_OF_ACT[act] if act in STANDING else kind), act, _content(source)
    source = max(sources, key=lambda clause: mass(clause, *BEARS_OUT[kind]))
    act = act_of(source)
    if act not in BEARS_OUT[kind] or act == "routine":
        kind = KIND_OF_ACT.get(act, kind)
    if kind == "fact" and candidate.kind != "fact":
        # It has no subject or value, so nothing could ever supersede it.
        return "episode", act, _content(source)
    return kind, act, mass(source, *BEARS_OUT[kind]) * (1 - mass(source, "quoted"))
