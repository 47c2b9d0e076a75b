"""A window as the arrays that the networks take: one row for each token, and for each nearby text.

The shipped weights depend on every number here, so a change needs `python -m training`.
"""

import re
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...schemas.base import Span
from ..languages import HAN
from .encoder import Encoder, Floats
from .window import VOICES, Nearby, Window

Ints = NDArray[np.int64]

ROLES = ("user", "assistant", "tool")
# A row's kind: the sentence by its role, a claim, the previous sentence, or a nearby text.
CLAIM = len(ROLES)
PREVIOUS = CLAIM + 1
NEARBY = PREVIOUS + len(VOICES)
_RANKS = 4
KINDS = NEARBY + len(VOICES) * _RANKS
SHAPES = 17

_PREVIOUS_TOKENS = 20
_CACHED_TOKENS = 6000
_COMPOUND = r"[A-Za-z0-9]++(?:-[A-Za-z0-9]++)++"
_UNIT = re.compile(rf"([{HAN}])|{_COMPOUND}|\d+(?:[.,:/]\d+)*|[^\W\d_{HAN}]+|['’][a-z]{{1,2}}\b|\S")


class Piece(NamedTuple):
    """One text, encoded."""

    vector: Floats
    rows: Floats
    """For each token, its vector out of context and then in context."""
    mean: Floats
    offsets: list[Span]


class Inputs(NamedTuple):
    rows: Floats
    kinds: Ints
    offsets: list[Span]
    """The characters of each row of the sentence, and then of the previous one. Those of the
    previous sentence count back from its end, so they are negative."""


class Units(NamedTuple):
    """Words, marks and single Chinese characters: a value may begin inside a Chinese token."""

    spans: list[Span]
    rows: Ints
    shapes: Ints


def pieces(encoder: Encoder, texts: Iterable[str]) -> dict[str, Piece]:
    distinct = list(dict.fromkeys(texts))
    found: dict[str, Piece] = {}
    for index, one in encoder.stream(distinct):
        rows = np.concatenate([encoder.words(one.ids), one.tokens], axis=1)
        found[distinct[index]] = Piece(one.vector, rows, rows.mean(axis=0), one.offsets)
    return found


class PieceCache:
    """Keeps the latest texts, since each is needed again as the context of the next few."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, Piece] = OrderedDict()

    def get(self, texts: Sequence[str]) -> dict[str, Piece]:
        with self._lock:
            known = {text: self._kept[text] for text in texts if text in self._kept}
        known |= pieces(self._encoder, (text for text in texts if text not in known))
        with self._lock:
            for text in texts:
                self._kept[text] = known[text]
                self._kept.move_to_end(text)
            tokens = sum(len(piece.rows) for piece in self._kept.values())
            while tokens > _CACHED_TOKENS:
                tokens -= len(self._kept.popitem(last=False)[1].rows)
        return known

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()


def inputs(window: Window, known: Mapping[str, Piece], claim: str | None = None) -> Inputs:
    own = known[window.text]
    blocks, offsets = [(own.rows, ROLES.index(window.role))], list(own.offsets)
    if window.previous:
        before, back = known[window.previous_text], len(window.previous_text) + 1
        first = max(1, len(before.rows) - _PREVIOUS_TOKENS - 1)
        blocks.append((before.rows[first:], PREVIOUS + VOICES.index(window.previous.voice)))
        offsets += [(start - back, end - back) for start, end in before.offsets[first:-1]]
    if claim:
        blocks.append((known[claim].rows[1:], CLAIM))
    ranks = {"message": 0, "later": 0, "turn": 0}
    for (voice, _), mean in zip(window.around, _means(window.around, known), strict=True):
        group = voice if voice in ranks else "turn"
        rank, ranks[group] = min(ranks[group], _RANKS - 1), ranks[group] + 1
        blocks.append((mean[None], NEARBY + VOICES.index(voice) * _RANKS + rank))
    kinds = np.array([kind for rows, kind in blocks for _ in range(len(rows))], dtype=np.int64)
    return Inputs(np.concatenate([rows for rows, _ in blocks]), kinds, offsets)


def _means(around: Sequence[Nearby], known: Mapping[str, Piece]) -> list[Floats]:
    means = [[known[text].mean for text in one.sentences] for one in around]
    return [sum(rest, one) / np.float32(1 + len(rest)) if rest else one for one, *rest in means]


def units(window: Window, offsets: list[Span]) -> Units:
    """Those of the previous sentence come first. Each is read from the token it begins in."""
    # A lone word-start mark has the characters of the token after it, which overwrites it here.
    row_at = {at: row for row, span in enumerate(offsets) for at in range(*span)}
    back = len(window.previous_text) + 1
    spans, rows, shapes = [], [], []
    for found in _UNIT.finditer(f"{window.previous_text}\n{window.text}"):
        start, end = found.start() - back, found.end() - back
        if (row := row_at.get(start)) is not None:
            low, high = offsets[row]
            spans.append((start, end))
            rows.append(row)
            shapes.append(1 + 4 * min(3, start - low) + min(3, high - end) if found[1] else 0)
    return Units(spans, np.array(rows, dtype=np.int64), np.array(shapes, dtype=np.int64))
