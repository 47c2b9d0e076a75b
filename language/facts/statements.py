"""Turns a sentence's tagged spans into statements: who, which attribute, what value."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...schemas.base import Span
from ..model.heads import VALUE_TAGS, Tagged
from ..text import grammar
from . import attributes

_COUPLES = ("spouse", "partner")
_NEAR = 60
_COMPOUND = re.compile(r"[A-Za-z0-9]++(?:-[A-Za-z0-9]++)*+")
_LEAST_FIT, _FIRM = 0.45, 0.995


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


def statements(text: str, tags: Sequence[Tagged], parts: Sequence[Span]) -> list[Statement]:
    """`parts` are the sentence's segments."""
    tags = _repaired(text, _verb_first(text, _whole_words(text, tags)))
    found: list[Statement] = []
    subject: Subject | None = None
    for tag in tags:
        if tag.tag == "me":
            subject = None
        elif tag.tag == "s":
            subject = _subject(text, tag, subject)
        elif tag.tag in VALUE_TAGS:
            start = max((low for low, _ in parts if low <= tag.start), default=0)
            if found and _continues(text, found[-1], tag):
                found = _listed(found, tag)
                continue
            subject = _still(text, subject, max(start, subject.span[1] if subject else 0), tag)
            subject = subject or _possessor(text, tags, tag, start)
            if subject is None and _about_listener(text[start : tag.start]):
                continue
            statement = _statement(text, tags, tag, subject, start)
            found.append(statement)
            subject = _next_subject(text, statement) or subject
    return found


def _whole_words(text: str, tags: Sequence[Tagged]) -> list[Tagged]:
    """No span ends inside "left-handed" or "CX-5"."""
    words = [word.span() for word in _COMPOUND.finditer(text)]
    whole: list[Tagged] = []
    for tag in tags:
        start = next((low for low, high in words if low < tag.start < high), tag.start)
        end = next((high for low, high in words if low < tag.end < high), tag.end)
        if not whole or whole[-1].end <= start:
            whole.append(tag._replace(start=start, end=end))
        elif whole[-1].end < end and whole[-1].tag == tag.tag:
            whole[-1] = whole[-1]._replace(end=end)
    return whole


def _verb_first(text: str, tags: list[Tagged]) -> list[Tagged]:
    """In 我养了鹦鹉 the verb is the attribute and its object the value, never the reverse."""
    if len(tags) == 2 and tags[0].tag in VALUE_TAGS and tags[1].tag in ("a", "s"):
        verb, thing = tags
        if attributes.is_verb(text[verb.start : verb.end]):
            return [verb._replace(tag="a"), thing._replace(tag="v", mark=verb.mark)]
    return tags


def _repaired(text: str, tags: Sequence[Tagged]) -> list[Tagged]:
    """A relation word is an attribute when a name goes with it, and otherwise a subject."""
    fixed = list(tags)
    for index, tag in enumerate(tags):
        words = text[tag.start : tag.end]
        if tag.tag == "s" and grammar.SPEAKER_NAMES.fullmatch(words):
            fixed[index] = tag._replace(tag="me")
        lead = max(0, tag.start - _NEAR)
        if tag.tag in VALUE_TAGS and grammar.DENIES_NEXT.search(text, lead, tag.start):
            fixed[index] = fixed[index]._replace(mark="-")
        elif tag.mark == "-" and tag.firmness < _FIRM and not grammar.ENDS.search(text):
            fixed[index] = fixed[index]._replace(mark="")
        following = next((t for t in tags[index + 1 :] if t.tag != "tool"), None)
        if tag.tag not in ("a", "s") or not following or not attributes.is_relation(words):
            continue
        if following.tag in ("name", "rel", *_COUPLES) or (tag.tag, following.tag) == ("a", "v"):
            fixed[index] = tag._replace(tag="a")
            fixed[tags.index(following)] = following._replace(tag="rel")
        elif not (index and tags[index - 1].tag == "rel"):
            fixed[index] = tag._replace(tag="s")
    return fixed


def _subject(text: str, tag: Tagged, before: Subject | None) -> Subject | None:
    name, span = text[tag.start : tag.end], (tag.start, tag.end)
    if grammar.SPEAKER_NAMES.fullmatch(name):
        return None
    if before and grammar.POSSESSIVE.fullmatch(text, before.span[1], tag.start):
        if attributes.is_relation(before.name) and not attributes.is_relation(name):
            return Subject(name, (before.span[0], tag.end))
        return Subject(name, (before.span[0], tag.end), before.name)
    if name.lower() in grammar.PRONOUNS:
        return Subject(name, span)
    if own := grammar.OWN_BEFORE.search(text, max(0, tag.start - _NEAR), tag.start):
        return Subject(name, (own.start(), tag.end), "")
    return Subject(name, span, "" if attributes.is_relation(name) else None)


