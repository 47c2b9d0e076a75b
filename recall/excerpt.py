"""Answer for a user who is not loaded, by building views of just the rows that a recall needs.

LanceDB gives the claims that are nearest in meaning, the graph those within two hops, and DuckDB
those with the query's words, less all whose status rules them out. The best are read with their
whole events, and ranked by the same code as a loaded user's.
"""

# pyright: reportAttributeAccessIssue=false
# (pyarrow.compute makes its functions when it is imported.)

import json
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..language.skills.tools import names_of, rivals_of, tools_run
from ..language.text.terms import terms
from ..projections import search
from ..projections.contract import END
from ..projections.rows import Rows, VectorRow
from ..projections.side_by_side import both
from ..schemas.scope import applies
from . import areas
from .eligibility import Clock
from .patterns import pattern_of
from .question import Question
from .ranking import AREA, IMPLIED, RARE, names_in
from .request import RecallRequest
from .search import weighed
from .session import SUMMED_UP, live_places
from .shortlist import TOLD_WITHIN, Shortlist
from .source import Source
from .view import View, Whole
from .walk import Walked, walk

_NEAREST = 2000
"""Far more than are ranked, because DuckDB has yet to say which of them may be shown."""
_FEWEST_RANKED, _MOST_RANKED = 80, 2000
_MOST_WORDS = 64
_SAMPLED_TURNS = 40


