"""Whether a value, taken alone, is the sort of thing that its attribute holds.

"My parrot turned out fine" and "my lasagne turned out fine" differ only in that a parrot can be
owned. A sentence's wording cannot show this, so a small network learns it from lists of values.
"""

from collections.abc import Mapping
from pathlib import Path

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


def odds(words: str, sort: str, known: Mapping[str, Piece], weights: Path = WEIGHTS) -> float:
    """The log odds that the words name something of this sort."""
    [[logits]] = session(weights).run(None, {"mean": known[words].mean[None]})
    return float(logits[SORTS.index(sort)])
