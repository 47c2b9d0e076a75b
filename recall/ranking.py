"""Fuse the arms: which of a view's memories answer a question, best first."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..language.skills.tools import known_tools
from ..language.text.terms import HAN, terms
from ..schemas.findings import USER
from . import areas
from .eligibility import Asked, Clock, Eligible
from .index import FACT, POLICY, PREFERENCE, SKILL, Floats, Mask, tool_tag
from .priors import in_period, priors
from .question import Question
from .search import by_meaning, by_words, look_up, weighed
from .view import Entry, View

# What each finding adds to a score, on the scale of a cosine. These decide what is relevant:
GRAPH, PERIOD, FOLLOWED, CALLED_FOR, AREA = 0.8, 0.7, 0.5, 0.3, 0.7
# These only put the relevant in order:
SITTING, KNOW_HOW, STRENGTH, COMMON = 0.4, 0.2, 0.5, 0.7
# These keep a card from saying one thing over and over:
SAME_TURN_AGAIN, ALIKE, NEAR_COPY = 0.15, 0.2, 0.75

FLOOR, MARGIN = 0.25, 0.25
"""A memory needs this much relevance, and this share of the best one's."""
FAINT = 0.18
"""The least cosine of a memory that stands out by meaning alone."""
TRIGGER = 0.4
"""A policy or skill has to fit the query this well by its own words."""
SURE, POSSIBLE, FEW = 0.6, 0.35, 3
"""When nothing fits as well as these, only a few memories are shown, or only one."""
LEVELLING, WHOLE = 0.7, 0.5
LEADS, RARE = 3, 12
IMPLIED = 0.7
"""What the name of someone counts for whom the question calls by a relation."""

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

    def __init__(self, view: View, question: Question, clock: Clock, scope: Asked = None) -> None:
        self.view, self._question, self._clock = view, question, clock
        self.eligible = eligible = Eligible(view, question, clock, scope)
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
        implied = weighed(terms(" ".join(hops.names[:FEW])), IMPLIED)
        implied |= {areas.tag(area): AREA for area in areas.named_by(question.words)}
        self.same_area = view.index.having(map(areas.tag, question.areas))
        self.words = look_up(view.index, implied, eligible.readable) | asked
        self._by_words = by_words(view.index, self.words.values(), eligible.lends)
        self.meaning = by_meaning(
            view.index, view.meanings.cosines(question.vector), eligible.lends
        )
        whole = sum(word.weight for word in asked.values())
        unknown = sum(word.weight for word in asked.values() if not len(word.rows))
        self._full_match = full_match(whole - unknown / 2)
        self._fit = self.meaning.own + self._by_words.own / full_match(whole)
        self._known = 1 - unknown / whole if whole else 0.0

    def found(self, most: int) -> list[Found]:
        if self._question.idle:
            return []
        ranked = self._ranked(most)
        # Just behind the best, so that a crowd of chance matches cannot push them off the card.
        score = ranked[0].score - 1e-3 if ranked else 0.0
        early = {one.entry for one in ranked[:FEW]}
        more = [
            Found(score, entry, self.view) for entry in self._outstanding() if entry not in early
        ]
        return sorted([*ranked, *more], key=lambda found: -found.score) if more else ranked

    def _ranked(self, most: int) -> list[Found]:
        view, question, eligible = self.view, self._question, self.eligible
        kind, called_for = view.index.claims["kind"], self._called_for()
        # Whatever a named person said in the period may be meant.
        fit = np.ones_like(self._fit) if self._named else self._fit
        then = in_period(view, question, eligible, fit, self._graph >= _DIRECT)
        led = GRAPH * self._graph + PERIOD * then + CALLED_FOR * called_for
        if question.profile and not view.shared:
            led += GRAPH * ((kind == FACT) | (kind == PREFERENCE))
        relevance = led + self.meaning.near + self._by_words.near / self._full_match
        shown = eligible.holds | eligible.over
        shown &= (kind < POLICY) | (self._fit >= TRIGGER) | called_for
        if question.only_time:
            shown &= np.greater(then, 0)
        if not (shown & (relevance >= FLOOR)).any():
            return []
        prior = priors(view, question, self._clock, eligible.over & (self._graph > 0))
        prior += SITTING * self.meaning.sitting
        sureness = 1.0 if self._named else self._sureness(led, shown)
        if sureness >= SURE:
            relevance += FOLLOWED * self._followed((relevance + prior) * (shown & eligible.holds))
        score = relevance + prior
        rows = _best(np.flatnonzero(shown & (relevance >= FLOOR)), score, max(most, _COMPARED))
        alike = ALIKE * self._alike(rows)
        common = COMMON * view.meanings.commonness(rows)
        finds = self._found(rows, score[rows] - alike - common, relevance[rows] - alike)
        ordered = sorted(finds, key=lambda found: -found.score)
        if sureness >= SURE:
            return ordered
        few = FEW if sureness >= POSSIBLE else 1
        return ordered[:few] + [one for one in ordered[few:] if one.entry.claim.kind in _TRIGGERED]

    def _outstanding(self) -> list[Entry]:
        """For a question about the user's life, what is closest by meaning alone.

        "What did I eat?" is not close to "Had lasagne at Gino's", but closer than to the rest.
        """
        question, cosines = self._question, self.meaning.own
        personal = (question.first_person or question.lately) and not question.seeks_advice
        if not personal or self._named or question.period or (self._graph >= _DIRECT).any():
            return []
        usable = self.eligible.holds & (self.view.index.claims["kind"] <= FACT)
        rows = _best(np.flatnonzero(usable & (cosines >= FAINT)), cosines, _COMPARED)
        apart = cosines[rows] - COMMON * self.view.meanings.commonness(rows)
        return [self.view.entries[row] for row in rows[np.argsort(-apart, kind="stable")[:2]]]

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
            names = names_in(self.view.entries[lead].claim.text)
            rare = (word for word in names if 1 < index.count(word) <= RARE)
            new = {word: 1.0 for word in rare if word not in self.words}
            own = np.zeros(len(score))
            for word in look_up(index, new, self.eligible.readable).values():
                own[word.rows] += word.weight
            np.maximum(shared, own, out=shared, where=np.arange(len(score)) != lead)
        shared[leads] = shared.max()
        return np.minimum(shared, 1)


def names_in(text: str) -> list[str]:
    """The terms of the names and identifiers near the start of a text."""
    return [word for word in terms(" ".join(_NAME.findall(text[:300]))) if len(word) > 1]


def full_match(weight: float) -> float:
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
