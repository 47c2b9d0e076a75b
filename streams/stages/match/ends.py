"""What "it is over" ends: a plan that is done, a state that has passed, or what was lost."""

from collections.abc import Iterator, Sequence

from ....language.facts import attributes, owners
from ....language.text import grammar
from ....language.text.terms import terms
from ....schemas.findings import Candidate
from .fit import BY_MEANING, Pointer, share
from .said import Placed, Said

_FOR_LIFE = ("name", "age", "birthday", "hometown", "nationality", "studied", "blood type")
_BONDS = ("spouse", "partner", "pet", "roommate")
"""The relations that can end. A mother who has died is still one's mother."""
_STANDINGS = (
    {"job", "works_at"}, {"studies_at"}, {"lives_in"}, {"allergy"}, {"medication"}, {"diet"},
    {"speaks"},
)  # fmt: skip
"""These say how someone stands to the value. They do not end when it is left or used up, but only
when the reader finds an attribute of their group denied."""

Fits = Iterator[tuple[Placed, float]]


class Ending:
    """A chore that is done ends its plan. Only a loss ends what is lasting."""

    def __init__(
        self, act: Candidate, pointer: Pointer, speaker: str, claims: Sequence[Placed]
    ) -> None:
        self._act, self._pointer, self._speaker, self._claims = act, pointer, speaker, claims
        self._died = grammar.DIED.search(act.text) is not None
        self._lost = act.negated or grammar.GIVEN_UP.search(act.text) is not None
        facts = (said.fact for _, said in claims if said.fact and said.fact.value)
        people = (one.value or "" for one in facts if attributes.is_relation(one.attribute or ""))
        words, owner = owners.lost(act.text, act.about or "", people)
        self._words = Pointer(words, None).words
        self._owner = act.subject or owner
        """Empty if the loss is the speaker's."""
        self._gone: dict[str, str] = {}
        """The entities that are lost, with their names."""

    def fits(self) -> Fits:
        if self._pointer.is_empty:
            return
        found = [(one, self._fit(one[1])) for one in self._claims]
        yield from found
        if self._act.negated and all(fit < BY_MEANING for _, fit in found):
            yield from self._of_that_sort()
        if self._died and self._act.about:
            facts = ((s.entities[0], s.fact) for _, s in self._claims if s.kind == "fact")
            named = ((id or "", fact.subject or "") for id, fact in facts if fact)
            self._gone |= {id: name for id, name in named if self._means(name)}
        if self._gone:
            yield from self._owned()
            yield from self._dependent()

    def _fit(self, said: Said) -> float:
        if said.kind in ("plan", "passing"):
            return self._pointer.fit(said) * self._same_person(said)
        if said.kind == "episode":
            restated = len(terms(said.text)) > 1 and share(said.text, self._act.text) == 1
            return float(self._lost and restated and not grammar.GIVEN_UP.search(said.text))
        if not (said.fact and said.stated and self._act.about) or said.fact.negated:
            return 0.0
        family = attributes.wider(said.fact.attribute or "")[-1]
        family = "pet" if attributes.is_pet(family) else family
        if said.kind == "fact" and attributes.is_relation(family):
            return self._bond(said, said.stated, family)
        return self._state(said, said.stated, family)

    def _bond(self, said: Said, name: str, family: str) -> float:
        words, subject = self._words, said.fact and said.fact.subject
        named = max(share(words, name), share(name, words)) == 1
        own = subject == self._speaker
        owned = not self._owner if own else share(subject or "", self._act.text) == 1
        if not (named or (owned and (self._is_the_only(said) or _is_a(said, words)))):
            return 0.0
        # A partner who is named in a loss has not always left: "Ann lost her keys".
        parting = grammar.HANDED_OVER if family == "pet" else grammar.PARTED
        parted = parting.search(self._act.text) or (family == "pet" and self._act.negated)
        if self._died or (parted and family in _BONDS):
            self._gone[said.entities[1] or ""] = name
            return float(family in _BONDS)
        return 0.0

    def _state(self, said: Said, value: str, family: str) -> float:
        words = self._words
        standings = _STANDINGS if said.kind == "fact" else ()
        if any(family in one and self._act.attribute not in one for one in standings):
            return 0.0
        if family == "allergy" and family not in attributes.mentioned(self._act.text):
            return 0.0  # To lose one by mistake is dangerous, so the words must name it.
        # A van that has died will most likely run again.
        died = self._died and attributes.is_pet(value)
        if family in _FOR_LIFE or not (died or self._lost or family == "health"):
            return 0.0
        # "My bad cold has gone" ends the cold. "I don't have type 1 diabetes" ends no diabetes.
        narrower = family == "health" and not self._act.negated and share(value, words) == 1
        named = share(words, value) == 1 or narrower
        denies_all = self._act.attribute == family and attributes.is_placeholder(family, words)
        fit = (named or denies_all or _is_a(said, words)) * self._same_person(said)
        if fit and family == "owns":
            self._gone[said.entities[1] or ""] = value
        return fit

    def _of_that_sort(self) -> Fits:
        """ "I sold the car" means the Honda. A lower-case value is a sort of its own."""
        same = [one for one in self._claims if (f := one[1].fact) and f.attribute == "owns"]
        for one in self._pointer.nearest(same) if self._act.attribute == "owns" else ():
            if (fact := one[1].fact) and not (fact.negated or (fact.value or "").islower()):
                yield one, BY_MEANING * self._same_person(one[1])

    def _owned(self) -> Fits:
        """ "I have a dog called Biscuit" also says that the user owns a dog."""
        kinds = {
            (place, said.fact.attribute)
            for place, said in self._claims
            if said.fact and said.entities[1] in self._gone
        }
        for place, said in self._claims:
            owned = said.stated if said.fact and said.fact.attribute == "owns" else None
            if owned and attributes.is_pet(owned):
                yield (place, said), float((place, attributes.canonical(owned)) in kinds)

    def _dependent(self) -> Fits:
        """The plans and routines that name who or what is gone, and its own state."""
        partners = {
            said.entities[1]
            for _, said in self._claims
            if said.fact and attributes.family(said.fact.attribute or "") in ("spouse", "partner")
        }
        for one in self._claims:
            said = one[1]
            if said.fact and said.fact.kind == "fact":
                family = attributes.family(said.fact.attribute or "")
                lasts = family in _FOR_LIFE or attributes.is_relation(family)
                lives_on = said.entities[0] in partners and not self._died
                yield one, float(said.entities[0] in self._gone and not (lasts or lives_on))
            elif said.kind in ("plan", "passing", "policy"):
                yield one, float(any(share(name, said.text) == 1 for name in self._gone.values()))

    def _same_person(self, said: Said) -> float:
        """ "My dad has given up fishing" ends nothing of the speaker's, and the reverse."""
        text, subject = self._act.text, said.fact and said.fact.subject
        if subject and subject != self._speaker:
            return float(share(subject, text) == 1)
        if said.kind != "plan" and self._owner:
            return float(said.fact is None and share(self._owner, said.text) > 0)
        named = [attributes.family(one) for one in attributes.mentioned(text)]
        others = {one for one in named if attributes.is_relation(one)}
        theirs = {name for one in attributes.mentioned(said.text) for name in attributes.wider(one)}
        return float(said.kind == "plan" or others <= theirs)

    def _is_the_only(self, said: Said) -> bool:
        """Whether the words name its relation, and no one else has that: "our dog"."""
        wanted = attributes.family(self._words)

        def has(one: Said) -> bool:
            return bool(one.fact and wanted in attributes.wider(one.fact.attribute or ""))

        return has(said) and len({one.entities[1] for _, one in self._claims if has(one)}) == 1

    def _means(self, name: str) -> bool:
        if not attributes.is_relation(name):
            return share(name, self._words) == 1
        same = [attributes.canonical(name)] == attributes.mentioned(self._words)
        return same and not self._owner


def _is_a(said: Said, words: str) -> bool:
    """Whether the words name the fact's attribute, as "my tortoise" does."""
    name = said.fact and said.fact.kind == "fact" and said.fact.attribute
    return bool(name) and not attributes.is_known(name or "") and share(words, name or "") == 1
