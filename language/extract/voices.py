"""Quoted text goes on for some sentences, where the reader may lose sight of how it began."""

from collections.abc import Sequence

from ...schemas.base import overlap
from ..text.sentences import fenced, wrapped
from .asking import Sentence

_SURE = 0.7


def with_quotations(text: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Also quoted are a block of code or context, a sentence between two quoted ones, and the
    rest of a first line that opens with a fact in another voice."""
    blocks = fenced(text) + wrapped(text)
    chances = [one.scored.score("quoted") for one in sentences]
    first_line = len(text.partition("\n")[0])

    def chance(at: int, sentence: Sentence) -> float:
        if any(overlap(sentence.span, block) for block in blocks):
            return 1.0
        between = min(chances[at - 1], chances[at + 1]) if 0 < at < len(chances) - 1 else 0.0
        goes_on = sentence.span[1] <= first_line and sentences[0].scored.label == "fact"
        found = max(between, chances[0] * goes_on)
        return found if found >= _SURE else 0.0

    return [one.quoted(chance(at, one)) for at, one in enumerate(sentences)]
