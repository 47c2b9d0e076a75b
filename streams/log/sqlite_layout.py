"""The tables of the SQLite log, and how an entry becomes a row. All of it is part of the format.

`secure_delete` is not enough to erase words. When a deletion makes SQLite rebalance a table, it can
leave copies of the rows that it moved in the unused part of a page. So:

- `entries` is only appended to, which moves no row. A deleted value is overwritten with zeros where
  it lies, and the table is rewritten once a quarter of the file is such zeros.
- `queue` holds input until it is decided. It is short, and is rewritten after each erasure.
- `snapshots` is encrypted, with keys that are kept in `entries`.
"""

from collections.abc import Sequence
from typing import Any

from ...schemas import topics
from ...schemas.base import FORMAT_VERSION
from ...schemas.topics import Position
from .contract import Entry

NEW_FILE = ("page_size = 16384", "auto_vacuum = INCREMENTAL")
"""A record takes 1 to 3 KB, so smaller pages would be a quarter empty."""
EACH_OPENING = ("journal_mode = WAL", "secure_delete = ON", "wal_autocheckpoint = 400")

ENTRIES, QUEUE = "entries", "queue"
UNDECIDED = "undecided"
"""Where the embedded log keeps a `candidates` record until it is decided."""
COLUMNS = "topic, part, off, owner, origin, event, nonce, value, time"


def create_table(name: str) -> str:
    return f"""CREATE TABLE {name} (
        topic NOT NULL, part INTEGER NOT NULL, off INTEGER NOT NULL, owner, origin, event, nonce,
        time REAL NOT NULL, live INTEGER NOT NULL DEFAULT 1, value BLOB)"""


def create_indexes(table: str) -> tuple[str, str]:
    return (
        f"CREATE UNIQUE INDEX {table}_by_position ON {table} (topic, part, off) WHERE live",
        f"CREATE INDEX {table}_by_key ON {table} (topic, owner, origin, off) WHERE live",
    )


def rewrite(table: str) -> tuple[str, ...]:
    """The statements that copy a table's live rows to new pages, and free the old ones."""
    return (
        create_table("fresh"),
        f"INSERT INTO fresh (rowid, {COLUMNS}) SELECT rowid, {COLUMNS} FROM {table} NOT INDEXED "
        "WHERE live ORDER BY rowid",
        f"DROP TABLE {table}",
        f"ALTER TABLE fresh RENAME TO {table}",
        *create_indexes(table),
    )


def table_of(topic: str) -> str:
    return QUEUE if topic in (topics.EVENTS, UNDECIDED) else ENTRIES


def snapshot_keys(topic: str) -> str:
    """The topic that holds the keys of one stage's snapshots."""
    return f"keys {topic}"


SCHEMA = (
    *(one for table in (ENTRIES, QUEUE) for one in (create_table(table), *create_indexes(table))),
    """CREATE TABLE ends (topic TEXT, part INTEGER, off INTEGER NOT NULL,
        PRIMARY KEY (topic, part)) WITHOUT ROWID""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE snapshots (
        owner TEXT NOT NULL, topic TEXT NOT NULL, page INTEGER NOT NULL, value BLOB NOT NULL,
        UNIQUE (owner, topic, page))""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

_NAMES = dict[object, str](
    enumerate((topics.EVENTS, topics.DECISIONS, topics.CANDIDATES, topics.MATCHED))
)
_CODES = {name: code for code, name in enumerate(_NAMES.values())}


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
    """In the order of COLUMNS."""
    topic, partition, offset = entry.position
    parts = [] if entry.key is None else [squeeze(part) for part in entry.key.split("/", 3)]
    key = [*parts, None, None, None, None][:4]
    return code_of(topic), partition, offset, *key, entry.value, entry.timestamp


def entry_of(row: Sequence[Any]) -> Entry:
    topic, partition, offset, owner, origin, event, nonce, value, time = row
    position = Position(_NAMES.get(topic) or topic, partition, offset)
    return Entry(position, join_key(owner, origin, event, nonce), value, time)
