"""A sentence's facts, each with the narrowest words that read well alone, and what is left over."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from ...schemas.base import Span
from ...schemas.findings import PLAUSIBLE, Candidate
from ..extract.asking import Asking, Sentence, together
from ..model import sorts
from ..model.labels import STANDING
from ..model.verifier import Assertion
from ..text import grammar
from ..text.sentences import segments
from ..text.terms import terms
from ..time import dates
from . import attributes
from .denials import is_partial
from .doubts import doubt
from .employers import is_no_employment, scored_as_their_jobs
from .owners import talk_is_of_another
from .statements import Statement, Subject, counted, is_severed, statements

_MOST_SEGMENTS = 8
_APART = ("question", "request", *STANDING)
_ADDED_TO = ("allergy", "health", "medication", "speaks", "nationality", "description")
"""One of these ends only when it is named: "now I'm allergic to nuts" drops no other allergy."""


class Fact(NamedTuple):
    candidate: Candidate
    """Without its subject, which may depend on earlier turns."""
    subject: Subject | None


class Facts(NamedTuple):
    facts: list[Fact]
    rest: list[Sentence]
    """The parts of the sentence that no fact needs and that stand alone."""


def read(sentence: Sentence, now: datetime, may_split: bool) -> Asking[Facts]:
    text, tags = sentence.text, sentence.scored.tags
    found = statements(text, tags)
    scores = yield from together([verify(sentence, one) for one in found])
    verified = dict(zip(found, scores, strict=True))
    verified |= yield from scored_as_their_jobs(sentence, verified)
    found = _without_repeats(text, verified)
    parts = segments(text, [(tag.start, tag.end) for tag in tags if tag.start >= 0])
    # A doubtful fact keeps its sentence whole, since that will most likely stay an episode.
    if not may_split or max(scores, default=0) < PLAUSIBLE or len(parts) > _MOST_SEGMENTS:
        parts = [(0, len(text))]
    extents = [_extent(text, statement, parts) for statement in found]
    loose = _loose(parts, extents) if found else []
    worth = [span for span in loose if len(terms(text[slice(*span)])) >= 2 or _asks(text, span)]
    scored = yield from sentence.parts(worth)
    rest = {span: one for span, one in zip(worth, scored, strict=True) if _stands_alone(one, now)}
    for span in loose:
        if span not in rest:
            extents = _attached(span, extents)
    married = any(one.attribute == "marital_status" for one in found)
    facts = [
        Fact(candidate.having(verified=verified[statement]), statement.subject)
        for statement, extent in zip(found, extents, strict=True)
        for fact in _facts(sentence, statement, extent, now)
        for candidate in (fact, *_implied(fact, married))
    ]
    return Facts(facts, list(rest.values()) if facts else [])


def verify(sentence: Sentence, statement: Statement) -> Asking[float]:
    """The verifier's score, lowered for a value or attribute of the wrong sort, and by `doubt`."""
    claim, name = statement.assertion, attributes.family(statement.attribute)
    if is_misread(sentence.text, claim, statement.among):
        return 0.0
    if _answers_for_another(sentence, statement):
        return 0.0
    asked = []
    if claim.holds and name in sorts.SORT_OF:
        asked = [sorts.Sorted(claim.value, sorts.SORT_OF[name])]
    elif claim.holds and not attributes.is_known(name):
        asked = [sorts.Sorted(name, sorts.FIELD)]
    score, *doubts = yield [(sentence.window, claim), *asked]
    return sorts.lowered(score, sum(doubts) + doubt(sentence, statement))


def is_misread(text: str, claim: Assertion, value: Span | None = None) -> bool:
    """Whether the wording rules a claim out, whoever proposed it and whatever its score."""
    if is_severed(text, claim.attribute, claim.value):
        return True
    if value is None:
        start = text.lower().find(claim.value.lower())
        value = start, start + len(claim.value)
    if claim.holds:
        return is_no_employment(text, claim.attribute, value)
    return is_partial(text, value)


def _answers_for_another(sentence: Sentence, statement: Statement) -> bool:
    """An answer with no subject has its question's: "How is your sister?" "Moved to Cork."

    It can still name that person, or say that a pet or a partner is gone.
    """
    if statement.subject or grammar.FIRST_PERSON.search(sentence.text):
        return False
    name = attributes.family(statement.attribute)
    bond = attributes.is_relation(name) or attributes.is_pet(statement.value.words)
    return not bond and talk_is_of_another(sentence.window)


def _without_repeats(text: str, verified: dict[Statement, float]) -> list[Statement]:
    """Where a slot has room for one value, the likeliest; "from Cork to Lyon" needs only Lyon."""
    kept: dict[tuple[object, ...], Statement] = {}
    for one in sorted(
        verified, key=lambda one: (verified[one] < PLAUSIBLE, one.value.mark, -verified[one])
    ):
        slot = one.subject and one.subject.name, attributes.family(one.attribute)
        if attributes.holds_many(one.attribute) or one.value.mark == "<":
            kept.setdefault((*slot, one.value.words.casefold()), one)
        elif slot not in kept:
            kept[(*slot, one.value.words) if one.value.mark else slot] = one
    return sorted(kept.values(), key=lambda one: one.value)


