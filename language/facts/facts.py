"""A sentence's facts, each with the narrowest words that read well alone, and what is left over."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from ...schemas.base import Span
from ...schemas.findings import Candidate
from ..extract.passages import Asking, Passage, passages
from ..text import grammar
from ..text.sentences import segments
from ..text.terms import terms
from ..time import dates
from . import attributes
from .statements import Statement, Subject, statements

_FAINT = 0.25
"""Below this, a fact is not even proposed."""
_NARROW_FROM = 0.4
"""A less certain fact keeps its sentence whole, since it may well end up as an episode."""
_MOST_SEGMENTS = 8
_APART = ("question", "request", "preference", "instruction", "temporary", "routine")
_ADDED_TO = ("allergy", "health", "medication", "speaks", "nationality", "description")
"""One of these ends only when it is named: "now I'm allergic to nuts" drops no other allergy."""


class Fact(NamedTuple):
    candidate: Candidate
    """Without its subject, which may depend on earlier turns."""
    subject: Subject | None


class Facts(NamedTuple):
    facts: list[Fact]
    rest: list[Passage]
    """The parts of the sentence that no fact needs and that stand alone."""


def belief(passage: Passage) -> float:
    """That the sentence states its tagged values. A report or a taste can carry a fact too."""
    scored = passage.scored
    # An ending is mostly told as something that happened: "I handed the van back".
    ends = any(tag.mark == "-" for tag in scored.tags) and grammar.ENDS.search(passage.text)
    reported = (0.7 if ends else 0.2) * scored.score("event")
    return scored.score("fact") + reported + 0.2 * scored.score("preference", "correction")


def read(passage: Passage, now: datetime, may_split: bool) -> Asking[Facts]:
    text, tags = passage.text, passage.scored.tags
    parts = segments(text, [(tag.start, tag.end) for tag in tags])
    likely = [one for one in statements(text, tags, parts) if _confidence(passage, one) >= _FAINT]
    found = _without_repeats(text, likely)
    if not found:
        return Facts([], [])
    if not may_split or belief(passage) < _NARROW_FROM or len(parts) > _MOST_SEGMENTS:
        parts = [(0, len(text))]
    extents = [_extent(statement, parts) for statement in found]
    loose = _loose(parts, extents)
    worth = [span for span in loose if len(terms(text[slice(*span)])) >= 2 or _asks(text, span)]
    scored = yield from passages(text, worth, passage.span[0])
    rest = {span: one for span, one in zip(worth, scored, strict=True) if _stands_alone(one, now)}
    for span in loose:
        if span not in rest:
            extents = _attached(span, extents)
    facts = [
        fact
        for statement, extent in zip(found, extents, strict=True)
        for fact in _facts(passage, statement, extent, now)
    ]
    stated = {fact.candidate.attribute for fact in facts}
    whole = [
        Fact(one, subject)
        for candidate, subject in facts
        for one in (candidate, *_implied(candidate, "marital_status" in stated))
    ]
    return Facts(whole, list(rest.values())) if whole else Facts([], [])


def _without_repeats(text: str, found: list[Statement]) -> list[Statement]:
    """In "from Cork to Lyon" the new value says it all, where there is room for only one."""
    held = {(one.subject, attributes.family(one.attribute)) for one in found if not one.value.mark}
    kept: dict[tuple[object, ...], Statement] = {}
    for one in found:
        slot = one.subject, attributes.family(one.attribute)
        if attributes.holds_many(one.attribute):
            kept.setdefault((*slot, text[one.value.start : one.value.end].casefold()), one)
        elif one.value.mark == "<" or (one.value.mark and slot not in held):
            kept[*slot, one.value] = one
        elif not one.value.mark:
            kept[slot] = _rivals(text, kept[slot], one) if slot in kept else one
    return list(kept.values())


def _rivals(text: str, first: Statement, second: Statement) -> Statement:
    """Two values for one slot are one value ("Cork, Ireland"), or else the likelier stands."""
    if grammar.LIST_GAP.fullmatch(text, first.value.end, second.value.start):
        value = first.value._replace(end=second.value.end)
        words = first.words[0], max(first.words[1], second.words[1])
        return first._replace(value=value, among=(value.start, value.end), words=words)
    return max(second, first, key=lambda one: one.value.confidence)


def _extent(statement: Statement, parts: Sequence[Span]) -> Span:
    low, high = statement.words
    touched = [part for part in parts if part[0] < high and low < part[1]] or [statement.words]
    return min(low, touched[0][0]), max(high, touched[-1][1])


def _loose(parts: Sequence[Span], extents: Sequence[Span]) -> list[Span]:
    def free(part: Span) -> bool:
        return not any(low < part[1] and part[0] < high for low, high in extents)

    runs = [list(run) for is_free, run in groupby(parts, free) if is_free]
    return [(run[0][0], run[-1][1]) for run in runs]


def _asks(text: str, span: Span) -> bool:
    return text[span[1] - 1] in "?？"


def _stands_alone(part: Passage, now: datetime) -> bool:
    if part.scored.score(*_APART) >= 0.6:
        return True
    if len(terms(part.text)) < 3:
        return False
    has_subject = grammar.FIRST_PERSON.search(part.text) or grammar.OPENS_CLAUSE.match(part.text)
    if has_subject:
        return True
    period = dates.resolve(part.text, now)
    return period is not None and 2 * (period.span[1] - period.span[0]) < len(part.text)


def _attached(span: Span, extents: list[Span]) -> list[Span]:
    """Loose words go with the facts before them, or else with those after."""
    if before := [high for _, high in extents if high <= span[0]]:
        return [(low, span[1] if high == max(before) else high) for low, high in extents]
    first = min(low for low, _ in extents)
    return [(span[0] if low == first else low, high) for low, high in extents]


def _facts(passage: Passage, statement: Statement, extent: Span, now: datetime) -> list[Fact]:
    text, tag, attribute = passage.text, statement.value, statement.attribute
    if tag.mark == "<" and grammar.BEGINS_NEXT.search(text, extent[0], tag.start):
        tag = tag._replace(mark="")
    value, subject = text[tag.start : tag.end], statement.subject
    before, after = text[extent[0] : statement.among[0]], text[statement.among[1] : extent[1]]
    wording = before + value + after
    if subject and subject.span[1] <= extent[0]:
        wording = grammar.glued(text[slice(*subject.span)], wording)
    since = _since(f"{before} {after}", tag.mark, now)
    negated = tag.mark == "-" or (tag.mark == "<" and since is None)
    placeholder = attributes.is_placeholder(attribute, value)
    if (placeholder and not negated) or not _plausible(attribute, value):
        return []
    if attribute == "marital_status" and attributes.value_key(attribute, value) == "married":
        value = grammar.language_of(value).MARRIED  # The words may name the wedding, not the state.
    revises = passage.scored.score("revises") >= 0.6 and attribute not in _ADDED_TO
    candidate = Candidate(
        kind="fact",
        text=wording,
        span=passage.absolute(extent),
        confidence=_confidence(passage, statement),
        valid_from=since,
        revises=revises and not tag.mark,
        attribute=attribute,
        value=None if placeholder else value,
        negated=negated,
        past=tag.mark == "<" and since is not None,
    )
    return [Fact(candidate, subject)]


def _plausible(attribute: str, value: str) -> bool:
    if value.lower() in grammar.PRONOUNS or not any(map(str.isalnum, value)):
        return False
    return attribute != "age" or bool(grammar.NUMBER.search(value))


def _confidence(passage: Passage, statement: Statement) -> float:
    sure = min(1.0, belief(passage)) * statement.value.confidence**0.5
    # A value of nothing in particular is more often a misreading than a fact.
    return round(0.7 * sure**2 if statement.attribute in ("description", "knows") else sure, 3)


def _since(words: str, mark: str, now: datetime) -> datetime | None:
    """A date beside a standing fact ("my sister Ilse visits on Friday") is not its beginning."""
    if not (mark or grammar.CHANGE.search(words)):
        return None
    period = dates.resolve(words, now, prefer="past" if mark == "<" else None)
    # "This year" and "today" say nothing that the event's own time does not.
    if period is None or (period.start <= now < period.end and mark != "<"):
        return None
    return period.start


def _implied(fact: Candidate, status_said: bool) -> list[Candidate]:
    slot = attributes.family(fact.attribute or "")
    if slot in ("job", "works_at") and fact.value is None:
        return [fact.model_copy(update={"attribute": "job" if slot == "works_at" else "works_at"})]
    if slot != "spouse" or fact.negated or fact.past or status_said:
        return []
    language = grammar.language_of(fact.text)
    wording = language.MARITAL_STATUS.format(value=language.MARRIED)
    married = {"attribute": "marital_status", "value": language.MARRIED, "text": wording}
    return [fact.model_copy(update=married)]
