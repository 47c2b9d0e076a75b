"""Areas of life. They join a query to memories that have no word in common with it."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ..language.model.encoder import Encoder
from ..language.text.terms import terms
from .area_words import AREAS
from .index import Floats

_CLOSE, _NEARLY_AS_CLOSE = 0.25, 0.1
_DESCRIBED = [(name, phrase) for name, area in AREAS.items() for phrase in area.phrases]


def _by_term(lists: dict[str, str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, words in lists.items():
        for term in dict.fromkeys(terms(words)):
            found.setdefault(term, []).append(name)
    return found


_NAMING = _by_term({name: area.names for name, area in AREAS.items()})
_BELONGING = _by_term({name: f"{area.names} {area.words}" for name, area in AREAS.items()})


def tag(area: str) -> str:
    """The term under which an area's claims are indexed. No text has a term with a space."""
    return f"area {area}"


def terms_under(word: str) -> list[str]:
    """The terms that an area's tag stands for. Empty for any other word."""
    return _UNDER.get(word, [])


_UNDER = {tag(name): [t for t, names in _BELONGING.items() if name in names] for name in AREAS}


def touched_by(words: Iterable[str]) -> set[str]:
    """The areas that any of the terms belongs to."""
    return {name for word in words for name in _BELONGING.get(word, ())}


def named_by(words: Iterable[str]) -> list[str]:
    """The areas that the terms ask about as a whole: "sport" does, and "tennis" does not."""
    return sorted({name for word in words for name in _NAMING.get(word, ())})


def close_to(vectors: Floats, encoder: Encoder) -> list[set[str]]:
    """For each unit vector, the areas whose descriptions come closest, if any is close."""
    cosines = np.vecdot(vectors[:, None], _anchors(encoder))
    least = np.maximum(cosines.max(axis=1, keepdims=True) - _NEARLY_AS_CLOSE, _CLOSE)
    return [{_DESCRIBED[at][0] for at in np.flatnonzero(row)} for row in cosines >= least]


@lru_cache(maxsize=4)
def _anchors(encoder: Encoder) -> Floats:
    return encoder.embed([phrase for _, phrase in _DESCRIBED])
