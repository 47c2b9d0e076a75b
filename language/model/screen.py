"""The screen: a small network that spares the reader the sentences that are surely plain.

Most of what people say is a remark, a question or small talk. Whatever might be more is left to
the reader, so the screen never proposes a memory and never refuses one.
"""

from collections.abc import Mapping
from pathlib import Path

from . import labels
from .inputs import Piece, inputs
from .reader import Scored, sentence_scores
from .runtime import FOLDER, session, sigmoid, softmax
from .window import Window

WEIGHTS = FOLDER / "screen.onnx"

_MOST_DOUBT = 0.05
_DIRECTIVE_WEIGHT = 20
_GUARDED = [labels.LABELS.index(label) for label in ("directive", "excuse")]
_FLAGGED = [at for at, flag in enumerate(labels.FLAGS) if flag not in ("quoted", "revises")]
_LASTING = [at for at, label in enumerate(labels.LABELS) if label not in labels.PLAIN]


def plain(window: Window, known: Mapping[str, Piece], weights: Path = WEIGHTS) -> Scored | None:
    """The sentence's scores, or None if the reader must read it."""
    given = inputs(window, known)
    [[logits]] = session(weights).run(None, {"rows": given.rows[None], "kinds": given.kinds[None]})
    chances, flags = softmax(logits[labels.LABEL]), sigmoid(logits[labels.FLAG])
    doubt = chances[_LASTING].sum() + _DIRECTIVE_WEIGHT * chances[_GUARDED].sum()
    if max(doubt, flags[_FLAGGED].max()) > _MOST_DOUBT:
        return None
    return Scored(known[window.text].vector, sentence_scores(logits), [])
