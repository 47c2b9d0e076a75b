"""What the conversation is about, in a few phrases taken from words that the card shows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ..language.terms import HAN, terms
from . import areas, phrases

MOST_TOPICS = 3
NAME, THING = 0.5, 0.25
"""What it adds to be a name, or to belong to an area of life."""

_READ_CHARS = 300
_LONGEST = 32
_MOST_WORDS = 3
_MOST_CHARACTERS = 6
_WORD = re.compile(rf"[^\W_{HAN}]+(?:[-.'’][^\W_{HAN}]+)*|[^\s{HAN}]")
_STRETCH = re.compile(f"(?:(?![{phrases.PARTICLES}])[{HAN}])+")
_NOUN_LEADS = frozenset(phrases.NOUN_LEADS.split())
_VAGUE = frozenset(terms(phrases.VAGUE))
_POSSESSIVE = re.compile(r"['’]s$")


def topics(said: Sequence[str], recalled: Sequence[str], asked: Mapping[str, float]) -> list[str]:
    """The names and noun phrases that the query shares, or that the shown text comes back to.

    `asked` weighs the query's terms. The query's own words are never copied: they may be blocked.
    """
    texts = [text[:_READ_CHARS] for text in (*reversed(said), *recalled)]
    seen = Counter(term for text in texts[: len(said)] for term in set(terms(text)))
    focus = {term: 0.25 * count for term, count in seen.items() if count > 1}
    for term, weight in asked.items():
        focus[term] = focus.get(term, 0.0) + weight
    scores: dict[str, float] = {}
    for at, text in enumerate(texts):
        for phrase in (*_noun_phrases(text), *_chinese_phrases(text, focus)):
            words = terms(phrase)
            score = max((focus.get(word, 0.0) for word in words), default=0.0)
            # Whatever a session names is among its topics. A memory must match the query.
            if words and len(phrase) <= _LONGEST and (score or at < len(said)):
                bonus = NAME * phrase[0].isupper() + THING * bool(areas.touched_by(words))
                scores[phrase] = score + bonus
    chosen: list[str] = []
    covered: set[str] = set()
    for phrase in sorted(scores, key=lambda phrase: -scores[phrase]):
        if covered.isdisjoint(terms(phrase)) and (scores[phrase] or not chosen):
            chosen.append(phrase)
            covered.update(terms(phrase))
            if len(chosen) == MOST_TOPICS:
                break
    return chosen


def _noun_phrases(text: str) -> Iterator[str]:
    """Names, and the words that follow an article, a possessive or a preposition."""
    run: list[str] = []
    before = "."
    for word, following in pairwise((*_WORD.findall(text), ".", ".")):
        lowered = word.lower()
        telling = word[0].isalpha() and not (
            lowered in _NOUN_LEADS or _VAGUE.issuperset(terms(word))
        )
        # Every sentence opens with a capital, so there it takes two to make a name.
        capital = word[0].isupper() and (before not in ".!?:" or following[0].isupper())
        name = telling and (capital or any(map(str.isdigit, word)))
        if run and not (telling and len(run) < _MOST_WORDS and name == run[-1][0].isupper()):
            yield _POSSESSIVE.sub("", " ".join(run))
            run = []
        if telling and (run or name or before in _NOUN_LEADS or _POSSESSIVE.search(before)):
            run.append(word)
        before = lowered


def _chinese_phrases(text: str, focus: Mapping[str, float]) -> Iterator[str]:
    """Between particles: a short stretch whole, or else the pairs of it that stand out."""
    for stretch in _STRETCH.findall(text):
        pairs = [stretch[at : at + 2] for at in range(len(stretch) - 1)]
        telling = [p not in _VAGUE and bool(p in focus or areas.touched_by([p])) for p in pairs]
        start = None
        for at, tells in enumerate((*telling, False)):
            if tells and start is None:
                start = at
            elif not tells and start is not None:
                run, start = stretch[start : at + 1], None
                if len(run) <= _MOST_CHARACTERS:
                    yield run
                else:
                    yield from (p for p in pairs if p in run and areas.touched_by([p]))
        if 2 <= len(stretch) <= 4 and not any(telling) and _VAGUE.isdisjoint(pairs):
            yield stretch
