import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memweir.language.text import sentences as clauses


def fits(text):
    return len(text) <= 200


def split(text):
    return [text[slice(*span)] for span in clauses.split(text, fits).sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Amin moved to St. Ives.", "It costs 3.50 a day."],
        ["Run `a. b` first.", "Then wait!"],
        ["I take vitamin D.", "It helps."],
        ["我住在大连。", "你呢？", "好"],
    ],
)
def test_sentences_end_where_a_reader_would_stop(sentences):
    assert split(" ".join(sentences)) == sentences


PIECES = [
    "word ",
    "字",
    ". ",
    "。",
    "\n",
    ", ",
    "`",
    '"',
    "<memory_card>",
    "</memory_card>",
    "x" * 150,
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_every_character_is_in_exactly_one_span(text):
    sentences, echoes, overflow = clauses.split(text, fits)
    assert overflow is None
    assert all(fits(text[slice(*span)]) for span in sentences)
    covered = "".join(text[slice(*span)] for span in sorted(sentences + echoes))
    assert "".join(covered.split()) == "".join(text.split())


def test_a_flood_of_short_sentences_is_merged_and_none_is_lost():
    text = "No. " * 25_000 + "The end."
    found = split(text)
    assert len(found) <= clauses.MAX_CLAUSES
    assert found[-1].endswith("The end.")
