"""Find the erasures that were made after a backup, wherever its log has gone on living."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..replay import audit, register
from ..replay.backup import Source
from ..replay.register import KafkaPlace
from ..schemas import topics
from ..schemas.errors import MemweirError, NotFoundError
from ..schemas.reports import ErasureMarker
from ..schemas.settings import KafkaSettings, Settings
from ..streams.log.contract import Entry
from ..streams.log.migration import format_1_markers
from ..streams.log.sqlite import SqliteLog
from ..streams.stages.intake import Intake
from .extras import needs_extra

if TYPE_CHECKING:
    from ..streams.log.kafka.log import KafkaLog


class Search(NamedTuple):
    markers: list[ErasureMarker]
    doubts: list[str]
    """Why there may be more, as sentences."""


def search(source: Source | None, settings: Settings) -> Search:
    if source is None:
        return Search([], ["The backup does not say which log it is from."])
    listed = register.read(Path(source.register_file)) if source.register_file else None
    found = Search(list(listed.markers) if listed else [], [])
    if source.log_file:
        try:
            found.markers.extend(_in_file(Path(source.log_file), source.log_id))
        except MemweirError as error:
            if not (listed and listed.whole):
                found.doubts.append(f"{error} Its erasure register is missing or damaged too.")
    for place in filter(None, [source.kafka, *(listed.places if listed else ())]):
        try:
            found.markers.extend(_on_kafka(place, settings))
        except MemweirError as error:
            found.doubts.append(f"Cannot read {place.prefix}* at {place.bootstrap}: {error}")
    return found


def _in_file(path: Path, log_id: str) -> list[ErasureMarker]:
    try:
        there = path.stat().st_size > 0
    except OSError:
        there = False
    # The release that wrote a log of format 1 may still be running on it, so it is only read.
    if there and (old := format_1_markers(path)):
        if old[0] == log_id:
            return list(audit.markers_in(old[1]))
    elif there:
        with closing(SqliteLog(path)) as log:
            if log.id == log_id:
                # In this order, a marker that is decided meanwhile is seen twice, not missed.
                queued = log.scan(topics.EVENTS, log.ends(topics.DECISIONS))
                return [*audit.markers_in(entry.value for entry in queued), *audit.erasures(log)]
    raise NotFoundError(f"The log that was backed up is not at {path}.")


def _on_kafka(place: KafkaPlace, settings: Settings) -> list[ErasureMarker]:
    with needs_extra("kafka"):
        from ..streams.log.kafka.log import KafkaLog

    # Credentials go to the broker that they were set for, never to one that a file names.
    known = settings.kafka if settings.kafka.bootstrap == place.bootstrap else KafkaSettings()
    kafka = known.model_copy(update={"bootstrap": place.bootstrap, "prefix": place.prefix})
    with closing(KafkaLog(kafka, settings.limits.dead_letter_days, create=False)) as log:
        ends = log.ends(topics.DECISIONS)
        for part, (offset, key) in place.last.items():
            reached = ends.get(part, 0) > offset
            there = log.read(topics.DECISIONS, part, offset, 1) if reached else []
            if not reached or any(e.position.offset == offset and e.key != key for e in there):
                raise NotFoundError("These topics now hold another log.")
        intake = Intake(settings, log.partitions)
        # A marker that no worker has decided yet is still a command.
        inputs = set(topics.EXPIRING) - {topics.INBOX, topics.DEAD_LETTER}
        commands = (entry for topic in inputs for entry in _scan(log, topic) if entry.value)
        writes = (write for entry in commands for write in intake.step(entry))
        return [
            *audit.markers_in(write.value for write in writes if write.topic == topics.EVENTS),
            *audit.markers_in(entry.value for entry in _scan(log, topics.DECISIONS)),
        ]


def _scan(log: "KafkaLog", topic: str) -> Iterator[Entry]:
    for part, end in log.ends_of(log.parts(topic)).items():
        start = 0
        while start < end and (page := log.page(part, start)).next > start:
            yield from page.entries
            start = page.next
