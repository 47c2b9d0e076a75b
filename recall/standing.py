"""What belongs on a card whether or not it shares a word with the query."""

import numpy as np
from numpy.typing import NDArray

from ..language.model.encoder import Encoder
from ..language.text.terms import terms
from ..schemas.findings import USER
from . import areas
from .area_words import CONSTRAINTS
from .index import FACT, PREFERENCE, with_characters
from .question import Question
from .ranking import Found, Ranking
from .view import Entry

FEW_TASTES = 8
MOST_TASTES = 12
CLOSE, CLOSE_AMONG_FEW = 0.45, 0.25
"""The cosine at which a taste bears on a query of any area."""
SAME_AREA = 0.2

_CONSIDERED = 40


def instructions(ranking: Ranking, question: Question) -> list[Found]:
    """Standing instructions about answers apply to every query. The closest come first.

    The exception is a question about what several people said: they were telling each other.
    """
    view = ranking.view
    overheard = question.speakers and len(view.speakers) > 1
    return [
        Found(0.0, view.entries[row], view)
        for row in _closest(ranking, always=True).tolist()
        if not (overheard and view.entries[row].turn.event.speaker) or view.has_assistant
    ]


def tastes(ranking: Ranking, question: Question, encoder: Encoder) -> list[Found]:
    """The user's limits and tastes that bear on the query, unless it is about someone else.

    Advice that ignores a taste does more harm than a line too many. So a request for advice gets
    each of a user's few tastes, but for those that plainly belong to another area.
    """
    if question.about_others:
        return []
    view, cosines = ranking.view, ranking.meaning.own
    liked, limits = _closest(ranking, always=False), _limits(ranking, question)
    if not (len(liked) or limits):
        return []
    few = len(liked) <= FEW_TASTES
    rows = (*liked[:_CONSIDERED], *liked[ranking.same_area[liked]][:_CONSIDERED])
    entries = list(dict.fromkeys([*limits, *(view.entries[row] for row in rows)]))
    vectors = view.meanings.directions([entry.row for entry in entries], len(question.vector))
    sensed, *guesses = areas.close_to(np.vstack([question.vector, vectors]), encoder)
    asked = question.areas | sensed
    scores: dict[Entry, float] = {}
    for entry, guessed in zip(entries, guesses, strict=True):
        cosine, bound = float(cosines[entry.row]), limits.get(entry, ())
        own = areas.touched_by(with_characters(terms(entry.claim.text))).union(bound)
        shared = bool(asked & own) + bool(sensed & guessed)
        unplaced = few and not (own and question.areas)
        if question.seeks_advice:
            bears = shared or unplaced or cosine >= (CLOSE_AMONG_FEW if few else CLOSE)
        else:
            bears = (few or bound) and (question.areas & own or shared > 1 or cosine >= CLOSE)
        if bears:
            scores[entry] = cosine + SAME_AREA * (shared + bool(asked.intersection(bound)))
    best = sorted(scores, key=lambda entry: -scores[entry])
    return [Found(0.0, entry, view) for entry in best[:MOST_TASTES]]


def _limits(ranking: Ranking, question: Question) -> dict[Entry, tuple[str, ...]]:
    """The user's own facts that could rule an answer out, each with the areas that it binds."""
    view, holds, claims = ranking.view, ranking.eligible.holds, ranking.view.index.claims
    if view.shared:
        return {}
    telling = claims["negated"] | (ranking.same_area & question.seeks_advice)
    rows = np.flatnonzero(holds & telling & (claims["kind"] == FACT))
    found = dict.fromkeys(rows[-FEW_TASTES:].tolist(), ()) | {
        row: bound
        for attribute, bound in CONSTRAINTS.items()
        for row in [row for row in view.relations.labelled(attribute) if holds[row]][-_CONSIDERED:]
    }
    entries = ((view.entries[row], bound) for row, bound in found.items())
    return {e: bound for e, bound in entries if e.claim.subject in (USER, e.turn.event.speaker)}


def _closest(ranking: Ranking, always: bool) -> NDArray[np.intp]:
    """The rows of the standing instructions, or else of the other preferences."""
    claims = ranking.view.index.claims
    wanted = (claims["kind"] == PREFERENCE) & (claims["instructs"] == always)
    rows = np.flatnonzero(ranking.eligible.holds & wanted)
    return rows[np.argsort(-ranking.meaning.own[rows], kind="stable")]
