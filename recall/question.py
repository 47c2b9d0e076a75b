"""What a query asks for, read once for all three arms."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from ..language.facts import attributes
from ..language.model.encoder import Encoder
from ..language.model.query import understand_query
from ..language.text.terms import HAN, terms
from ..language.time.asked import period_asked
from ..language.time.dates import Period, resolve
from ..language.time.words import simplified
from . import areas, phrases
from .index import Floats
from .search import weighed

_READ_CHARS = 2000
"""Of a longer query, the two ends are read for dates and cues: that is where the asking is."""
_SURE = 0.3
_MOST_PARTS = 2
BORROWED = 0.4
_BORROWED_CHARS = 160
_MOST_ASKS = 6

_HAN = re.compile(f"[{HAN}]")
_SENTENCE = re.compile(r".+?(?:[.!?]+(?=\s)|[。！？]+|$)", re.DOTALL)
_REFERS_BACK = re.compile(phrases.REFERS_BACK, re.IGNORECASE)
_PLEASANTRY = re.compile(phrases.PLEASANTRY, re.IGNORECASE)
_PROFILE = re.compile(phrases.PROFILE, re.IGNORECASE)
_LEAD_IN = re.compile(r"^.*(?:：|: )", re.DOTALL)
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_ADVICE, _EARLIER, _PAST_TENSE, _PRESENT, _LATELY, _WHEN, _FIRST_PERSON = (
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        phrases.ADVICE,
        phrases.EARLIER,
        phrases.PAST_TENSE,
        phrases.PRESENT,
        phrases.LATELY,
        phrases.WHEN,
        phrases.FIRST_PERSON,
    )
)


class Question(NamedTuple):
    text: str
    words: dict[str, float]
    """Its terms, less the names of speakers, each with what it counts for."""
    idle: bool
    """It is only a greeting or thanks."""
    profile: bool
    """It asks for all that is known of the user."""
    vector: Floats
    asks: dict[str, float]
    """The attributes and relations that it asks for, by family, with how surely."""
    areas: set[str]
    """The areas of life that its words belong to."""
    speakers: list[str]
    period: Period | None
    earlier: bool
    """It asks about the past in so many words."""
    only_time: bool
    """It asks for whatever happened in its period."""
    seeks_advice: bool
    """It asks for advice or for something to be done, and not about what is remembered."""
    past_tense: bool
    lately: bool
    when: bool
    first_person: bool

    @property
    def about_others(self) -> bool:
        """It names a speaker, and not the one who asks."""
        return bool(self.speakers) and not self.first_person


def read_question(query: str, encoder: Encoder, speakers: Iterable[str], now: datetime) -> Question:
    half = _READ_CHARS // 2
    text = query if len(query) <= _READ_CHARS else f"{query[:half]} {query[-half:]}"
    middle = "" if text is query else query[half:-half]
    lowered = text.lower()
    found = ((_place_of(name, lowered), name) for name in speakers)
    named = [name for place, name in sorted(found) if place >= 0]
    bare = _without(named, text)
    understood = understand_query(encoder, bare)
    asks: dict[str, float] = {}
    for name, sure in understood.asks.items():
        if sure >= max(_SURE, asks.get(family := attributes.family(name), 0.0)):
            asks[family] = sure
    present = _PRESENT.search(text) is not None
    past_tense = _PAST_TENSE.search(text) is not None and not present
    lately = _LATELY.search(text) is not None
    period = period_asked(text, now)
    idle = _PLEASANTRY.fullmatch(text) is not None
    words = {} if idle else weighed(terms(f"{_LATELY.sub(' ', bare)} {middle}") or terms(text))
    return Question(
        text=text,
        words=words,
        idle=idle,
        profile=_PROFILE.search(text) is not None,
        vector=understood.vector,
        asks=dict(sorted(asks.items(), key=lambda ask: -ask[1])[:_MOST_ASKS]),
        areas=areas.touched_by(words),
        speakers=named,
        period=period,
        earlier=_EARLIER.search(text) is not None and not present,
        only_time=period is not None and _only_time(text, period),
        seeks_advice=bool(_ADVICE.search(text)) and not (period and _looks_back(text, now)),
        past_tense=past_tense,
        lately=lately,
        when=_WHEN.search(text) is not None,
        first_person=_FIRST_PERSON.search(text) is not None,
    )


def in_context(question: Question, said: list[str]) -> Question:
    """A follow-up, such as "Where does she live?", borrows the words of the last messages."""
    if not said or question.speakers or (question.words and not _REFERS_BACK.search(question.text)):
        return question
    words = terms(" ".join(text[-_BORROWED_CHARS:] for text in said))
    return question._replace(words=weighed(words, BORROWED) | question.words, idle=False)


def _looks_back(text: str, now: datetime) -> bool:
    """Whether the time that it names can only be past: "yesterday", but not "on Sunday"."""
    ahead = resolve(text, now, prefer="future")
    return ahead is not None and ahead.end <= now


def _only_time(text: str, period: Period) -> bool:
    rest = simplified(f"{text[: period.span[0]]} {text[period.span[1] :]}")
    rest = re.sub(phrases.HAPPENINGS, " ", rest, flags=re.IGNORECASE)
    return not any(word for word in weighed(terms(rest)) if len(word) == 1 or word.isascii())


def parts_of(query: str) -> list[str]:
    """The questions within a longer message, last first. Each is also searched for by itself."""
    sentences = [found.strip() for found in _SENTENCE.findall(query[-_READ_CHARS:].strip())]
    asking = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
    wanted = [_LEAD_IN.sub("", one) for one in (asking or sentences[-1:])]
    parts = [part for part in reversed(wanted) if terms(part)]
    return parts[:_MOST_PARTS] if len(sentences) > 1 else []


def phrases_for(query: str) -> phrases.Phrases:
    """Chinese, when the query has at least as many characters of it as words of English."""
    han = 0 if query.isascii() else len(_HAN.findall(query))
    return phrases.CHINESE if han and han >= len(_LATIN_WORD.findall(query)) else phrases.ENGLISH


def _calling(name: str) -> re.Pattern[str]:
    """A speaker's name, or its first word, with any possessive ending."""
    forms = "|".join(map(re.escape, dict.fromkeys([name, *name.split()[:1]])))
    letter = rf"[^\W{HAN}]"
    return re.compile(rf"(?<!{letter})(?:{forms})(['’]s?)?(?!{letter})", re.IGNORECASE)


def _place_of(name: str, lowered: str) -> int:
    first = name.lower().split()[:1]
    match = _calling(name).search(lowered) if first and first[0] in lowered else None
    return match.start() if match else -1


def _without(speakers: list[str], text: str) -> str:
    """People say "I" of themselves. Their name is in what others say to them, so it misleads."""
    for name in speakers:
        own = ("我", "我") if _HAN.search(name) else ("I", "my")
        text = _calling(name).sub(lambda match, own=own: own[bool(match[1])], text)
    return text
