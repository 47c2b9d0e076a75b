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

from ..schemas.base import Span
from .encoder import Encoded, Floats
from .terms import HAN

SPELLINGS = 1 << 15
SHAPES = 64
"""The first rows of the table of spellings."""
BLOCK = 4
"""A sentence's units are padded to a multiple of this."""

Ints = NDArray[np.int64]

_UNIT = re.compile(rf"([{HAN}])|(\d+(?:[.,:/]\d+)*)|([^\W\d_{HAN}]+|['’][a-z]{{1,2}}\b)|\S")
# Every token's vector leans towards its sentence's. What is left says most about the word.
_SHARED, _SCALE = 0.75, 3.5


class Sentence(NamedTuple):
    vector: Floats
    states: Floats
    """The mean of each unit's token vectors, less most of the sentence's."""
    spellings: Ints
    """For each unit: its word, its ending or token, and its shape, as rows of one table."""
    spans: list[Span]
    """Each unit's characters; empty for the markers at both ends."""


def sentence(text: str, encoded: Encoded) -> Sentence:
    offsets, last = encoded.offsets, len(encoded.offsets) - 1
    units = [(0, 1, 0, 0, 0)]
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
            shape = 40 + 4 * (start == offsets[row][0]) + 2 * (end == offsets[row][1]) + apart
        else:
            part = len(word) if found.lastindex == 2 else crc32(word[-3:], 1)
            kind = 4 + found[0][-1].isupper() if found[0][0].isupper() else found.lastindex or 1
            shape = 6 * kind + 2 * (2 if start == 0 else stop - row > 1) + apart
        units.append((row, stop, crc32(word), part, shape))
        spans.append((start, end))
    padding = BLOCK - len(units) % BLOCK
    table = np.array(units + [(last, last + 1, 1, 1, 1)] * padding, dtype=np.int64)
    totals = np.zeros((last + 2, encoded.tokens.shape[1]), dtype=np.float32)
    np.cumsum(encoded.tokens, axis=0, out=totals[1:])
    states = totals[table[:, 1]] - totals[table[:, 0]]
    states *= _SCALE / (table[:, 1:2] - table[:, :1]).astype(np.float32)
    states -= totals[-1] * (_SCALE * _SHARED / (last + 1))
    table[:, 2:4] = table[:, 2:4] % (SPELLINGS - SHAPES) + SHAPES
    return Sentence(encoded.vector, states, table[:, 2:], spans + [(0, 0)] * padding)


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
