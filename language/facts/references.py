"""Whom a pronoun means, and what a correction corrects, going by what was said just before."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...schemas.event import Event
from ...schemas.findings import USER, Candidate
from ..extract.contract import Turn
from ..text import grammar
from ..text.terms import terms
from . import attributes
from .statements import Subject

_SECONDS = 12 * 3600
_ANIMALS = "pet"
_WITH_S = ("his", "her", "its", "their", "hes", "shes")
_ADDED_HALVES = 8
"""How much a sentence may add, in half words, and still only say a fact back."""


class Referent(NamedTuple):
    name: str
    owner: str | None
    sort: str
    """`m`, `f`, `person`, `several`, `animal`, `thing`, or `any` when the words do not say."""
    sentence: tuple[int, ...] = ()
    """The clause of the sentence that names it."""


def speaker_of(event: Event) -> str:
    """Who "I" is."""
    return event.speaker or (USER if event.role == "user" else event.role)


def is_near(event: Event, earlier: Event) -> bool:
    """Whether the two are close enough in time to be one conversation."""
    then, now = earlier.time, event.time
    return not (then and now) or abs((now - then).total_seconds()) <= _SECONDS


def about(fact: Candidate, subject: Subject | None, turns: Sequence[Turn]) -> Candidate | None:
    """The fact with its subject. The first turn is the fact's own event, as far as it is read."""
    speaker = speaker_of(turns[0].event)
    if subject is None and speaker in ("tool", "sensor"):
        # A tool has no self to speak of, and a status line is not about the user.
        said = grammar.THE_USER.search(fact.text)
        return fact.model_copy(update={"subject": USER}) if said else None
    if subject is None:
        return fact.model_copy(update={"subject": speaker})
    name, owner, text = subject.name, speaker if subject.owner == "" else subject.owner, fact.text
    pronoun = next((word for word in (name, owner) if (word or "").lower() in grammar.PRONOUNS), "")
    if pronoun:
        sort = grammar.PRONOUNS[pronoun.lower()]
        naming = fact.attribute == "name"
        found = [(one, turn) for turn in turns for one in _referents([turn])]
        # An animal is a "he" or a "she" only where no person can be meant.
        fitting = [pair for pair in found if _can_be(pair[0], sort, naming)]
        fitting += [pair for pair in found if pair[0].sort == "animal"]
        if not fitting:
            return None
        meant, turn = fitting[0]
        if any(other is turn and _rivals(meant, one, sort) for one, other in fitting):
            return None
        if turn is not turns[0]:
            fact = fact.having(draws_on=list(dict.fromkeys([*fact.draws_on, turn.event.id or ""])))
        text = _named(text, pronoun, meant.name, fact.value or "")
        name, owner = (meant.name, meant.owner) if pronoun == name else (name, meant.name)
    if fact.attribute == "owns" and attributes.is_pet(name) and not grammar.HAS.search(text):
        fact = fact.having(attribute="description")  # "She's a beagle" says what the dog is.
    if fact.attribute == "marital_status" and name not in text:
        text = grammar.language_of(text).OWNED.format(owner=name, thing=text)
    return fact.model_copy(update={"subject": name, "subject_of": owner, "text": text})


def _rivals(one: Referent, other: Referent, pronoun: str) -> bool:
    """Whether a sentence names two whom a pronoun fits equally: "my mum rang about my aunt"."""
    if one.sentence != other.sentence or one.name == other.name or pronoun not in ("m", "f"):
        return False
    if other.sort == "animal":
        return one.sort in ("any", "person")
    return all(attributes.is_relation(each.name) and each.owner for each in (one, other))


def _can_be(referent: Referent, pronoun: str, naming: bool) -> bool:
    """Only what has no name yet is given one, and an animal that was a thing becomes a she."""
    if naming and referent.sort in ("thing", "animal"):
        return not referent.name.istitle()
    return _agrees(pronoun, referent.sort) and not (naming and referent.owner is None)


