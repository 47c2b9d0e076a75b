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
from .features import Sentence, batch, sentences

WEIGHTS = Path(__file__).with_name("heads.npz")
VALUE_TAGS = frozenset(net.TAGS) - {"s", "me", "a", "tool"}

_LEAST_SCORE = 0.01
_SENTENCES_AT_ONCE = 32
_SCORED = (*net.LABELS, *net.FLAGS)
_TAGGED_LABELS = ("fact", "preference", "instruction", "temporary", "skill", "correction")
_GROUPS = np.array([(t in ("s", "me"), t in ("a", "tool"), t in VALUE_TAGS) for t in net.TAGS])
"""Which tags are subjects, names and values."""
_VALUE = 2
_LEANING, _FURTHER_LOOKS = 1.5, (6.0, 60.0)
"""How much a unit's odds of being inside a span are raised: a value cut short is of no use."""
_DOUBTFUL, _SURE = 0.9, 0.99

_Run = tuple[int, int, int]
"""A span's first unit, the one after its last, and its group."""
_Path = tuple[float, tuple[_Run, ...]]


class Tagged(NamedTuple):
    """A span of a sentence. `training/corpus/README.md` explains the tags and marks."""

    start: int
    end: int
    tag: str
    mark: str = ""
    confidence: float = 1.0
    """That the words are a span at all."""
    fit: float = 1.0
    """That this is the right tag for them."""
    firmness: float = 1.0
    """That this is the right mark."""


class Scored(NamedTuple):
    vector: Floats
    scores: dict[str, float]
    tags: list[Tagged]

    def score(self, *labels: str) -> float:
        total = 0.0
        for label in labels:
            total += self.scores.get(label, 0.0)
        return total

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
            places, encoded = [at for at, _ in group], [one for _, one in group]
            scored = self.score(sentences(encoder, [texts[at] for at in places], encoded))
            found.update(zip(places, scored, strict=True))
        return [found[index] for index in range(len(texts))]

    def score(self, read: Sequence[Sentence]) -> list[Scored]:
        packed = batch(read)
        found = net.forward(self._weights, packed)
        chances = net.sigmoid(found.by_sentence)
        chances[:, net.LABEL] = net.labels(self._weights, packed, found)
        results: list[Scored] = []
        for one, row, start in zip(read, chances.tolist(), packed.starts, strict=True):
            scores = _named(_SCORED, row[: net.FLAG.stop])
            scored = Scored(one.vector, scores, [])
            if scored.score(*_TAGGED_LABELS) >= 0.05:
                units = found.by_unit[start : start + len(one.spans)]
                scored.tags.extend(_spans(one, units, scored.score("fact", "correction")))
            results.append(scored)
        return results

    def asks(self, question: Sentence) -> dict[str, float]:
        """The attributes that a question needs, each with its chance."""
        found = net.forward(self._weights, batch([question])).by_sentence
        return _named(net.ATTRIBUTES, net.sigmoid(found[0, net.ASKS]).tolist())


def _named(names: Sequence[str], chances: Sequence[float]) -> dict[str, float]:
    pairs = zip(names, chances, strict=True)
    return {name: round(chance, 3) for name, chance in pairs if chance >= _LEAST_SCORE}


def _spans(one: Sentence, units: Floats, stated: float) -> list[Tagged]:
    """The likeliest spans. A clear statement has a value, so a faint one is looked for again."""
    count = one.spans.index((0, 0), 1)
    edges = net.softmax(units[1:count, net.EDGE])
    groups = net.softmax(units[1:count, net.TAG])[:, :, None] * _GROUPS
    groups = groups.sum(axis=1)
    runs = _best_runs(edges, groups)
    for boost in _FURTHER_LOOKS if stated >= 0.5 else ():
        if all(group != _VALUE for _, _, group in runs):
            runs = _best_runs(edges, groups * (1, 1, boost))
    found: list[Tagged] = []
    for first, stop, group in _mended(runs, one, units[1:count], edges[:, 0]):
        mean = units[first + 1 : stop + 1].mean(axis=0)
        tags = net.softmax(np.where(_GROUPS[:, group], mean[net.TAG], -np.inf))
        confidence = round(1 - float(edges[first:stop, 0].mean()), 3)
        start, end = one.spans[first + 1][0], one.spans[stop][1]
        marks = net.softmax(mean[net.MARK])
        tag, mark = net.TAGS[tags.argmax()], net.MARKS[marks.argmax()]
        fit, firmness = (round(float(chances.max()), 3) for chances in (tags, marks))
        found.append(Tagged(start, end, tag, mark, confidence, fit, firmness))
    return found


def _mended(runs: list[_Run], one: Sentence, units: Floats, outside: Floats) -> list[_Run]:
    """Neighbouring values of one sort are one value, and a lone character is seldom a word."""
    likeliest = units[:, net.TAG].argmax(axis=1)
    mended: list[_Run] = []
    for at, (first, stop, group) in enumerate(runs):
        limit = runs[at + 1][0] if at + 1 < len(runs) else len(units)
        if stop < limit and stop - first == 1 and one.is_han(first + 1) and one.is_han(stop + 1):
            stop += int(outside[stop] < _DOUBTFUL)
        # In the corpus, under one value in two hundred ends inside a token.
        while group == _VALUE and stop < limit and one.splits_token(stop) and outside[stop] < _SURE:
            stop += 1
        if group == _VALUE and mended and mended[-1][1:] == (first, group):
            lone = one.is_han(first) and 1 in (stop - first, first - mended[-1][0])
            if lone or likeliest[first - 1] == likeliest[first]:
                first = mended.pop()[0]
        mended.append((first, stop, group))
    return mended


def _best_runs(edges: Floats, groups: Floats) -> list[_Run]:
    """Viterbi: a span opens with a beginning and stays in one group."""
    odds = _LEANING * edges[:, 1:] / (edges[:, :1] + 1e-9)
    gains = np.log(odds[:, :, None] * groups[:, None, :] + 1e-9)
    best: _Path = 0.0, ()
    inside: list[_Path] = [(-np.inf, ())] * groups.shape[1]
    for at, (opening, going_on) in enumerate(gains.tolist()):
        for group, (score, runs) in enumerate(inside):
            if score + going_on[group] > best[0] + opening[group]:
                inside[group] = score + going_on[group], (*runs[:-1], (runs[-1][0], at + 1, group))
            else:
                inside[group] = best[0] + opening[group], (*best[1], (at, at + 1, group))
        best = max(best, *inside)
    return list(best[1])


@cache
def shipped() -> Heads:
    with np.load(WEIGHTS) as stored:
        return Heads({name: stored[name].astype(np.float32) for name in stored.files})


@cache
def fingerprint() -> str:
    """Names the shipped weights, for the record of who proposed what."""
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]
