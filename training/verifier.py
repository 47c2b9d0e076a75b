"""Trains the verifier."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from memweir.language.model.inputs import Piece, inputs
from memweir.language.model.verifier import claimed, pointers

from . import fit, reader
from .claims import Case
from .networks import Reader, Verifier

_FOLLOWED = 0.7


def follow(network: Verifier, before: Reader, after: Reader) -> None:
    """Move an older verifier's copy of the reader the way that the reader has since moved."""
    weights = (one.parameters() for one in (network.reader, before, after))
    for own, old, new in zip(*weights, strict=True):
        own.data += _FOLLOWED * (new.data - old.data)


def train(
    network: Verifier,
    taught: Sequence[Case],
    known: Mapping[str, Piece],
    run: fit.Run,
    notes: fit.Notes,
) -> None:
    def losses_of(batch: list[Case]) -> Tensor:
        given = [inputs(one.window, known, one.claim.text) for one in batch]
        marks = [pointers(*one[:2], i) for one, i in zip(batch, given, strict=True)]
        outputs = network(
            fit.blanked(fit.padded([one.rows for one in given])),
            fit.padded([one.kinds for one in given], -1),
            fit.padded(marks),
            fit.padded([claimed(one.claim) for one in batch]),
        )
        truth = torch.tensor([float(one.true) for one in batch])
        return functional.binary_cross_entropy_with_logits(outputs.float(), truth, reduction="none")

    def size(case: Case) -> int:
        return reader.size(case.window, known) + len(known[case.claim.text].rows)

    fit.fit(network, [[case] for case in taught], size, losses_of, run, notes)
