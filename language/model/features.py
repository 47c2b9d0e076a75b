"""What the heads see of a sentence: its units, their vectors, and their hashed spellings.

A unit is a word, a mark or one Chinese character: a value may begin inside a Chinese token.
The shipped weights depend on every number here, so a change needs `python -m training`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ...schemas.base import Span
from ..text.terms import HAN
from .encoder import Encoded, Encoder, Floats

SPELLINGS = 1 << 15
SHAPES = 64
"""The first rows of the table of spellings."""
BLOCK = 4
"""A sentence's units are padded to a multiple of this."""

Ints = NDArray[np.int64]

_UNIT = re.compile(rf"([{HAN}])|(\d+(?:[.,:/]\d+)*)|([^\W\d_{HAN}]+|['’][a-z]{{1,2}}\b)|\S")
# Every token's vector leans towards its sentence's. What is left says most about the word.
_SHARED, _SCALE = 0.75, 3.5
_WORD_SCALE = 14
_HAN_SHAPES = 40


class Sentence(NamedTuple):
    vector: Floats
    states: Floats
    """Each unit's vector in context, less most of the sentence's, and then out of context."""
    spellings: Ints
    """For each unit: its word, its ending or token, and its shape, as rows of one table."""
    spans: list[Span]
    """Each unit's characters; empty for the markers at both ends."""

    def is_han(self, unit: int) -> bool:
        return bool(self.spellings[unit, 2] >= _HAN_SHAPES)

    def splits_token(self, unit: int) -> bool:
        """Whether it is a Chinese character whose token goes on in the next one."""
        if not (self.is_han(unit) and self.is_han(unit + 1)):
            return False
        return not (self.spellings[unit, 2] - _HAN_SHAPES) & 2


def sentences(encoder: Encoder, texts: Sequence[str], encoded: Sequence[Encoded]) -> list[Sentence]:
    """Worked out for many at once, which is faster, and each the same as if it were alone."""
    read = [_units(text, one) for text, one in zip(texts, encoded, strict=True)]
    counts = np.array([len(spans) for _, spans in read])
    lengths = np.array([len(one.ids) for one in encoded])
    starts = np.cumsum(lengths) - lengths
    table = np.array([unit for units, _ in read for unit in units], dtype=np.int64)
    rows, sizes = table[:, 0] + np.repeat(starts, counts), table[:, 1] - table[:, 0]

    tokens = np.concatenate([one.tokens for one in encoded])
    shared = np.add.reduceat(tokens, starts) * (_SHARED / lengths[:, None]).astype(np.float32)
    own = (_means(tokens, rows, sizes) - np.repeat(shared, counts, axis=0)) * _SCALE
    words = encoder.words([token for one in encoded for token in one.ids])
    states = np.concatenate([own, _means(words, rows, sizes) * _WORD_SCALE], axis=1)
    table[:, 2:4] = table[:, 2:4] % (SPELLINGS - SHAPES) + SHAPES
    return [
        Sentence(
            one.vector, states[end - len(spans) : end], table[end - len(spans) : end, 2:], spans
        )
        for one, (_, spans), end in zip(encoded, read, np.cumsum(counts).tolist(), strict=True)
    ]


def _means(tokens: Floats, rows: Ints, sizes: Ints) -> Floats:
    """For each unit, the mean of `sizes` tokens from `rows` on."""
    means = tokens[rows]
    for extra in range(1, sizes.max()):
        longer = np.flatnonzero(sizes > extra)
        means[longer] += (tokens[rows[longer] + extra] - means[longer]) / (extra + 1)
    return means


def _units(text: str, encoded: Encoded) -> tuple[list[tuple[int, ...]], list[Span]]:
    """Each unit's first token, the one after its last and its three spellings; and its span."""
    offsets, last = encoded.offsets, len(encoded.offsets) - 1
    units: list[tuple[int, ...]] = [(0, 1, 0, 0, 0)]
    spans = [(0, 0)]
    row = 1
    for found in _UNIT.finditer(text, 0, offsets[last - 1][1]):
        start, end = found.span()
        # A lone word-start mark has the characters of the token after it.
        while row < last - 1 and (offsets[row][1] <= start or offsets[row + 1][0] <= start):
            row += 1
        stop = row + 1
        while stop < last and offsets[stop][0] < end:
            stop += 1
        word = found[0].lower().replace("’", "'").encode(errors="replace")
        apart = start == 0 or text[start - 1].isspace()
        if found.lastindex == 1:
            part = encoded.ids[row] * 2654435761 >> 7
            shape = (
                _HAN_SHAPES + 4 * (start == offsets[row][0]) + 2 * (end == offsets[row][1]) + apart
            )
        else:
            part = len(word) if found.lastindex == 2 else crc32(word[-3:], 1)
            kind = 4 + found[0][-1].isupper() if found[0][0].isupper() else found.lastindex or 1
            shape = 6 * kind + 2 * (2 if start == 0 else stop - row > 1) + apart
        units.append((row, stop, crc32(word), part, shape))
        spans.append((start, end))
    padding = BLOCK - len(units) % BLOCK
    return units + [(last, last + 1, 1, 1, 1)] * padding, spans + [(0, 0)] * padding


class Batch(NamedTuple):
    """Sentences laid end to end."""

    vectors: Floats
    states: Floats
    spellings: Ints
    starts: Ints
    lengths: Ints
    owners: Ints
    """Each unit's sentence."""

    def windows(self, reach: int) -> Ints:
        """Each unit with its neighbours at that distance; one past the end where there is none."""
        count = len(self.owners)
        here = np.arange(count)
        place = here - self.starts[self.owners]
        before = np.where(place >= reach, here - reach, count)
        after = np.where(place + reach < self.lengths[self.owners], here + reach, count)
        return np.stack([before, here, after], axis=1)


def batch(sentences: Sequence[Sentence]) -> Batch:
    lengths = np.array([len(one.spans) for one in sentences], dtype=np.int64)
    return Batch(
        np.stack([one.vector for one in sentences]),
        np.concatenate([one.states for one in sentences], dtype=np.float32),
        np.concatenate([one.spellings for one in sentences]),
        np.cumsum(lengths) - lengths,
        lengths,
        np.repeat(np.arange(len(sentences)), lengths),
    )
