"""How well the words that an act points with fit an earlier claim, from 0 to 1."""

import re
from collections.abc import Iterable

from ....language.facts import attributes
from ....language.languages import HAN
from ....language.model.vectors import Vector
from ....language.policies.triggers import INTENTS
from ....language.text import grammar
from ....language.text.terms import folded, terms
from .said import Placed, Said

NAMED = 0.9
"""The least fit of a claim that has every one of the words."""
BY_MEANING = 0.65
"""The fit of the one claim that stands out by meaning alone, where no words fit."""

_NEAR, _LEAD = 0.38, 0.1
_HAN = re.compile(f"[{HAN}]+")
_PROPER = re.compile(r"\b(?:[A-Z][a-z]+|\d+)\b")
_KIN = {"address": ("lives_in",), "job": ("works_at",), "works_at": ("job",)}
"""Who asks for the one to be forgotten would not want the other recalled."""


def share(words: str, text: str) -> float:
    """How much of the words the text has. A Chinese character counts in full only within a pair."""
    known, plain = set(terms(text)), grammar.IDLE.sub("", folded(text))
    found = [float(term in known) for term in terms(_HAN.sub(" ", words))]
    weights = [1.0] * len(found)
    for run in _HAN.findall(grammar.IDLE.sub("", folded(words))):
        for at, character in enumerate(run):
            pairs = (run[start : start + 2] for start in (at - 1, at) if 0 <= start < len(run) - 1)
            paired = any(pair in plain for pair in pairs)
            found.append(1.0 if paired else (character in plain) * (0.6 if run[1:] else 1.0))
            weights.append(0.5)
    return sum(f * w for f, w in zip(found, weights, strict=True)) / (sum(weights) or 1.0)


class Pointer:
    """The words that point, less those that only say what sort of memory is meant."""

    def __init__(self, about: str, vector: Vector | None) -> None:
        self.words = " ".join(grammar.A_MEMORY.sub(" ", about).split())
        self.is_empty = not share(self.words, self.words)
        self._vector = vector
        self._names = set(terms(" ".join(_PROPER.findall(self.words))))
        self._intents = set(INTENTS.concepts(self.words))
        named = attributes.mentioned(self.words)
        self._relations = {attributes.family(one) for one in named if attributes.is_relation(one)}
        self._attributes = {one for one in named if not attributes.is_relation(one)}

    def fit(self, said: Said) -> float:
        fact, closeness = said.fact, said.closeness(self._vector)
        text = said.text
        if fact:
            names = fact.subject, fact.subject_of, fact.attribute, fact.value, fact.intent
            text = " ".join([text, *filter(None, names)]).replace("_", " ")
        cover = share(self.words, text)
        if cover < 1 and not self._names <= set(terms(text)):
            return round(0.5 * cover, 3)
        if cover < 1 and self._relations:
            theirs = {name for one in attributes.mentioned(text) for name in attributes.wider(one)}
            if not self._relations <= theirs:
                return round(0.5 * cover, 3)
            rest = self._without_relations()
            cover = max(cover, share(rest, text)) if share(rest, rest) else 1.0
        if cover == 1:
            return round(NAMED + (1 - NAMED) * closeness, 3)
        if fact and fact.intent in self._intents:
            cover = (1 + cover) / 2 + 0.15  # Another word for the same device.
        return round(min(NAMED - 0.05, 0.6 * cover + 0.7 * closeness), 3)

    def nearest(self, claims: Iterable[Placed]) -> list[Placed]:
        """The claim that "my debts" means, if one event is far closer to it than any other."""
        if self._names or self._relations:
            return []
        rated = [(one[1].closeness(self._vector), one) for one in claims if self._may_mean(one[1])]
        best, meant = max(rated, key=lambda pair: pair[0], default=(0.0, None))
        second = max((near for near, one in rated if meant and one[0] != meant[0]), default=0.0)
        stands_out = meant and best >= max(_NEAR, second + _LEAD)
        return [one for near, one in rated if near == best] if stands_out else []

    def _may_mean(self, said: Said) -> bool:
        """ "My phone number" is close to an email address, and is not one."""
        name = (said.fact and said.fact.attribute) or ""
        is_other = attributes.is_known(name) and attributes.family(name) not in self._attributes
        return not (self._attributes and is_other)

    def _without_relations(self) -> str:
        rest = self.words
        for start, end in reversed(attributes.relation_words(rest)):
            rest = f"{rest[:start]} {rest[end:]}"
        return rest

    def asks_for(self, said: Said, speaker: str) -> bool:
        """Whether it names this fact by its attribute, as "where I work" does."""
        if not ((fact := said.fact) and fact.kind == "fact" and fact.attribute):
            return False
        family = attributes.family(fact.attribute)
        wanted = {*self._attributes, *(n for one in self._attributes for n in _KIN.get(one, ()))}
        if fact.subject != speaker and not share(fact.subject or "", self.words):
            return False
        if fact.subject == speaker and (self._relations - {family} or self._names):
            return False
        return family in wanted or share(self.words, family.replace("_", " ")) == 1
