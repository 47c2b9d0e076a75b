"""The lanes of the five stages between `events` and `decisions`."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, cast

from ....language.extract.contract import Extractor
from ....schemas import topics
from ....schemas.errors import UnavailableError
from ....schemas.record import Record, Refusal
from ....schemas.topics import Position
from ...log.contract import Entry, Write
from ...log.kafka_reader import Part
from ...log.kafka_topics import RECORD_BYTES
from ...log.sqlite import SqliteLog
from ...stages.intake import Intake, Unreadable
from ...topology import Link
from ..backlog import Backlog
from ..copy import Head, key_of
from ..driver import Driver, Input, batches
from ..refiling import refilings
from .custody import Custody, Shadow
from .feed import Feed
from .lane import BATCH, Lane, Shop

_log = logging.getLogger(__name__)


class ChainLane(Lane):
    """Its position and its states both come from the stage's own output."""

    size, room = BATCH, 4 * 1024**2
    """The most entries and bytes in one batch."""

    def __init__(self, shop: Shop, link: Link, partition: int) -> None:
        self._shop, self._link, self._partition = shop, link, partition
        # Only extract's builder looks at the extractor, and its worker has one.
        stage = link.build(cast(Extractor[Any], shop.extractor))
        self._stateful = stage.initial() is not None
        self._copies = shop.open((link.source, partition), self._build)
        self._output = self._copies[0]
        self._feed = Feed(shop.log, (link.source, partition), 0)
        capacity = shop.settings.limits.cached_memories // shop.log.partitions
        self._driver = Driver(stage, self._output.local, link.target, capacity)
        self._resumed_at: int | None = None
        self._seen = -1
        """The source offset of the last input that was answered."""
        self.feeds, self.watched = [self._feed], [self._feed.part, self._output.part]

    def _build(self, local: SqliteLog) -> list[Custody]:
        part = self._link.target, self._partition
        return [Custody(self._shop.log, local, part, values=self._stateful)]

    def _resume(self) -> None:
        """Go on from the last answer on the log, whoever wrote it."""
        answered = self._output.bookmark.answered
        if answered != self._resumed_at:
            self._driver.reset()
            self._feed.skip_to(answered + 1)
            self._seen = self._source_of(answered) if answered >= 0 else -1
            self._resumed_at = answered
            self._report()

    def _source_of(self, offset: int) -> int:
        # A stage's last input is never an erased one: the marker would have come after it.
        for entry in self._shop.log.read(*self._feed.part, offset, 1):
            if entry.position.offset == offset and entry.value:
                return Head.decode(entry.value).source.offset
        missing = Position(*self._feed.part, offset)
        raise UnavailableError(f"{missing} has an answer, but is itself not on the log.")

    def turn(self) -> bool:
        entries, room = list[Entry](), self.room
        for entry in self._feed.peek(self.size):
            entries.append(entry)
            if (room := room - len(entry.value or b"")) < 0:
                break
        for batch in batches(self._inputs(entries)):
            if not self._answer(batch):
                self._resumed_at = None
                self._resume()
                return True
            self._resumed_at = self._output.bookmark.answered
        if self._feed.done(len(entries)):
            self._report()
        return bool(entries)

    def _report(self) -> None:
        self._shop.progress.advance(self._feed.part, self._feed.position)

    def _inputs(self, entries: Sequence[Entry]) -> list[Input]:
        """The first record for each source."""
        inputs: list[Input] = []
        for entry in entries:
            if entry.value and key_of(entry):
                record = Record.decode(entry.value)
                if record.source.offset > self._seen:
                    self._seen = record.source.offset
                    inputs.append((entry.position, record))
        return inputs

    def _answer(self, batch: Sequence[Input]) -> bool:
        """False if the log now says other than the driver believes."""
        writes: list[Write] = []
        for (at, record), output in zip(batch, self._driver.answer(batch), strict=True):
            if len(value := output.encode()) > RECORD_BYTES:
                _log.error("The answer to %s has %d bytes, and was refused", at, len(value))
                refusal = _refused(record, len(value)).having(source=at)
                last = Write(*self._output.part, refusal.fresh_key(), refusal.encode())
                self._output.append([*writes, last])
                return False
            self._prepare_for(output)
            writes.append(Write(*self._output.part, output.fresh_key(), value))
        return self._output.append(writes)

    def _prepare_for(self, output: Record) -> None:
        """Write what must be on the log before this answer is."""

    def sweep(self, ends: Mapping[Part, int]) -> None:
        self._output.catch_up(ends[self._output.part])
        self._resume()
        self._feed.reach(ends[self._feed.part])
        if self._output.has_doomed:
            self._shop.progress.refresh()
        self._output.bury(self._shop.progress.position(self._output.part))

    def close(self) -> None:
        self._output.local.close()


def _refused(record: Record, size: int) -> Record:
    detail = f"what was found in it takes {size} bytes, and Kafka's limit here is {RECORD_BYTES}"
    kept = ("version", "origin", "source", "owner", "received_at", "event", "timed", "command")
    refusal = Refusal(reason="too_large", detail=detail)
    return Record(**{name: getattr(record, name) for name in kept}, refusal=refusal)


class ExtractLane(ChainLane):
    """Also answers for `events`, whose writers keep no state."""

    room = 256 * 1024

    def __init__(self, shop: Shop, link: Link, partition: int) -> None:
        super().__init__(shop, link, partition)
        self._backlog = Backlog(shop.log.read, partition)
        if shop.settings.extractor.base_url:
            self.size = 4 * shop.settings.extractor.concurrency

    def _build(self, local: SqliteLog) -> list[Custody]:
        [candidates] = super()._build(local)
        self._events = Shadow(candidates, topics.EVENTS, one_each=True)
        return [candidates, self._events]

    def _source_of(self, offset: int) -> int:
        """Unused here. Events come from many partitions, so their doubles are told by origin."""
        return -1

    def _inputs(self, entries: Sequence[Entry]) -> list[Input]:
        inputs: dict[Position, Input] = {}
        for entry in entries:
            if entry.value and key_of(entry):
                record = Record.decode(entry.value)
                if not self._output.has_answered(record.origin):
                    inputs.setdefault(record.origin, (entry.position, record))
            elif entry.value:
                self._turn_away(entry)
        return list(inputs.values())

    def _turn_away(self, entry: Entry) -> None:
        """A producer wrote to the wrong topic."""
        settings = self._shop.settings
        stray = Unreadable(
            payload=(entry.value or b"").decode(errors="replace"),
            detail=f"only intake writes to events: publish to {settings.kafka.prefix}inbox",
        ).encode(settings.limits.event_bytes)
        intake = Intake(settings, self._shop.log.partitions)
        self._shop.log.append(intake.step(entry._replace(value=stray)))

    def _prepare_for(self, output: Record) -> None:
        if again := refilings(output, self._output.local):
            self._shop.log.append(again)

    def _answer(self, batch: Sequence[Input]) -> bool:
        self._backlog.starts_at(batch[0][0].offset)
        in_step = super()._answer(batch)
        if batch[0][1].erasure and (forget := getattr(self._shop.extractor, "forget", None)):
            forget()
        return in_step

    def sweep(self, ends: Mapping[Part, int]) -> None:
        super().sweep(ends)
        self._events.follow(self._feed.position)
        self._events.bury(0)
