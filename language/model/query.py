"""What a question asks for, from the same encoder pass that gives its vector."""

from typing import NamedTuple

from ...schemas.settings import DEFAULT_ENCODER
from ..facts import attributes
from .encoder import Encoder, Floats
from .features import sentences
from .heads import shipped

_LEAST = 0.1
_MENTIONED = 0.7


class Query(NamedTuple):
    vector: Floats
    asks: dict[str, float]
    """Canonical attributes and relations, each with the chance that the question needs it."""


def understand_query(encoder: Encoder, query: str) -> Query:
    [encoded] = encoder.encode([query])
    asks: dict[str, float] = {}
    # The heads know only the default encoder's vectors.
    if encoder.name == DEFAULT_ENCODER:
        [sentence] = sentences(encoder, [query], [encoded])
        asks = {name: p for name, p in shipped().asks(sentence).items() if p >= _LEAST}
    for name in attributes.mentioned(query):
        asks[name] = 1.0 if attributes.is_relation(name) else max(asks.get(name, 0), _MENTIONED)
    return Query(encoded.vector, asks)
