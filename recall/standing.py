"""What belongs on a card whether or not it shares a word with the query."""

from functools import lru_cache

import numpy as np

from ..language.encoder import Encoder
from .index import PREFERENCE, Floats
from .phrases import CONSTRAINTS, DOMAINS
from .question import Question
from .ranking import Found, Ranking
from .view import Entry

FEW_TASTES = 8
MOST_TASTES = 5
_ALWAYS = ("instruction", "temporary")
_NAMES = [name for name, phrases in DOMAINS.items() for _ in phrases]


def instructions(ranking: Ranking, question: Question) -> list[Found]:
    """Standing instructions about answers apply to every query. The closest come first.

    The exception is a question about what several people said: they were telling each other.
    """
    view = ranking.view
    overheard = question.speakers and len(view.speakers) > 1
    return [
        Found(0.0, entry, view)
        for entry in _preferences(ranking)
        if entry.act in _ALWAYS
        if not (overheard and entry.turn.event.speaker) or view.has_assistant
    ]


def tastes(ranking: Ranking, question: Question, encoder: Encoder) -> list[Found]:
    """The diet, allergies and tastes that bear on the query, unless it is about someone else."""
    if question.speakers and not question.first_person:
        return []
    view, cosines = ranking.view, ranking.meaning.own
    liked = [entry for entry in _preferences(ranking) if entry.act not in _ALWAYS]
    binding = [
        (view.entries[row], domains)
        for attribute, domains in CONSTRAINTS.items()
        for row in view.relations.labelled(attribute)
        if ranking.eligible.holds[row]
    ]
    if not (liked or binding):
        return []
    anchors = _anchors(encoder)
    asked = _domains(np.vecdot(anchors, question.vector))
    chosen = [entry for entry, domains in binding if asked.intersection(domains)]
    least = 0.2 if len(liked) <= FEW_TASTES else 0.45
    closest = liked[: 10 * MOST_TASTES]
    vectors = view.index.directions([entry.row for entry in closest], anchors.shape[1])
    chosen += [
        entry
        for entry, own in zip(closest, np.vecdot(vectors[:, None], anchors), strict=True)
        if cosines[entry.row] >= least or (asked and asked & _domains(own))
    ][:MOST_TASTES]
    return [Found(0.0, entry, view) for entry in chosen]


def _preferences(ranking: Ranking) -> list[Entry]:
    view = ranking.view
    rows = np.flatnonzero(ranking.eligible.holds & (view.index.claims["kind"] == PREFERENCE))
    closest = rows[np.argsort(-ranking.meaning.own[rows], kind="stable")]
    return [view.entries[row] for row in closest.tolist()]


@lru_cache(maxsize=4)
def _anchors(encoder: Encoder) -> Floats:
    return encoder.embed([phrase for phrases in DOMAINS.values() for phrase in phrases])


def _domains(cosines: Floats) -> set[str]:
    least = max(0.25, float(cosines.max()) - 0.1)
    return {_NAMES[at] for at in np.flatnonzero(cosines >= least)}
