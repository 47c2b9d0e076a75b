"""What a question asks for, from the same encoder pass that gives its vector."""

from typing import NamedTuple

from ..schemas.settings import DEFAULT_ENCODER
from . import attributes
from .encoder import Encoder, Floats
from .features import sentences
from .heads import shipped

_LEAST = 0.1
_MENTIONED = 0.7


class Query(NamedTuple):
    vector: Floats
    tokens: Floats
    """The vectors of its tokens, without the two markers."""
    asks: dict[str, float]
    """Canonical attributes and relations, each with the chance that the question needs it."""


def understand_query(encoder: Encoder, query: str) -> Query:
    [encoded] = encoder.encode([query])
    asks: dict[str, float] = {}
    # The heads know only the default encoder's vectors.
    if encoder.name == DEFAULT_ENCODER:
        [scored] = shipped().score(sentences(encoder, [query], [encoded]))
        asks = {name: chance for name, chance in scored.asks.items() if chance >= _LEAST}
    for name in attributes.mentioned(query):
        asks[name] = 1.0 if attributes.is_relation(name) else max(asks.get(name, 0), _MENTIONED)
    return Query(encoded.vector, encoded.tokens[1:-1], asks)
