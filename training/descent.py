"""Fits the network by gradient descent, in numpy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from tqdm import trange

from memweir.language.model import network as net
from memweir.language.model.encoder import Floats
from memweir.language.model.features import SHAPES, SPELLINGS, Batch, Ints, Sentence, batch

from .lines import Line

WIDTH, WHOLE, SPELLING = 128, 256, 32
BATCH, GIST_BATCH, RATE, DECAY = 64, 128, 2.5e-3, 0.1
DROPOUT = {"input": 0.2, "whole": 0.25, "sentence": 0.2, "unit": 0.1, "gist": 0.2, "opinion": 0.3}
SMOOTHING, TEMPERATURE = 0.02, 1.2
UNIT_WEIGHT = 0.5

Weights = dict[str, Floats]


class Example(NamedTuple):
    sentence: Sentence
    wanted: Floats
    """The sentence's outputs; negative where the corpus does not say."""
    tags: Ints
    """Each unit's edge, tag and mark; negative where the corpus does not say."""


def example(line: Line, sentence: Sentence) -> Example:
    spans = line.spans
    wanted = np.zeros(net.ASKS.stop, dtype=np.float32)
    wanted[net.LABEL] = SMOOTHING / len(net.LABELS)
    wanted[net.LABELS.index(line.label)] += 1 - SMOOTHING
    wanted[net.FLAG] = -1 if line.label == "correction" else line.revises, line.share
    # Statements teach what a question asks for: there are many more of them.
    about = {*line.asks, *(span.tag for span in spans)}
    known = line.label in ("question", "fact", "request")
    wanted[net.ASKS] = [name in about if known else -1 for name in net.ATTRIBUTES]
    tags = np.full((len(sentence.spans), 3), -1, dtype=np.int64)
    if line.label != "temporary":
        tags[:, 0] = 0
    for span in spans:
        inside = [i for i, (a, b) in enumerate(sentence.spans) if a < span.end and span.start < b]
        tags[inside] = 2, net.TAGS.index(span.tag), net.MARKS.index(span.mark)
        tags[inside[:1], 0] = 1
    return Example(sentence, wanted, tags)


