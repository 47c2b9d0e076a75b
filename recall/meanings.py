"""The vectors of one user's claims.

They hold small whole numbers, so sums of their products are exact in any order. Every query reads
all of them, which is most of its cost in a long history: claims may share one, or go without.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..language.model.vectors import Vector, quantize
from .index import Floats, Table

Claims = NDArray[np.intp] | list[int]


class Meanings:
    def __init__(self, sample: Sequence[Vector] = ()) -> None:
        """When these are only some of a user's claims, `sample` stands for them all."""
        self._sample = np.array(sample, np.float64)
        self._claims = Table({"slot": np.intp})
        self._slots = _slots(1)
        self._total: NDArray[np.int64] | int = 0
        """The sum of the vectors."""

    def add(self, picks: list[int | None], vectors: list[Vector]) -> None:
        """The next claims, each with the place of its vector among `vectors`, if it has one."""
        first, start = self._claims.size, self._slots.size
        self._claims.grow(first + len(picks))
        self._claims["slot"][first:] = [0 if at is None else start + at for at in picks]
        if vectors:
            block = np.array(vectors, dtype=np.float32)
            if start == 1:
                self._slots = _slots(block.shape[1])
            self._slots.grow(start + len(block))
            self._slots["vector"][start:] = block
            self._slots["norm"][start:] = np.sqrt(np.vecdot(block, block))
            self._total = self._total + block.sum(axis=0, dtype=np.int64)

    def cosines(self, vector: Floats) -> Floats:
        """Each claim's cosine with the vector, or 0."""
        if self._slots.size == 1:
            return np.zeros(self._claims.size, np.float32)
        whole = quantize(vector).astype(np.float32)
        lengths = np.maximum(self._slots["norm"] * np.sqrt(np.vecdot(whole, whole)), 1)
        return (np.vecdot(self._slots["vector"], whole) / lengths)[self._claims["slot"]]

    def directions(self, rows: Claims, dimensions: int) -> Floats:
        """Unit vectors, with zeros for a claim that has none."""
        block, lengths = self._of(rows)
        return np.broadcast_to(block / lengths[:, None], (len(rows), dimensions))

    def likeness(self, rows: Claims) -> Floats:
        """The cosine of each of these claims with each."""
        block, lengths = self._of(rows)
        return np.vecdot(block[:, None], block) / np.outer(lengths, lengths)

    def commonness(self, rows: Claims) -> Floats:
        """About each of these claims' mean cosine with all claims. Platitudes score high."""
        block, lengths = self._of(rows)
        mean = self._total / max(1.0, self._slots["norm"].sum(dtype=np.float64))
        if len(self._sample) and self._slots.size > 1:
            mean = self._sample.sum(axis=0) / max(1.0, np.linalg.norm(self._sample, axis=1).sum())
        return np.vecdot(block, np.atleast_1d(mean)) / lengths

    def _of(self, rows: Claims) -> tuple[Floats, Floats]:
        slots = self._claims["slot"][rows]
        return self._slots["vector"][slots], np.maximum(self._slots["norm"][slots], 1)


def _slots(dimensions: int) -> Table:
    """Slot 0 holds zeros, for the claims that have no vector."""
    slots = Table({"vector": (np.float32, (dimensions,)), "norm": np.float32})
    slots.grow(1)
    return slots
