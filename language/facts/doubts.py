"""Where the networks are too sure of real messages, having learned mostly from model-written text.

That is of a long sentence, of one that the reader was less sure of, and of one that leaves the
speaker out.
"""

import math

from ..extract.asking import Sentence
from ..text import grammar
from .statements import Statement

_ANNOUNCED = 0.9
_PLAIN_WORDS, _A_WORD, _MOST_FOR_LENGTH = 6, 0.3, 2.2
_ROUNDING, _MOST_FOR_READER = 0.0005, 2.0
_NO_SPEAKER = 2.0
_REACTION = 48
"""The power that turns a belief of 0.98 into about the least at which a taste is kept."""


def doubt(sentence: Sentence, statement: Statement) -> float:
    """What to take from the log odds of the verifier's score for a fact.

    Zero for an announced change, because missing it would leave a stale fact standing.
    """
    if max(map(sentence.own, ("over", "revises"))) >= _ANNOUNCED:
        return 0.0
    extra_words = max(0, len(sentence.text.split()) - _PLAIN_WORDS)
    unsure = 1 - sentence.own("fact", "preference")
    asked = sentence.window.answers and sentence.window.previous_text.endswith("?")
    return (
        min(_MOST_FOR_LENGTH, _A_WORD * extra_words)
        + min(_MOST_FOR_READER, math.log1p(unsure / _ROUNDING) / 2)
        + _NO_SPEAKER * (not (statement.subject or asked) and _leaves_out_speaker(sentence.text))
    )


def belief_in_wish(sentence: Sentence, belief: float) -> float:
    """A taste without its speaker is often only a reaction: "That sounds lovely!"."""
    doubted = sentence.scored.label == "preference" and _leaves_out_speaker(sentence.text)
    return round(belief**_REACTION if doubted else belief, 3)


def _leaves_out_speaker(text: str) -> bool:
    """Chinese does so too often for it to mean anything."""
    return not grammar.FIRST_PERSON.search(text) and grammar.language_of(text) is grammar.en
