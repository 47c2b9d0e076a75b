"""Encodes each text once, and keeps the result on disk between runs."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from memweir.language.model.encoder import Encoder
from memweir.language.model.inputs import Piece, pieces

_AT_ONCE = 2000


def encoded(encoder: Encoder, texts: Iterable[str], cache: Path) -> dict[str, Piece]:
    """In half precision, to fit in memory."""
    found: dict[str, Piece] = {}
    wanted = set(texts)
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS pieces (text PRIMARY KEY, offsets, rows)")
        missing = sorted(wanted - {text for (text,) in store.execute("SELECT text FROM pieces")})
        for start in range(0, len(missing), _AT_ONCE):
            for text, one in pieces(encoder, missing[start : start + _AT_ONCE]).items():
                row = text, json.dumps(one.offsets), one.rows.astype(np.float16).tobytes()
                store.execute("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?)", row)
            store.commit()
        for text in wanted:
            query = "SELECT offsets, rows FROM pieces WHERE text = ?"
            offsets, raw = store.execute(query, (text,)).fetchone()
            offsets = [tuple(span) for span in json.loads(offsets)]
            rows = np.frombuffer(raw, dtype=np.float16).reshape(len(offsets), -1)
            mean = rows.mean(axis=0, dtype=np.float32).astype(np.float16)
            found[text] = Piece(mean[len(mean) // 2 :], rows, mean, offsets)
    return found
