"""A tenant's own attributes: one name for each, and facts from the sentences that state them."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ...schemas.base import overlap
from ...schemas.errors import InvalidInputError
from ...schemas.event import Event
from ...schemas.findings import Candidate, Extraction
from ...schemas.tenant import Attribute
from ..extract.literal import doubt
from ..facts import attributes
from ..facts.references import speaker_of
from ..languages import HAN, LANGUAGES
from ..text import grammar
from ..text.lexicon import any_of

_ONE_WORD = re.compile(rf"[^\W\d_{HAN}]{{1,20}}|[{HAN}]{{1,4}}|[$£€¥]?\d[\d,.]*[%k万]?")
_NOT_A_VALUE = any_of(*(one.statements.NOT_A_VALUE for one in LANGUAGES))
_LIST_GAP = any_of(*(one.statements.LIST_GAP for one in LANGUAGES))
_ARTICLE = any_of(r"^(?:an?|the) ")
_BREAK = re.compile(r"[,;:](?!\d)|[，；：?？]")
_MOST_WORDS, _MOST_HAN = 6, 12
_DOUBTFUL = 0.5
_SURE = 0.8


def check(declared: Mapping[str, Attribute]) -> None:
    """Refuse two attributes that are one to the reader, such as `employer` and `workplace`."""
    taken: dict[str, tuple[str, str]] = {}
    for name, attribute in declared.items():
        for word in (name, *attribute.synonyms):
            alike = (one for one in taken.values() if _is_same_word(one[1], word))
            other, said = next(alike, None) or taken.get(attributes.family(word), (name, word))
            taken[attributes.family(word)] = taken[word] = other, word
            if other != name:
                raise InvalidInputError(
                    f"attributes.{name}: {word!r} and {said!r}, of attributes.{other}, are one "
                    f"attribute to memweir ({attributes.family(word)}). Keep one of them."
                )


def _is_same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short[:1].lower() == long[:1].lower() and bool(_named((short,)).fullmatch(long))


def _spelling(word: str) -> str:
    """A pattern for a word, with any separators and as a plural too."""
    parts = [re.escape(part) for part in re.split(r"[\s_-]+", word.strip("_- "))]
    return r"[\s_-]?".join(parts) + ("(?:e?s)?" if word.isascii() else "")


@lru_cache(maxsize=1024)
def _named(words: tuple[str, ...]) -> re.Pattern[str]:
    spellings = "|".join(map(_spelling, sorted(words, key=len, reverse=True)))
    return any_of(rf"(?<![a-z])(?:{spellings})(?![a-z])")


@lru_cache(maxsize=1024)
def _forms(words: tuple[str, ...]) -> list[re.Pattern[str]]:
    name = f"(?:{_named(words).pattern})"
    return [
        any_of(form.replace("NAME", name)) for one in LANGUAGES for form in one.statements.FORMS
    ]


class Vocabulary:
    def __init__(self, declared: Mapping[str, Attribute]) -> None:
        self._many = {name: one.many for name, one in declared.items()}
        self._words = {name: (name, *one.synonyms) for name, one in declared.items()}

    def applied(self, read: Extraction, event: Event) -> list[Candidate]:
        claims = [self._renamed(one, event) for one in read.candidates]
        if event.role != "user" or event.corrects:
            return claims
        for sentence in read.candidates:
            if sentence.kind != "episode" or sentence.proposer != "local" or sentence.acts:
                continue
            stated = list(self._stated(sentence, read, event))
            found = [one for one in claims if _is_rival(one, sentence)] if stated else []
            if stated and not _agree(found, stated, read):
                at = claims.index(sentence)
                claims = [one for one in (*claims[:at], *stated, *claims[at:]) if one not in found]
            if stated:
                # Its facts say exactly what ends, where an act might end every value.
                ends = [c for c in claims if c.acts == "over" and overlap(c.span, sentence.span)]
                claims = [one for one in claims if one not in ends]
        return claims

    def _renamed(self, claim: Candidate, event: Event) -> Candidate:
        if claim.kind != "fact" or not claim.attribute:
            return claim
        family = attributes.family(claim.attribute)
        said = (event.text or "")[slice(*claim.span)] if claim.span else ""
        for name, words in self._words.items():
            called = _named(words).search(said)
            fits = family == attributes.family(name) or _named(words).fullmatch(claim.attribute)
            # The reader gives `works_at` for "I work at X", which names no synonym "company".
            if fits or (called and family == attributes.family(called[0])):
                many = self._many[name]
                return claim.having(
                    attribute=name,
                    many=many,
                    called=called[0] if called else None,
                    revises=claim.revises and not many,
                )
        return claim

    def _stated(self, sentence: Candidate, read: Extraction, event: Event) -> Iterator[Candidate]:
        """The facts of a sentence that says no more than "my ATTRIBUTE is VALUE"."""
        clauses = [read.clauses[at] for at in sentence.clauses]
        if not clauses or any(doubt(one) >= _DOUBTFUL for one in clauses):
            return
        words = sentence.text.strip().rstrip(".!。！")
        for name, spellings in self._words.items():
            forms = _forms(spellings) if _named(spellings).search(words) else ()
            if not (found := next(filter(None, (form.fullmatch(words) for form in forms)), None)):
                continue
            parts, many = found.groupdict(), self._many[name]
            values = _LIST_GAP.split(parts["value"]) if many else [parts["value"]]
            values = [_ARTICLE.sub("", value.strip()) for value in values]
            if not all(map(_is_value, values)):
                continue
            for value in values:
                yield Candidate(
                    kind="fact",
                    text=sentence.text,
                    span=sentence.span,
                    clauses=sentence.clauses,
                    vector=sentence.vector,
                    valid_to=event.expires,
                    subject=parts.get("owner") or speaker_of(event),
                    attribute=name,
                    value=value,
                    negated=bool(parts.get("not")),
                    many=many,
                    bare=len(clauses) == len(values) == 1 and bool(_ONE_WORD.fullmatch(value)),
                )
            return


def _is_value(words: str) -> bool:
    han = len(re.findall(f"[{HAN}]", words))
    fits = 0 < len(words.split()) <= _MOST_WORDS and han <= _MOST_HAN
    clean = not (_BREAK.search(words) or _NOT_A_VALUE.search(words) or grammar.JOINER.search(words))
    return fits and clean and any(map(str.isalnum, words))


def _is_rival(claim: Candidate, sentence: Candidate) -> bool:
    """Whether it is the reader's own account of the sentence."""
    lasting = claim.kind in ("fact", "preference") and not claim.acts
    return lasting and claim.proposer == "local" and overlap(claim.span, sentence.span)


def _agree(found: list[Candidate], stated: list[Candidate], read: Extraction) -> bool:
    """The reader's facts stay where they are sure and whole: they also know when it began."""
    return len(found) == len(stated) and all(
        (one.kind, one.attribute) == ("fact", stated[0].attribute)
        and min(one.confidence, one.verified or 0) >= _SURE
        and all(read.clauses[at].scores.get("directive", 0) < 0.1 for at in one.clauses)
        for one in found
    )
