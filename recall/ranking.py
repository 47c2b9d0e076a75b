"""Fuse the arms: which of a view's memories answer a question, best first."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..language.terms import HAN, terms
from ..language.tools import known_tools
from ..schemas.findings import USER
from . import areas
from .eligibility import DAY, Clock, Eligible
from .index import EPISODE, FACT, POLICY, SKILL, Floats, Mask, tool_tag
from .question import Question
from .search import by_meaning, by_words, look_up, weighed
from .view import Entry, View

# What each finding adds to a score, on the scale of a cosine. These decide what is relevant:
GRAPH, PERIOD, FOLLOWED, CALLED_FOR, AREA = 0.8, 0.7, 0.5, 0.3, 0.7
# These only put the relevant in order:
SPEAKER, SITTING, DATED, OPENING, FRESH = 0.45, 0.4, 0.2, 0.1, 0.2
KNOW_HOW, STRENGTH, ANOTHER_TIME, COMMON = 0.2, 0.5, 0.3, 0.7
# These keep a card from saying one thing over and over:
SAME_TURN_AGAIN, ALIKE, NEAR_COPY = 0.15, 0.2, 0.75

FLOOR, MARGIN = 0.25, 0.25
"""A memory needs this much relevance, and this share of the best one's."""
TRIGGER = 0.4
"""A policy or skill has to fit the query this well by its own words."""
SURE, POSSIBLE, FEW = 0.6, 0.35, 3
"""When nothing fits as well as these, only a few memories are shown, or only one."""
LEVELLING, WHOLE = 0.7, 0.5
LEADS, RARE = 3, 12