def fit(wordings: Sequence[Sequence[Example]], epochs: int, seed: int) -> Weights:
    """Each epoch sees one wording of every line."""
    random = np.random.default_rng(seed)
    weights = _initial(wordings[0][0].sentence, random)
    optimiser, dropout = _Adam(weights), _Dropout(random)
    steps = epochs * -(-len(wordings) // BATCH)
    for _ in trange(epochs, desc="Training", disable=None):
        order = random.permutation(len(wordings))
        for start in range(0, len(order), BATCH):
            lines = [wordings[index] for index in order[start : start + BATCH]]
            chosen = [line[random.integers(len(line))] for line in lines]
            packed = batch([one.sentence for one in chosen])
            _blank(packed, random)
            found = net.forward(weights, packed, dropout)
            slopes, spelling = _backward(weights, packed, found, _errors(found, chosen), dropout)
            done = optimiser.steps / steps
            optimiser.step(slopes, _rate(done))
            optimiser.step_spellings(packed, spelling)
    # A network is surer of its own corpus than it should be of new sentences.
    for name in ("sentence", "sentence.bias"):
        weights[name][..., net.LABEL] /= TEMPERATURE
    return weights


def fit_gist(wordings: Sequence[Sequence[Example]], epochs: int, seed: int) -> Weights:
    """The second opinion on the label: one hidden layer over `network.gist`."""
    random = np.random.default_rng(seed)
    width = net.gist(batch([wordings[0][0].sentence])).shape[1]
    weights = _layers({"gist": (width, WHOLE), "opinion": (WHOLE, len(net.LABELS))}, random)
    optimiser, dropout = _Adam(weights), _Dropout(random)
    distinct = {id(one): one.sentence for line in wordings for one in line}
    gists = {key: net.gist(batch([one]))[0] for key, one in distinct.items()}
    steps = epochs * -(-len(wordings) // GIST_BATCH)
    for _ in range(steps):
        lines = [wordings[index] for index in random.integers(len(wordings), size=GIST_BATCH)]
        chosen = [line[random.integers(len(line))] for line in lines]
        inputs = dropout("gist", np.stack([gists[id(one)] for one in chosen]))
        hidden = dropout("opinion", np.maximum(inputs @ weights["gist"] + weights["gist.bias"], 0))
        guessed = net.softmax(hidden @ weights["opinion"] + weights["opinion.bias"])
        error = (guessed - np.stack([one.wanted[net.LABEL] for one in chosen])) / GIST_BATCH
        below = error @ weights["opinion"].T * dropout.masks["opinion"] * (hidden > 0)
        slopes = {"gist": inputs.T @ below, "gist.bias": below.sum(axis=0)}
        slopes |= {"opinion": hidden.T @ error, "opinion.bias": error.sum(axis=0)}
        optimiser.step(slopes, _rate(optimiser.steps / steps))
    return weights


def _rate(done: float) -> float:
    return RATE * min(done * 25 + 0.02, 1 - done)


_BLANK = SHAPES - 1
"""A row among the shapes that no shape uses. It stays zero."""


def _blank(packed: Batch, random: np.random.Generator) -> None:
    """Hide each source in turn, so that neither the topic nor one word can decide alone."""
    words, states, spelt = random.random((3, len(packed.owners)))
    width = packed.vectors.shape[1]
    packed.spellings[words < 0.1] = _BLANK
    packed.spellings[spelt < 0.4, :2] = _BLANK
    packed.states[words < 0.1, width:] = 0
    packed.states[states < 0.12, :width] = 0
    packed.vectors[random.random(len(packed.vectors)) < 0.3] = 0


def _initial(sample: Sentence, random: np.random.Generator) -> Weights:
    shapes = {
        "input": (sample.states.shape[1] + SPELLING, WIDTH),
        **{f"near{reach}": (3 * WIDTH, WIDTH) for reach in net.REACHES},
        "whole": (2 * WIDTH + len(sample.vector), WHOLE),
        "context": (WHOLE, WIDTH),
        "local": (WIDTH, WIDTH),
        "sentence": (WHOLE, net.ASKS.stop),
        "unit": (WIDTH, net.MARK.stop),
    }
    weights = _layers(shapes, random)
    weights["spellings"] = np.zeros((SPELLINGS, SPELLING), dtype=np.float32)
    weights["sentence.bias"][net.FLAG.start :] = -3
    return weights


def _layers(shapes: dict[str, tuple[int, int]], random: np.random.Generator) -> Weights:
    weights: Weights = {}
    for name, (rows, columns) in shapes.items():
        weights[name] = random.standard_normal((rows, columns), dtype=np.float32) * 0.7 / rows**0.5
        weights[f"{name}.bias"] = np.zeros(columns, dtype=np.float32)
    return weights


class _Dropout:
    """Masks are cut from one long random strip, which is much cheaper than drawing each."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        draws = random.random(1 << 22, dtype=np.float32)
        self._strips = {
            name: (draws >= share) / np.float32(1 - share) for name, share in DROPOUT.items()
        }
        self.masks: dict[str, Floats] = {}

    def __call__(self, name: str, values: Floats) -> Floats:
        if (strip := self._strips.get(name)) is None:
            return values
        start = self._random.integers(len(strip) - values.size)
        self.masks[name] = strip[start : start + values.size].reshape(values.shape)
        return values * self.masks[name]


def _errors(found: net.Pass, chosen: Sequence[Example]) -> tuple[Floats, Floats]:
    """The cross-entropy's slope at each output."""
    wanted = np.stack([one.wanted for one in chosen])
    guessed = net.sigmoid(found.by_sentence)
    guessed[:, net.LABEL] = net.softmax(found.by_sentence[:, net.LABEL])
    by_sentence = (guessed - wanted) * (wanted >= 0)
    by_sentence[:, net.ASKS] *= 0.5
    tags = np.concatenate([one.tags for one in chosen])
    by_unit = np.empty_like(found.by_unit)
    for column, part in enumerate((net.EDGE, net.TAG, net.MARK)):
        error = net.softmax(found.by_unit[:, part])
        error[np.arange(len(tags)), tags[:, column]] -= 1
        by_unit[:, part] = error * (tags[:, column, None] >= 0)
    return by_sentence / len(chosen), by_unit * (UNIT_WEIGHT / len(chosen))


def _backward(
    weights: Weights,
    packed: Batch,
    found: net.Pass,
    errors: tuple[Floats, Floats],
    dropout: _Dropout,
) -> tuple[Weights, Floats]:
    """The slope at each weight, and at each unit's spelling."""
    slopes: Weights = {}
    kept = found.kept

    def through(name: str, slope: Floats, first: int = 0) -> Floats:
        slopes[name] = kept[f"{name}.in"].T @ slope
        slopes[f"{name}.bias"] = slope.sum(axis=0)
        below = slope @ weights[name][first:].T
        return below * dropout.masks[name][:, first:] if name in dropout.masks else below

    local = through("unit", errors[1]) * (kept["local"] > 0)
    whole = through("sentence", errors[0])
    whole += through("context", np.add.reduceat(local, packed.starts))
    pooled = through("whole", whole * (kept["whole"] > 0))
    units = through("local", local)
    units += pooled[packed.owners, :WIDTH] * (kept["units"] == kept["peak"][packed.owners])
    mean = pooled[:, WIDTH : 2 * WIDTH] / packed.lengths[:, None].astype(np.float32)
    units += mean[packed.owners]
    for reach in reversed(net.REACHES):
        window = through(f"near{reach}", units * (kept[f"near{reach}"] > 0)).reshape(-1, 3, WIDTH)
        padded = np.concatenate([window, np.zeros_like(window[:1])])
        before, _, after = packed.windows(reach).T
        units = units + window[:, 1] + padded[after, 0] + padded[before, 2]
    return slopes, through("input", units, -SPELLING)


class _Adam:
    """With decoupled weight decay. The spellings, few of which a batch touches, use Adagrad."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._means = {name: np.zeros_like(value) for name, value in weights.items()}
        self._squares = {name: np.zeros_like(value) for name, value in weights.items()}
        self.steps = 0

    def step(self, slopes: Weights, rate: float) -> None:
        self.steps += 1
        unbiased = rate * (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, slope in slopes.items():
            mean, square = self._means[name], self._squares[name]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            # Subnormal numbers, which an unused weight's averages decay to, are very slow.
            mean += 1e-20
            square += 1e-20
            self._weights[name] *= 1 - rate * DECAY
            self._weights[name] -= unbiased * mean / (np.sqrt(square) + 1e-7)

    def step_spellings(self, packed: Batch, spelling: Floats) -> None:
        rows, places = np.unique(packed.spellings, return_inverse=True)
        units = np.repeat(np.arange(len(spelling)), packed.spellings.shape[1])
        uses = sparse.csr_array((np.ones(len(units), np.float32), (places.ravel(), units)))
        slope = (uses @ spelling) * (rows != _BLANK)[:, None]
        self._squares["spellings"][rows] += slope * slope
        scale = np.sqrt(self._squares["spellings"][rows]) + 1e-4
        self._weights["spellings"][rows] -= 0.1 * slope / scale