class Excerpts:
    """One user as the stores had them when this was made."""

    def __init__(
        self, source: Source, owner: str, encoder: str, request: RecallRequest, clock: Clock
    ) -> None:
        self._source, self._owner, self._encoder = source, owner, encoder
        self._request, self._clock = request, clock
        known = request.known_at or datetime.max.replace(year=9000, tzinfo=UTC)
        self._window = window = search.Window(owner, source.position(owner), known)
        self._turns, (latest, (self._total, _)) = source.in_tables(
            owner,
            lambda store: both(
                lambda: search.turns(store, window),
                lambda: (search.readings(store, window), search.extent(store, owner, 0, END)),
            ),
        )
        self.readings = _folded(latest).readings
        self.speakers = [name for name in self._turns["speaker"].unique().to_pylist() if name]
        step = max(1, len(self._turns) // _SAMPLED_TURNS)
        self._sampled: set[int] = set(self._turns["off"].to_numpy()[::step].tolist())

    def session(self, idle: timedelta) -> View:
        """A view of the live session's two ends, and of its own instructions."""
        if (id := self._request.session_id) is None:
            return View(shared=False)
        turns = self._turns.filter(pc.field("session_id") == id)
        ended, briefs = self._source.in_tables(
            self._owner, lambda store: search.session_marks(store, self._window, id)
        )
        begins = int(np.searchsorted(turns["off"].to_numpy(), ended, side="right"))
        live = turns.take(live_places(turns["said"].to_numpy(), begins, self._clock, idle))
        ids = live.filter(self._in_scope(live))["event_id"].to_pylist()
        last = max(SUMMED_UP, 2 * self._request.recent)
        rows = self._events({*ids[:SUMMED_UP], *ids[-last:], *set(briefs).intersection(ids)})
        self._add_wordings(rows, [row.state.claim_id for row in rows.states])
        return _folded(rows)

    def searched(self, questions: list[Question], most: int) -> View:
        """A view of what may answer the whole query, which comes first, or a question in it."""
        source, owner, whole = self._source, self._owner, questions[0]
        most = min(max(most, _FEWEST_RANKED), _MOST_RANKED)
        walked, nearest = both(
            lambda: source.in_graph(owner, lambda s: walk(s, owner, questions, self.speakers)),
            lambda: source.in_vectors(
                owner, lambda s: [s.nearest(owner, q.vector, _NEAREST + most) for q in questions]
            ),
        )
        walked, nearest = walked or Walked([], []), nearest or [{} for _ in questions]
        words = [_words(question, walked.names) for question in questions]
        searched = {word for each in words for word in each}
        wanted = search.Filter(
            pattern_of([*searched, *map(areas.tag, whole.areas if whole.seeks_advice else ())]),
            {id for ids in (*nearest, *walked.groups) for id in ids},
            whole.profile or self._request.scope is not None,
            _period(questions),
        )
        shortlist = self._shortlist(wanted)
        shortlist.add_standing(whole, shortlist.add_answers(whole, words[0], nearest[0], most))
        for part in zip(questions[1:], words[1:], nearest[1:], strict=True):
            shortlist.add_answers(*part, most // 2)
        shortlist.add_linked(walked.groups)
        if self._request.scope:
            shortlist.add_rivals()
        counts = {word: int(shortlist.having(word).sum()) for word in searched}
        offsets = self._sampled | shortlist.offsets()
        rows, vectors = both(
            lambda: self._events(shortlist.events()), lambda: self._vectors(offsets)
        )
        self._add_wordings(rows, shortlist.wordings())
        self._follow(rows, shortlist.leads, counts)
        linked = [row.candidate.id for row in rows.claims if row.slots]
        links, later = both(
            lambda: source.in_graph(owner, lambda store: store.load_claims(owner, linked)),
            lambda: self._vectors({row.offset for row in rows.claims} - offsets),
        )
        rows.extend(links or Rows())
        return self._ranked_view(rows, vectors + later, counts)

    def _shortlist(self, wanted: search.Filter) -> Shortlist:
        window = self._window
        claims = self._source.in_tables(self._owner, lambda s: search.candidates(s, window, wanted))
        return Shortlist(self._turns, self._in_scope(self._turns), claims, self._total, self._clock)

    def _follow(self, rows: Rows, leads: list[str], counts: dict[str, int]) -> None:
        """Add the events that share a rare name with the best claims, or name a skill's tool."""
        claims = [row.candidate for row in rows.claims]
        names = {word for one in claims if one.id in leads for word in names_in(one.text)}
        names = sorted(names - counts.keys())[:_MOST_WORDS]
        tools = {one.tool for one in claims if one.kind == "skill"}
        tools |= {tool for one in claims if one.id in leads for tool in tools_run(one.text)}
        tools |= {name for tool in tools if tool for name in (*names_of(tool), *rivals_of(tool))}
        tools = {word for tool in tools for word in terms(tool or "")[:1]}
        if not (names or tools):
            return
        shortlist = self._shortlist(search.Filter(pattern_of([*names, *tools]), (), False, None))
        counts |= {word: int(shortlist.having(word).sum()) for word in names}
        for word in (*(name for name in names if counts[name] <= RARE), *tools):
            shortlist.add_latest(word, RARE)
        held = {row.event.id for row in rows.events}
        search.merge(rows, self._events(set(shortlist.events()) - held))
        self._add_wordings(rows, shortlist.wordings())

    def _add_wordings(self, rows: Rows, claim_ids: Collection[str]) -> None:
        """A memory may be worded by a claim of another event. Add the events of these claims."""
        if missing := set(claim_ids) - {row.candidate.id for row in rows.claims}:
            find = partial(search.events_of, window=self._window, claim_ids=missing)
            search.merge(rows, self._events(self._source.in_tables(self._owner, find)))

    def _ranked_view(self, rows: Rows, vectors: list[VectorRow], counts: dict[str, int]) -> View:
        ids, every = {row.candidate.id for row in rows.claims}, self._turns
        rows.vectors = [row for row in vectors if row.claim_id in ids]
        read = every.filter(
            pc.field("event_id").isin(pa.array([r.event.id for r in rows.events], pa.string()))
        )
        whole = Whole(
            speakers=self.speakers,
            has_assistant="assistant" in every["role"].unique().to_pylist(),
            places=dict(zip(read["event_id"].to_pylist(), read["place"].to_pylist(), strict=True)),
            claims=self._total,
            counts=counts,
            sample=[row.vector for row in vectors if row.offset in self._sampled],
        )
        return _folded(rows, whole)

    def _events(self, ids: Collection[str]) -> Rows:
        return self._source.in_tables(self._owner, lambda s: search.events(s, self._window, ids))

    def _vectors(self, offsets: Collection[int]) -> list[VectorRow]:
        found = self._source.in_vectors(self._owner, lambda s: s.load_records(self._owner, offsets))
        return [row for row in (found or Rows()).vectors if row.encoder == self._encoder]

    def _in_scope(self, turns: pa.Table) -> np.ndarray:
        asked, scopes = self._request.scope, turns["scope"]
        others = [s for s in scopes.unique().to_pylist() if s and not applies(json.loads(s), asked)]
        return ~pc.is_in(scopes, pa.array(others, pa.string())).to_numpy()


def _folded(rows: Rows, whole: Whole | None = None) -> View:
    view = View(shared=False, whole=whole)
    view.fold(rows)
    return view


def _words(question: Question, names: list[str]) -> dict[str, float]:
    """What the ranking will look up. Of a very long query the longest words, as likely rarest."""
    implied = weighed(terms(" ".join(names)), IMPLIED)
    implied |= {areas.tag(area): AREA for area in areas.named_by(question.words)}
    kept = sorted(question.words, key=lambda word: -len(word))[:_MOST_WORDS]
    return implied | {word: question.words[word] for word in kept}


def _period(questions: list[Question]) -> tuple[float, float] | None:
    """The span of the periods that are asked about, with a margin."""
    if not (periods := [question.period for question in questions if question.period]):
        return None
    first, last = min(one.start for one in periods), max(one.end for one in periods)
    return first.timestamp() - 2 * TOLD_WITHIN, last.timestamp() + 2 * TOLD_WITHIN
