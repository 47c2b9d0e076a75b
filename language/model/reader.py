"""The reader: a sentence's label scores and tagged spans, given the turns before it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import labels
from .encoder import Floats
from .inputs import Piece, Units, inputs, units
from .runtime import FOLDER, session, sigmoid, softmax
from .window import Window

WEIGHTS = FOLDER / "reader.onnx"

_LEAST_SCORE = 0.01
_TAGGED = ("fact", *labels.PREFERENCES, "skill", "correction", *labels.ACTS)
_MEMBERS = (("s",), ("a", "tool", "about"), ("likes", *labels.FACT_TAGS))
_GROUPS = np.array([[tag in members for members in _MEMBERS] for tag in labels.TAGS])
"""Which tags are subjects, names and values."""
_VALUE = 2
_STOPS = " .,;:!?，。；：！？"
_LOOKS = (1.5, 6.0, 40.0)
"""How much a unit's odds of being in a value are raised, until one is found.

A faint value does no harm, because the verifier judges it next.
"""

_Run = tuple[int, int, int]
"""A span's first unit, the one after its last, and its group."""
_Path = tuple[float, tuple[_Run, ...]]


class Tagged(NamedTuple):
    """A span. One that a short answer takes from the previous sentence has negative offsets."""

    start: int
    end: int
    words: str
    tag: str
    mark: str = ""
    own: bool = True
    """Whether a value is the speaker's."""


class Scored(NamedTuple):
    vector: Floats
    scores: dict[str, float]
    tags: list[Tagged]

    def score(self, *names: str) -> float:
        return sum(self.scores.get(name, 0.0) for name in names)

    @property
    def label(self) -> str:
        return max(labels.LABELS, key=self.score)


def read(window: Window, known: Mapping[str, Piece], weights: Path = WEIGHTS) -> Scored:
    by_sentence, by_unit, found = _run(window, known, weights)
    return scored(window, known[window.text].vector, by_sentence, by_unit, found)


def asks(question: str, known: Mapping[str, Piece]) -> dict[str, float]:
    """The attributes that a question needs, each with its chance."""
    by_sentence, _, _ = _run(Window(question), known, WEIGHTS)
    return _named(labels.ATTRIBUTES, sigmoid(by_sentence[labels.ASKS]))


def scored(
    window: Window, vector: Floats, by_sentence: Floats, by_unit: Floats, found: Units
) -> Scored:
    """The network's outputs, decoded."""
    result = Scored(vector, sentence_scores(by_sentence), [])
    if found.spans and result.score(*_TAGGED) >= 0.05:
        result.tags.extend(_spans(window, found, by_unit, result.score("fact", "correction")))
    return result


def sentence_scores(by_sentence: Floats) -> dict[str, float]:
    scores = _named(labels.LABELS, softmax(by_sentence[labels.LABEL]))
    return scores | _named(labels.FLAGS, sigmoid(by_sentence[labels.FLAG]))


def _run(window: Window, known: Mapping[str, Piece], weights: Path) -> tuple[Floats, Floats, Units]:
    given = inputs(window, known)
    found = units(window, given.offsets)
    arrays = {"rows": given.rows, "kinds": given.kinds}
    # A text with no unit still needs one to pass through the network.
    arrays |= {"units": np.append(found.rows, 0), "shapes": np.append(found.shapes, 0)}
    by_sentence, by_unit = session(weights).run(None, {k: v[None] for k, v in arrays.items()})
    return by_sentence[0], by_unit[0, :-1], found


def _named(names: Sequence[str], chances: Floats) -> dict[str, float]:
    pairs = zip(names, chances.tolist(), strict=True)
    return {name: round(chance, 3) for name, chance in pairs if chance >= _LEAST_SCORE}


def _spans(window: Window, found: Units, by_unit: Floats, stated: float) -> list[Tagged]:
    edges = softmax(by_unit[:, labels.EDGE])
    # No span runs on from the previous sentence.
    edges[sum(start < 0 for start, _ in found.spans) % len(edges), 2] = 0
    groups = (softmax(by_unit[:, labels.TAG])[:, :, None] * _GROUPS).sum(axis=1)
    runs: list[_Run] = []
    for boost in _LOOKS if stated >= 0.2 else _LOOKS[:1]:
        if all(group != _VALUE for _, _, group in runs):
            runs = _best_runs(edges, groups * (_LOOKS[0], _LOOKS[0], boost))
    tagged: list[Tagged] = []
    for first, stop, group in runs:
        mean = by_unit[first:stop].mean(axis=0)
        start, end = found.spans[first][0], found.spans[stop - 1][1]
        words = (window.text if start >= 0 else f"{window.previous_text}\n")[start:end]
        # A stop can share a token, and so its outputs, with the word before it: "12."
        if not (words := words.rstrip(_STOPS)):
            continue
        end = start + len(words)
        tag = labels.TAGS[np.where(_GROUPS[:, group], mean[labels.TAG], -np.inf).argmax()]
        # Two values of one sort with only a space between them are one: "Ford Focus".
        if tagged and tagged[-1].tag == tag and group == _VALUE and tagged[-1].start >= 0:
            gap = window.text[tagged[-1].end : start]
            if not gap or (gap == " " and words.isascii()):
                start = tagged.pop().start
                words = window.text[start:end]
        mark, own = labels.MARKS[mean[labels.MARK].argmax()], bool(mean[labels.OWN].argmax())
        tagged.append(Tagged(start, end, words, tag, mark, own))
    return tagged


def _best_runs(edges: Floats, groups: Floats) -> list[_Run]:
    """Viterbi: a span opens with a beginning and stays in one group."""
    odds = edges[:, 1:] / (edges[:, :1] + 1e-9)
    gains = np.log(odds[:, :, None] * groups[:, None, :] + 1e-30)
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
