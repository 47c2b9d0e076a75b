"""Cuts a text into an encoder's tokens.

The default encoder has 250,000 tokens. SentencePiece holds them in a sixth of the 280 MB that the
hub's library takes, so its vocabulary is rewritten for SentencePiece. Any other encoder's
`tokenizer.json` is used as it is.
"""

import base64
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...schemas.base import Span

MAX_TOKENS = 128
"""The encoder reads no further into a text, its two markers included."""

Tokens = tuple[list[int], list[Span]]
"""Each token's id and characters. The first and the last are markers, and have none."""
Tokenizer = Callable[[str], Tokens]

_OPEN, _CLOSE, _UNKNOWN = 0, 2, 3


def from_hub(file: Path) -> Tokenizer:
    import tokenizers

    loaded = tokenizers.Tokenizer.from_file(str(file))
    loaded.no_padding()
    loaded.enable_truncation(MAX_TOKENS)
    # A user's "<s>" is text, not a marker.
    loaded.encode_special_tokens = True

    def cut(text: str) -> Tokens:
        found = loaded.encode(text)
        return found.ids, found.offsets

    return cut


def from_pieces(file: Path) -> Tokenizer:
    import sentencepiece

    loaded: Any = sentencepiece.SentencePieceProcessor()
    loaded.LoadFromSerializedProto(file.read_bytes())

    def cut(text: str) -> Tokens:
        found = loaded.encode(text, return_type="offset_mapping")
        ids, spans = (found[name][: MAX_TOKENS - 2] for name in ("ids", "offsets"))
        # A token has no space before it. A lone word-start mark has the character after it.
        spans = [(end - len(text[start:end].lstrip()), end) for start, end in spans]
        spans = [(start, max(end, start + 1)) for start, end in spans]
        return [_OPEN, *ids, _CLOSE], [(0, 0), *spans, (0, 0)]

    return cut


def as_pieces(file: Path) -> bytes:
    """The default encoder's `tokenizer.json` as a SentencePiece model with the same ids."""
    from sentencepiece import sentencepiece_model_pb2

    source = json.loads(file.read_bytes())
    model: Any = sentencepiece_model_pb2.ModelProto()  # pyright: ignore[reportAttributeAccessIssue]
    for text, score in source["model"]["vocab"]:
        model.pieces.add(piece=text, score=score)
    for marker in source["added_tokens"]:
        piece = model.pieces[marker["id"]]
        piece.type = piece.UNKNOWN if marker["id"] == _UNKNOWN else piece.CONTROL
    spellings = source["normalizer"]["precompiled_charsmap"]
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(spellings)
    return model.SerializeToString()
