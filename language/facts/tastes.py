"""What a preference is about, apart from how it is put."""

import re

from ..languages import chinese, english
from ..text.terms import folded, terms

en, zh = english.tastes, chinese.tastes

_LANGUAGES = (en, zh)
_MANNER = re.compile("|".join(language.MANNER for language in _LANGUAGES))
_FORBIDS = re.compile("|".join(language.FORBIDS for language in _LANGUAGES))
_RANKS = re.compile("|".join(language.RANKS for language in _LANGUAGES))
_SIDES = {
    word: (choice, side)
    for language in _LANGUAGES
    for choice, sides in enumerate(language.CHOICES)
    for side, words in enumerate(sides.split(" | "))
    for word in words.split(", ")
}
_OPTION = re.compile(
    "|".join(
        rf"(?<![a-z]){re.escape(word)}(?![a-z])" if word.isascii() else word
        for word in sorted(_SIDES, key=lambda word: (-len(word), word))
    )
)
_SIDE = re.compile(rf"{en.BEFORE_SIDE}(?:{_OPTION.pattern})(?:{en.AFTER_SIDE}|{zh.AFTER_SIDE})?")
"""A side with the words that only colour it: "full paragraphs", "casual and chatty"."""
_ANY_ANSWER = re.compile(zh.ANY_ANSWER.replace(" ", "|"))
_ANSWER_TERMS = frozenset(terms(en.ANY_ANSWER))
OPTION_TERMS = frozenset(term for word in _SIDES for term in terms(word))


def gist(text: str) -> frozenset[str]:
    return frozenset(terms(_MANNER.sub(" ", folded(text))))


def is_general(text: str) -> bool:
    """Whether it says how to answer anything at all, and no more than which side it takes."""
    rest = _ANY_ANSWER.sub(" ", _MANNER.sub(" ", _SIDE.sub(" ", folded(text))))
    return not any(len(term) > 1 for term in set(terms(rest)) - _ANSWER_TERMS)


def forbids(text: str) -> bool:
    return bool(_FORBIDS.search(folded(text)))


def ranks(text: str) -> bool:
    """Whether it puts one thing above the rest, as "prefer" does and "like" does not."""
    return bool(_RANKS.search(folded(text)))


def without_options(text: str) -> str:
    return _OPTION.sub(" ", folded(text))


def options(text: str) -> dict[int, frozenset[int]]:
    """For each either-or choice that the text touches, the sides that it names."""
    found: dict[int, frozenset[int]] = {}
    for word in _OPTION.findall(folded(text)):
        choice, side = _SIDES[word]
        found[choice] = found.get(choice, frozenset()) | {side}
    return found
