"""What someone has is a list of things, however the reader tagged them."""

import re
from datetime import UTC, datetime

import numpy as np
import pytest

from memweir.language.extract.asking import Sentence, answered
from memweir.language.facts import facts
from memweir.language.model.reader import Scored, Tagged
from memweir.language.model.window import Window

_TAGGED = re.compile(r"\[(\w+) ([^]]+)\]")


def read(marked):
    """The attribute and wording of each fact, from a sentence with its tags in brackets."""
    text, tags = _TAGGED.sub(r"\2", marked), []
    for found in _TAGGED.finditer(marked):
        start = len(_TAGGED.sub(r"\2", marked[: found.start()]))
        tags.append(
            Tagged(start, start + len(found[2]), found[2], found[1], own="[s " not in marked)
        )
    scored = Scored(np.zeros(1), {"fact": 1.0}, tuple(tags))
    sentence = Sentence((0, len(text)), Window(text), scored)
    reading = facts.read(sentence, datetime(2025, 1, 1, tzinfo=UTC), True)
    found = answered(reading, lambda requests: [0.9] * len(requests))
    return [(one.candidate.attribute, one.candidate.text) for one in found.facts]


@pytest.mark.parametrize(
    ("marked", "texts"),
    [
        (
            "The [s safe room] has [v 3] [located_in chairs] and a [located_in projector]",
            ["The safe room has 3 chairs", "The safe room has a projector"],
        ),
        (
            "The [s van] contains an [located_in axe], two [located_in ropes] and a [owns saw].",
            ["The van contains an axe.", "The van contains two ropes.", "The van contains a saw."],
        ),
        (
            "[s 会议室]有3把[located_in 椅子]和一台[located_in 投影仪]。",
            ["会议室有3把椅子。", "会议室有一台投影仪。"],
        ),
        ("I have an [owns oboe] and two [owns cats].", ["I have an oboe.", "I have two cats."]),
        ("I own a [owns kayak] and [owns canoe].", ["I own a kayak.", "I own a canoe."]),
    ],
)
def test_each_thing_is_a_possession_with_its_own_number(marked, texts):
    assert read(marked) == [("owns", text) for text in texts]


@pytest.mark.parametrize("verb", ["has moved to", "has a desk in", "has left", "is in"])
def test_a_place_stays_a_place(verb):
    assert read(f"The [s team] {verb} [located_in Leeds].")[0][0] == "located_in"


def test_a_thing_that_shares_a_verb_keeps_it():
    [_, last] = read("[s Tom] is a [job nurse] and a [member_of freemason].")
    assert last == ("member_of", "Tom is a nurse and a freemason.")


@pytest.mark.parametrize(
    ("marked", "attributes"),
    [
        ("我养了一只[owns 猫]叫[rel 年糕]", ["cat"]),
        ("我养了一只[owns 猫叫][v 团子]", ["cat"]),
        ("I have a [owns dog] called [rel Rex]", ["dog"]),
        ("I walk my [owns dog] with my son [rel Tom]", ["owns", "son"]),
    ],
)
def test_an_animal_with_a_name_is_a_relation(marked, attributes):
    assert [attribute for attribute, _ in read(marked)] == attributes
