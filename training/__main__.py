"""Train the heads on the corpus and write `language/heads.npz`."""

import argparse
from pathlib import Path

import numpy as np

from memweir.language.encoder import load_encoder
from memweir.language.heads import WEIGHTS, Heads
from memweir.schemas.settings import EmbedderSettings

from . import descent, encodings, lines, report
from .augment import Augmenter


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--validate", action="store_true", help="hold back a tenth and score it")
    parser.add_argument("--epochs", type=int, default=14)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument(
        "--cache", type=Path, default=Path.home() / ".cache/memweir/training.sqlite"
    )
    options = parser.parse_args()

    corpus = lines.read()
    held = [line for line in corpus if options.validate and line.held_back]
    taught = [line for line in corpus if not (options.validate and line.held_back)]
    # Nothing held back lends its values or wording, with or without --validate.
    augmenter = Augmenter([line for line in corpus if not line.held_back])
    groups = [augmenter.wordings(line) for line in taught]
    texts = [line.text for group in (*groups, held) for line in group]
    sentences = iter(encodings.sentences(load_encoder(EmbedderSettings()), texts, options.cache))
    examples = [[descent.example(line, next(sentences)) for line in group] for group in groups]
    # Facts carry nearly all the spans, which take longer to learn than the labels.
    facts = [
        group
        for line, group in zip(taught, examples, strict=True)
        if line.label == "fact" and not line.pattern
    ]
    weights = descent.fit(examples + facts, options.epochs, options.seed)

    # Rounded, the large table of spellings compresses well.
    weights["spellings"] = np.round(weights["spellings"] * 32) / 32
    stored = {name: value.astype(np.float16) for name, value in weights.items()}
    partial = options.output.with_suffix(".partial.npz")
    np.savez_compressed(partial, allow_pickle=False, **stored)
    partial.replace(options.output)
    print(f"Trained on {len(taught)} lines in {len(texts) - len(held)} wordings: {options.output}")
    if held:
        print(report.table(held, Heads(weights).score(list(sentences))))


if __name__ == "__main__":
    main()
