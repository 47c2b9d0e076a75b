"""Search a user's memories of every status, for a list and not a card."""

import math
from collections import Counter

import numpy as np

from ..language.model.encoder import Encoder
from ..language.model.vectors import quantize
from ..language.text.terms import terms
from ..projections import search
from .index import is_character, with_characters
from .patterns import pattern_of
from .source import Source

CLOSE = 0.4
"""The cosine from which a memory is listed with no word in common."""

_MOST_WORDS = 64
_NEAREST = 500


def ranked_claims(source: Source, owner: str, query: str, encoder: Encoder) -> list[str]:
    """The claims that hold the query, share a word with it or mean much the same, best first."""
    said = terms(query)
    words = list(dict.fromkeys(with_characters(said)[: len(said)]))[:_MOST_WORDS]
    total, found = source.in_tables(
        owner, lambda store: search.matching(store, owner, pattern_of(words), query.strip())
    )
    if not total:
        return []
    split = with_characters if any(is_character(w) or w.isdigit() for w in words) else list
    shared = {id: set(split(text.split())).intersection(words) for id, text, _ in found}
    counts = Counter(word for each in shared.values() for word in each)
    weights = {word: math.log(1 + total / (1 + counts[word])) for word in words}
    full = sum(weights.values()) or 1.0
    scores = {
        id: whole + sum(weights[w] for w in sorted(shared[id])) / full for id, _, whole in found
    }
    for id, cosine in _cosines(source, owner, query, encoder).items():
        if id in scores or cosine >= CLOSE:
            scores[id] = scores.get(id, 0.0) + max(cosine, 0.0)
    return sorted(scores, key=lambda id: (-scores[id], id))


def _cosines(source: Source, owner: str, query: str, encoder: Encoder) -> dict[str, float]:
    vector = quantize(encoder.embed([query])[0]).astype(np.float64)
    rows = source.in_vectors(
        owner, lambda store: store.load_claims(owner, store.nearest(owner, vector, _NEAREST))
    )
    if not (rows and rows.vectors):
        return {}
    matrix = np.array([row.vector for row in rows.vectors], np.float64)
    cosines = (
        matrix @ vector / np.maximum(np.linalg.norm(matrix, axis=1) * np.linalg.norm(vector), 1)
    )
    return {
        row.claim_id: cosine for row, cosine in zip(rows.vectors, cosines.tolist(), strict=True)
    }
