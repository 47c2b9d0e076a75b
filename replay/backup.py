"""Back the log up to one file, and restore it into an empty log of either kind.

A backup is gzipped JSON Lines: a header that names the log, then `[topic, value]` for each
decisions record, each event not yet decided and each dead letter. A decisions record holds every
earlier stage's finding, so the rest of the chain is derived from it, and no model is called. Gzip's
checksum and length reveal a damaged or truncated file.
"""

import gzip
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..schemas import topics
from ..schemas.base import FORMAT_VERSION, Model
from ..schemas.errors import (
    ConflictError,
    IncompatibleError,
    InvalidInputError,
    MemweirError,
    UnavailableError,
)
from ..schemas.ids import EVERYONE, NOBODY, partition_of
from ..schemas.packing import packed_version
from ..schemas.record import DeadLetter, Erasure, Record
from ..schemas.reports import ErasureMarker
from ..schemas.topics import Key, Position
from ..streams.log.contract import Log, Write
from ..streams.log.history import as_written
from ..streams.log.references import split
from ..streams.log.sqlite import SqliteLog
from .audit import claimed_by
from .register import KafkaPlace

RESTORED = "restored"
"""The topic named in a restored record's origin, so that no new submission shares it."""

_HEADER = "memweir_backup"
_END = b'["end"]\n'
_HEADER_BYTES = 1024**2
_FLUSH_BYTES = 2 * 1024**2


class Source(Model):
    """Where a restore can learn what was erased after the backup."""

    log_id: str
    log_file: str | None = None
    kafka: KafkaPlace | None = None
    register_file: str | None = None


class Summary(NamedTuple):
    source: Source | None
    latest: dict[str, datetime]
    """Each owner's latest arrival."""


