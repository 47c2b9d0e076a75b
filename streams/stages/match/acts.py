"""The targets of an act: the earlier claims that it may mean, each with its fit."""

from collections.abc import Iterator
from itertools import islice, takewhile

from ....language.model.vectors import Vector
from ....language.text import grammar
from ....language.text.terms import terms
from ....schemas.base import overlap
from ....schemas.findings import Candidate, Target
from .ends import Ending
from .fit import BY_MEANING, NAMED, Pointer, share
from .said import Placed, Said, Spoken, Transcript

_LEAST_FIT = 0.4
_MOST_TARGETS = 2000
_LONGEST_LEAD = 2
_ACTS = ("forget", "private", "cancel", "over")
_CANCELLED = ("policy", "preference", "plan", "skill")
_EMPTY = ("smalltalk", "request")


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

    def _names_its_own(self) -> bool:
        """In "cancel my taxi booking, it's late" the pronoun does not mean an earlier turn."""
        lead = grammar.POINTS_BACK.split(self._act.text)[0]
        return sum(map(str.isascii, terms(lead))) > _LONGEST_LEAD

    def _private(self) -> Iterator[tuple[Placed, float]]:
        """Its own sentence and the rest of the message. With no more to come, the whole message."""
        own = [one for one in self._event.claims if one.kind not in _ACTS]
        onward = [one for one in own if one.span[1] > self._span[0]]
        bare = not self._act.about and all(one.label in (*_EMPTY, "question") for one in onward)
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
        elif all(fit < BY_MEANING for _, fit in fits):
            told = (one for one in claims if one[1].label not in (*_EMPTY, "question"))
            fits += [(one, BY_MEANING) for one in pointer.nearest(told)]
        yield from fits
        for (_, said), fit in [*((one, 1.0) for one in asked), *fits]:
            if fit >= 0.75 and (value := said.stated) and len(value.encode()) > 2:
                repeats = (one for one in claims if one[1].kind != "fact" or _is_data(one[1]))
                yield from ((one, fit) for one in repeats if share(value, one[1].text) == 1)

    def _cancelled(self) -> Iterator[tuple[Placed, float]]:
        def stands(one: Placed) -> bool:
            is_new = one[0] == self._place and one[1].span[1] > self._span[0]
            # "Cancel the rule to shut the windows when it rains" is no rule itself.
            echoes = one[1].kind == "policy" and overlap(one[1].span, self._span)
            revises = one[1].fact and one[1].fact.revises
            if one[1].kind == "skill" and self._act.negated:
                return False  # Giving up a tool only demotes its skills.
            return one[1].kind in _CANCELLED and (not is_new or (echoes and not revises))

        if self._pointer.is_empty and self._points_back() and not self._names_its_own():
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
        pointer = self._pointer if self._act.about else Pointer(self._act.text, self._vector)
        claims = [one for one in self._claims() if one[0] < self._place]
        return Ending(self._act, pointer, self._event.speaker, claims).fits()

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


def _is_data(said: Said) -> bool:
    return bool(said.fact and said.fact.data)
