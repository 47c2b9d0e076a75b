"""Whether a value, taken alone, is the sort of thing that its attribute holds.

"My parrot turned out fine" and "my lasagne turned out fine" differ only in that a parrot can be
owned. A sentence's wording cannot show this, so a small network learns it from lists of values.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .inputs import Piece
from .runtime import FOLDER, session

WEIGHTS = FOLDER / "sorts.onnx"

SORT_OF = {
    "job": "job", "works_at": "employer", "studies_at": "school", "member_of": "club",
    "studied": "subject", "lives_in": "place", "hometown": "place", "owns": "possession",
    "health": "health", "medication": "medicine", "diet": "diet", "hobby": "hobby",
    "speaks": "language", "nationality": "nationality", "marital_status": "marital",
    "name": "name", "spouse": "name", "partner": "name",
}  # fmt: skip
FIELD = "field"
"""The sort of an attribute's own name, where that is not in the vocabulary."""
SORTS = (*dict.fromkeys(SORT_OF.values()), FIELD)

_SURE, _SLOPE, _MOST_DOUBT = 0.5, 1.2, 4.0
"""Below the first log odds, each further unit costs the second, up to the third."""


class Sorted(NamedTuple):
    """Asks whether the words name something of this sort."""

    words: str
    sort: str


def doubt(asked: Sorted, known: Mapping[str, Piece], weights: Path = WEIGHTS) -> float:
    """What to take from the log odds of a claim with this value.

    It is bounded, so that a plain statement outweighs it: "I take Zorvex" names a medicine.
    """
    [[logits]] = session(weights).run(None, {"mean": known[asked.words].mean[None]})
    return min(_MOST_DOUBT, max(0.0, _SLOPE * (_SURE - float(logits[SORTS.index(asked.sort)]))))


def lowered(score: float, doubt: float) -> float:
    kept = score * math.exp(-doubt)
    return round(kept / (kept + 1 - score), 3)
