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


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("<doc>Hi. I live in Perth.</doc> sum it up", ["<doc>Hi. I live in Perth.</doc>"]),
        ("总结一下<文档>我住在南宁。</文档>", ["<文档>我住在南宁。</文档>"]),
        ("<note>I am a banker</note>\nhi", ["<note>I am a banker</note>"]),
        ("<a1>\n<b1>\nOne.\n</b1>\n</a1>\nhi", ["<a1>\n<b1>\nOne.\n</b1>\n</a1>"]),
        ("<div>\nI live in Perth.\n</div>\nwhy?", ["<div>\nI live in Perth.\n</div>"]),
        ("My name is <name>Sam</name> by the way", []),
        ("<b>I am allergic to nuts.</b> Please note", []),
        ("<user_query>I live in Perth.</user_query> 10:02", []),
        ("<text>I live in Perth.</text>", []),
    ],
)
def test_a_tagged_block_beside_the_users_words_is_cut_from_them(text, blocks):
    assert [text[slice(*span)] for span in clauses.wrapped(text)] == blocks
    rest = text.replace(blocks[0], "").strip() if blocks else None
    assert rest is None or rest in split(text)
