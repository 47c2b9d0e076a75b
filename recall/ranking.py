"""Fuse the arms: which of a view's memories answer a question, best first."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ..language.dates import Period
from ..language.terms import terms
from ..schemas.findings import USER
from .index import KINDS, Floats, Mask, Standing
from .question import Question
from .search import by_meaning, by_words, look_up, weighed
from .view import Entry, View

DAY = 86_400.0
EPISODE, FACT, PREFERENCE, POLICY, SKILL = range(len(KINDS))

MEANING, WORDS, GRAPH = 1.0, 1.0, 0.6
SPEAKER, PERIOD, DATED, LENGTH, FRESH, STRENGTH = 0.3, 0.4, 0.1, 0.1, 0.05, 0.5
LASTING = 0.05
FLOOR, MARGIN = 0.35, 0.45
SAME_TURN_AGAIN = 0.15
_CONSIDERED = 120


class Clock(NamedTuple):
    now: datetime
    as_of: datetime | None
    half_life_days: float

    @property
    def moment(self) -> datetime:
        """The time at which a memory has to hold."""
        return self.as_of or self.now


class Found(NamedTuple):
    score: float
    entry: Entry
    """The claim that matched. Its memory may be worded by another."""
    view: View
    answers: bool = False
    """The graph led to it."""


class Ranking:
    """One view's scores for one question."""

    def __init__(self, view: View, question: Question, clock: Clock) -> None:
        self.view, self._question, self._clock = view, question, clock
        claims = view.index.claims
        begun = np.ones(claims.size, np.bool_)
        if clock.as_of:
            begun = claims["start"] <= clock.as_of.timestamp()
        self.holds = begun & self._unexpired()
        """The claims of the memories that hold at the clock's moment."""
        self._over = (claims["standing"] >= Standing.SUPERSEDED) & ~self.holds
        self._over &= (claims["kind"] <= PREFERENCE) & (clock.as_of is None)
        usable = self.holds | self._over if question.earlier else self.holds
        hops = view.relations.walk(self._starts(), question.asks, usable)
        self._graph = np.zeros(claims.size, np.float32)
        self._graph[list(hops.weights)] = list(hops.weights.values())

        lends = claims["lends"] & begun
        readable = (claims["standing"] > Standing.HIDDEN) & begun
        asked = look_up(view.index, weighed(question.words), readable)
        implied = weighed(terms(" ".join(hops.names[:4])), 0.7)
        self.words = look_up(view.index, implied, readable) | asked
        whole = sum(word.weight * (1.0 if len(word.rows) else 0.5) for word in asked.values())
        self._whole = min(max(whole, 0.5), (1.5 * whole) ** 0.5) if whole > 0.2 else 0.5
        self._by_words = by_words(view.index, self.words.values(), lends)
        self.meaning = by_meaning(view.index, question.vector, lends)
        self.fit = self.meaning.own + self._by_words.own / self._whole
        """How far each claim is about the question, by itself."""

    def found(self, most: int) -> list[Found]:
        claims, question = self.view.index.claims, self._question
        in_period = self._in_period(question.period) if question.period else 0.0
        near = MEANING * self.meaning.near + WORDS * self._by_words.near / self._whole
        relevance = near + GRAPH * self._graph + PERIOD * in_period
        score = relevance + self._priors()
        eligible = (self.holds | self._over) & (relevance >= FLOOR)
        eligible &= (claims["kind"] < POLICY) | (self.fit >= 0.4)
        rows = np.flatnonzero(eligible)
        most = max(most, _CONSIDERED)
        if len(rows) > most:
            rows = rows[score[rows] >= np.partition(score[rows], -most)[-most]]
        rows = rows[np.lexsort((-rows, -score[rows]))][:most]
        return sorted(self._adjusted(rows.tolist(), score, relevance), key=lambda f: -f.score)

    def _adjusted(self, rows: list[int], score: Floats, relevance: Floats) -> Iterator[Found]:
        seen: Counter[int] = Counter()
        best = 0.0
        for row, points, fit in zip(
            rows, score[rows].tolist(), relevance[rows].tolist(), strict=True
        ):
            entry = self.view.entries[row]
            if not self.holds[row] and not self._wanted_though_over(entry):
                continue
            best = max(best, fit)
            if fit < MARGIN * best:
                continue
            if entry.state and entry.state.strength is not None:
                points += 0.2 + STRENGTH * (entry.state.strength - 0.5)
            answers = bool(self._graph[row] >= 0.5)
            if not answers:
                points -= SAME_TURN_AGAIN * seen[entry.turn.number]
            seen[entry.turn.number] += 1
            yield Found(points, entry, self.view, answers)

    def _unexpired(self) -> Mask:
        claims, clock = self.view.index.claims, self._clock
        least = Standing.SUPERSEDED if clock.as_of else Standing.ACTIVE
        lasts = (claims["end"] > clock.moment.timestamp()) | (claims["kind"] == EPISODE)
        return (claims["standing"] >= least) & lasts

    def _wanted_though_over(self, entry: Entry) -> bool:
        """The past tense alone also asks about the present: "Where did I put the key?"."""
        question, claim = self._question, entry.claim
        if question.earlier:
            return True
        named = set(terms(claim.value or "")) & set(question.words)
        if claim.past:
            return question.past_tense or (bool(named) and not question.asks)
        return question.past_tense and bool(named)

    def _starts(self) -> list[str]:
        question = self._question
        named = [*question.speakers, *self.view.relations.named(question.words)]
        if question.first_person or not named:
            named += [USER, *(() if question.speakers else self.view.speakers)]
        return named

    def _in_period(self, period: Period) -> Floats:
        """1 within the period, and less with distance. People tell of things a while after."""
        claims = self.view.index.claims
        first, last = period.start.timestamp(), period.end.timestamp()
        start, said = claims["start"], claims["said"]
        lasting = claims["kind"] == FACT
        began = np.maximum(first - start, start - last)
        told = np.maximum(3 * (first - said), said - last)
        near = np.exp(-np.maximum(np.minimum(began, told + DAY), 0) / (5 * DAY))
        held = lasting & (self._graph > 0) & (start < last) & (claims["end"] > first)
        return np.maximum(near, held).astype(np.float32)

    def _priors(self) -> Floats:
        claims, question, clock = self.view.index.claims, self._question, self._clock
        prior = LENGTH * np.log1p(np.minimum(claims["length"], 12))
        numbers = [self.view.speakers.get(name, -1) for name in question.speakers]
        if numbers:
            prior += SPEAKER * np.isin(claims["speaker"], numbers)
        if question.when:
            prior += DATED * claims["dated"]
        age = np.maximum(clock.moment.timestamp() - claims["start"], 0) / DAY
        fresh = np.where(claims["kind"] == EPISODE, np.exp2(-age / clock.half_life_days), 1)
        if not question.period:
            prior += FRESH * (3 if question.lately else 1) * fresh
        if question.earlier and not question.period:
            prior += 0.2 * (self._over & (self._graph > 0))
        return prior
