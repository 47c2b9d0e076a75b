"""Trains the reader, and collects the claims that it proposes on the way, right or wrong."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from memweir.language.facts.statements import statements
from memweir.language.model import labels, reader
from memweir.language.model.inputs import Piece, Units, inputs, units
from memweir.language.model.verifier import CORRECTION, Assertion
from memweir.language.model.window import Window

from . import fit
from .claims import Proposed
from .examples import Example, Lesson
from .networks import Reader

_IGNORED = -100
_COLUMNS = (labels.EDGE, labels.TAG, labels.MARK, labels.OWN)
_WEIGHTS = (0.4, 0.6, 0.6, 0.6)


def size(window: Window, known: Mapping[str, Piece]) -> int:
    before = min(21, len(known[window.previous_text].rows)) if window.previous else 0
    return len(known[window.text].rows) + before + len(window.around)


def train(
    network: Reader,
    lessons: Sequence[Lesson],
    known: Mapping[str, Piece],
    run: fit.Run,
    notes: fit.Notes,
) -> None:
    def losses_of(batch: list[Example]) -> Tensor:
        given = [inputs(one.window, known) for one in batch]
        found = [units(one.window, i.offsets) for one, i in zip(batch, given, strict=True)]
        outputs = network(
            fit.blanked(fit.padded([one.rows for one in given])),
            fit.padded([one.kinds for one in given], -1),
            fit.padded([one.rows for one in found]),
            fit.padded([one.shapes for one in found]),
        )
        by_sentence, by_unit = (output.float() for output in outputs)
        notes.proposed.update(_proposals(batch, found, by_sentence, by_unit))
        targets = fit.padded(list(map(_unit_targets, batch, found)), _IGNORED)
        losses = sentence_losses(batch, by_sentence)
        for at, (columns, weight) in enumerate(zip(_COLUMNS, _WEIGHTS, strict=True)):
            logits = by_unit[..., columns].transpose(1, 2)
            by_word = functional.cross_entropy(logits, targets[..., at], reduction="none")
            losses = losses + weight * by_word.sum(1)
        return losses

    fit.fit(network, lessons, lambda one: size(one.window, known), losses_of, run, notes)


def sentence_losses(batch: Sequence[Example], outputs: Tensor) -> Tensor:
    chances = outputs[:, labels.LABEL].log_softmax(1)
    allowed = torch.tensor([[label in one.labels for label in labels.LABELS] for one in batch])
    losses = -chances.masked_fill(~allowed, -1e4).logsumexp(1)
    flags = torch.tensor([[flag in one.flags for flag in labels.FLAGS] for one in batch])
    judged = torch.tensor([[flag not in one.open_flags for flag in labels.FLAGS] for one in batch])
    asks = torch.tensor([[a in (one.asks or ()) for a in labels.ATTRIBUTES] for one in batch])
    asked = torch.tensor([[one.asks is not None] for one in batch])
    for columns, target, weight in ((labels.FLAG, flags, judged), (labels.ASKS, asks, asked)):
        losses = losses + functional.binary_cross_entropy_with_logits(
            outputs[:, columns], target.float(), weight.float(), reduction="none"
        ).sum(1)
    return losses


def _unit_targets(example: Example, found: Units) -> np.ndarray:
    targets = np.full((len(found.spans), len(_COLUMNS)), _IGNORED, dtype=np.int64)
    if example.tags is not None:
        targets[:, 0] = 0
    for tag in example.tags or ():
        inside = [
            at for at, (low, high) in enumerate(found.spans) if low < tag.end and tag.start < high
        ]
        valued = tag.tag in (*labels.FACT_TAGS, "likes")
        details = (labels.MARKS.index(tag.mark), tag.own) if valued else (_IGNORED, _IGNORED)
        targets[inside] = 2, labels.TAGS.index(tag.tag), *details
        targets[inside[:1], 0] = 1
    return targets


def _proposals(
    batch: Sequence[Example], found: Sequence[Units], by_sentence: Tensor, by_unit: Tensor
) -> Proposed:
    proposed: Proposed = set()
    outputs = by_sentence.detach().numpy(), by_unit.detach().numpy()
    for example, places, whole, parts in zip(batch, found, *outputs, strict=True):
        window = example.window
        read = reader.scored(window, whole, whole, parts[: len(places.spans)], places)
        goes_on = "over" not in (*example.flags, *example.open_flags)
        if read.score("fact") >= 0.05 or (goes_on and read.score("over") >= 0.2):
            proposed.update((window, one.assertion) for one in statements(window.text, read.tags))
        if read.score("correction") >= 0.1:
            proposed.update((window, Assertion(CORRECTION, tag.words)) for tag in read.tags[:1])
        if read.score(*labels.STANDING) >= 0.2:
            proposed.add((window, Assertion()))
    return proposed