def _agrees(pronoun: str, sort: str) -> bool:
    fitting = {"person": ("m", "f"), "animal": ("thing",)}.get(sort, (sort,))
    return "any" in (pronoun, sort) or pronoun in fitting


def _named(text: str, pronoun: str, name: str, value: str) -> str:
    """The text says whom it means, because a card shows it without the turns before."""
    if not pronoun.isascii():
        return text.replace(pronoun, f"{name}的" if pronoun == "其" else name, 1)
    is_object = pronoun.lower() == "her" and f"{pronoun} {value}" in text  # "I named her Fig"
    ending = "'s" if pronoun.lower() in _WITH_S and not is_object else ""
    return re.sub(rf"\b{pronoun}\b", lambda _: name + ending, text, count=1)


def _sort(relation: str) -> str:
    if not attributes.is_relation(relation):
        return "any"
    if attributes.is_plural(relation):
        return "several"
    return attributes.gender(relation) or (
        "any" if _ANIMALS in attributes.wider(relation) else "person"
    )


def _referents(turns: Sequence[Turn]) -> Iterator[Referent]:
    for turn in turns:
        speaker = speaker_of(turn.event)
        believed = [one for one in turn.candidates[-12:] if one.plausible]
        stated = {one.span for one in believed if one.kind == "fact"}
        for one in reversed(believed):
            named: Iterable[Referent] = ()
            if one.kind == "fact":
                named = _in_fact(one, speaker)
            elif one.kind == "episode" and one.vector is not None and one.span not in stated:
                named = _in_words(one.text, speaker)
            yield from (each._replace(sentence=tuple(one.clauses[-1:])) for each in named)


def _in_fact(fact: Candidate, speaker: str) -> Iterator[Referent]:
    attribute, subject = fact.attribute or "", fact.subject or speaker
    if attribute == "marital_status":
        return  # It follows from the fact that names the spouse, who is the one meant.
    if fact.value and attributes.is_relation(attribute):
        yield Referent(fact.value, None, _sort(attributes.canonical(attribute)))
    value = fact.value or ""
    if pet := attribute == "owns" and not fact.negated and attributes.is_pet(value):
        yield Referent(value, subject, "several" if attributes.is_plural(value) else "animal")
    if subject not in (speaker, USER) and subject.lower() not in grammar.PRONOUNS:
        thing = fact.subject_of and not attributes.is_relation(subject)
        yield Referent(subject, fact.subject_of, "thing" if thing else _sort(subject))
    elif fact.value and not (pet or attributes.is_relation(attribute)):
        yield Referent(fact.value, None, "thing")


def _in_words(text: str, speaker: str) -> Iterator[Referent]:
    for start, end in attributes.relation_words(text):
        if grammar.OWN_BEFORE.search(text, max(0, start - 40), start):
            yield Referent(text[start:end], speaker, _sort(text[start:end]))
    for name in grammar.NAME.finditer(text):
        if not grammar.NOT_A_PERSON.search(text, max(0, name.start() - 8), name.start()):
            yield Referent(name[0], None, "person")


def restated(episode: Candidate, turns: Sequence[Turn]) -> Candidate | None:
    """The user's fact that the assistant only says back, as in "Noted, you live in Leeds".

    Kept as an episode, those words would outlive the fact.
    """
    words = set(terms(episode.text))
    for turn in turns if grammar.LISTENER.search(episode.text) else ():
        facts = [
            one for one in turn.candidates if one.kind == "fact" and one.value and one.plausible
        ]
        for fact in facts if turn.event.role == "user" else ():
            value = set(terms(fact.value or ""))
            added = words.difference(terms(turn.event.text or ""))
            # A Chinese word makes two terms, because terms are overlapping pairs.
            if value and value <= words and sum(1 + t.isascii() for t in added) <= _ADDED_HALVES:
                fields = {name: getattr(fact, name) for name in ("subject", "attribute", "value")}
                return episode.having(kind="fact", **fields)
    return None
