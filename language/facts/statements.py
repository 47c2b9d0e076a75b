"""Joins a sentence's tagged spans into statements: who, which attribute, what value."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...schemas.base import Span, overlap
from ..model.labels import FACT_TAGS
from ..model.reader import Tagged
from ..model.verifier import Assertion
from ..text import grammar
from . import attributes

COUPLES = ("spouse", "partner")
PEOPLE = ("rel", *COUPLES)
"""The tags of values that name someone, who can then be the subject of the next value."""
_NEAR, _LIST, _NAMING_VERB = 60, 200, 8
_NAMES_LISTED = re.compile(r"(?<![\w.-])[\w.-]++(?: ?[、+和与] ?[\w.-]++)+", re.ASCII)


class Subject(NamedTuple):
    name: str
    """As typed. It may be a pronoun."""
    span: Span
    owner: str | None = None
    """Whose it is: a name, a pronoun, or the empty string for the speaker."""


class Statement(NamedTuple):
    subject: Subject | None
    """None for the speaker."""
    attribute: str
    value: Tagged
    among: Span
    """The list that the value is an item of, or else the value."""
    words: Span
    """From the first to the last word that the statement needs."""

    @property
    def assertion(self) -> Assertion:
        subject = self.subject.name if self.subject else ""
        return Assertion(self.attribute, self.value.words, subject, not self.value.mark)


def statements(text: str, tags: Sequence[Tagged]) -> list[Statement]:
    """A value that is not the speaker's, and has no one to belong to, makes none."""
    found: list[Statement] = []
    tags = [_whole_list(text, tag) for tag in _with_possessions(text, _with_pets(text, tags))]
    for at, value in enumerate(tags):
        if value.tag not in FACT_TAGS:
            continue
        if found and _continues(text, found[-1], value):
            found = _listed(text, found, value)
            continue
        subject = None if value.own else _subject(text, tags, at)
        if subject is None and not value.own:
            continue
        if subject and grammar.SPEAKER_NAMES.fullmatch(subject.name):
            subject = None
        if statement := _statement(text, tags, value, subject):
            found.append(statement)
    return found


def counted(text: str, value: Tagged) -> int:
    """Where a value starts, with its article or its number."""
    amount = grammar.AMOUNT_BEFORE.search(text, max(0, value.start - _NEAR), max(0, value.start))
    return amount.start() if amount else value.start


def is_severed(text: str, attribute: str, value: str) -> bool:
    """Whether a clause with a subject of its own begins between an attribute and its value."""
    named, start = (text.lower().find(words.lower()) for words in (attribute, value))
    between = text[named:start] if named >= 0 and not attributes.is_known(attribute) else ""
    return grammar.NEW_SUBJECT.search(between) is not None


def _with_pets(text: str, tags: Sequence[Tagged]) -> list[Tagged]:
    """An animal that is owned, with a name straight after it, is that name's relation."""
    found = list(tags)
    for at, (pet, name) in enumerate(pairwise(tags)):
        if pet.tag != "owns" or pet.start < 0 or name.tag not in ("rel", "v"):
            continue
        words = attributes.relation_words(text[pet.start : name.start])
        gap = name.start - pet.end
        if len(words) == 1 and words[0][0] == 0 and gap <= _NAMING_VERB * (name.tag == "rel"):
            end = pet.start + words[0][1]
            found[at] = Tagged(pet.start, end, text[pet.start : end], "a")
            found[at + 1] = name._replace(own=pet.own, mark=pet.mark)
    return found


def _with_possessions(text: str, tags: Sequence[Tagged]) -> list[Tagged]:
    """The object of "has" is never where its subject is, and one such thing replaces no other."""
    found: list[Tagged] = []
    for tag in tags:
        subject = next((one for one in reversed(found) if one.tag == "s"), None)
        start = counted(text, tag)
        between = text[subject.end : start] if subject and 0 <= subject.end <= start else ""
        if tag.tag == "located_in" and len(between) <= _LIST and grammar.HAS.fullmatch(between):
            found = [one for one in found if one.start < start]  # Its number is no value.
            tag = tag._replace(tag="owns", own=False)
        found.append(tag)
    return found


