"""What is taken from the log odds of the verifier's score for a fact, beside the value's sort.

The verifier learned mostly from model-written text. On real messages it is too sure of a long
sentence, of one that the reader was less sure of, and of one that leaves the speaker out.
"""

import math

from ..extract.asking import Sentence
from ..text import grammar
from .statements import Statement

_ANNOUNCED = 0.9
_PLAIN_WORDS, _A_WORD, _MOST_FOR_LENGTH = 6, 0.3, 2.2
_ROUNDING, _MOST_FOR_READER = 0.0005, 2.0
_NO_SPEAKER = 2.0


def doubt(sentence: Sentence, statement: Statement) -> float:
    """Zero for an announced change, because missing it would leave a stale fact standing."""
    if max(map(sentence.own, ("over", "revises"))) >= _ANNOUNCED:
        return 0.0
    extra_words = max(0, len(sentence.text.split()) - _PLAIN_WORDS)
    unsure = 1 - sentence.own("fact", "preference")
    return (
        min(_MOST_FOR_LENGTH, _A_WORD * extra_words)
        + min(_MOST_FOR_READER, math.log1p(unsure / _ROUNDING) / 2)
        + _NO_SPEAKER * _leaves_out_speaker(sentence, statement)
    )


def _leaves_out_speaker(sentence: Sentence, statement: Statement) -> bool:
    """Chinese often does so, and so does an answer to a question."""
    text, window = sentence.text, sentence.window
    asked = window.answers and window.previous_text.endswith("?")
    if statement.subject or asked or grammar.FIRST_PERSON.search(text):
        return False
    return grammar.language_of(text) is grammar.en
