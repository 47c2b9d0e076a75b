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

GRAPH, PERIOD, FOLLOWED = 0.8, 0.7, 0.5
SPEAKER, SITTING, DATED, OPENING, FRESH, STRENGTH = 0.5, 0.5, 0.2, 0.15, 0.1, 0.5
FLOOR, MARGIN, ANY = 0.3, 0.3, 0.4
SAME_TURN_AGAIN = 0.15
LEVELLING, WHOLE = 0.7, 0.5
LEADS, RARE = 3, 12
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
        named = [*question.speakers, *view.relations.named(question.words)]
        selves = [USER, *(() if question.speakers else view.speakers)]
        starts = named + selves if question.first_person or not named else named
        hops = view.relations.walk(starts, question.asks, usable)
        if not named:
            view.relations.anyone(question.asks, usable, hops.weights)
        self._graph = np.zeros(claims.size, np.float32)
        self._graph[list(hops.weights)] = list(hops.weights.values())

        lends = claims["lends"] & begun
        readable = (claims["standing"] > Standing.HIDDEN) & begun
        self._readable = readable
        asked = look_up(view.index, question.words, readable)
        implied = weighed(terms(" ".join(hops.names[:4])), 0.7)
        self.words = look_up(view.index, implied, readable) | asked
        whole = sum(word.weight * (1.0 if len(word.rows) else 0.5) for word in asked.values())
        self._whole = max(0.5, min(whole, (1.5 * whole) ** 0.5))
        self._by_words = by_words(view.index, self.words.values(), lends)
        self.meaning = by_meaning(view.index, question.vector, lends)
        self.fit = self.meaning.own + self._by_words.own / self._whole
        """How far each claim is about the question, by itself."""

    def found(self, most: int) -> list[Found]:
        claims, question = self.view.index.claims, self._question
        in_period = self._in_period(question.period) if question.period else 0.0
        near = self.meaning.near + self._by_words.near / self._whole
        relevance = near + GRAPH * self._graph + PERIOD * in_period
        shown = self.holds | self._over
        if not (shown & (relevance >= ANY)).any():
            return []
        priors = self._priors()
        followed = self._followed((relevance + priors) * self.holds)
        relevance += FOLLOWED * followed
        score = relevance + priors
        eligible = shown & (relevance >= FLOOR)
        eligible &= (claims["kind"] < POLICY) | (self.fit >= 0.4)
        rows = np.flatnonzero(eligible)
        most = max(most, _CONSIDERED)
        if len(rows) > most:
            rows = rows[score[rows] >= np.partition(score[rows], -most)[-most]]
        rows = rows[np.lexsort((-rows, -score[rows]))][:most]
        return sorted(self._adjusted(rows.tolist(), score, relevance), key=lambda f: -f.score)

    def _followed(self, score: Floats) -> Floats:
        """From 0 to 1, how far a claim shares rare words with the best ones: a hop with no edge."""
        index, count = self.view.index, min(LEADS, len(score))
        leads = np.flatnonzero(score >= max(np.partition(score, -count)[-count], 0.8 * score.max()))
        shared = np.zeros(len(score))
        for lead in leads[-LEADS:].tolist():
            words = dict.fromkeys(terms(self.view.entries[lead].claim.text[:300]), 1.0)
            new = {w: 1.0 for w in words if w not in self.words and 1 < index.count(w) <= RARE}
            own = np.zeros(len(score))
            for word in look_up(index, new, self._readable).values():
                own[word.rows] += word.weight
            own[lead] = 0
            np.maximum(shared, own, out=shared)
        shared[leads] = shared.max()
        return np.minimum(shared, 1)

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
        named = set(terms(claim.value or "")) & question.words.keys()
        if claim.past:
            return question.past_tense or (bool(named) and not question.asks)
        return question.past_tense and bool(named)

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
        turn, turns = claims["turn"], self.view.index.turns
        prior = SITTING * self.meaning.sitting + (OPENING / (1 + turns["place"]))[turn]
        numbers = [self.view.speakers.get(name, -1) for name in question.speakers]
        if numbers:
            prior += SPEAKER * np.isin(claims["speaker"], numbers)
        if question.when:
            dated = np.zeros(turns.size, np.bool_)
            dated[turn[claims["dated"]]] = True
            prior += DATED * dated[turn]
        age = np.maximum(clock.moment.timestamp() - claims["start"], 0) / DAY
        fresh = np.where(claims["kind"] == EPISODE, np.exp2(-age / clock.half_life_days), 1)
        if not question.period:
            prior += FRESH * (3 if question.lately else 1) * fresh
        if question.earlier and not question.period:
            prior += 0.2 * (self._over & (self._graph > 0))
        return prior


def merged(lists: list[list[Found]]) -> list[Found]:
    """One order for the whole query's finds and those of each question in it.

    Each list is measured mostly against its own best, so an easy question leaves room for a hard one.
    """
    found: list[Found] = []
    for at, finds in enumerate(lists):
        best = max((one.score for one in finds), default=0.0)
        shift = LEVELLING * best + (0 if at else WHOLE)
        found += [Found(one.score - shift, *one[1:]) for one in finds] if lists[1:] else finds
    return sorted(found, key=lambda one: -one.score)