def _subject(text: str, tags: Sequence[Tagged], at: int) -> Subject | None:
    """The nearest one named before the value, or else the first after it."""
    sorts = ("s",) if tags[at].tag in PEOPLE else ("s", *PEOPLE)
    near = [*range(at - 1, -1, -1), *range(at + 1, len(tags))]
    index = next((i for i in near if tags[i].tag in (sorts if i < at else ("s",))), None)
    if index is None:
        return None
    tag, before = tags[index], tags[index - 1] if index else None
    name, span = tag.words, (tag.start, tag.end)
    if tag.tag != "s" or name.lower() in grammar.PRONOUNS:
        return Subject(name, span)
    if before and before.tag == "s" and grammar.POSSESSIVE.fullmatch(text, before.end, tag.start):
        apposed = attributes.is_relation(before.words) and not attributes.is_relation(name)
        return Subject(name, (before.start, tag.end), None if apposed else before.words)
    if own := grammar.OWN_BEFORE.search(text, max(0, tag.start - _NEAR), max(0, tag.start)):
        return Subject(name, (own.start(), tag.end), "")
    return Subject(name, span, "" if attributes.is_relation(name) else None)


def _continues(text: str, last: Statement, value: Tagged) -> bool:
    gaps = (text[last.value.end : start] for start in (value.start, counted(text, value)))
    listed = last.value.start >= 0 and any(map(grammar.LIST_GAP.fullmatch, gaps))
    return listed and last.value[3:] == value[3:] and attributes.holds_many(last.attribute)


def _listed(text: str, found: list[Statement], value: Tagged) -> list[Statement]:
    last = found[-1]
    grown = {
        "among": (min(last.among[0], counted(text, last.value)), value.end),
        "words": (last.words[0], max(last.words[1], value.end)),
    }
    return [
        one._replace(**grown) if one.among == last.among else one
        for one in (*found, last._replace(value=value))
    ]


def _statement(
    text: str, tags: Sequence[Tagged], value: Tagged, subject: Subject | None
) -> Statement | None:
    span = words = value.start, value.end
    attribute = value.tag
    if value.tag in COUPLES:
        said = (name for name in attributes.mentioned(text) if attributes.family(name) == value.tag)
        attribute = next(said, value.tag)
    elif value.tag in ("v", "rel"):
        if named := _naming(text, tags, value):
            attribute = attributes.canonical(named.words)
            words = min(named.start, value.start), max(named.end, value.end)
        elif attributes.is_relation(value.words):
            attribute = attributes.canonical(value.words)
        elif subject and value.tag == "v":
            attribute = "description"
        elif value.mark and value.tag == "v":
            attribute = "owns"  # Giving a thing up ends it, whatever verb it was held by.
        else:
            return None
    return Statement(subject, attribute, value, span, words)


def _naming(text: str, tags: Sequence[Tagged], value: Tagged) -> Tagged | None:
    """The nearest words that name an attribute, in the value's own clause if there are any."""

    def distance(tag: Tagged) -> tuple[bool, int]:
        low, high = min(tag.end, value.end), max(tag.start, value.start)
        apart = grammar.GAP.search(text, max(0, low), max(0, high))
        return bool(apart), (high - low) * (1 + (tag > value))

    names = [_whole_relation(text, tag) for tag in tags if tag.tag == "a"]
    # The vocabulary knows the relations, so they need no tag. A subject's is not the value's.
    for start, end in attributes.relation_words(text) if value.tag == "rel" else ():
        word = Tagged(start, end, text[start:end], "a")
        if not any(overlap(word[:2], tag[:2]) for tag in tags) and not distance(word)[0]:
            names.append(word)
    return min(names, key=distance, default=None)


def _whole_relation(text: str, tag: Tagged) -> Tagged:
    """The reader may cut a Chinese relation short."""
    around = (s for s in attributes.relation_words(text) if s[0] <= tag.start and tag.end <= s[1])
    start, end = next(around, tag[:2])
    return tag._replace(start=start, end=end, words=text[start:end]) if start >= 0 else tag


def _whole_list(text: str, tag: Tagged) -> Tagged:
    """An attribute outside the vocabulary holds one value, so "A + B + C" is that value."""
    lists = _NAMES_LISTED.finditer(text) if tag.tag == "v" and not tag.mark else ()
    found = next((one for one in lists if one.start() <= tag.start < one.end()), None)
    if found is None or found.end() < tag.end:
        return tag
    return tag._replace(start=found.start(), end=found.end(), words=found[0])
