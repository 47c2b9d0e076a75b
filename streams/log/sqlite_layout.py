"""The tables of the SQLite log, and how an entry becomes a row. All of it is part of the format."""

from collections.abc import Sequence
from typing import Any

from ...schemas import topics
from ...schemas.base import FORMAT_VERSION
from ...schemas.topics import Position
from .contract import Entry

NEW_FILE = ("page_size = 16384", "auto_vacuum = INCREMENTAL")
"""A record takes 1 to 3 KB, so smaller pages would be a quarter empty."""
EACH_OPENING = ("journal_mode = WAL", "secure_delete = ON", "wal_autocheckpoint = 400")

SCHEMA = (
    """CREATE TABLE entries (
        topic NOT NULL, part INTEGER NOT NULL, off INTEGER NOT NULL,
        owner, origin, event, nonce, time REAL NOT NULL, value BLOB)""",
    "CREATE UNIQUE INDEX by_position ON entries (topic, part, off)",
    "CREATE INDEX by_key ON entries (topic, owner, origin, off)",
    """CREATE TABLE ends (topic TEXT, part INTEGER, off INTEGER NOT NULL,
        PRIMARY KEY (topic, part)) WITHOUT ROWID""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE snapshots (
        owner NOT NULL, topic NOT NULL, page INTEGER NOT NULL, value BLOB NOT NULL,
        UNIQUE (owner, topic, page))""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

_NAMES = dict(enumerate((topics.EVENTS, topics.DECISIONS, topics.CANDIDATES, topics.MATCHED)))
_CODES = {name: code for code, name in _NAMES.items()}


def code_of(topic: str) -> int | str:
    """The commonest topics are stored as numbers, since each row names its topic three times."""
    return _CODES.get(topic, topic)


def squeeze(part: str) -> bytes | str:
    """A part of a key, as bytes if it is a hash."""
    try:
        raw = bytes.fromhex(part)
    except ValueError:
        return part
    return raw if raw.hex() == part else part


def stretch(part: bytes | str) -> str:
    return part.hex() if isinstance(part, bytes) else part


def join_key(*parts: bytes | str | None) -> str | None:
    return None if parts[0] is None else "/".join([stretch(p) for p in parts if p is not None])


def row_of(entry: Entry) -> tuple[object, ...]:
    topic, partition, offset = entry.position
    parts = [] if entry.key is None else [squeeze(part) for part in entry.key.split("/", 3)]
    key = [*parts, None, None, None, None][:4]
    return code_of(topic), partition, offset, *key, entry.timestamp, entry.value


def entry_of(row: Sequence[Any]) -> Entry:
    """From the columns `topic, part, off, owner, origin, event, nonce, value, time`."""
    topic, partition, offset, owner, origin, event, nonce, value, time = row
    position = Position(_NAMES.get(topic, topic), partition, offset)
    return Entry(position, join_key(owner, origin, event, nonce), value, time)
