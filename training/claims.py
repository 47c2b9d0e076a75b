"""What the verifier is taught: labelled claims, the reader's mistakes, and claims spoilt."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memweir.language.facts import attributes
from memweir.language.facts.statements import statements
from memweir.language.languages import HAN
from memweir.language.model import labels
from memweir.language.model.sorts import SORT_OF
from memweir.language.model.verifier import CORRECTION, Assertion
from memweir.language.model.window import Window
from memweir.language.text import grammar

from .examples import Example, Lesson
from .sorts import Values

_WORDS = re.compile(rf"[A-Za-z]{{4,}}|\d+|[{HAN}]{{2}}")
_RELATIONS = ("mother", "wife", "husband", "sister", "son", "friend", "manager", "dog", "partner")
_OVERLAPPING = (
    {"job", "works_at"}, {"health", "allergy", "diet"}, {"lives_in", "located_in", "address"},
    {"owns", "uses", "pet", "dog", "cat"}, {"hometown", "nationality"}, {"hobby", "member_of"},
)  # fmt: skip
"""Where one attribute is right, another of its group is not surely wrong."""
_MOST_MISTAKES = 2
_OFTEN_MENTIONED = ("lives_in", "hometown", "job", "works_at", "studies_at", "health", "name")
_PHRASES = re.compile(rf"(?=(\b[A-Za-z]{{3,}}|[{HAN}]{{2}}))(?=([!-~]+ \w+|[{HAN}]{{3}})?)")

Proposed = set[tuple[Window, Assertion]]


class Case(NamedTuple):
    window: Window
    claim: Assertion
    true: bool


def cases(lessons: Sequence[Lesson], proposed: Proposed, values: Values) -> list[Case]:
    found: list[Case] = []
    claimed: dict[Window, list[Assertion]] = defaultdict(list)
    for window, claim in sorted(proposed, key=repr):
        claimed[window].append(claim)
    for lesson in lessons:
        draw = random.Random(repr(lesson[0]))
        for example in draw.sample(lesson, min(len(lesson), 1 + (lesson[0].labels == ("fact",)))):
            found += _made(example, draw)
        found += _mentioned(lesson[0], values, draw)
        mistakes = [
            Case(one.window, claim, False)
            for one in dict.fromkeys(lesson)
            for claim in claimed.pop(one.window, ())
            if _is_wrong(claim, one)
        ]
        found += draw.sample(mistakes, min(len(mistakes), _MOST_MISTAKES))
    return found


def _mentioned(example: Example, values: Values, draw: random.Random) -> list[Case]:
    """A place, trade or illness that is only mentioned: its sort is right, so the frame decides."""
    text = example.window.text
    phrases = {words for found in _PHRASES.findall(text) for words in found if words in values}
    claims = [
        Assertion(attribute, words)
        for words in sorted(phrases)
        for attribute in _OFTEN_MENTIONED
        if values[words] == {SORT_OF[attribute]}
    ]
    wrong = [Case(example.window, claim, False) for claim in claims if _is_wrong(claim, example)]
    personal = example.window.role == "user" and grammar.FIRST_PERSON.search(text)
    return [draw.choice(wrong)] if wrong and draw.random() < (1 if personal else 0.3) else []


def _stated(example: Example) -> list[Assertion]:
    if example.labels == ("correction",):
        return [Assertion(CORRECTION, tag.words) for tag in example.tags or () if not tag.mark][:1]
    tags = example.tags or () if example.labels == ("fact",) else ()
    return [one.assertion for one in statements(example.window.text, tags)]


def _is_wrong(claim: Assertion, example: Example) -> bool:
    """Surely wrong. What the labels leave open is not taught either way."""
    if example.quoted:
        return True
    if not claim.attribute:
        likes = any(tag.tag == "likes" for tag in example.tags or ())
        return not likes and not set(example.labels) & {*labels.STANDING, "directive", "skill"}
    if example.labels == ("preference",) and claim.attribute in ("hobby", "diet", "uses"):
        return False
    if example.labels == ("correction",) or (example.tags is None and "fact" in example.labels):
        return False
    return not any(_near(claim, right) for right in _stated(example))


def _near(claim: Assertion, right: Assertion) -> bool:
    names = {attributes.family(one.attribute) for one in (claim, right)}
    short, long = sorted((claim.value.casefold(), right.value.casefold()), key=len)
    first, last = sorted(names, key=len)[0], sorted(names, key=len)[-1]
    named = first in last or any(names <= group for group in _OVERLAPPING)
    valued = short in long and 2 * len(short) > len(long)
    return named and valued and claim[2:] == right[2:]


def _made(example: Example, draw: random.Random) -> Iterator[Case]:
    window, stated = example.window, _stated(example)
    if set(example.labels) <= set(labels.STANDING):
        yield from [Case(window, Assertion(), not example.quoted)] * (draw.random() < 0.7)
        for tag in example.tags or () if example.labels == ("preference",) else ():
            # Another proposer may give a taste as a fact.
            if tag.tag == "likes" and draw.random() < 0.15:
                verb = draw.choice(
                    ("dislikes", "hates") if tag.mark else ("likes", "favorite", "loves")
                )
                yield Case(window, Assertion(verb, tag.words), not example.quoted)
    elif draw.random() < 0.04 and _is_wrong(Assertion(), example):
        yield Case(window, Assertion(), False)
    for claim in stated:
        yield Case(window, claim, not example.quoted)
        spoilt = _spoilt(claim, example, draw)
        if not example.quoted and draw.random() < 0.6 and _is_wrong(spoilt, example):
            yield Case(window, spoilt, False)
    words = _WORDS.findall(window.text)
    if (
        words
        and not stated
        and draw.random() < (0.4 if "hypothetical" in example.labels[:1] else 0.03)
    ):
        named = [word for word in words[1:] if word.istitle()] or words
        invented = Assertion(draw.choice(labels.ATTRIBUTES), draw.choice(named))
        yield from [Case(window, invented, False)] * _is_wrong(invented, example)


def _spoilt(claim: Assertion, example: Example, draw: random.Random) -> Assertion:
    others = [tag.words for tag in example.tags or () if tag.words != claim.value]
    people = [tag.words for tag in example.tags or () if tag.tag in ("s", "rel")]
    words = others if others and draw.random() < 0.5 else _WORDS.findall(example.window.text)
    names = _RELATIONS if attributes.is_relation(claim.attribute) else labels.ATTRIBUTES
    return draw.choice([
        claim._replace(holds=not claim.holds),
        claim._replace(attribute=draw.choice(names)),
        claim._replace(value=draw.choice(words or ["nothing"])),
        claim._replace(subject="" if claim.subject else draw.choice(people or _RELATIONS)),
    ])  # fmt: skip