def back_up(journal: SqliteLog, path: Path, source: Source) -> int:
    """Write a consistent copy while the log is in use. Returns the number of records."""
    if path.exists():
        raise ConflictError(f"{path} already exists. Name a new file.")
    partial, count = path.with_name(f"{path.name}.partial"), 0
    try:
        descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with open(descriptor, "wb") as raw, journal.snapshot() as frozen:
            with gzip.GzipFile(filename="", fileobj=raw, mode="wb", compresslevel=3) as out:
                header = {_HEADER: FORMAT_VERSION, "source": source.model_dump(mode="json")}
                out.write(json.dumps(header).encode() + b"\n")
                for name, value in _contents(frozen):
                    out.write(b'["%s",%s]\n' % (name.encode(), value))
                    count += 1
                out.write(_END)
            raw.flush()
            os.fsync(raw.fileno())
        partial.replace(path)
    except OSError as error:
        raise UnavailableError(f"Cannot write the backup {path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)
    return count


def _contents(log: SqliteLog) -> Iterator[tuple[str, bytes]]:
    decided = log.ends(topics.DECISIONS)
    for topic in (topics.DECISIONS, topics.EVENTS, topics.DEAD_LETTER):
        # Only the embedded log holds `events`, and there its offsets are those of `decisions`.
        for entry in log.scan(topic, decided if topic == topics.EVENTS else None):
            key = Key.parse(entry.key or "")
            if entry.value and (key.owner != EVERYONE or entry.position.partition == 0):
                letter = topic == topics.DEAD_LETTER
                name = f"{topic}/{key.owner}/{key.event}" if letter else topic
                packed = packed_version(entry.value)
                yield name, Record.decode(entry.value).encode() if packed else entry.value


def _read(path: Path) -> Iterator[tuple[str, Source | Record | DeadLetter]]:
    try:
        with gzip.open(path, "rb") as lines:
            header = json.loads(lines.readline(_HEADER_BYTES))
            if (version := header[_HEADER]) > FORMAT_VERSION:
                raise IncompatibleError(f"{path} has format version {version}. Upgrade memweir.")
            if "source" in header:
                yield _HEADER, Source.model_validate(header["source"])
            line = b""
            for line in lines:
                if line != _END:
                    head, _, value = line.partition(b'",')
                    name = head[2:].decode()
                    kind = DeadLetter if name.startswith(topics.DEAD_LETTER) else Record
                    yield name, kind.decode(value[:-2])
            if line != _END:
                raise EOFError
    except IncompatibleError:
        raise
    except EOFError:
        raise InvalidInputError(f"The backup {path} is truncated. Nothing was restored.") from None
    except (gzip.BadGzipFile, zlib.error, ValueError, KeyError, TypeError, MemweirError):
        cause = "is damaged, or is not a memweir backup"
        raise InvalidInputError(f"{path} {cause}. Nothing was restored.") from None
    except OSError as error:
        raise InvalidInputError(f"Cannot read the backup {path}: {error.strerror}.") from None


def check(path: Path) -> Summary:
    """Read a whole backup before anything is written."""
    source, latest = None, dict[str, datetime]()
    for name, value in _read(path):
        if isinstance(value, Source):
            source = value
            continue
        owner = value.owner if isinstance(value, Record) else name.split("/")[1]
        latest[owner] = max(value.received_at, latest.get(owner, value.received_at))
    return Summary(source, latest)


def missed(markers: Iterable[ErasureMarker], latest: dict[str, datetime]) -> list[ErasureMarker]:
    """The erasures that came after a backup, once each and in order.

    Those of users who are not in it count too: their events must not be imported again.
    """
    after = [m for m in markers if m.owner not in latest or m.erased_at > latest[m.owner]]
    fullest_last = sorted(after, key=lambda marker: (marker.erased_at, len(marker.hashes)))
    return list({(m.owner, m.event, m.erased_at): m for m in fullest_last}.values())


def restore(path: Path, log: Log, erasures: Sequence[ErasureMarker] = ()) -> int:
    """Fill an empty log from a backup that `check` has read. Returns the number of its records."""
    if any(end for topic in topics.CHAIN for end in log.ends(topic).values()):
        raise ConflictError("The log is not empty. Restore into a new directory or topic prefix.")
    writer = _ChainWriter(log)
    for name, value in _read(path):
        if isinstance(value, DeadLetter):
            writer.dead_letter(value, *name.split("/")[1:])
        elif isinstance(value, Source):
            continue
        elif not value.erased and (name == topics.EVENTS or not (value.repeats or value.refusal)):
            writer.record(value, decided=name == topics.DECISIONS)
    count = writer.count
    for marker in erasures:
        erasure = Erasure(event=marker.event, hashes=marker.hashes, through=marker.through)
        writer.record(_queued(marker.owner, marker.erased_at, erasure), decided=False)
    writer.flush()
    return count


def _queued(owner: str, received_at: datetime, erasure: Erasure) -> Record:
    nowhere = Position(RESTORED, 0, 0)
    return Record(
        version=FORMAT_VERSION,
        origin=nowhere,
        source=nowhere,
        owner=owner,
        received_at=received_at,
        erasure=erasure,
    )


class _ChainWriter:
    """Writes records as the stages would have. The log began empty, so offsets are known."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._next = dict.fromkeys(range(log.partitions), 0)
        self._writes: list[Write] = []
        self._bytes = self.count = 0

    def _origin(self) -> Position:
        self.count += 1
        return Position(RESTORED, 0, self.count)

    def record(self, record: Record, *, decided: bool) -> None:
        origin = self._origin()
        everyone = record.owner == EVERYONE
        for home in self._next if everyone else [partition_of(record.owner, len(self._next))]:
            at = Position(topics.EVENTS, home, self._next[home])
            arrived = record.having(version=FORMAT_VERSION, origin=origin, source=origin)
            if not decided:
                self._queue(arrived, at)
            elif isinstance(self._log, SqliteLog):
                self._embed(arrived, at, self._log)
            else:
                self._chain(arrived, at)
            self._next[home] += 1

    def _queue(self, record: Record, at: Position) -> None:
        self._add(Write(topics.EVENTS, at.partition, record.fresh_key(), record.encode()))

    def _embed(self, decided: Record, at: Position, log: SqliteLog) -> None:
        """There the decisions record stands in for the earlier topics' records."""
        for topic in (topics.EVENTS, topics.CANDIDATES, topics.MATCHED):
            log.advance(Position(topic, at.partition, at.offset + 1))
        decided = decided.having(source=at._replace(topic=topics.VERIFIED))
        self._add(Write(topics.DECISIONS, at.partition, decided.fresh_key(), decided.pack()))

    def _chain(self, decided: Record, at: Position) -> None:
        record = as_written(decided, topics.EVENTS)
        self._queue(record, at)
        for topic in topics.CHAIN[1:]:
            stored, record = split(topic, at, record, as_written(decided, topic).having(source=at))
            self._add(Write(topic, at.partition, record.fresh_key(), stored.pack()))
            at = at._replace(topic=topic)

    def dead_letter(self, letter: DeadLetter, owner: str, event: str | None) -> None:
        if owner == NOBODY:
            owner, event = claimed_by(letter)
        home = 0 if owner == NOBODY else partition_of(owner, len(self._next))
        key = Key.fresh(owner, self._origin(), event)
        self._add(Write(topics.DEAD_LETTER, home, str(key), letter.encode()))

    def _add(self, write: Write) -> None:
        self._writes.append(write)
        self._bytes += len(write.value)
        if self._bytes > _FLUSH_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._writes:
            self._log.append(self._writes)
        self._writes, self._bytes = [], 0
