"""Train the heads on the corpus and write `language/heads.npz`."""

import argparse
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from memweir.language.model.encoder import load_encoder
from memweir.language.model.heads import WEIGHTS, Heads
from memweir.schemas.settings import EmbedderSettings

from . import descent, encodings, lines, report
from .augment import Augmenter

_TWICE = ("fact", "directive", "instruction")
"""Spans, and the line between a directive and a harmless rule, take the longest to learn."""
_PATTERN_SHARE = 3


def _lessons(
    taught: Sequence[lines.Line], examples: Sequence[list[descent.Example]]
) -> list[list[descent.Example]]:
    """An epoch draws once from each. A pattern's sentences are much alike, so they share draws."""
    lessons: list[list[descent.Example]] = []
    pairs = zip(taught, examples, strict=True)
    for pattern, run in groupby(pairs, lambda pair: pair[0].pattern):
        members = list(run)
        if pattern:
            pooled = [example for _, group in members for example in group]
            lessons += [pooled] * -(-len(members) // _PATTERN_SHARE)
        else:
            lessons += [group for line, group in members for _ in range(1 + (line.label in _TWICE))]
    return lessons


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--validate", action="store_true", help="hold back a tenth and score it")
    parser.add_argument("--epochs", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--corpus", type=Path, default=lines.CORPUS)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument(
        "--cache", type=Path, default=Path.home() / ".cache/memweir/training.sqlite"
    )
    options = parser.parse_args(arguments)

    corpus = lines.read(options.corpus)
    held = [line for line in corpus if options.validate and line.held_back]
    taught = [line for line in corpus if not (options.validate and line.held_back)]
    # Nothing held back lends its values or wording, with or without --validate.
    augmenter = Augmenter([line for line in corpus if not line.held_back])
    groups = [augmenter.wordings(line) for line in taught]
    texts = [line.text for group in (*groups, held) for line in group]
    sentences = iter(encodings.sentences(load_encoder(EmbedderSettings()), texts, options.cache))
    examples = [[descent.example(line, next(sentences)) for line in group] for group in groups]
    lessons = _lessons(taught, examples)
    weights = descent.fit(lessons, options.epochs, options.seed)
    weights |= descent.fit_gist(lessons, options.epochs, options.seed)

    # Rounded, the large table of spellings compresses well.
    weights["spellings"] = np.round(weights["spellings"] * 32) / 32
    stored = {name: value.astype(np.float16) for name, value in weights.items()}
    stored["corpus"] = np.frombuffer(lines.digest(taught), dtype=np.uint8)
    partial = options.output.with_suffix(".partial.npz")
    np.savez_compressed(partial, allow_pickle=False, **stored)
    partial.replace(options.output)
    print(f"Trained on {len(taught)} lines in {len(texts) - len(held)} wordings: {options.output}")
    if held:
        print(report.table(held, Heads(weights).score(list(sentences))))


if __name__ == "__main__":
    main()
