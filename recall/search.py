"""The arm of meaning and words: how well each claim, read in its conversation, fits a question.

Scores are absolute, so those of two views can be compared, and a poor best match stays poor.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .index import NO_TURN, Floats, Index, Mask, is_character, with_characters
from .phrases import FUNCTION_CHARACTERS

SAME_TURN, TURN_BEFORE, TURN_AFTER, TWO_AWAY, SAME_SITTING = 0.7, 0.5, 0.3, 0.3, 0.15
"""What a word counts for where it is only near the claim, and not in it."""
CHARACTER = 0.3
"""What one Chinese character counts for beside a pair."""

_MOST_WORDS = 64
_UNSEEN_CLAIMS = 50
"""Added to the count of claims, so that a word of a tiny history still counts as rare."""


class Word(NamedTuple):
    weight: float
    rows: NDArray[np.intp]


class Fit(NamedTuple):
    own: Floats
    """What the claim has itself."""
    near: Floats
    """The same, with what it gains from the words around it."""


def weighed(words: Iterable[str], share: float = 1.0) -> dict[str, float]:
    return {
        word: share * (CHARACTER if is_character(word) else 1.0)
        for word in with_characters(words)
        if word not in FUNCTION_CHARACTERS
    }


def look_up(index: Index, words: Mapping[str, float], readable: Mask) -> dict[str, Word]:
    """Each word with its weight by rarity among this user's readable claims."""
    total = int(np.count_nonzero(readable)) + _UNSEEN_CLAIMS
    found: dict[str, Word] = {}
    for word, share in words.items():
        rows = index.rows_with(word)
        rows = rows[readable[rows]]
        found[word] = Word(share * math.log(1 + total / (len(rows) + 1)) / math.log(total), rows)
    return found


def by_words(index: Index, words: Iterable[Word], lends: Mask) -> Fit:
    """The summed weight of the words that each claim has, or has nearby."""
    found = sorted((word for word in words if len(word.rows)), key=lambda word: -word.weight)
    found = found[:_MOST_WORDS]
    turn, size = index.claims["turn"], index.claims.size
    if not found:
        return Fit(np.zeros(size, np.float32), np.zeros(size, np.float32))
    weights = np.array([word.weight for word in found], np.float32)
    rows = np.concatenate([word.rows for word in found])
    which = np.repeat(np.arange(len(found)), [len(word.rows) for word in found])
    word, at = which[lends[rows]], turn[rows[lends[rows]]]
    before, after, sitting = (index.turns[name] for name in ("before", "after", "sitting"))
    reach = np.zeros((len(found), index.turns.size), np.float32)
    reach[word, sitting[at]] = SAME_SITTING
    reach = reach[:, sitting]
    # Weakest first, so that each turn keeps the most that any place gives it.
    reach[word, after[after[at]]] = TWO_AWAY
    reach[word, before[at]] = TURN_AFTER
    reach[word, after[at]] = TURN_BEFORE
    reach[word, at] = SAME_TURN
    own = np.bincount(rows, weights[which], size)
    lacking = np.bincount(rows, weights[which] * (1 - reach[which, turn[rows]]), size)
    near = (reach * weights[:, None]).sum(axis=0)[turn] + lacking
    return Fit(own.astype(np.float32), near.astype(np.float32))


def by_meaning(index: Index, vector: Floats, lends: Mask) -> Fit:
    """Each claim's cosine, and the best cosines of its turn and the turns beside it, blended."""
    own, turn = index.cosines(vector), index.claims["turn"]
    best = np.zeros(index.turns.size, np.float32)
    np.maximum.at(best, turn, own * lends)
    best[NO_TURN] = 0
    beside = np.maximum(best[index.turns["before"]], 0.8 * best[index.turns["after"]])
    around = 0.3 * np.maximum(best[turn], own) + 0.2 * np.maximum(beside[turn], 0.5 * own)
    return Fit(own, 0.5 * own + around)
