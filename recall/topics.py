"""What the conversation is about, in a few phrases taken from words that may be shown."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from ..language.languages import english
from ..language.text.terms import HAN, terms
from . import areas, phrases

MOST_TOPICS = 3
NAME, THING, AGAIN = 0.5, 0.25, 0.25
"""What it adds to be a name, to belong to an area of life, and to be in one more message."""

_READ_CHARS = 240
_LONGEST = 32
_MOST_WORDS = 3
_MOST_CHARACTERS = 6
_WORD = re.compile(rf"[^\W_{HAN}]+(?:[-.'’][^\W_{HAN}]+)*|[^\s{HAN}]")
_CHINESE_BREAK = re.compile(
    rf"[^{HAN}]+|{'|'.join(phrases.VAGUE_CHINESE.split())}|[{phrases.PARTICLES}]"
)
_NOUN_LEADS = frozenset(phrases.NOUN_LEADS.split())
_VAGUE = frozenset(
    terms(f"{phrases.VAGUE} {phrases.NOUN_LEADS} {' '.join(phrases.ENGLISH.months)}")
)
_POSSESSIVE = re.compile(r"['’]s$")


def topics(said: Sequence[str], recalled: Sequence[str], asked: Mapping[str, float]) -> list[str]:
    """The names and noun phrases that the query shares, or that the session comes back to.

    `asked` weighs the query's terms. The query's own words are never copied: they may be blocked.
    """
    said = [text[:_READ_CHARS] for text in said]
    seen = Counter(term for text in said for term in set(terms(text)))
    focus = {term: AGAIN * count for term, count in seen.items() if count > 1}
    for term, weight in asked.items():
        focus[term] = focus.get(term, 0.0) + weight
    scores: dict[str, float] = {}
    for at, text in enumerate((*said, *(text[:_READ_CHARS] for text in recalled))):
        for phrase in (*_noun_phrases(text), *_chinese_phrases(text, focus)):
            words = terms(phrase)
            score = max((focus.get(word, 0.0) for word in words), default=0.0)
            bonus = NAME * phrase[0].isupper() + THING * bool(areas.touched_by(words))
            # Whatever a session names may be its topic. A memory must name what the query does.
            if len(phrase) <= _LONGEST and (at < len(said) or (score and bonus)):
                scores[phrase] = score + bonus
    chosen: list[str] = []
    covered: set[str] = set()
    for phrase in sorted(scores, key=lambda phrase: -scores[phrase]):
        if covered.isdisjoint(terms(phrase)):
            chosen.append(phrase)
            covered.update(terms(phrase))
            if len(chosen) == MOST_TOPICS:
                break
    return chosen or _longest_stretch(said)


def _noun_phrases(text: str) -> Iterator[str]:
    """Names, and the words that follow an article, a possessive or a preposition."""
    run: list[str] = []
    before = "."
    for word, following in pairwise((*_WORD.findall(text), ".", ".")):
        lowered = word.lower()
        telling = word[0].isalpha() and not _VAGUE.issuperset(terms(word))
        # Every sentence opens with a capital, so there it takes two to make a name.
        capital = word[0].isupper() and (before not in ".!?:" or following[0].isupper())
        name = telling and (capital or any(map(str.isdigit, word)))
        verb = not name and (lowered in english.words.BASE_FORMS or lowered.endswith("ed"))
        if run and (verb or not telling or name != run[-1][0].isupper()):
            # A longer run has gone on into its verb.
            yield _POSSESSIVE.sub("", " ".join(run if len(run) <= _MOST_WORDS else run[:2]))
            run = []
        if telling and (run or name or before in _NOUN_LEADS or _POSSESSIVE.search(before)):
            run.append(word)
        before = lowered


def _chinese_phrases(text: str, focus: Mapping[str, float]) -> Iterator[str]:
    """Between particles, each run of pairs that are in focus or belong to an area of life."""
    for stretch in () if text.isascii() else _CHINESE_BREAK.split(text):
        pairs = map("".join, pairwise(stretch))
        for tells, group in groupby(pairs, lambda p: p in focus or bool(areas.touched_by([p]))):
            run = list(group)
            if tells and len(run) < _MOST_CHARACTERS:
                yield run[0] + "".join(pair[1] for pair in run[1:])
            elif tells:
                yield from (pair for pair in run if areas.touched_by([pair]))


def _longest_stretch(said: Sequence[str]) -> list[str]:
    """With nothing else to go by, longer words tend to be the more specific."""
    for text in said:
        words = [word for word in _WORD.findall(text) if not _VAGUE.issuperset(terms(word))]
        found = (*words, *_CHINESE_BREAK.split(text))
        if fitting := [one for one in found if 2 < len(one) <= 2 * _MOST_CHARACTERS]:
            return [max(fitting, key=len)]
    return []
