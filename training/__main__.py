"""Train the networks, and write them into `language/model`."""

import argparse
import copy
import os
from collections.abc import Sequence
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch
from safetensors.torch import load_file

from memweir.language.model.download import download
from memweir.language.model.encoder import load_encoder
from memweir.language.model.runtime import FOLDER
from memweir.schemas.settings import DEFAULT_ENCODER, EmbedderSettings

from . import claims, encodings, examples, fit, networks, reader, screen, sorts, verifier
from .export import export
from .restore import halfway, restore

_VERIFIER_PACE, _SCREEN_PACE = 0.6, 1.5


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("pool", type=Path, help="the folder of open corpora")
    parser.add_argument("run", type=Path, help="for checkpoints; a stopped run resumes from them")
    parser.add_argument("--start", type=Path, help="go on from the weights in this folder")
    parser.add_argument(
        "--steps",
        type=int,
        nargs=3,
        default=(15_000, 6000, 8000),
        metavar=("READER", "VERIFIER", "SCREEN"),
    )
    parser.add_argument("--pace", type=float, default=1, help="multiplies the learning rate")
    parser.add_argument("--output", type=Path, default=FOLDER)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/memweir/pieces.sqlite")
    options = parser.parse_args(arguments)
    options.run.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)

    def started(network: torch.nn.Module, name: str) -> fit.Notes:
        if options.start:
            restore(network, options.start / name)
        return fit.Notes()

    def finish(network: torch.nn.Module, name: str) -> None:
        shipped = halfway(network, options.start / name) if options.start else network
        export(shipped, options.output / name, taught)

    encoder, taught = load_encoder(EmbedderSettings()), examples.digest()
    lessons = examples.lessons(options.pool)
    texts = {text for lesson in lessons for one in lesson for text in one.window.texts()}
    known = encodings.encoded(encoder, texts, options.cache)
    print(f"{len(lessons)} lessons in {len(texts)} texts", flush=True)

    reading = networks.Reader()
    reading.trunk.load(load_file(download(DEFAULT_ENCODER) / "model.safetensors"))
    notes = started(reading, "reader.onnx")
    before = copy.deepcopy(reading)
    run = fit.Run(options.run / "reader.pt", options.steps[0], options.pace)
    reader.train(reading, lessons, known, run, notes)
    finish(reading, "reader.onnx")

    sorting, values = networks.Sorts(), sorts.values(lessons)
    sorts.train(sorting, values, encodings.encoded(encoder, values, options.cache))
    export(sorting, options.output / "sorts.onnx", taught)

    judging = networks.Verifier(reading)
    cases = claims.cases(lessons, notes.proposed, values)
    known |= encodings.encoded(encoder, {case.claim.text for case in cases}, options.cache)
    print(f"{len(cases)} claims, {sum(case.true for case in cases)} of them true", flush=True)
    run = fit.Run(options.run / "verifier.pt", options.steps[1], options.pace * _VERIFIER_PACE)
    notes = started(judging, "verifier.onnx")
    if options.start:
        verifier.follow(judging, before, reading)
    verifier.train(judging, cases, known, run, notes)
    finish(judging, "verifier.onnx")

    screening = networks.Screen()
    run = fit.Run(options.run / "screen.pt", options.steps[2], options.pace * _SCREEN_PACE)
    screen.train(screening, lessons, known, run, started(screening, "screen.onnx"))
    finish(screening, "screen.onnx")


if __name__ == "__main__":
    main()
