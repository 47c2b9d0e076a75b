"""Trains the screen, on the reader's lessons without their spans."""

from collections.abc import Mapping, Sequence

from torch import Tensor

from memweir.language.model.inputs import Piece, inputs

from . import fit, reader
from .examples import Example, Lesson
from .networks import Screen


def train(
    network: Screen,
    lessons: Sequence[Lesson],
    known: Mapping[str, Piece],
    run: fit.Run,
    notes: fit.Notes,
) -> None:
    def losses_of(batch: list[Example]) -> Tensor:
        given = [inputs(one.window, known) for one in batch]
        outputs = network(
            fit.blanked(fit.padded([one.rows for one in given])),
            fit.padded([one.kinds for one in given], -1),
        )
        return reader.sentence_losses(batch, outputs.float())

    fit.fit(network, lessons, lambda one: reader.size(one.window, known), losses_of, run, notes)
