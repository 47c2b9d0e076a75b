"""The identity of facts: which entity they are about, and which earlier facts they end."""

from collections import ChainMap
from collections.abc import MutableMapping
from copy import copy
from typing import NamedTuple

from ....language.facts import attributes
from ....language.text import grammar
from ....language.text.terms import terms
from ....schemas.findings import USER, Candidate, Match
from ....schemas.ids import derive
from ..table import Table
from .scopes import area_of

_REMEMBERED = 400
"""How many of one entity's latest facts a new one is compared with."""
_LOOSE = ("owns", "uses", "hobby", "member_of", "description", "pet", "dog", "cat")
"""These overlap with any verb of a teller's own: "I lease a van", "I sold the van"."""
_BY_SORT = ("allergy", "health", "medication")
"""Denying one sort of such a value leaves the value: peanut oil and peanuts, type 1 and 2."""


class Held(NamedTuple):
    family: str
    key: str
    slot: str
    value: str
    entity: str | None


class Entities:
    """What earlier facts said of each entity. Values are replaced, never changed in place."""

    def __init__(self) -> None:
        self._facts: MutableMapping[str, tuple[Held, ...]] = Table()
        self._names: MutableMapping[str, str] = Table()
        """Each name's entity; and under "Anna ", that of the only Anna with a surname."""
        self._area = ""

    def overlay(self) -> "Entities":
        """A view that can learn more and leave this one unchanged."""
        view = Entities()
        view._facts, view._names = ChainMap({}, self._facts), ChainMap({}, self._names)
        return view

    def in_area(self, area: str) -> "Entities":
        """A view that knows the general facts and an area's own, and learns into that area."""
        view = copy(self)
        view._area = area
        return view

    def _held(self, entity: str) -> tuple[Held, ...]:
        general = self._facts.get(entity, ())
        return (*general, *self._facts.get(entity + self._area, ())) if self._area else general

    def learn(self, fact: Candidate, match: Match, credible: bool) -> None:
        subject = match.subject_id
        if not (credible and subject and fact.attribute):
            return
        family = attributes.family(fact.attribute)
        key = attributes.value_key(family, fact.value or "")
        gone = {(match.slot, match.value), *match.ends}
        earlier = self._held(subject)
        # What has ended is kept, without its entity: it comes back if its end is retracted.
        kept = [held for held in earlier if (held.slot, held.value) != (match.slot, match.value)]
        new = Held(family, key, match.slot, match.value, None if fact.negated else match.value_id)
        ended = [
            held._replace(entity=None) if (held.slot, held.value) in gone else held for held in kept
        ]
        own = tuple(held for held in (*ended, new) if area_of(held.slot) == self._area)
        self._facts[subject + self._area] = own[-_REMEMBERED:]
        if fact.subject and not fact.subject_of:
            self._call(fact.subject, subject)
        if fact.value and match.value_id and not (fact.negated or fact.data):
            if family == "name":
                self._call(fact.value, subject)
            elif attributes.is_relation(family):
                self._call(fact.value, match.value_id)

    def _call(self, name: str, entity: str) -> None:
        key = attributes.entity_key(name)
        self._names.setdefault(key, entity)
        if first := _first_name(name):
            ambiguous = self._names.get(f"{first} ", entity) != entity
            self._names[f"{first} "] = "" if ambiguous else entity

    def _known(self, name: str) -> str | None:
        key, first = attributes.entity_key(name), _first_name(name)
        shorter = self._names.get(first) if first and f"{first} " not in self._names else None
        return self._names.get(key) or self._names.get(f"{key} ") or shorter

    def named(self, name: str) -> str:
        return self._known(name) or derive("entity", attributes.entity_key(name))

    def _subject(self, fact: Candidate) -> str:
        name = fact.subject or USER
        if name.lower() in grammar.PRONOUNS:
            return derive("entity", fact.id)  # Whoever it means, it is not the last "she".
        if not fact.subject_of or (fact.subject_of == USER and not attributes.is_relation(name)):
            return self.named(name)
        owner = self._owner(fact.subject_of)
        return self._relative(owner, name) or _unnamed(owner, name)

    def _owner(self, name: str) -> str:
        if attributes.is_relation(name):
            return self._relative(self.named(USER), name) or _unnamed(self.named(USER), name)
        return self.named(name)

    def _relative(self, owner: str, relation: str) -> str | None:
        """The one person whom "my sister" can mean."""
        family = attributes.family(relation)
        found = [
            held.entity
            for held in self._held(owner)
            if held.entity and family in attributes.wider(held.family)
        ]
        single = len(set(found)) == 1 or not attributes.holds_many(family)
        return found[-1] if found and single and attributes.is_relation(family) else None

    def _value_id(self, subject: str, family: str, value: str) -> str:
        if not attributes.is_relation(family):
            return self.named(value)
        # "My sister" may have had facts of her own before she had a name.
        unnamed = _unnamed(subject, family)
        first = all(held.family != family for held in self._held(subject))
        return self._known(value) or (
            unnamed if first and self._held(unnamed) else self.named(value)
        )

    def match(self, fact: Candidate) -> Match:
        subject, family = self._subject(fact), attributes.family(fact.attribute or "")
        earlier = self._held(subject)
        key = attributes.value_key(family, fact.value or "")
        if fact.data:
            slot, value_id = derive("fact", subject, family, ""), self.named(fact.value or "")
            return Match(slot=slot, value=derive(key), subject_id=subject, value_id=value_id)
        value_id = self._value_id(subject, family, fact.value) if fact.value else None
        value = (value_id if attributes.is_relation(family) else derive(key)) if fact.value else ""
        slot = _slot(subject, family, value or "", fact.many)
        if worded := [held for held in earlier if held.key == key and _same_verb(held, family)]:
            slot, value = worded[-1].slot, worded[-1].value
        if fact.negated:
            ended = [held for held in earlier if _denied(held, family, key)]
            if same := [held for held in ended if held.family == family and key]:
                slot, value = same[-1].slot, same[-1].value
        else:
            ended = _displaced(fact, family, key, earlier)
        ends = [(held.slot, held.value) for held in ended if held.slot != slot]
        if family == "spouse" and value and not fact.negated:
            ends.append((_slot(subject, "partner", value), value))
        return Match(
            slot=slot,
            value=value or "",
            subject_id=subject,
            value_id=value_id,
            ends=list(dict.fromkeys(ends)),
        )

    def pastimes(self, who: str, disliked: str | None) -> list[tuple[str, str]]:
        """The hobbies that end when someone can no longer stand them."""
        key = attributes.value_key("hobby", disliked or "")
        held = self._held(who)
        return [
            (h.slot, h.value) for h in held if h.family == "hobby" and attributes.alike(h.key, key)
        ]


