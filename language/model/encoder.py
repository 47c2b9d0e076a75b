"""The sentence encoder: int8, on the CPU, with the same answer for a text in any batch."""

import ctypes
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import UnavailableError
from ...schemas.settings import DEFAULT_ENCODER, EmbedderSettings
from .download import prepare
from .threads import cores, each
from .tokenizer import MAX_TOKENS, Tokenizer, Tokens, from_hub, from_pieces

_MAX_CHARS = 4096
_BATCH_TOKENS = 256
_WIDTH_STEP = 4
"""Texts of nearly one length share a batch, because a call costs as much as 15 more tokens."""
_FEW_TEXTS = 4
_AVX512 = {"AVX512_ICL", "AVX512_SPR"}
"""Processors before these slow their clock for it."""

Floats = NDArray[np.float32]


class Encoded(NamedTuple):
    vector: Floats
    """The mean of `tokens`, at unit length."""
    tokens: Floats
    """One row a token. The first and the last are markers."""
    ids: list[int]
    offsets: list[tuple[int, int]]
    """Each token's characters in the text; empty for the markers."""


class _Loaded(NamedTuple):
    tokenizer: Tokenizer
    model: Any
    words: Path
    dimensions: int
    turns: threading.Semaphore
    """Bulk work takes one for each batch, so a query never queues behind more than that."""


class Encoder:
    """Safe across threads. Nothing is read or downloaded until a text needs it."""

    def __init__(self, settings: EmbedderSettings, name: str) -> None:
        self.name = name
        self._settings = settings
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None

    def abandon(self) -> None:
        """In a forked child, drop a model whose threads are gone. The next text loads another."""
        if self._loaded:
            # Its destructor would wait for those threads, so it must not run, even at exit.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._loaded))
        self._lock, self._loaded = threading.Lock(), None

    @property
    def dimensions(self) -> int:
        return self._load().dimensions

    def embed(self, texts: Sequence[str]) -> Floats:
        """One unit vector a text."""
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for index, encoded in self.stream(texts):
            vectors[index] = encoded.vector
        return vectors

    def stream(self, texts: Sequence[str]) -> Iterator[tuple[int, Encoded]]:
        """Each text's index and encoding, in no set order, with few held in memory at once."""
        if not texts:
            return
        loaded = self._load()
        pieces = [self._tokenize(text) for text in texts]
        batches = _batches([_width(ids) for ids, _ in pieces])

        def run(batch: list[int]) -> list[Floats]:
            with loaded.turns if len(texts) > _FEW_TEXTS else nullcontext():
                return _forward(loaded.model, [pieces[index][0] for index in batch])

        for batch, states in zip(batches, each(run, batches), strict=True):
            for index, tokens in zip(batch, states, strict=True):
                total = tokens.sum(axis=0, dtype=np.float64)
                vector = (total / np.sqrt((total * total).sum())).astype(np.float32)
                yield index, Encoded(vector, tokens, *pieces[index])

    def words(self, ids: Sequence[int]) -> Floats:
        """Each token's vector out of context, at unit length. Read from disk, to save memory."""
        loaded = self._load()
        raw = b"".join([_row(loaded.words, token, loaded.dimensions) for token in ids])
        found = np.frombuffer(raw, np.int8).reshape(len(ids), -1).astype(np.float32)
        return found / np.sqrt((found * found).sum(axis=1, keepdims=True) + 1)

    def fits(self, text: str) -> bool:
        """Whether the encoder reads the text to its end."""
        return len(text) <= _MAX_CHARS and len(self._tokenize(text)[0]) < MAX_TOKENS

    def _tokenize(self, text: str) -> Tokens:
        # A lone surrogate becomes one question mark, which keeps the offsets true.
        return self._load().tokenizer(text[:_MAX_CHARS].encode(errors="replace").decode())

    def _load(self) -> _Loaded:
        with self._lock:
            if self._loaded is None:
                self._loaded = _read(self._settings, self.name)
            return self._loaded


@lru_cache(8192)
def _row(file: Path, number: int, size: int) -> bytes:
    with file.open("rb", buffering=0) as opened:
        opened.seek(number * size)
        return opened.read(size)


def _width(ids: list[int]) -> int:
    """The length that a text is padded to. It changes the last bits, so no other text sets it."""
    return -(-len(ids) // _WIDTH_STEP) * _WIDTH_STEP


def _batches(widths: list[int]) -> list[list[int]]:
    batches: list[list[int]] = []
    ordered = sorted(range(len(widths)), key=lambda index: -widths[index])
    for width, group in groupby(ordered, key=widths.__getitem__):
        members, size = list(group), _BATCH_TOKENS // width
        batches += [members[start : start + size] for start in range(0, len(members), size)]
    return batches


def _forward(model: Any, texts: list[list[int]]) -> list[Floats]:
    """The tokens' vectors, for texts of one width."""
    import ctranslate2

    padded = np.array([ids + [0] * (_width(ids) - len(ids)) for ids in texts], np.int32)
    lengths = np.array([len(ids) for ids in texts], np.int32)
    output = model.forward_batch(*map(ctranslate2.StorageView.from_array, (padded, lengths)))
    states = np.array(output.last_hidden_state)
    return [rows[: len(ids)] for rows, ids in zip(states, texts, strict=True)]


def _read(settings: EmbedderSettings, name: str) -> _Loaded:
    # The runtime leaves these instructions unused unless told, though they save a sixth.
    if _AVX512.intersection(np.show_config("dicts")["SIMD Extensions"].get("found", ())):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    import ctranslate2

    files = prepare(settings, name)
    try:
        model = ctranslate2.Encoder(
            str(files.model), compute_type="int8", inter_threads=cores(), intra_threads=1
        )
        tokenizer = (from_pieces if name == DEFAULT_ENCODER else from_hub)(files.tokenizer)
    except Exception as error:  # The tokenizer raises a bare Exception.
        raise UnavailableError(
            f"Cannot load the encoder from {files.model}: {error}. Delete that folder, and it "
            "will be made again."
        ) from error
    turns = threading.Semaphore(cores() + 1)
    return _Loaded(tokenizer, model, files.words, files.dimensions, turns)


_encoders: dict[tuple[str, str | None, str | None], Encoder] = {}


def load_encoder(settings: EmbedderSettings, name: str = DEFAULT_ENCODER) -> Encoder:
    """The process's one instance of a BERT-style model, named as on the hub or by its folder."""
    return _encoders.setdefault((name, settings.path, settings.cache_dir), Encoder(settings, name))


def _abandon_encoders() -> None:
    for encoder in _encoders.values():
        encoder.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_encoders)
