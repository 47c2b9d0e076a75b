"""The arm of meaning and words: how well each claim, read in its conversation, fits a question.

Scores are absolute, so those of two views can be compared, and a poor best match stays poor.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .index import Floats, Index, Mask, is_character, with_characters
from .phrases import FUNCTION_CHARACTERS

SAME_TURN, TURN_BEFORE, NEARBY, SAME_SITTING = 0.85, 0.55, 0.35, 0.15
"""What a word counts for where it is only near the claim, and not in it."""
OWN, ANSWERED = 0.45, 0.3
"""What a claim's own cosine counts for beside its turn's, and that of the question before."""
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
    sitting: Floats | float = 0.0
    """The best of its whole conversation."""


def weighed(words: Iterable[str], share: float = 1.0) -> dict[str, float]:
    return {
        word: share * (CHARACTER if is_character(word) else 1.0)
        for word in with_characters(words)
        if word not in FUNCTION_CHARACTERS
    }


def look_up(index: Index, words: Mapping[str, float], readable: Mask) -> dict[str, Word]:
    """Each word with its weight by rarity among this user's readable claims."""
    total, counts = index.total or int(np.count_nonzero(readable)), index.counts or {}
    found: dict[str, Word] = {}
    for word, share in words.items():
        rows = index.rows_with(word)
        rows = rows[readable[rows]]
        found[word] = Word(share * rarity(counts.get(word, len(rows)), total), rows)
    return found


def rarity(count: int, total: int) -> float:
    """About 1 for a word that no claim has, and less the more of them have it."""
    total += _UNSEEN_CLAIMS
    return math.log(1 + total / (count + 1)) / math.log(total)


def by_words(index: Index, words: Iterable[Word], lends: Mask) -> Fit:
    """The summed weight of the words that each claim has, or has nearby."""
    found = sorted((word for word in words if len(word.rows)), key=lambda word: -word.weight)
    found = found[:_MOST_WORDS]
    turn, size = index.claims["turn"], index.claims.size
    if not found:
        return Fit(np.zeros(size), np.zeros(size))
    weights = np.array([word.weight for word in found], np.float32)
    rows = np.concatenate([word.rows for word in found])
    which = np.repeat(np.arange(len(found)), [len(word.rows) for word in found])
    lent = lends[rows]
    word, at, asked = which[lent], turn[rows[lent]], index.claims["asks"][rows[lent]]
    before, after, sitting = (index.turns[name] for name in ("before", "after", "sitting"))
    reach = np.zeros((len(found), index.turns.size), np.float32)
    reach[word, sitting[at]] = SAME_SITTING
    reach = reach.take(sitting, axis=1)
    # Weakest first, so that each turn keeps the most that any place gives it.
    for near in (before[before[at]], before[at], after[after[at]]):
        reach[word, near] = NEARBY
    reach[word, after[at]] = TURN_BEFORE
    reach[word[asked], after[at[asked]]] = SAME_TURN
    reach[word, at] = SAME_TURN
    lacking = np.bincount(rows, weights[which] * (1 - reach[which, turn[rows]]), size)
    around = (reach * weights[:, None]).sum(axis=0)
    own = np.bincount(rows, weights[which], size).astype(np.float64, copy=False)
    return Fit(own, around[turn] + lacking)


def by_meaning(index: Index, own: Floats, lends: Mask) -> Fit:
    """Each claim's `own` cosine, blended with its turn's best and that of the question before."""
    turn, asks = index.claims["turn"], index.claims["asks"]
    lent = own * lends
    best = best_by(turn, lent, index.turns.size)
    asked = best_by(turn[asks], lent[asks], index.turns.size)[index.turns["before"]]
    near = OWN * own + (1 - OWN) * np.maximum(best[turn], own) + ANSWERED * asked[turn]
    sitting = index.turns["sitting"]
    return Fit(own, near, best_by(sitting, best, index.turns.size)[sitting][turn])


def best_by(groups: NDArray[np.intp], values: Floats, count: int) -> Floats:
    """The greatest value of each group, and at least 0."""
    best = np.zeros(count, values.dtype)
    np.maximum.at(best, groups, values)
    return best
