"""The trained heads: one encoder pass gives a sentence's vector, label scores and tagged spans."""

import hashlib
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import network as net
from .encoder import Encoder, Floats
from .features import Sentence, batch, sentence

WEIGHTS = Path(__file__).with_name("heads.npz")
VALUE_TAGS = frozenset(net.TAGS) - {"s", "me", "a", "tool"}

_LEAST_SCORE = 0.01
_SENTENCES_AT_ONCE = 32
_SCORED = (*net.LABELS, *net.FLAGS)
_TAGGED_LABELS = ("fact", "preference", "instruction", "temporary", "skill", "correction")
_IS_VALUE = np.array([tag in VALUE_TAGS for tag in net.TAGS])


class Tagged(NamedTuple):
    """A span of a sentence. `training/corpus/README.md` explains the tags and marks."""

    start: int
    end: int
    tag: str
    mark: str = ""
    confidence: float = 1.0


class Scored(NamedTuple):
    vector: Floats
    scores: dict[str, float]
    tags: list[Tagged]
    asks: dict[str, float]

    def score(self, *labels: str) -> float:
        return sum(self.scores.get(label, 0.0) for label in labels)

    @property
    def label(self) -> str:
        return max(net.LABELS, key=lambda label: self.scores.get(label, 0.0))


class Heads:
    def __init__(self, weights: net.Weights) -> None:
        self._weights = weights

    def read(self, encoder: Encoder, texts: Sequence[str]) -> list[Scored]:
        found: dict[int, Scored] = {}
        stream = encoder.stream(texts)
        while group := list(islice(stream, _SENTENCES_AT_ONCE)):
            scored = self.score([sentence(texts[index], encoded) for index, encoded in group])
            found.update(zip((index for index, _ in group), scored, strict=True))
        return [found[index] for index in range(len(texts))]

    def score(self, sentences: Sequence[Sentence]) -> list[Scored]:
        packed = batch(sentences)
        found = net.forward(self._weights, packed)
        chances = net.sigmoid(found.by_sentence)
        chances[:, net.LABEL] = net.softmax(found.by_sentence[:, net.LABEL])
        results: list[Scored] = []
        for one, row, start in zip(sentences, chances.tolist(), packed.starts, strict=True):
            scores = _named(_SCORED, row[: net.FLAG.stop])
            scored = Scored(one.vector, scores, [], _named(net.ATTRIBUTES, row[net.ASKS]))
            if scored.score(*_TAGGED_LABELS) >= 0.05:
                units = found.by_unit[start : start + len(one.spans)]
                scored.tags.extend(_spans(one, units, scored.score("fact", "correction")))
            results.append(scored)
        return results


def _named(names: Sequence[str], chances: Sequence[float]) -> dict[str, float]:
    pairs = zip(names, chances, strict=True)
    return {name: round(chance, 3) for name, chance in pairs if chance >= _LEAST_SCORE}


def _spans(one: Sentence, units: Floats, stated: float) -> list[Tagged]:
    """Runs of units that are inside a span. A clear statement has a value, however faint."""
    edges, tags = net.softmax(units[:, net.EDGE]), net.softmax(units[:, net.TAG])
    inside = (1 - edges[:, 0]) * [start < end for start, end in one.spans]
    chosen = inside >= 0.5
    value = inside * tags[:, _IS_VALUE].sum(axis=1)
    if stated >= 0.5 and 0.05 <= value.max() < 0.5:
        chosen |= value >= value.max() / 2
    # Neighbours are one span when the second continues, and both could bear one tag.
    alike = (tags[1:] * tags[:-1]).sum(axis=1)
    values = tags[:, _IS_VALUE].sum(axis=1) > 0.5
    joined = (edges[1:, 2] > edges[1:, 1]) & ((alike > 0.1) | values[1:] & values[:-1])
    runs: list[list[int]] = []
    for index in np.flatnonzero(chosen).tolist():
        if runs and runs[-1][1] == index and joined[index - 1]:
            runs[-1][1] = index + 1
        else:
            runs.append([index, index + 1])
    return [
        Tagged(
            one.spans[first][0],
            one.spans[stop - 1][1],
            net.TAGS[units[first:stop, net.TAG].sum(axis=0).argmax()],
            net.MARKS[units[first:stop, net.MARK].sum(axis=0).argmax()],
            round(float(inside[first:stop].max()), 3),
        )
        for first, stop in runs
    ]


@cache
def shipped() -> Heads:
    with np.load(WEIGHTS) as stored:
        return Heads({name: stored[name].astype(np.float32) for name in stored.files})


@cache
def fingerprint() -> str:
    """Names the shipped weights, for the record of who proposed what."""
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]
