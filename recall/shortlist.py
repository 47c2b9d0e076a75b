"""Choose the events worth ranking from what the three stores found.

The scores here are rough copies of the ranking's. They only have to keep what it would show.
"""

# pyright: reportAttributeAccessIssue=false
# (pyarrow.compute makes its functions when it is imported.)

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..language.skills.tools import known_tools
from ..projections.rows import PLAN
from . import areas, priors
from .eligibility import DAY, Clock
from .index import FACT, KINDS, POLICY, PREFERENCE, SKILL, Floats, Mask, tool_tag
from .patterns import pattern_of
from .question import Question
from .ranking import PERIOD, full_match
from .search import ANSWERED, NEARBY, SAME_TURN, TURN_BEFORE, best_by, rarity

TOLD_WITHIN = 5 * DAY
"""How far from a period a claim is still taken to be about it."""

_STANDING = 48
"""Of each kind that a card may show with no word in common with the query."""
_LEADS = 6
_LINKS, _MOST_LINKED = 24, 240

Numbers = NDArray[np.intp]


def _numbers(column: Any) -> NDArray[Any]:
    return column.to_numpy(zero_copy_only=False)


class Shortlist:
    """`turns` and `claims` are what `projections.search` gives. `usable` masks the turns."""

    def __init__(
        self, turns: pa.Table, usable: Mask, claims: pa.Table, total: int, clock: Clock
    ) -> None:
        turn = pc.index_in(claims["event_id"], turns["event_id"].combine_chunks())
        # In a fixed order, so that equal scores fall the same way each time.
        claims = claims.append_column("turn", turn).filter(turn.is_valid())
        claims = claims.filter(usable[_numbers(claims["turn"])])
        self._claims = claims = claims.sort_by([("turn", "descending"), ("claim_id", "ascending")])
        self._turns, self._total, self._clock = turns, total, clock
        self._turn: Numbers = _numbers(claims["turn"])
        self._said = _numbers(turns["said"])[self._turn]
        start = _numbers(claims["start"])
        self._start = np.where(np.isnan(start), self._said, start)
        self._kind = _numbers(pc.index_in(claims["kind"], pa.array(KINDS)).fill_null(0))
        active, ended = _numbers(claims["active"]), _numbers(claims["superseded"])
        self._begun = self._start <= (clock.as_of.timestamp() if clock.as_of else math.inf)
        lasts = ~(_numbers(claims["stop"]) <= clock.moment.timestamp())
        self._holds = (active | ended if clock.as_of else active) & self._begun & lasts
        self._over = (active | ended) & self._begun & ~self._holds
        self._context = ~(active | ended) & self._begun
        self._rows = {id: row for row, id in enumerate(claims["claim_id"].to_pylist())}
        self._having: dict[str, Mask] = {}
        self._chosen = np.zeros(len(claims), np.bool_)
        self._around: set[int] = set()
        self.leads: list[str] = []
        """The few claims that fit each question best."""

    def having(self, word: str) -> Mask:
        if word not in self._having:
            found = pc.match_substring_regex(self._claims["terms"], pattern_of([word]))
            self._having[word] = _numbers(found) & self._begun
        return self._having[word]

    def add_answers(
        self,
        question: Question,
        words: Mapping[str, float],
        nearest: Mapping[str, float],
        most: int,
    ) -> Floats:
        """Keep the claims that fit a question best, and the turns around them. Gives the fits."""
        cosine = np.zeros(len(self._turn))
        known = [
            (row, near) for id, near in nearest.items() if (row := self._rows.get(id)) is not None
        ]
        cosine[[row for row, _ in known]] = [max(near, 0) for _, near in known]
        own, near = self._by_words(words)
        best = best_by(self._turn, cosine, len(self._turns))
        fit = cosine + own
        prior = self._prior(question, fit)
        score = near + (cosine + best[self._turn]) / 2 + ANSWERED * best[self._turn - 1] + prior
        leads = self._keep(self._holds, score, most)
        self.leads += self._claims["claim_id"].take(leads[:_LEADS]).to_pylist()
        self._keep(self._holds, cosine + prior, most // 2)
        self._keep(self._holds, cosine, most)
        self._keep(self._over, score, most // 4)
        asked = self._keep(self._context, fit, most // 4)
        for word in words:
            self._keep(self.having(word), score, 2)
        for rows, steps in (
            (leads[: most // 2], (-1, 1)),
            (leads[: most // 6], (-2, 2)),
            (asked, (1,)),
        ):
            self._around.update((self._turn[rows][:, None] + steps).ravel().tolist())
        if question.profile:
            self._keep(self._holds & np.isin(self._kind, (FACT, PREFERENCE)), score, most)
        return fit

    def add_standing(self, question: Question, fit: Floats) -> None:
        """Keep instructions, tastes, limits, routines and skills: the closest, then the latest."""
        area = np.zeros(len(fit), np.bool_)
        for name in question.areas:
            area |= self.having(areas.tag(name))
        score = fit + 1e-12 * self._said
        kinds = [self._holds & (self._kind == kind) for kind in range(len(KINDS))]
        instructs, negated = (_numbers(self._claims[name]) for name in ("instructs", "negated"))
        tags = set(map(tool_tag, known_tools(question.text)))
        tools = [t for t in self._claims["tool"].unique().to_pylist() if t and tool_tag(t) in tags]
        tooled = _numbers(pc.is_in(self._claims["tool"], pa.array(tools, pa.string())))
        tastes = kinds[PREFERENCE] & ~instructs & (not question.about_others)
        self._keep(kinds[PREFERENCE] & instructs, score, 2 * _STANDING)
        for wanted in tastes, tastes & area, kinds[POLICY] & area, kinds[SKILL] & tooled:
            self._keep(wanted, score, _STANDING)
        for wanted in kinds[POLICY], kinds[SKILL]:
            self._keep(wanted, score, _STANDING // 4)
        slots = self._claims["slots"].combine_chunks()
        planned = np.zeros(len(fit), np.bool_)
        planned[_numbers(pc.list_parent_indices(slots))[_numbers(slots.flatten()) == PLAN]] = True
        stop = np.nan_to_num(_numbers(self._claims["stop"]), nan=1e12)
        self._keep(self._holds & planned, -stop, _STANDING)
        self._keep(kinds[FACT] & (negated | (area & question.seeks_advice)), self._said, _LINKS)

    def add_linked(self, groups: Iterable[list[str]]) -> None:
        """Keep the latest links of each group that hold, and a few that once did."""
        room = _MOST_LINKED
        for group in groups:
            rows = np.array([self._rows[id] for id in group if id in self._rows], np.intp)
            kept = [*rows[self._holds[rows]][:_LINKS], *rows[self._over[rows]][: _LINKS // 2]]
            self._chosen[kept] = True
            if (room := room - len(kept)) <= 0:
                return

    def add_latest(self, word: str, most: int) -> None:
        self._keep(self.having(word), self._said, most)

    def add_rivals(self) -> None:
        """Keep the scoped claims that could override one that is kept."""
        slots = self._claims["slots"].combine_chunks()
        rows = _numbers(pc.list_parent_indices(slots))
        shown = np.isin(self._turn, self._numbers())
        contested = _numbers(pc.is_in(slots.flatten(), slots.filter(shown).flatten()))
        scoped = _numbers(self._turns["scope"].is_valid())[self._turn] & self._holds
        self._chosen[rows[contested & scoped[rows]]] = True

    def events(self) -> list[str]:
        return self._turns["event_id"].take(self._numbers()).to_pylist()

    def offsets(self) -> set[int]:
        """Where those events were first recorded."""
        return set(_numbers(self._turns["off"])[self._numbers()].tolist())

    def wordings(self) -> list[str]:
        """The claims in whose words the kept ones would be shown."""
        return self._claims["worded_by"].filter(self._chosen).to_pylist()

    def _numbers(self) -> Numbers:
        around = [turn for turn in self._around if 0 <= turn < len(self._turns)]
        around += [self._turn[self._rows[id]] for id in self.wordings() if id in self._rows]
        return np.union1d(self._turn[self._chosen], np.array(around, np.intp))

    def _keep(self, wanted: Mask, score: Floats, most: int) -> Numbers:
        rows = np.flatnonzero(wanted)
        if len(rows) > most:
            rows = rows[score[rows] >= np.partition(score[rows], -most)[-most]]
        rows = rows[np.argsort(-score[rows], kind="stable")[:most]]
        self._chosen[rows] = True
        return rows

    def _by_words(self, words: Mapping[str, float]) -> tuple[Floats, Floats]:
        """The weight of the words that each claim has, and has in or near its turn."""
        own, near, whole = np.zeros(len(self._turn)), np.zeros(len(self._turn)), 0.0
        for word, share in words.items():
            having = self.having(word)
            whole += (weight := share * rarity(int(having.sum()), self._total))
            reach, at = np.zeros(len(self._turns) + 4), self._turn[having] + 2
            reach[at - 2] = reach[at - 1] = reach[at + 2] = NEARBY
            reach[at + 1] = TURN_BEFORE
            reach[at] = SAME_TURN
            own += weight * having
            near += weight * np.maximum(reach[self._turn + 2], having)
        return own / full_match(whole), near / full_match(whole)

    def _prior(self, question: Question, fit: Floats) -> Floats:
        speakers = pc.is_in(self._turns["speaker"], pa.array(question.speakers, pa.string()))
        prior = priors.SPEAKER * _numbers(speakers)[self._turn]
        if period := question.period:
            first, last = period.start.timestamp(), period.end.timestamp()
            apart = [np.maximum(first - time, time - last) for time in (self._start, self._said)]
            near = np.exp(-np.clip(np.minimum(*apart) / TOLD_WITHIN, 0, 20))
            anything = question.only_time or question.speakers
            return prior + PERIOD * near * (1.0 if anything else np.clip(3 * fit, 0, 1))
        ages = (self._clock.moment.timestamp() - self._start) * (self._kind == 0)
        fresh = np.exp2(np.clip(ages / (-DAY * self._clock.half_life_days), -20, 0))
        return prior + priors.freshness(question) * fresh
