"""Encodes each sentence once, and keeps the result on disk between runs."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from tqdm import tqdm

from memweir.language.model import features
from memweir.language.model.encoder import Encoded, Encoder
from memweir.language.model.features import Sentence

_AT_ONCE = 32


def sentences(encoder: Encoder, texts: Sequence[str], cache: Path) -> list[Sentence]:
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS encoded (text PRIMARY KEY, pieces, tokens)")
        missing = sorted(set(texts) - {row[0] for row in store.execute("SELECT text FROM encoded")})
        stream = tqdm(encoder.stream(missing), "Encoding", len(missing), disable=None)
        with store:
            for index, found in stream:
                pieces = json.dumps([found.ids, found.offsets])
                row = missing[index], pieces, found.tokens.astype(np.float16).tobytes()
                store.execute("INSERT INTO encoded VALUES (?, ?, ?)", row)
        read: list[Sentence] = []
        for start in range(0, len(texts), _AT_ONCE):
            group = texts[start : start + _AT_ONCE]
            found = features.sentences(encoder, group, [_stored(store, text) for text in group])
            read += [one._replace(states=one.states.astype(np.float16)) for one in found]
        return read


def _stored(store: sqlite3.Connection, text: str) -> Encoded:
    query = "SELECT pieces, tokens FROM encoded WHERE text = ?"
    pieces, raw = store.execute(query, (text,)).fetchone()
    ids, offsets = json.loads(pieces)
    tokens = np.frombuffer(raw, dtype=np.float16).reshape(len(ids), -1).astype(np.float32)
    total = tokens.sum(axis=0)
    return Encoded(total / np.linalg.norm(total), tokens, ids, offsets)
