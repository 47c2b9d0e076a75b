"""The heads' network: three dilated convolutions over the units, read per sentence and per unit."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from .encoder import Floats
from .features import BLOCK, Batch

LABELS = (
    "fact", "event", "smalltalk", "question", "request", "hypothetical", "preference",
    "instruction", "temporary", "routine", "skill", "correction", "directive", "excuse",
)  # fmt: skip
FLAGS = ("revises", "share")
ASKS_TO_SHARE = 0.85
"""Merely naming "our team" can score below this."""
ATTRIBUTES = (
    "name", "age", "birthday", "lives_in", "hometown", "nationality", "job", "works_at",
    "studies_at", "studied", "marital_status", "spouse", "partner", "owns", "uses", "allergy",
    "health", "medication", "diet", "speaks", "hobby", "member_of", "located_in",
)  # fmt: skip
TAGS = ("s", "me", "a", "v", "rel", "tool", *ATTRIBUTES)
MARKS = ("", "-", "<")
REACHES = (1, 2, 4)
_SAY = 0.65, 0.45
"""How much the convolutions and the gist each count towards a label."""

# The columns of the two outputs.
LABEL = slice(0, len(LABELS))
FLAG = slice(LABEL.stop, LABEL.stop + len(FLAGS))
ASKS = slice(FLAG.stop, FLAG.stop + len(ATTRIBUTES))
EDGE = slice(0, 3)
"""Outside a span, at its beginning, inside it."""
TAG = slice(EDGE.stop, EDGE.stop + len(TAGS))
MARK = slice(TAG.stop, TAG.stop + len(MARKS))

Weights = Mapping[str, Floats]


class Pass(NamedTuple):
    """The two outputs, and the layers' inputs and activations, which training needs."""

    by_sentence: Floats
    by_unit: Floats
    kept: dict[str, Floats]


def forward(
    weights: Weights,
    batch: Batch,
    dropout: Callable[[str, Floats], Floats] | None = None,
) -> Pass:
    """Without `dropout`, a sentence's outputs are bit for bit the same in any batch."""
    kept: dict[str, Floats] = {}

    def layer(name: str, values: Floats, rows: int) -> Floats:
        matrix = weights[name]
        if dropout:
            kept[f"{name}.in"] = values = dropout(name, values)
            return values @ matrix + weights[f"{name}.bias"]
        # Products of one small shape round alike wherever they fall, and start no BLAS threads.
        product = values.reshape(-1, rows, len(matrix)) @ matrix
        return product.reshape(len(values), -1) + weights[f"{name}.bias"]

    spelling = weights["spellings"][batch.spellings].sum(axis=1)
    units = layer("input", np.concatenate([batch.states, spelling], axis=1), BLOCK)
    for reach in REACHES:
        padded = np.concatenate([units, np.zeros_like(units[:1])])
        window = padded[batch.windows(reach)].reshape(len(units), -1)
        kept[f"near{reach}"] = found = np.maximum(layer(f"near{reach}", window, BLOCK), 0)
        units = units + found
    kept["units"] = units
    kept["peak"] = peak = np.maximum.reduceat(units, batch.starts)
    mean = np.add.reduceat(units, batch.starts) / batch.lengths[:, None].astype(np.float32)
    pooled = np.concatenate([peak, mean, 10 * batch.vectors], axis=1, dtype=np.float32)
    kept["whole"] = whole = np.maximum(layer("whole", pooled, 1), 0)
    context = layer("context", whole, 1)[batch.owners]
    kept["local"] = local = np.maximum(layer("local", units, BLOCK) + context, 0)
    return Pass(layer("sentence", whole, 1), layer("unit", local, BLOCK), kept)


def gist(batch: Batch) -> Floats:
    """A sentence with no word order: its vector, and the mean of its words' out of context."""
    words = np.add.reduceat(batch.states[:, batch.vectors.shape[1] :], batch.starts)
    means = words / batch.lengths[:, None].astype(np.float32)
    return np.concatenate([10 * batch.vectors, 2 * means], axis=1, dtype=np.float32)


def labels(weights: Weights, batch: Batch, found: Pass) -> Floats:
    """Each label's chance. A second network, trained apart, sees only the gist.

    The convolutions notice "never" and "unless", and on unfamiliar sentences see rules that are
    not there. The two seldom go wrong together.
    """
    hidden = np.maximum(gist(batch)[:, None] @ weights["gist"] + weights["gist.bias"], 0)
    second = (hidden @ weights["opinion"])[:, 0] + weights["opinion.bias"]
    mixed = _SAY[0] * found.by_sentence[:, LABEL] + _SAY[1] * second
    return softmax(np.asarray(mixed, dtype=np.float32))


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits), dtype=np.float32)
