"""Records as the topics of the chain hold them: one stage's finding, and references to the rest.

A field that a stage passes on unchanged is replaced by the place of the record that holds it, on
the same partition of an earlier topic. A decisions record keeps the event and the findings, which
its readers need, and refers only to the vectors. A record with no references is whole already.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ...schemas import topics
from ...schemas.base import FORMAT_VERSION
from ...schemas.packing import json_of
from ...schemas.record import Record
from ...schemas.topics import Position
from .contract import Entry, Log

_VECTORS = "vectors"
_HEAD = ("version", "origin", "source", "owner", "received_at")
_ALWAYS_HELD = (*_HEAD, "command", "erasure", "refusal", "repeats", "erased", "timed", "references")
_PAGE = 1000


def answer_values(topic: str, at: Position, record: Record, output: Record) -> tuple[bytes, bytes]:
    """A stage's answer to the record at `at`: as `topic` is to hold it, and whole."""
    stored, whole = split(topic, at, record, output)
    return stored.pack(), whole.pack()


def split(topic: str, at: Position, record: Record, output: Record) -> tuple[Record, Record]:
    """What `answer_values` packs."""
    here = at.topic, at.offset
    output = output.having(version=FORMAT_VERSION, references={})
    if topic == topics.DECISIONS:
        given, found = record.extraction, output.extraction
        if not (given and found and found.vectors and found.vectors == given.vectors):
            return output, output
        references = {_VECTORS: record.references.get("extraction", here)}
        return output.having(extraction=found.having(vectors=[]), references=references), output
    references = {
        name: record.references.get(name, here)
        for name, value in output
        if value and name not in _ALWAYS_HELD and value == getattr(record, name)
    }
    whole = output.having(references=references)
    return whole.without(references), whole


def resolved(log: Log, entries: Sequence[Entry]) -> list[Entry]:
    """The entries, with whole records as their values."""
    parts = {
        entry.position: Record.decode(entry.value)
        for entry in entries
        if entry.value and b'"references":' in json_of(entry.value) and _is_ours(entry)
    }
    whole = resolve(log, parts)
    return [
        entry._replace(value=whole[entry.position].pack()) if entry.position in whole else entry
        for entry in entries
    ]


def resolve(log: Log, parts: dict[Position, Record]) -> dict[Position, Record]:
    """Each record made whole, with one pass over each topic that is referred to.

    One that refers to an erased record keeps only its head. The marker follows it on its own
    topic, since nothing is deleted before decide has answered the marker.
    """
    wanted: dict[tuple[str, int], set[int]] = defaultdict(set)
    for at, part in parts.items():
        for topic, offset in part.references.values():
            wanted[topic, at.partition].add(offset)
    held = {
        entry.position: Record.decode(entry.value)
        for (topic, partition), offsets in wanted.items()
        for entry in _fetch(log, topic, partition, offsets)
        if entry.value
    }
    return {at: _joined(part, at.partition, held) for at, part in parts.items()}


def _is_ours(entry: Entry) -> bool:
    """Producers can write anything to the other topics, and to `events` by mistake."""
    return entry.position.topic in topics.CHAIN[1:]


def _fetch(log: Log, topic: str, partition: int, offsets: set[int]) -> Iterable[Entry]:
    reached, last = 0, max(offsets)
    for offset in sorted(offsets):
        if offset >= reached:
            page = log.read(topic, partition, offset, min(_PAGE, last - offset + 1))
            if not page:
                return
            reached = page[-1].position.offset + 1
            yield from (entry for entry in page if entry.position.offset in offsets)


def _joined(part: Record, partition: int, held: dict[Position, Record]) -> Record:
    fields: dict[str, Any] = {}
    for name, (topic, offset) in part.references.items():
        holder = held.get(Position(topic, partition, offset))
        if holder is None or holder.origin != part.origin:
            return Record(**{name: getattr(part, name) for name in _HEAD})
        if name != _VECTORS:
            fields[name] = getattr(holder, name)
        elif part.extraction and holder.extraction:
            extraction = part.extraction.having(vectors=holder.extraction.vectors)
            fields |= {"extraction": extraction, "references": {}}
    return part.having(**fields)
