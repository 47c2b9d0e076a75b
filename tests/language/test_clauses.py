import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memweir.language.facts.statements import statements
from memweir.language.model.heads import Tagged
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


def stated(text, words, tag, fit=1.0):
    start = text.index(words)
    tags = [Tagged(start, start + len(words), tag, fit=fit)]
    [one] = statements(text, tags, clauses.segments(text))
    return one.subject and one.subject.name, one.attribute, one.value.mark


@pytest.mark.parametrize(
    ("text", "words", "tag", "fit", "expected"),
    [
        ("I live in Graz", "Graz", "lives_in", 1, (None, "lives_in", "")),
        ("I live in Graz", "Graz", "lives_in", 0.3, (None, "description", "")),
        ("I'm not from Graz", "Graz", "hometown", 1, (None, "hometown", "-")),
        ("我不是律师", "律师", "job", 1, (None, "job", "-")),
        ("Had soup with Lena", "Lena", "partner", 1, (None, "description", "")),
        ("I'm dating Lena", "Lena", "partner", 1, (None, "partner", "")),
        ("Her name is Coco", "Coco", "name", 1, ("Her", "name", "")),
        ("My aunt lives in Graz", "Graz", "lives_in", 1, ("aunt", "lives_in", "")),
    ],
)
def test_a_taggers_slip_does_not_overwrite_what_is_true(text, words, tag, fit, expected):
    assert stated(text, words, tag, fit) == expected


def test_a_value_is_not_cut_at_a_hyphen():
    text = "I own a CX-5 now"
    [one] = statements(text, [Tagged(8, 11, "owns")], clauses.segments(text))
    assert text[one.value.start : one.value.end] == "CX-5"