def _still(text: str, subject: Subject | None, start: int, value: Tagged) -> Subject | None:
    """The subject at this value, going by the words that lead up to it."""
    if subject:
        moved_on = start > subject.span[1] and grammar.FIRST_PERSON.match(text, start)
        return None if moved_on else subject
    # The tagger missed it, and taking the value for the speaker's would overwrite theirs.
    lead = text[start : value.start]
    if (other := grammar.SOMEONE_ELSE.match(lead)) and not grammar.FIRST_PERSON.search(text):
        return Subject(other[0], (start, start + other.end()))
    for low, high in attributes.relation_words(lead)[:1] if value.tag not in _NAMING else ():
        own = grammar.OWN_BEFORE.search(lead, 0, low)
        if own and own.start() == 0 and not grammar.SPEAKER.search(lead, high):
            return Subject(lead[low:high], (start, start + high), "")
    return None


_NAMING = ("rel", "name", "v", *_COUPLES)


def _possessor(text: str, tags: Sequence[Tagged], value: Tagged, start: int) -> Subject | None:
    """In "Kyle's loan is 900" the loan is not the speaker's, though the tagger missed Kyle."""
    named = next((tag for tag in tags if tag.tag == "a" and start <= tag.start < value.start), None)
    owner = named and grammar.POSSESSOR.fullmatch(text, start, named.start)
    if not owner or grammar.FIRST_PERSON.search(owner[0]) or grammar.LISTENER.match(owner[0]):
        return None
    return _subject(text, Tagged(*owner.span(owner.lastindex or 0), "s"), None)


def _about_listener(lead: str) -> bool:
    return bool(grammar.LISTENER.match(lead)) and not grammar.FIRST_PERSON.search(lead)


def _continues(text: str, last: Statement, value: Tagged) -> bool:
    listed = grammar.LIST_GAP.fullmatch(text, last.value.end, value.start)
    alike = last.value.tag == value.tag and last.value.mark == value.mark
    return bool(listed) and alike and attributes.holds_many(last.attribute)


def _listed(found: list[Statement], value: Tagged) -> list[Statement]:
    last = found[-1]
    grown = {
        "among": (last.among[0], value.end),
        "words": (last.words[0], max(last.words[1], value.end)),
    }
    return [
        one._replace(**grown) if one.among == last.among else one
        for one in (*found, last._replace(value=value))
    ]


def _statement(
    text: str, tags: Sequence[Tagged], value: Tagged, subject: Subject | None, start: int
) -> Statement:
    span = value.start, value.end
    named = _naming(text, tags, value, start)
    words = (min(named.start, value.start), max(named.end, value.end)) if named else span
    if named:
        attribute = attributes.canonical(text[named.start : named.end])
    elif _in_doubt(text, value):
        attribute = "description"
    elif value.tag in _COUPLES:
        said = (name for name in attributes.mentioned(text) if attributes.family(name) == value.tag)
        attribute = next(said, value.tag)
    elif value.tag == "rel":
        relations = [name for name in attributes.mentioned(text) if attributes.is_relation(name)]
        attribute = relations[0] if relations else "knows"
    elif value.tag != "v":
        attribute = value.tag
    elif subject and subject.owner == "" and not attributes.is_relation(subject.name):
        attribute, words, subject = (
            attributes.canonical(subject.name),
            (subject.span[0], value.end),
            None,
        )
    else:
        attribute = "description"
    return Statement(subject, attribute, value, span, words)


def _in_doubt(text: str, value: Tagged) -> bool:
    """A value in the wrong slot would supersede a true one. As a description it ends nothing."""
    if value.tag in ("v", "rel") or attributes.holds_many(value.tag):
        return False
    if value.tag in (*_COUPLES, "marital_status") and not attributes.COUPLE.search(text):
        return True
    return value.fit < _LEAST_FIT


def _naming(text: str, tags: Sequence[Tagged], value: Tagged, start: int) -> Tagged | None:
    """The words that name this value's attribute."""
    names = [tag for tag in tags if tag.tag == "a"]
    if value.tag in ("v", "rel"):

        def distance(tag: Tagged) -> tuple[bool, int]:
            gap = text[min(tag.end, value.end) : max(tag.start, value.start)]
            return tag.end <= start or bool(grammar.JOINER.search(gap)), len(gap) * (
                1 + (tag > value)
            )

        return min(names, key=distance, default=None)
    # "My locker number is 12" is no age: the speaker's own word outranks the tagger's guess.
    index = tags.index(value)
    before = tags[index - 1] if index else None
    if before and before.tag == "a" and grammar.COPULA.fullmatch(text, before.end, value.start):
        return before
    return None


def _next_subject(text: str, statement: Statement) -> Subject | None:
    """After "my brother Anselm", what follows is about Anselm."""
    value, start = statement.value, statement.words[0]
    if (not attributes.is_relation(statement.attribute) and value.tag != "rel") or value.mark:
        return None
    if value.tag in _COUPLES:
        said = attributes.relation_words(text[: value.start])
        start = said[-1][0] if said else -1
    owned = grammar.OWN_BEFORE.search(text, max(0, start - _NEAR), max(0, start))
    opening = owned.start() if owned else start
    if start < 0 or (value.tag in _COUPLES and text[:opening].strip()):
        return None
    return Subject(text[value.start : value.end], (value.start, value.end))
