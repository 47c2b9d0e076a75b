"""A stage's earlier output, read back from a SQLite log.

A decisions record holds every earlier stage's finding. So the embedded log keeps an earlier
topic's record only until it is decided, or for good if `as_written` would not give it back. Its
topics hold one record for each event offset, so their offsets line up.
"""

import heapq
from collections.abc import Iterable, Iterator
from itertools import groupby

from ...schemas import topics
from ...schemas.ids import EVERYONE
from ...schemas.record import Record
from ...schemas.topics import Position
from .contract import Entry
from .sqlite import SqliteLog
from .sqlite_layout import UNDECIDED

_FOUND_BY = {
    topics.CANDIDATES: ("fingerprint", "extraction"),
    topics.CLASSIFIED: ("classifications",),
    topics.MATCHED: ("matches",),
    topics.VERIFIED: ("proofs",),
    topics.DECISIONS: ("rulings", "supports", "states", "retracted_event", "rereading"),
}
_FOUND_AFTER = {
    topic: [name for later in topics.CHAIN[place + 1 :] for name in _FOUND_BY[later]]
    for place, topic in enumerate(topics.CHAIN)
}
_ATTACHED = ("event", "timed", "refusal", *_FOUND_AFTER[topics.EVENTS])


def as_written(decided: Record, topic: str) -> Record:
    """A decisions record as an earlier topic held it, but for its `source`."""
    if topic == topics.DECISIONS:
        return decided
    if decided.command and not decided.new_event:
        # Decide attached the event and its findings. For a reread, the stages did.
        read = decided.reread_id and topic != topics.EVENTS
        return decided.without(_FOUND_AFTER[topic] if read else _ATTACHED)
    return decided.without(_FOUND_AFTER[topic])


def is_redundant(record: Record, topic: str, decided: Record) -> bool:
    """Whether a decisions record can stand in for this earlier one, in erasures too."""
    if decided.event_id != record.event_id:
        return False
    return vars(as_written(decided, topic).having(source=record.source)) == vars(record)


def history_of(log: SqliteLog, topic: str, owner: str, partition: int) -> Iterator[Record]:
    """A user's records, and those for everyone on their partition, in order."""
    return (record for _, record in history_from(log, topic, owner, partition, 0))


def history_from(
    log: SqliteLog, topic: str, owner: str, partition: int, start: int
) -> Iterator[tuple[int, Record]]:
    """The same from an offset on, each with its offset."""
    owners = {owner, EVERYONE}
    return _merged(log, topic, partition, [(whose, None, start) for whose in owners])


def history_of_event(
    log: SqliteLog, topic: str, owner: str, partition: int, tag: str
) -> Iterator[Record]:
    return (record for _, record in _merged(log, topic, partition, [(owner, tag, 0)]))


def answer_to(log: SqliteLog, topic: str, owner: str, origin: Position) -> Record | None:
    """The topic's record for one submission."""
    # In this order, one that is decided meanwhile is still found.
    places = [UNDECIDED] * (topic == topics.CANDIDATES) + [topic, topics.DECISIONS]
    entry = next(filter(None, (log.answer(place, owner, origin) for place in places)), None)
    return _record(entry, topic) if entry and entry.value else None


def _record(entry: Entry, topic: str) -> Record:
    record = Record.decode(entry.value or b"")
    if entry.position.topic != topics.DECISIONS or topic == topics.DECISIONS:
        return record
    before = topics.CHAIN[topics.CHAIN.index(topic) - 1]
    return as_written(record, topic).having(source=entry.position._replace(topic=before))


def _merged(
    log: SqliteLog, topic: str, partition: int, searches: list[tuple[str, str | None, int]]
) -> Iterator[tuple[int, Record]]:
    sources: list[Iterable[Entry]] = [log.owned(topic, *search) for search in searches]
    if topic != topics.DECISIONS and (log.is_embedded or any(log.ends(UNDECIDED).values())):
        # These are read first, so one that is decided meanwhile is seen twice, not missed.
        waiting = [log.owned(UNDECIDED, *one) for one in searches if topic == topics.CANDIDATES]
        sources = [list(entries) for entries in (*waiting, *sources)]
        sources += [log.owned(topics.DECISIONS, *search) for search in searches]
    for offset, same in groupby(heapq.merge(*sources, key=_offset), key=_offset):
        entry = next((one for one in same if one.position.partition == partition), None)
        if entry and entry.value:
            yield offset, _record(entry, topic)


def _offset(entry: Entry) -> int:
    return entry.position.offset
