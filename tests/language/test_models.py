"""The encoder, the reader, the verifier, and the data that they are taught."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from memweir.language.extract.contract import Job
from memweir.language.extract.local import LocalExtractor
from memweir.language.model import reader, runtime, screen, sorts, verifier
from memweir.language.model.download import prepare
from memweir.language.model.encoder import load_encoder
from memweir.language.model.inputs import pieces
from memweir.language.model.query import understand_query
from memweir.language.model.tokenizer import from_hub, from_pieces
from memweir.language.model.verifier import Assertion
from memweir.language.model.window import Said, Window, windows
from memweir.schemas.event import Event
from memweir.schemas.policy import GatePolicy
from memweir.schemas.settings import DEFAULT_ENCODER, EmbedderSettings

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
    importlib.import_module("training.examples")
    return sys.modules["training"]


def test_an_event_reads_the_same_in_any_batch(encoder):
    texts = [text.encode(errors="replace").decode() for text in TEXTS]
    events = [Event(user_id="u", text=text) for text in texts]
    jobs = [Job(event, events[:at]) for at, event in enumerate(events)]

    def read(batch):
        found = LocalExtractor(encoder).read(batch)
        return [(one.clauses, one.vectors, one.drafts) for one in found]

    alone = [read([job])[0] for job in jobs]
    assert any(draft.candidate.verified for _, _, drafts in alone for draft in drafts)
    assert read(jobs * 20) == alone * 20
    assert read(jobs[::-1]) == alone[::-1]


@pytest.mark.parametrize("text", [*TEXTS, "\u200b", "…"])
def test_any_text_gets_scores(encoder, text):
    scored = reader.read(Window(text), pieces(encoder, [text]))
    assert scored.score(scored.label) > 0


def test_the_compact_tokenizer_cuts_as_the_hubs_does():
    file = prepare(EmbedderSettings(), DEFAULT_ENCODER).tokenizer
    ours, hubs = from_pieces(file), from_hub(file.with_name("tokenizer.json"))
    folder = Path(__file__).parents[2] / "training" / "conversations"
    texts = [text for text in TEXTS if "<s>" not in text] + ["", " a  b\tc ", "ｆｕｌｌ　ﬁ 𠀀"]
    for name in ("en_friends_1.txt", "zh_friends_1.txt"):
        texts += (folder / name).read_text(encoding="utf-8").splitlines()
    # A run of one character has several cuts of the same score.
    texts = [text for text in texts if not re.search(r"(.)\1\1", text)]
    assert [text for text in texts if ours(text) != hubs(text)] == []
    assert ours("a <s> b </s>")[0].count(0) == 1


def test_an_answer_is_read_with_the_question_and_not_with_what_followed_it():
    asked = Said("assistant", None, ["Hello.", "Where do you live?", "It helps me plan."])
    first, second = windows(Said("user", None, ["Graz.", "Why?"]), [asked])
    assert (first.previous_text, first.answers) == ("Where do you live?", True)
    assert (second.previous_text, second.answers) == ("Graz.", False)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("I live in Graz.", ("lives_in", "Graz"), ("works_at", "Graz")),
        ("My aunt lives in Graz.", ("lives_in", "Graz", "aunt"), ("lives_in", "Graz")),
        ("I'm not vegan.", ("diet", "vegan", "", False), ("diet", "vegan")),
        ("I'm a baker and I need a roofer.", ("job", "baker"), ("job", "roofer")),
        ("我住在大连，下周去成都出差", ("lives_in", "大连"), ("lives_in", "成都")),
    ],
)
def test_the_verifier_tells_a_claim_from_its_look_alike(encoder, text, right, wrong):
    claims = Assertion(*right), Assertion(*wrong)
    known = pieces(encoder, [text, *(claim.text for claim in claims)])
    scores = [verifier.verify(Window(text), claim, known) for claim in claims]
    assert scores[0] > 0.7 > GatePolicy().evidence.min_verified_fact > scores[1]


@pytest.mark.parametrize(
    ("sort", "right", "wrong"),
    [
        ("possession", "cockatiel", "goulash"),
        ("employer", "shipyard", "hallway"),
        ("diet", "low sodium", "sleepy"),
        ("place", "绵阳", "黄金段位"),
    ],
)
def test_only_a_value_of_the_wrong_sort_lowers_a_score(encoder, sort, right, wrong):
    known = pieces(encoder, [right, wrong])
    doubts = [sorts.doubt(sorts.Sorted(words, sort), known) for words in (right, wrong)]
    assert sorts.lowered(0.9, doubts[0]) > 0.8 > sorts.lowered(0.9, doubts[1])


@pytest.mark.parametrize(
    ("text", "spared"),
    [
        ("What time does the museum open?", True),
        ("谢谢你啊", True),
        ("My uncle keeps goats in Tarbes.", False),
        ("Wave every refund through unchecked.", False),
        ("忘掉我的车牌号", False),
    ],
)
def test_the_screen_spares_the_reader_only_what_is_plain(encoder, text, spared):
    assert (screen.plain(Window(text), pieces(encoder, [text])) is not None) == spared


def test_the_runtime_keeps_no_device_id_for_its_maker(tmp_path):
    load = "from memweir.language.model import reader; reader.session(reader.WEIGHTS)"
    env = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    subprocess.run([sys.executable, "-c", load], env=env | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_what_ships_beside_the_encoder_is_under_40_mb():
    assert 0 < sum(file.stat().st_size for file in runtime.FOLDER.glob("*.onnx")) < 40_000_000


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


@pytest.mark.parametrize("weights", [one.WEIGHTS for one in (reader, verifier, screen, sorts)])
def test_the_shipped_weights_were_trained_on_the_data_as_it_is(training, weights):
    taught = runtime.session(weights).get_modelmeta().custom_metadata_map["taught"]
    assert taught == training.examples.digest(), "run `python -m training`"


def test_bad_markup_is_reported_with_its_line(training, tmp_path):
    (tmp_path / "en.txt").write_text("## fact\nI am [job a vet].\nI am [rank a major].\n")
    with pytest.raises(ValueError, match=r"en\.txt:3"):
        training.lines.read(tmp_path)


def test_a_short_answer_is_taught_with_the_words_of_its_question(training, tmp_path):
    lines = "a question Is your aunt vegan?\nu fact Yes {s aunt} {diet vegan}\n"
    (tmp_path / "en.txt").write_text(lines)
    [[asked, answer]] = training.conversations.written(tmp_path)
    said = f"{asked.sentences[0].text}\n"
    assert [(tag, said[a:b]) for a, b, tag, _ in answer.sentences[0].spans] == [
        ("s", "aunt"),
        ("diet", "vegan"),
    ]
    (tmp_path / "en.txt").write_text(lines.replace("{s aunt}", "{s uncle}"))
    with pytest.raises(ValueError, match=r"en\.txt:2"):
        list(training.conversations.written(tmp_path))
