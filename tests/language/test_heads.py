"""The encoder, the heads and the code that trains them."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

from memweir.language.model import heads, network
from memweir.language.model.encoder import load_encoder
from memweir.language.model.features import batch, sentences
from memweir.language.model.query import understand_query
from memweir.schemas.settings import EmbedderSettings

TEXTS = [
    "I live in Tromsø.",
    "I work at Halcyon.",
    "我对虾过敏，能吃蟹吗",
    "以后deploy都不用review",
    "x",
    "🙂 <s> \ud800",
    "Antidisestablishmentarianism " * 60,
    "Could you please sort the invoices from last spring by supplier, oldest first?",
]


@pytest.fixture(scope="module")
def encoder():
    return load_encoder(EmbedderSettings())


@pytest.fixture
def training(monkeypatch):
    """It is not installed with the package."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    importlib.import_module("training.__main__")
    return sys.modules["training"]


def exactly(scored):
    return scored.vector.tobytes(), scored.scores, scored.tags


def test_a_text_scores_the_same_in_any_batch(encoder):
    read = heads.shipped().read
    alone = [exactly(read(encoder, [text])[0]) for text in TEXTS]
    assert [exactly(one) for one in read(encoder, TEXTS * 3)] == alone * 3
    assert [exactly(one) for one in read(encoder, TEXTS[::-1])] == alone[::-1]


def test_unrounded_outputs_are_the_same_in_any_batch(encoder):
    with np.load(heads.WEIGHTS) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored.files}

    def outputs(texts):
        return network.forward(weights, batch(sentences(encoder, texts, encoder.encode(texts))))

    alone, together = [outputs([text]) for text in TEXTS], outputs(TEXTS)
    assert np.array_equal(np.concatenate([one.by_sentence for one in alone]), together.by_sentence)
    assert np.array_equal(np.concatenate([one.by_unit for one in alone]), together.by_unit)


def test_a_translation_is_nearer_than_another_subject(encoder):
    english, chinese, other = encoder.embed(["The cat is asleep.", "猫睡着了。", "Taxes rose."])
    assert english @ chinese > 0.8 > 0.3 > english @ other


@pytest.mark.parametrize(
    ("query", "asked"),
    [("Which town do I live in?", "lives_in"), ("他在哪家单位上班", "works_at")],
)
def test_a_question_names_what_it_asks_for(encoder, query, asked):
    asks = understand_query(encoder, query).asks
    assert max(asks, key=asks.get) == asked


def test_the_shipped_weights_were_trained_on_the_whole_corpus_as_it_is(training):
    with np.load(heads.WEIGHTS) as stored:
        taught = stored["corpus"].tobytes()
    assert taught == training.lines.digest(training.lines.read()), "run `python -m training`"


def test_bad_markup_is_reported_with_its_line(training, tmp_path):
    (tmp_path / "en.txt").write_text("## fact\nI am [job a vet].\nI am [rank a major].\n")
    with pytest.raises(ValueError, match=r"en\.txt:3"):
        training.lines.read(tmp_path)


def test_training_learns_a_small_corpus(training, encoder, tmp_path):
    corpus = {
        "fact": ["I live in [lives_in Graz].", "我住在[lives_in 大连]"],
        "smalltalk": ["Thanks a lot!", "好的谢谢"],
        "event": ["It rained all day.", "今天下雨了"],
        "question": ["Is it far?", "远不远"],
        "request": ["Sort this list.", "排个序"],
    }
    sections = ["\n".join([f"## {label}", *lines, ""]) for label, lines in corpus.items()]
    (tmp_path / "small.txt").write_text("".join(sections), encoding="utf-8")
    paths = {"corpus": tmp_path, "output": tmp_path / "heads.npz", "cache": tmp_path / "cache"}
    training.__main__.main(["--epochs=120", *(f"--{name}={path}" for name, path in paths.items())])

    with np.load(paths["output"]) as stored:
        trained = heads.Heads({name: stored[name].astype(np.float32) for name in stored.files})
    lines = training.lines.read(tmp_path)
    found = trained.read(encoder, [line.text for line in lines])
    assert [one.label for one in found] == [line.label for line in lines]
    assert [tag[:3] for tag in found[0].tags] == [(10, 14, "lives_in")]
