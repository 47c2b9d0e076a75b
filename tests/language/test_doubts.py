"""What lowers the verifier's score for one of the reader's facts."""

import pytest

from memweir.language.extract.asking import Sentence
from memweir.language.facts.doubts import belief_in_wish, doubt
from memweir.language.facts.statements import statements
from memweir.language.model.reader import Scored, Tagged
from memweir.language.model.window import Nearby, Window
from memweir.schemas.policy import GatePolicy

LONG = "so anyway after all that we ended up getting a place in Graz near the river"


def doubted(text, value="Graz", after=None, **scores):
    start = text.index(value)
    tags = [Tagged(start, start + len(value), value, "lives_in")]
    window = Window(text, previous=after and Nearby("user", (after,)))
    sentence = Sentence((0, len(text)), window, Scored(None, {"fact": 1.0} | scores, tags))
    [statement] = statements(text, tags)
    return doubt(sentence, statement)


@pytest.mark.parametrize(
    "said",
    [
        {"text": "I live in Graz."},
        {"text": "Graz", "after": "Where do you live?"},
        {"text": "住在大连", "value": "大连"},
        {"text": LONG, "revises": 0.95},
    ],
)
def test_a_plain_statement_an_answer_and_an_announced_change_are_not_doubted(said):
    assert doubted(**said) == 0


@pytest.mark.parametrize(
    "said",
    [
        {"text": LONG},
        {"text": "I live in Graz.", "fact": 0.9},
        {"text": "Graz has good trams.", "after": "I like trams."},
    ],
)
def test_length_an_unsure_reader_and_an_absent_speaker_each_raise_doubt(said):
    assert doubted(**said) > 1


@pytest.mark.parametrize(
    ("text", "label", "belief", "kept"),
    [
        ("That sounds lovely", "preference", 0.9, False),
        ("Dune is the best book", "preference", 0.999, True),
        ("I quite like figs", "preference", 0.6, True),
        ("超喜欢吃辣", "preference", 0.6, True),
        ("Use tabs", "instruction", 0.6, True),
    ],
)
def test_a_taste_without_its_speaker_needs_a_sure_reader(text, label, belief, kept):
    sentence = Sentence((0, len(text)), Window(text), Scored(None, {label: belief}, []))
    assert (belief_in_wish(sentence, belief) >= GatePolicy().confidence.preference) is kept
