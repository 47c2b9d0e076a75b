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

_MOST_DOUBT = 0.1
_COSTS = {"directive": 20, "excuse": 20, "routine": 4, "instruction": 4, "correction": 4}
"""What is said on purpose, and seldom twice, costs more to miss than a passing fact or taste."""
_DOUBTS = [_COSTS.get(label, label not in labels.PLAIN) for label in labels.LABELS]
_FLAGGED = [at for at, flag in enumerate(labels.FLAGS) if flag not in ("quoted", "revises")]


def plain(window: Window, known: Mapping[str, Piece], weights: Path = WEIGHTS) -> Scored | None:
    """The sentence's scores, or None if the reader must read it."""
    given = inputs(window, known)
    [[logits]] = session(weights).run(None, {"rows": given.rows[None], "kinds": given.kinds[None]})
    chances, flags = softmax(logits[labels.LABEL]), sigmoid(logits[labels.FLAG])
    if max(chances @ _DOUBTS, flags[_FLAGGED].max()) > _MOST_DOUBT:
        return None
    return Scored(known[window.text].vector, sentence_scores(logits), [])