_COMPARED = 64
_DIRECT = 0.5
_TRIGGERED = ("policy", "skill")
_NAME = re.compile(rf"[{HAN}]+|(?<=[\w,] )[A-Z][\w-]+|\b[A-Za-z]+-?\d[\w-]*")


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
        self.eligible = eligible = Eligible(view, question, clock)
        self._named = [*question.speakers, *view.relations.named(question.words)]
        # In what other users shared, "I" is not the one who asks.
        selves = [] if view.shared else [USER, *(() if question.speakers else view.speakers)]
        starts = self._named + selves if question.first_person or not self._named else self._named
        hops = view.relations.walk(starts, question.asks, eligible.answers)
        if not (self._named or view.shared):
            view.relations.anyone(question.asks, eligible.answers, hops.weights)
        self._graph = np.zeros(len(view.entries))
        self._graph[list(hops.weights)] = list(hops.weights.values())

        asked = look_up(view.index, question.words, eligible.readable)
        implied = weighed(terms(" ".join(hops.names[:FEW])), 0.7)
        implied |= {areas.tag(area): AREA for area in areas.named_by(question.words)}
        self.same_area = view.index.having(map(areas.tag, question.areas))
        self.words = look_up(view.index, implied, eligible.readable) | asked
        self._by_words = by_words(view.index, self.words.values(), eligible.lends)
        self.meaning = by_meaning(
            view.index, view.meanings.cosines(question.vector), eligible.lends
        )
        whole = sum(word.weight for word in asked.values())
        unknown = sum(word.weight for word in asked.values() if not len(word.rows))
        self._full_match = _full_match(whole - unknown / 2)
        self._fit = self.meaning.own + self._by_words.own / _full_match(whole)
        self._known = 1 - unknown / whole if whole else 0.0

    def found(self, most: int) -> list[Found]:
        eligible = self.eligible
        called_for, in_period = self._called_for(), self._in_period()
        led = GRAPH * self._graph + PERIOD * in_period + CALLED_FOR * called_for
        relevance = led + self.meaning.near + self._by_words.near / self._full_match
        shown = eligible.holds | eligible.over
        shown &= (self.view.index.claims["kind"] < POLICY) | (self._fit >= TRIGGER) | called_for
        if self._question.only_time:
            shown &= np.greater(in_period, 0)
        if self._question.idle or not (shown & (relevance >= FLOOR)).any():
            return []
        priors = self._priors()
        sureness = 1.0 if self._named else self._sureness(led, shown)
        if sureness >= SURE:
            relevance += FOLLOWED * self._followed((relevance + priors) * (shown & eligible.holds))
        score = relevance + priors
        rows = _best(np.flatnonzero(shown & (relevance >= FLOOR)), score, max(most, _COMPARED))
        alike = ALIKE * self._alike(rows)
        common = COMMON * self.view.meanings.commonness(rows)
        finds = self._found(rows, score[rows] - alike - common, relevance[rows] - alike)
        ordered = sorted(finds, key=lambda found: -found.score)
        if sureness >= SURE:
            return ordered
        few = FEW if sureness >= POSSIBLE else 1
        return ordered[:few] + [one for one in ordered[few:] if one.entry.claim.kind in _TRIGGERED]

    def _called_for(self) -> Mask:
        """The policies of the query's areas, and the skills of its tools or of their rivals."""
        index = self.view.index
        skills = index.claims["kind"] == SKILL
        if skills.any():
            skills &= index.having(map(tool_tag, known_tools(self._question.text)))
        return skills | (self.same_area & (index.claims["kind"] == POLICY))

    def _sureness(self, led: Floats, shown: Mask) -> float:
        """Whether the history speaks to the query. One chance word in common does not show that."""
        words = self._fit - self.meaning.own
        return float((led + self.meaning.own + self._known * words)[shown].max())

    def _found(self, rows: NDArray[np.intp], score: Floats, relevance: Floats) -> Iterator[Found]:
        seen: Counter[int] = Counter()
        least = FLOOR
        columns = rows, score, relevance, self.eligible.holds[rows], self._graph[rows] >= _DIRECT
        for row, points, fit, holds, answers in zip(*(c.tolist() for c in columns), strict=True):
            entry = self.view.entries[row]
            if fit < least or not (holds or self.eligible.wanted_though_over(entry)):
                continue
            least = max(least, MARGIN * fit)
            if entry.state and entry.state.strength is not None:
                points += KNOW_HOW + STRENGTH * (entry.state.strength - 0.5)
            if not answers:
                points -= SAME_TURN_AGAIN * seen[entry.turn.number]
            seen[entry.turn.number] += 1
            yield Found(points, entry, self.view, answers)

    def _alike(self, rows: NDArray[np.intp]) -> Floats:
        """How much each claim repeats those before it. The graph's answers may well be alike."""
        compared, alike = rows[:_COMPARED], np.zeros(len(rows))
        excess = np.tril(self.view.meanings.likeness(compared) - NEAR_COPY, -1).clip(0)
        alike[: len(compared)] = excess.sum(axis=1) / (1 - NEAR_COPY)
        alike[len(compared) :] = alike[len(compared) // 2 : len(compared)].mean()
        return np.minimum(alike, 3) * (self._graph[rows] == 0)

    def _followed(self, score: Floats) -> Floats:
        """From 0 to 1, how far a claim shares rare names with the best ones: a hop with no edge."""
        index = self.view.index
        leads = _best(np.flatnonzero(score >= max(0.8 * score.max(), FLOOR)), score, LEADS)
        shared = np.zeros(len(score))
        for lead in leads.tolist():
            names = terms(" ".join(_NAME.findall(self.view.entries[lead].claim.text[:300])))
            rare = (word for word in names if len(word) > 1 and 1 < index.count(word) <= RARE)
            new = {word: 1.0 for word in rare if word not in self.words}
            own = np.zeros(len(score))
            for word in look_up(index, new, self.eligible.readable).values():
                own[word.rows] += word.weight
            np.maximum(shared, own, out=shared, where=np.arange(len(score)) != lead)
        shared[leads] = shared.max()
        return np.minimum(shared, 1)

    def _in_period(self) -> Floats | float:
        """1 within the period asked about, and less with distance. People tell of things later."""
        if (period := self._question.period) is None:
            return 0.0
        claims = self.view.index.claims
        first, last = period.start.timestamp(), period.end.timestamp()
        start, said = claims["start"], claims["said"]
        within = (start >= first) & (start < last)
        if self._question.only_time and (within & self.eligible.holds).any():
            return 1.0 * within
        if self._question.seeks_advice and not self._question.past_tense:
            # "A recipe for Sunday" is not about all that was said near that day.
            return within * np.clip(3 * self._fit - 0.6, 0, 1)
        began = np.maximum(first - start, start - last)
        told = np.maximum(3 * (first - said), said - last) + DAY
        near = np.exp(-np.clip(np.minimum(began, told) / (5 * DAY), 0, 20))
        held = (self._graph >= _DIRECT) & (start < last) & (claims["end"] > first)
        # A time alone finds nothing unless it is most of the question: "What happened yesterday?"
        about = 1.0 if self._named else np.clip(3 * self._fit, 0, 1)
        return np.maximum(near * (1.0 if self._question.only_time else about), held)

    def _priors(self) -> Floats:
        index, question, clock = self.view.index, self._question, self._clock
        claims, turn, moment = index.claims, index.claims["turn"], clock.moment.timestamp()
        prior = SITTING * self.meaning.sitting + (OPENING / (1 + index.turns["place"]))[turn]
        for name in question.speakers:
            prior += SPEAKER * (claims["speaker"] == self.view.speakers.get(name, -1))
        if question.when:
            dated = np.zeros(index.turns.size, np.bool_)
            dated[turn[claims["dated"]]] = True
            prior += DATED * dated[turn]
        if question.period:
            return prior
        ages = (moment - claims["start"]).astype(np.float32) * (claims["kind"] == EPISODE)
        fresh = np.exp2(np.clip(ages / (-DAY * clock.half_life_days), -20, 0))
        # Of one's own doings the latest is usually meant. Of someone's story, any part may be.
        prior += FRESH * (1.5 if question.lately else 0.25 if question.speakers else 1) * fresh
        start = claims["start"]
        prior[(claims["kind"] == FACT) & (start > moment) & (start > claims["said"])] -= (
            ANOTHER_TIME
        )
        if question.earlier:
            prior[self.eligible.over & (self._graph > 0)] += ANOTHER_TIME
        return prior


def _full_match(weight: float) -> float:
    """The weight of words that counts as 1. No one sentence holds all of a long query."""
    return max(0.5, min(weight, (1.5 * weight) ** 0.5))


def _best(rows: NDArray[np.intp], score: Floats, most: int) -> NDArray[np.intp]:
    """Best first, and of equals the latest."""
    if len(rows) > most:
        rows = rows[score[rows] >= np.partition(score[rows], -most)[-most]]
    return rows[np.lexsort((-rows, -score[rows]))][:most]


def merged(lists: list[list[Found]]) -> list[Found]:
    """One order for the whole query's finds, which come first, and those of each question in it.

    Each list is measured mostly against its own best, so an easy question leaves room for others.
    """
    found: list[Found] = []
    for at, finds in enumerate(lists):
        best = max((one.score for one in finds), default=0.0)
        shift = LEVELLING * best + (0 if at else WHOLE)
        found += [Found(one.score - shift, *one[1:]) for one in finds] if lists[1:] else finds
    return sorted(found, key=lambda one: -one.score)