def _extent(text: str, statement: Statement, parts: Sequence[Span]) -> Span:
    low, high = max(0, statement.words[0]), max(1, statement.words[1])
    if statement.words[0] < 0 <= statement.value.start:
        low = statement.value.start
    touched = [part for part in parts if part[0] < high and low < part[1]] or [(low, high)]
    # A part that is only a counted thing has its verb in the subject's part: "... and a lamp".
    subject, value = statement.subject, statement.value
    bare = touched[0][0] == counted(text, value) < value.start and touched[0][1] <= value.end + 1
    if subject and bare and 0 <= subject.span[1] <= touched[0][0]:
        low = next((start for start, end in parts if subject.span[0] < end), low)
    return min(low, touched[0][0]), max(high, touched[-1][1])


def _loose(parts: Sequence[Span], extents: Sequence[Span]) -> list[Span]:
    def free(part: Span) -> bool:
        return not any(low < part[1] and part[0] < high for low, high in extents)

    runs = [list(run) for is_free, run in groupby(parts, free) if is_free]
    return [(run[0][0], run[-1][1]) for run in runs]


def _asks(text: str, span: Span) -> bool:
    return text[span[1] - 1] in "?？"


def _stands_alone(part: Sentence, now: datetime) -> bool:
    if part.scored.score(*_APART) >= 0.6:
        return True
    if len(terms(part.text)) < 3:
        return False
    if grammar.FIRST_PERSON.search(part.text) or grammar.OPENS_CLAUSE.match(part.text):
        return True
    period = dates.resolve(part.text, now)
    return period is not None and 2 * (period.span[1] - period.span[0]) < len(part.text)


def _attached(span: Span, extents: list[Span]) -> list[Span]:
    """Loose words go with the facts before them, or else with those after."""
    if before := [high for _, high in extents if high <= span[0]]:
        return [(low, span[1] if high == max(before) else high) for low, high in extents]
    first = min(low for low, _ in extents)
    return [(span[0] if low == first else low, high) for low, high in extents]


def _facts(
    sentence: Sentence, statement: Statement, extent: Span, now: datetime
) -> list[Candidate]:
    text, tag, attribute, value = (
        sentence.text,
        statement.value,
        statement.attribute,
        statement.value.words,
    )
    around = (
        text[extent[0] : max(0, statement.among[0])],
        text[max(0, statement.among[1]) : extent[1]],
    )
    since = _since(" ".join(around), tag.mark, now)
    negated = tag.mark == "-" or (tag.mark == "<" and since is None)
    placeholder = attributes.is_placeholder(attribute, value)
    if (placeholder and not negated) or not any(map(str.isalnum, value)):
        return []
    words = value if tag.start < 0 else _item(text, statement).join(around)
    wording = _wording(sentence, statement, extent, words)
    if attribute == "marital_status" and attributes.value_key(attribute, value) == "married":
        value = grammar.language_of(value).MARRIED  # The words may name the wedding, not the state.
    revises = sentence.scored.score("revises") >= 0.6 and attribute not in _ADDED_TO
    candidate = Candidate(
        kind="fact",
        text=wording,
        span=sentence.absolute(extent),
        confidence=round(sentence.own("fact", "preference"), 3),
        valid_from=since,
        revises=revises and not tag.mark,
        attribute=attribute,
        value=None if placeholder else value,
        negated=negated,
        past=tag.mark == "<" and since is not None,
    )
    return [candidate]


def _item(text: str, statement: Statement) -> str:
    """An item of a list takes its own number along. One with none shares the list's article."""
    value, (first, last) = statement.value, statement.among
    if (first, last) == value[:2]:
        return value.words
    article = grammar.ARTICLE.match(text, first)
    own = text[max(first, counted(text, value)) : value.start]
    return (own or (article[0] if article and value.start > first else "")) + value.words


def _wording(sentence: Sentence, statement: Statement, extent: Span, words: str) -> str:
    """A card shows the words alone, so a short answer gets what its question had said."""
    subject, language = statement.subject, grammar.language_of(sentence.text + words)
    borrows = min(statement.words[0], subject.span[0] if subject else 0) < 0
    bare = not subject and grammar.is_fragment(words, statement.value.words)
    if borrows or (bare and sentence.window.answers):
        if statement.value.start < 0 and statement.value.mark:
            words = language.DENIED.format(value=words)
        return attributes.labelled(
            statement.attribute, words, subject and subject.name, sentence.text + words
        )
    if subject and subject.span[1] <= extent[0]:
        return grammar.glued(sentence.text[slice(*subject.span)], words)
    return words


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
