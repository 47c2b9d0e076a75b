"""The targets of an act: the earlier claims that it may mean, each with its fit."""

from collections.abc import Iterator
from itertools import islice, takewhile

from ...language.facts import attributes
from ...language.model.vectors import Vector
from ...language.text import grammar
from ...language.text.terms import terms
from ...schemas.base import overlap
from ...schemas.findings import Candidate, Target
from .match_fit import NAMED, Pointer, share
from .match_said import Said, Spoken, Transcript

_LEAST_FIT = 0.4
_MOST_TARGETS = 2000
_ACTS = ("forget", "private", "cancel", "over")
_CANCELLED = ("policy", "preference", "plan", "skill")
_FOR_LIFE = ("name", "age", "birthday", "hometown", "nationality", "studied", "blood type")
_BONDS = ("spouse", "partner", "pet", "roommate")
"""The relations that can end. A mother who has died is still one's mother."""
_EMPTY = ("smalltalk", "request")

Placed = tuple[int, Said]


class Act:
    """`event` is the act's own, at `place`. Its other claims can be targets too."""

    def __init__(
        self, act: Candidate, vector: Vector | None, event: Spoken, place: int, past: Transcript
    ) -> None:
        self._act, self._event, self._place, self._past = act, event, place, past
        self._span = act.span or (0, 0)
        self._vector, self._pointer = vector, Pointer(act.about or "", vector)

    def targets(self) -> list[Target]:
        find = {"forget": self._forgotten, "private": self._private, "cancel": self._cancelled}
        best: dict[tuple[str, str], Target] = {}
        for (place, said), fit in find.get(self._act.acts or "", self._ended)():
            if fit >= _LEAST_FIT:
                known = best.get(said.key) or Target(slot=said.slot, value=said.value, fit=fit)
                along = dict.fromkeys([*known.along, *self._along(place, said)])
                best[said.key] = known.having(fit=max(fit, known.fit), along=list(along))
        return sorted(best.values(), key=lambda one: -one.fit)[:_MOST_TARGETS]

    def _at(self, place: int) -> Spoken:
        return self._event if place == self._place else self._past[place]

    def _claims(self, *, whole: bool = False) -> Iterator[Placed]:
        """Latest first."""
        for place in (self._place, *self._past.before(self._place, self._event, whole=whole)):
            claims = reversed(self._at(place).claims)
            yield from ((place, one) for one in claims if one.kind not in _ACTS)

    def _talk(self) -> Iterator[Placed]:
        """The speaker's earlier claims in this conversation, latest first."""
        for place, said in self._claims():
            event = self._at(place)
            earlier = place < self._place or said.span[1] <= self._span[0]
            if earlier and event[:2] == self._event[:2] and event.talks_with(self._event):
                yield place, said

    def _points_back(self) -> bool:
        text = self._act.text
        return bool(grammar.POINTS_BACK.search(text)) and not grammar.LONG_AGO.search(text)

    def _private(self) -> Iterator[tuple[Placed, float]]:
        """Its own sentence and the rest of the message. With no more to come, the whole message."""
        own = [one for one in self._event.claims if one.kind not in _ACTS]
        onward = [one for one in own if one.span[1] > self._span[0]]
        bare = all(one.label in (*_EMPTY, "question") for one in onward)
        yield from (((self._place, one), 1.0) for one in (own if bare else onward))

    def _forgotten(self) -> Iterator[tuple[Placed, float]]:
        text, pointer = self._act.text, self._pointer
        if grammar.WHOLE_TALK.search(self._act.about or text) and pointer.is_empty:
            talk = (one for one in self._claims(whole=True) if one[0] < self._place)
            yield from ((one, 1.0) for one in talk if self._at(one[0]).talks_with(self._event))
            return
        if pointer.is_empty and self._points_back():
            told = [one for one in islice(self._talk(), 40) if one[1].label not in _EMPTY]
            # A question is meant only if its message holds nothing else.
            last = [one for one in told if one[0] == told[0][0]]
            last = [one for one in last if one[1].label != "question"] or last
            yield from ((one, 1.0) for one in last)
            return
        claims = list(self._claims(whole=True))
        if pointer.is_empty:
            return
        asked = [one for one in claims if pointer.asks_for(one[1], self._event.speaker)]
        fits = [(one, pointer.fit(one[1])) for one in claims]
        if asked:
            # "Where I work" means the employer, and not each mention of work.
            yield from ((one, 1.0) for one in asked)
            fits = [(one, fit) for one, fit in fits if fit < NAMED or one[1].kind != "episode"]
            fits = [(one, fit) for one, fit in fits if one[1].kind != "fact" and fit >= 0.75]
        yield from fits
        for (_, said), fit in [*((one, 1.0) for one in asked), *fits]:
            if fit >= 0.75 and (value := _value(said)) and len(value.encode()) > 2:
                repeats = (one for one in claims if one[1].kind != "fact")
                yield from ((one, fit) for one in repeats if share(value, one[1].text) == 1)

    def _cancelled(self) -> Iterator[tuple[Placed, float]]:
        def stands(one: Placed) -> bool:
            is_new = one[0] == self._place and one[1].span[1] > self._span[0]
            # "Cancel the rule to shut the windows when it rains" is no rule itself.
            echoes = one[1].kind == "policy" and overlap(one[1].span, self._span)
            revises = one[1].fact and one[1].fact.revises
            return one[1].kind in _CANCELLED and (not is_new or (echoes and not revises))

        if self._pointer.is_empty and self._points_back():
            turns = takewhile(lambda one: one[0] >= self._place - 4, self._talk())
            near = list(filter(stands, turns))
            same = (one for one in near if one[0] == near[0][0])
            yield from ((one, 1.0) for one in same if overlap(one[1].span, near[0][1].span))
        elif self._pointer.is_empty and self._act.about:
            # "Cancel my reminder" is clear if there is only one.
            reminds = grammar.A_PLAN.search(self._act.about)
            sort = (one for one in self._claims() if stands(one) and one[1].label != "preference")
            yield from ((one, 0.7) for one in sort if (one[1].kind == "plan") == bool(reminds))
        else:
            pointer = self._pointer if self._act.about else Pointer(self._act.text, self._vector)
            for one in filter(stands, self._claims()):
                # A taste is meant only where no rule is.
                weight = 0.85 if one[1].label in ("preference", "skill") else 1.0
                yield one, round(weight * pointer.fit(one[1]), 3)

    def _ended(self) -> Iterator[tuple[Placed, float]]:
        """A chore that is done ends its plan. Only a loss ends what is lasting."""
        text = self._act.text
        pointer = self._pointer if self._act.about else Pointer(text, self._vector)
        died, lost = grammar.DIED.search(text), grammar.GIVEN_UP.search(text)
        claims = [one for one in self._claims() if one[0] < self._place]
        gone: dict[str, str] = {}
        for one in () if pointer.is_empty else claims:
            said, value = one[1], _value(one[1])
            if said.kind in ("plan", "passing"):
                yield one, pointer.fit(said) * self._same_person(said)
            elif said.kind == "episode":
                restated = len(terms(said.text)) > 1 and share(said.text, text) == 1
                yield one, float(bool(lost and restated and not grammar.GIVEN_UP.search(said.text)))
            elif said.fact and value and not said.fact.negated and self._act.about:
                family = attributes.wider(said.fact.attribute or "")[-1]
                family = "pet" if attributes.is_pet(family) else family
                named = max(share(pointer.words, value), share(value, pointer.words)) == 1
                if said.kind == "fact" and attributes.is_relation(family):
                    named = named or _only(one, claims, pointer) or _is_a(said, pointer.words)
                    if named and (died or (lost and family in _BONDS)):
                        gone |= {said.entities[1] or "": value}
                        yield one, float(family in _BONDS) * self._may_end(said, died)
                elif family not in _FOR_LIFE and (died or lost or family == "health"):
                    named = named and (family == "health" or share(pointer.words, value) == 1)
                    named = named or _is_a(said, pointer.words)
                    if (fit := named * self._same_person(said)) and family == "owns":
                        gone |= {said.entities[1] or "": value}
                    yield one, fit
        if died and self._act.about:
            facts = (said for _, said in claims if said.kind == "fact" and said.fact)
            subjects = ((s.entities[0] or "", s.fact.subject or "") for s in facts if s.fact)
            gone |= {id: name for id, name in subjects if _same_name(name, pointer.words)}
        # "I have a dog called Biscuit" also says that the user owns a dog.
        named_in = {place for place, said in claims if said.entities[1] in gone}
        for place, said in claims if gone else ():
            if place in named_in and said.fact and said.fact.attribute == "owns":
                yield (
                    (place, said),
                    float(attributes.is_pet(said.fact.value or "") and _is_of(said, gone, claims)),
                )
        yield from self._dependent(claims, gone, bool(died))

    def _dependent(
        self, claims: list[Placed], gone: dict[str, str], died: bool
    ) -> Iterator[tuple[Placed, float]]:
        """The plans and routines that name who or what is gone, and its own state."""
        partners = {
            said.entities[1]
            for _, said in claims
            if said.fact and attributes.family(said.fact.attribute or "") in ("spouse", "partner")
        }
        for one in claims if gone else ():
            said = one[1]
            if said.fact and said.fact.kind == "fact":
                family = attributes.family(said.fact.attribute or "")
                lasts = family in _FOR_LIFE or attributes.is_relation(family)
                lives_on = said.entities[0] in partners and not died
                yield one, float(said.entities[0] in gone and not (lasts or lives_on))
            elif said.kind in ("plan", "passing", "policy"):
                yield one, float(any(share(name, said.text) == 1 for name in gone.values()))

    def _may_end(self, said: Said, died: object) -> float:
        """A partner who is named in a loss has not always left: "Ann lost her keys"."""
        is_pet = said.fact and attributes.is_pet(said.fact.attribute or "")
        return float(bool(died or is_pet or grammar.PARTED.search(self._act.text)))

    def _same_person(self, said: Said) -> float:
        """ "My dad has given up fishing" ends nothing of the speaker's, and the reverse."""
        text, subject = self._act.text, said.fact and said.fact.subject
        if subject and subject != self._event.speaker:
            return float(share(subject, text) == 1)
        named = [attributes.family(one) for one in attributes.mentioned(text)]
        others = {one for one in named if attributes.is_relation(one)}
        theirs = {name for one in attributes.mentioned(said.text) for name in attributes.wider(one)}
        return float(said.kind == "plan" or others <= theirs)

    def _along(self, place: int, said: Said) -> Iterator[tuple[str, str]]:
        """What would go on saying it: the assistant's echo, and for a secret, "He is in rehab"."""
        forgets, event = self._act.acts == "forget", self._at(place)
        if place == self._place or event.role != "user":
            return
        reached = said.span[1]
        for one in event.claims:
            goes_on = 0 <= one.span[0] - reached <= 2 and grammar.REFERS_BACK.match(one.text)
            same_words = overlap(one.span, said.span) and one.fact is None
            if one.kind not in _ACTS and (same_words or (forgets and goes_on)):
                reached = max(reached, one.span[1])
                yield one.key
        words = set(terms(said.text))
        for turn in self._past.following(place, self._place):
            if turn.role == "user":
                first = turn.claims[0] if turn.claims and forgets else None
                if first and grammar.OPENS_WITH_PERSON.match(first.text):
                    yield from (one.key for one in turn.claims if overlap(one.span, first.span))
                return
            for one in turn.claims if turn.role == "assistant" else ():
                if len(words.intersection(terms(one.text))) >= (1 if forgets else 2):
                    yield one.key


