"""One user's claims as arrays: a row for each claim, and a row for each turn that has claims."""

import re
from array import array
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..language.skills.tools import family_of
from ..language.text.terms import HAN

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

KINDS = ("episode", "fact", "preference", "policy", "skill")
EPISODE, FACT, PREFERENCE, POLICY, SKILL = range(5)
NO_TURN = 0
"""Turn 0 has no claims. It stands for a missing neighbour."""

_HAN = re.compile(f"[{HAN}]")


class Standing(IntEnum):
    HIDDEN = 0
    CONTEXT = 1
    """Its words may be shown, but it is no lasting memory: a question, say."""
    SUPERSEDED = 2
    ACTIVE = 3


_CLAIM_COLUMNS = {
    "turn": np.intp,
    "speaker": np.int32,
    "scope": np.int32,
    "kind": np.int8,
    "said": np.float64,
    "happened": np.float64,
    "start": np.float64,
    "end": np.float64,
    "ends_on_time": np.bool_,
    "dated": np.bool_,
    "asks": np.bool_,
    "instructs": np.bool_,
    "negated": np.bool_,
    "standing": np.int8,
    "lends": np.bool_,
}
_TURN_COLUMNS = {"before": np.intp, "after": np.intp, "sitting": np.intp, "place": np.float32}
"""A sitting is one conversation, named by its first turn. `place` counts from 0 within it."""


class Table:
    """Columns that grow together. `table[name]` is the filled part of one, and can be written."""

    def __init__(self, columns: dict[str, Any]) -> None:
        self._columns = {name: np.zeros(0, dtype) for name, dtype in columns.items()}
        self._room = self.size = 0

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: self.size]

    def grow(self, size: int) -> None:
        """New rows are zeros."""
        if size > self._room:
            self._room = max(size, self._room + self._room // 4 + 16)
            for name, old in self._columns.items():
                self._columns[name] = np.zeros((self._room, *old.shape[1:]), old.dtype)
                self._columns[name][: self.size] = old[: self.size]
        self.size = size

    def write(self, rows: list[int], records: list[dict[str, Any]]) -> None:
        for name in records[0] if records else ():
            self._columns[name][rows] = [record[name] for record in records]


class Index:
    def __init__(self, total: int | None = None, counts: Mapping[str, int] | None = None) -> None:
        """An index of some of a user's claims is told how many there are, and have each word."""
        self.total, self.counts = total, counts
        self.claims = Table(_CLAIM_COLUMNS)
        self.turns = Table(_TURN_COLUMNS)
        self.turns.grow(NO_TURN + 1)
        self._postings: dict[str, array[int]] = {}

    def add_words(self, row: int, words: Iterable[str]) -> None:
        for word in set(words):
            if (rows := self._postings.get(word)) is None:
                rows = self._postings[word] = array("i")
            rows.append(row)

    def count(self, word: str) -> int:
        return (
            len(self._postings.get(word, ())) if self.counts is None else self.counts.get(word, 0)
        )

    def rows_with(self, word: str) -> NDArray[np.intp]:
        return np.array(self._postings.get(word, ()), dtype=np.intp)

    def having(self, words: Iterable[str]) -> Mask:
        """The claims that have any of the words."""
        found = np.zeros(self.claims.size, np.bool_)
        for word in words:
            found[self.rows_with(word)] = True
        return found


def tool_tag(tool: str) -> str:
    """The term under which skills are indexed: one for all the tools that do one job."""
    return f"tool {family_of(tool) or tool.casefold()}"


def with_characters(words: Iterable[str]) -> list[str]:
    """The terms, with 08 as 8, then the characters of Chinese ones: many words are just one."""
    listed = [word.lstrip("0") or "0" if word.isdigit() else word for word in words]
    return listed + _HAN.findall("".join(listed))


def is_character(word: str) -> bool:
    return _HAN.fullmatch(word) is not None
