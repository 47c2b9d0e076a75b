"""What a question asks for, from the same encoder pass that gives its vector."""

from typing import NamedTuple

from ...schemas.settings import DEFAULT_ENCODER
from ..facts import attributes
from . import reader
from .encoder import Encoder, Floats
from .inputs import pieces

_LEAST = 0.1
_MENTIONED = 0.7


class Query(NamedTuple):
    vector: Floats
    asks: dict[str, float]
    """Canonical attributes and relations, each with the chance that the question needs it."""


def understand_query(encoder: Encoder, query: str) -> Query:
    known = pieces(encoder, [query])
    asks: dict[str, float] = {}
    # The reader knows only the default encoder's vectors.
    if encoder.name == DEFAULT_ENCODER:
        asks = {name: p for name, p in reader.asks(query, known).items() if p >= _LEAST}
    for name in attributes.mentioned(query):
        asks[name] = 1.0 if attributes.is_relation(name) else max(asks.get(name, 0), _MENTIONED)
    return Query(known[query].vector, asks)
