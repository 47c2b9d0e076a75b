"""Find concepts in text by the words that name them, in any language."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ...schemas.base import Span


class Hit(NamedTuple):
    concept: str
    span: Span


class Lexicon:
    """Built from tables that map a concept to its words, separated by commas."""

    def __init__(self, *tables: Mapping[str, str]) -> None:
        self._concepts = {
            word.strip(): concept
            for table in tables
            for concept, words in table.items()
            for word in words.split(",")
        }

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        words = sorted(self._concepts, key=len, reverse=True)
        latin = "|".join(re.escape(word) for word in words if word.isascii()) or "(?!)"
        other = "|".join(re.escape(word) for word in words if not word.isascii()) or "(?!)"
        return re.compile(rf"(?<![a-z])({latin})(?:e?s)?(?![a-z])|({other})", re.I | re.ASCII)

    def find(self, text: str) -> list[Hit]:
        """The longest word at each place, in order. English words match in the plural too."""
        return [
            Hit(self._concepts[word.lower()], match.span())
            for match in self._pattern.finditer(text)
            if (word := match[1] or match[2])
        ]

    def concepts(self, text: str) -> list[str]:
        return list(dict.fromkeys(hit.concept for hit in self.find(text)))


def without(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with each of the spans, which may overlap, replaced by the filler."""
    pieces: list[str] = []
    reached = 0
    for start, end in sorted(spans):
        if start >= reached:
            pieces += text[reached:start], filler
        reached = max(reached, end)
    return "".join(pieces) + text[reached:]


def any_of(*patterns: str) -> re.Pattern[str]:
    """One pattern, blind to case, from those of each language."""
    return re.compile("|".join(patterns), re.IGNORECASE)
