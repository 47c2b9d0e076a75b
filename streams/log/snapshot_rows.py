"""The rows of one snapshot in a SQLite log.

They are rewritten often, so SQLite may keep stray copies of them. Each is therefore encrypted, and
dropping the snapshot overwrites its key. The key lies in the same file: this hides nothing before.
"""

import os
from collections.abc import Mapping
from hashlib import shake_128

import numpy as np

from .contract import Write
from .sqlite import SqliteLog
from .sqlite_layout import snapshot_keys

_KEY_BYTES, _NONCE_BYTES = 16, 8


class SnapshotRows:
    def __init__(self, log: SqliteLog, topic: str, owner: str) -> None:
        self._log, self._topic, self._owner = log, topic, owner

    def _key(self) -> bytes | None:
        entry = next(self._log.owned(snapshot_keys(self._topic), self._owner), None)
        return entry.value if entry else None

    def exist(self) -> bool:
        sql = "SELECT 1 FROM snapshots WHERE owner = ? AND topic = ? AND page = 0"
        return bool(self._log.query(sql, (self._owner, self._topic)))

    def read(self, first: int, last: int) -> dict[int, bytes]:
        """The rows with numbers in this range. Damage is for the caller to notice."""
        rows = self._log.query(
            "SELECT page, CAST(value AS BLOB) FROM snapshots "
            "WHERE owner = ? AND topic = ? AND page BETWEEN ? AND ?",
            (self._owner, self._topic, first, last),
        )
        if not (rows and (key := self._key())):
            return {}
        return {n: _xor(key + v[:_NONCE_BYTES], v[_NONCE_BYTES:]) for n, v in rows}

    def write(self, rows: Mapping[int, bytes]) -> None:
        with self._log.transaction():
            if (key := self._key()) is None:
                key = os.urandom(_KEY_BYTES)
                self._log.append([Write(snapshot_keys(self._topic), 0, self._owner, key)])
            for number, value in rows.items():
                nonce = os.urandom(_NONCE_BYTES)
                self._log.query(
                    "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?)",
                    (self._owner, self._topic, number, nonce + _xor(key + nonce, value)),
                )

    def drop(self) -> None:
        self._log.drop_snapshot(self._topic, self._owner)


def _xor(seed: bytes, value: bytes) -> bytes:
    stream = np.frombuffer(shake_128(seed).digest(len(value)), np.uint8)
    return (np.frombuffer(value, np.uint8) ^ stream).tobytes()