def _value(said: Said) -> str | None:
    return said.fact.value if said.fact and said.fact.kind != "policy" else None


def _same_name(name: str, words: str) -> bool:
    if attributes.is_relation(name):
        return [attributes.canonical(name)] == attributes.mentioned(words)
    return share(name, words) == 1


def _is_of(owned: Said, gone: dict[str, str], claims: list[Placed]) -> bool:
    """Whether what is owned is the kind of animal that one of the `gone` was."""
    kinds = (said.fact.attribute for _, said in claims if said.fact and said.entities[1] in gone)
    return attributes.canonical(_value(owned) or "") in kinds


def _is_a(said: Said, words: str) -> bool:
    """Whether the words name the fact's attribute, as "my tortoise" does."""
    name = said.fact and said.fact.kind == "fact" and said.fact.attribute
    return bool(name) and not attributes.is_known(name or "") and share(words, name or "") == 1


def _only(one: Placed, claims: list[Placed], pointer: Pointer) -> bool:
    """Whether the words name its relation, and no one else has that: "our dog"."""
    wanted = attributes.family(pointer.words)

    def has(said: Said) -> bool:
        return bool(said.fact and wanted in attributes.wider(said.fact.attribute or ""))

    return has(one[1]) and len({said.entities[1] for _, said in claims if has(said)}) == 1