def _first_name(name: str) -> str | None:
    words = attributes.entity_key(name).split()
    return (
        words[0] if len(words) == 2 and name.istitle() and name.replace(" ", "").isalpha() else None
    )


def _unnamed(owner: str, relation: str) -> str:
    return derive("entity", owner, attributes.family(relation))


def _slot(subject: str, family: str, value: str, many: bool | None = None) -> str:
    many = attributes.holds_many(family) if many is None else many
    return derive("fact", subject, family, value if many else "")


def _denied(held: Held, family: str, key: str) -> bool:
    """Whether "no longer (family) (key)" ends this. With no key, the whole family ends."""
    if family == "spouse" and (held.family, held.key) == ("marital_status", "married"):
        return True
    if attributes.family(key or family) == "pet" and family in ("owns", "pet"):
        return attributes.is_pet(held.key if held.family == "owns" else held.family)
    if not key:
        owned_pet = held.family == "owns" and attributes.is_pet(family)
        return family in attributes.wider(held.key if owned_pet else held.family)
    if held.family == family:
        narrower = family in _BY_SORT and len(key) > len(held.key)
        return attributes.alike(held.key, key) and not narrower
    named = attributes.family(key) in attributes.wider(held.family)
    return all(map(_is_loose, (held.family, family))) and (named or attributes.alike(held.key, key))


def _same_verb(held: Held, family: str) -> bool:
    """An attribute of the teller's own is one in any tense: "coaches", "is coaching"."""
    own = not (attributes.is_known(family) or attributes.is_known(held.family))
    return own and held.family != family and terms(held.family) == terms(family) != []


def _is_loose(family: str) -> bool:
    return family in _LOOSE or not attributes.is_known(family)


def _displaced(fact: Candidate, family: str, key: str, earlier: tuple[Held, ...]) -> list[Held]:
    if fact.past:
        return []
    families = attributes.ends(family, fact.value)
    found = [held for held in earlier if held.family in families]
    if family == "works_at":
        found += [h for h in earlier if h.family == "job" and attributes.ends("job", h.key)]
    if fact.revises:
        found += [held for held in earlier if held.family == family and held.key != key][-1:]
    return found
