"""The verifier: whether a sentence, after the turns before it, bears a claim out."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import labels
from .encoder import Floats
from .inputs import Inputs, Ints, Piece, inputs
from .runtime import FOLDER, session, sigmoid
from .window import Window

WEIGHTS = FOLDER / "verifier.onnx"
CORRECTION = "correction"
"""The attribute of a value that replaces the one just given."""
POINTERS = 4
"""What a token can be to the claim: nothing, its attribute, its subject or its value."""


class Assertion(NamedTuple):
    """What a candidate claims. With no attribute, that the sentence is a lasting wish or rule."""

    attribute: str = ""
    value: str = ""
    subject: str = ""
    """As it was said, so it may be a pronoun. Empty for the speaker."""
    holds: bool = True
    """False for what is denied, or is over."""

    @property
    def text(self) -> str:
        if not self.attribute:
            return "lasting wish or rule"
        attribute = self.attribute.replace("_", " ")
        return f"{self.subject or 'I'} {'' if self.holds else 'not '}{attribute}: {self.value}"


def verify(
    window: Window, claim: Assertion, known: Mapping[str, Piece], weights: Path = WEIGHTS
) -> float:
    given = inputs(window, known, claim.text)
    arrays = {"rows": given.rows, "kinds": given.kinds, "pointers": pointers(window, claim, given)}
    arrays["claimed"] = claimed(claim)
    [logit] = session(weights).run(None, {name: array[None] for name, array in arrays.items()})
    return round(sigmoid(logit).item(), 3)


def claimed(claim: Assertion) -> Floats:
    """Which of the reader's labels, and which of its outputs for a word, would agree with it."""
    acts = {"": labels.STANDING, CORRECTION: ("correction", "fact")}
    agreeing = [
        label in acts.get(claim.attribute, ("fact", "preference")) for label in labels.LABELS
    ]
    if not claim.attribute:
        return np.array(agreeing + [True] * labels.OWN.stop, dtype=np.float32)
    known = claim.attribute in labels.ATTRIBUTES
    tags = (claim.attribute, "v") if known else (*labels.FACT_TAGS, "likes")
    agreeing += [False, True, True, *(tag in tags for tag in labels.TAGS)]
    agreeing += [claim.holds != bool(mark) for mark in labels.MARKS]
    return np.array([*agreeing, bool(claim.subject), not claim.subject], dtype=np.float32)


def pointers(window: Window, claim: Assertion, given: Inputs) -> Ints:
    """Marks the rows that hold the claim's own words, in the sentence or else in the one before."""
    found = np.zeros(len(given.rows), dtype=np.int64)
    starts, ends = np.array(given.offsets).T
    both = f"{window.previous_text}\n{window.text}".lower()
    back = len(window.previous_text) + 1
    for pointer, words in enumerate((claim.attribute, claim.subject, claim.value), 1):
        word = re.compile(rf"(?<![a-z]){re.escape(words.lower())}(?![a-z])")
        if words and (said := word.search(both, back) or word.search(both)):
            touched = (starts < said.end() - back) & (said.start() - back < ends)
            found[np.flatnonzero(touched)] = pointer
    return found
