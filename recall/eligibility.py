"""The arm of status and validity: which memories may be shown at all, at the time asked about."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ..language.text.terms import terms
from ..projections.rows import PASSING, PLAN
from ..schemas.scope import applies, within
from .index import EPISODE, PREFERENCE, Mask, Standing
from .question import Question
from .view import Entry, View

DAY = 86_400.0

Asked = Mapping[str, str] | None
"""The scope that a recall names."""


class Clock(NamedTuple):
    now: datetime
    as_of: datetime | None
    half_life_days: float
    horizon: float = math.inf
    """With `now` in the past, its timestamp: what happened later is not known yet."""

    @property
    def moment(self) -> datetime:
        """The time at which a memory has to hold."""
        return self.as_of or self.now


class Eligible:
    """Masks over a view's claims."""

    def __init__(self, view: View, question: Question, clock: Clock, scope: Asked) -> None:
        self._question = question
        claims, moment = view.index.claims, clock.moment.timestamp()
        standing = claims["standing"]
        begun = claims["start"] <= moment if clock.as_of else np.True_
        if scope and len(view.scopes) > 1:
            begun = begun & np.array([applies(own, scope) for own in view.scopes])[claims["scope"]]
        later = claims["happened"] > clock.horizon
        begun = begun & ~later
        least = Standing.SUPERSEDED if clock.as_of else Standing.ACTIVE
        lasts = (claims["end"] > moment) | (claims["kind"] == EPISODE) & (
            standing != Standing.ACTIVE.value
        )
        self.holds = (standing >= least.value) & begun & lasts
        """Their memories hold at the clock's moment."""
        if clock.horizon < math.inf:
            # With `now` in the past, what only later words have ended still holds.
            stood = claims["ends_on_time"] & (claims["start"] <= moment) & (claims["end"] > moment)
            self.holds |= (standing == Standing.SUPERSEDED.value) & begun & stood
        if question.past_tense or question.speakers:
            # A plan that is past is still something that was said.
            lapsed = [row for slot in (PLAN, PASSING) for row in view.by_slot.get(slot, ())]
            told = (standing == Standing.ACTIVE.value) & begun & (claims["kind"] == EPISODE)
            self.holds[lapsed] |= told[lapsed]
        self.overridden = _overridden(view, self.holds, scope)
        """A memory of a narrower scope takes the place of theirs."""
        self.holds[self.overridden] = False
        ended = (standing >= Standing.SUPERSEDED.value) & ~self.holds & begun
        ended[self.overridden] = False
        self.over = ended & (claims["kind"] <= PREFERENCE) & (clock.as_of is None)
        """Facts and preferences that once held."""
        asked = np.bool_(question.earlier)
        if (period := question.period) and period.end <= clock.now:
            then = claims["start"] < period.end.timestamp()
            asked = asked | (then & (claims["end"] > period.start.timestamp()))
        self.answers = self.holds | (self.over & asked)
        """They hold, or held at the time that the question is about."""
        self.readable = (standing > Standing.HIDDEN.value) & begun
        self.lends = claims["lends"] & begun
        """Their words may count for the claims around them."""

    def wanted_though_over(self, entry: Entry) -> bool:
        """The past tense alone is no proof: "Where did I put the key?" asks where it is now."""
        question, claim = self._question, entry.claim
        if self.answers[entry.row]:
            return True
        named = not question.words.keys().isdisjoint(terms(claim.value or ""))
        if claim.lapses:
            return question.past_tense
        if claim.past:
            return question.past_tense or (named and not question.asks)
        return question.past_tense and named


def _overridden(view: View, holds: Mask, asked: Asked) -> list[int]:
    """The claims that share a slot with one that holds in a narrower scope, where that is asked."""
    if not asked:
        return []
    inside = np.array([bool(own) and within(asked, own) for own in view.scopes])
    scopes, found = view.index.claims["scope"], set[int]()
    narrow = np.flatnonzero(holds & inside[scopes] & (view.index.claims["kind"] != EPISODE))
    filled = {(slot, scopes[row]) for row in narrow.tolist() for slot in view.entries[row].slots}
    for slot, at in (one for one in filled if one[0] not in (PLAN, PASSING)):
        rivals = (row for row in view.by_slot[slot] if scopes[row] != at)
        found.update(row for row in rivals if within(view.scopes[at], view.scopes[scopes[row]]))
    return sorted(found)
