"""What belongs on a card whether or not it shares a word with the query."""

from functools import lru_cache

import numpy as np

from ..language import attributes
from ..language.encoder import Encoder
from .index import Floats
from .phrases import CONSTRAINTS, DOMAINS
from .question import Question
from .ranking import PREFERENCE, Found, Ranking

FEW_TASTES = 8
MOST_TASTES = 5
_ALWAYS = ("instruction", "temporary")
_NAMES = [name for name, phrases in DOMAINS.items() for _ in phrases]


def standing(ranking: Ranking, question: Question, encoder: Encoder) -> list[Found]:
    """Instructions about answers, then the diet, allergies and tastes that bear on the query."""
    view, cosines = ranking.view, ranking.meaning.own
    rows = np.flatnonzero(ranking.holds & (view.index.claims["kind"] == PREFERENCE))
    preferences = [view.entries[row] for row in rows[np.argsort(-cosines[rows], kind="stable")]]
    chosen = [entry for entry in preferences if entry.act in _ALWAYS]
    tastes = [entry for entry in preferences if entry.act not in _ALWAYS]
    if question.speakers:
        return [Found(0.0, entry, view) for entry in chosen]
    binding = [
        view.entries[row]
        for attribute in CONSTRAINTS
        for row in view.relations.labelled(attribute)
        if ranking.holds[row]
    ]
    if tastes or binding:
        anchors = _anchors(encoder)
        asked = _domains(np.vecdot(anchors, question.vector))
        chosen += [
            entry
            for entry in binding
            if asked.intersection(CONSTRAINTS[attributes.family(entry.claim.attribute or "")])
        ]
        least = 0.2 if len(tastes) <= FEW_TASTES else 0.35
        closest = tastes[: 10 * MOST_TASTES]
        vectors = view.index.directions([entry.row for entry in closest], anchors.shape[1])
        chosen += [
            entry
            for entry, own in zip(closest, np.vecdot(vectors[:, None], anchors), strict=True)
            if cosines[entry.row] >= least or (asked and asked & _domains(own))
        ][:MOST_TASTES]
    return [Found(0.0, entry, view) for entry in chosen]


@lru_cache(maxsize=4)
def _anchors(encoder: Encoder) -> Floats:
    return encoder.embed([phrase for phrases in DOMAINS.values() for phrase in phrases])


def _domains(cosines: Floats) -> set[str]:
    least = max(0.25, float(cosines.max()) - 0.1)
    return {_NAMES[at] for at in np.flatnonzero(cosines >= least)}
