"""The tasks of the five stages between `events` and `decisions`."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, cast

from .....language.extract.contract import Extractor
from .....schemas import topics
from .....schemas.base import FORMAT_VERSION
from .....schemas.errors import UnavailableError
from .....schemas.record import Record, Refusal
from .....schemas.topics import Position
from ....log.contract import Entry, Write
from ....log.kafka.pages import Part
from ....log.kafka.topics import RECORD_BYTES
from ....log.references import answer_values, resolve
from ....log.sqlite import SqliteLog
from ....stages.intake import Intake, Unreadable
from ....topology import Link
from ...backlog import Backlog
from ...driver import Driver, Input, batches
from ...refiling import refilings
from ..replica import Header, key_of
from .horizon import Horizon
from .input_queue import InputQueue
from .task import BATCH, PartitionTask, WorkerContext
from .tombstones import CleaningReplica, DependentReplica

_log = logging.getLogger(__name__)


class ChainTask(PartitionTask):
    """Its position and its states both come from the stage's own output."""

    size, room = BATCH, 4 * 1024**2
    """The most entries and bytes in one batch."""

    def __init__(self, context: WorkerContext, link: Link, partition: int) -> None:
        self._context, self._link, self._partition = context, link, partition
        # Only extract's builder looks at the extractor, and its worker has one.
        stage = link.build(cast(Extractor[Any], context.extractor))
        self._stateful = stage.initial() is not None
        self._replicas = context.open((link.source, partition), self._build)
        self._output = self._replicas[0]
        self._queue = InputQueue(context.log, (link.source, partition), 0)
        capacity = context.settings.limits.cached_memories // context.log.partitions
        self._driver = Driver(stage, self._output.local, link.target, capacity)
        self._horizon = Horizon(context.log, context.progress, self._output.part)
        self._resumed_at: int | None = None
        self._seen = -1
        """The source offset of the last input that was answered."""
        self.queues, self.watched = [self._queue], [self._queue.part, self._output.part]

    def _build(self, local: SqliteLog) -> list[CleaningReplica]:
        part = self._link.target, self._partition
        return [CleaningReplica(self._context.log, local, part, values=self._stateful)]

    def _resume(self) -> None:
        """Go on from the last answer on the log, whoever wrote it."""
        answered = self._output.checkpoint.answered
        if answered != self._resumed_at:
            self._driver.reset()
            self._queue.skip_to(answered + 1)
            self._seen = self._source_of(answered) if answered >= 0 else -1
            self._resumed_at = answered
            self._report()

    def _source_of(self, offset: int) -> int:
        # A stage's last input is never an erased one: the marker would have come after it.
        for entry in self._context.log.read(*self._queue.part, offset, 1):
            if entry.position.offset == offset and entry.value:
                return Header.decode(entry.value).source.offset
        missing = Position(*self._queue.part, offset)
        raise UnavailableError(f"{missing} has an answer, but is itself not on the log.")

    def turn(self) -> bool:
        entries, room = list[Entry](), self.room
        for entry in self._queue.peek(self.size):
            entries.append(entry)
            if (room := room - len(entry.value or b"")) < 0:
                break
        for batch in batches(self._inputs(entries)):
            if not self._answer(batch):
                self._resumed_at = None
                self._resume()
                return True
            self._resumed_at = self._output.checkpoint.answered
        if self._queue.done(len(entries)):
            self._report()
        return bool(entries)

    def _report(self) -> None:
        self._context.progress.advance(self._queue.part, self._queue.position)

    def _inputs(self, entries: Sequence[Entry]) -> list[Input]:
        """The first record for each source, made whole."""
        inputs: dict[Position, Record] = {}
        parts: dict[Position, Record] = {}
        for entry in entries:
            if entry.value and key_of(entry):
                whole = self._context.handoff.take(entry.key or "")
                record = Record.decode(whole or entry.value)
                if record.source.offset > self._seen:
                    self._seen = record.source.offset
                    inputs[entry.position] = record
                    if not whole:
                        parts[entry.position] = record
        return list((inputs | resolve(self._context.log, parts)).items())

    def _answer(self, batch: Sequence[Input]) -> bool:
        """False if the log now says other than the driver believes."""
        topic, handoff = self._link.target, self._context.handoff
        answers: list[tuple[Write, bytes]] = []
        for (at, record), output in zip(batch, self._driver.answer(batch), strict=True):
            stored, whole = answer_values(topic, at, record, output)
            if len(stored) > RECORD_BYTES:
                _log.error("The answer to %s has %d bytes, and was refused", at, len(stored))
                refusal = _refused(record, len(stored)).having(source=at)
                last = Write(*self._output.part, refusal.fresh_key(), refusal.encode())
                self._output.append([*answers, (last, last.value)])
                return False
            self._prepare_for(output)
            write = Write(*self._output.part, output.fresh_key(), stored)
            answers.append((write, whole))
            if output.erasure:
                handoff.drop(output.owner)
            elif topic != topics.DECISIONS:
                handoff.put(write.key, whole)
        return self._output.append(answers)

    def _prepare_for(self, output: Record) -> None:
        """Write what must be on the log before this answer is."""

    def sweep(self, ends: Mapping[Part, int]) -> None:
        self._output.catch_up(ends[self._output.part])
        self._resume()
        self._driver.save()
        self._queue.check_end(ends[self._queue.part])
        self._write_tombstones(self._output)

    def _write_tombstones(self, replica: CleaningReplica) -> None:
        if replica.has_deletions:
            self._horizon.update()
        replica.write_tombstones(self._horizon.offset)

    def close(self) -> None:
        self._output.local.close()


def _refused(record: Record, size: int) -> Record:
    detail = f"what was found in it takes {size} bytes, and Kafka's limit here is {RECORD_BYTES}"
    kept = ("origin", "source", "owner", "received_at", "event", "timed", "command")
    refusal = Refusal(reason="too_large", detail=detail)
    fields = {name: getattr(record, name) for name in kept}
    return Record(**fields, version=FORMAT_VERSION, refusal=refusal)


class ExtractTask(ChainTask):
    """Also writes the tombstones on `events`, because intake keeps no state."""

    room = 256 * 1024

    def __init__(self, context: WorkerContext, link: Link, partition: int) -> None:
        super().__init__(context, link, partition)
        self._backlog = Backlog(context.log.read, partition)
        if context.settings.extractor.base_url:
            self.size = 4 * context.settings.extractor.concurrency

    def _build(self, local: SqliteLog) -> list[CleaningReplica]:
        [candidates] = super()._build(local)
        self._events = DependentReplica(candidates, topics.EVENTS, one_each=True)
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
        settings = self._context.settings
        stray = Unreadable(
            payload=(entry.value or b"").decode(errors="replace"),
            detail=f"only intake writes to events: publish to {settings.kafka.prefix}inbox",
        ).encode(settings.limits.event_bytes)
        intake = Intake(settings, self._context.log.partitions)
        self._context.log.append(intake.step(entry._replace(value=stray)))

    def _prepare_for(self, output: Record) -> None:
        if again := refilings(output, self._output.local):
            self._context.log.append(again)

    def _answer(self, batch: Sequence[Input]) -> bool:
        self._backlog.starts_at(batch[0][0].offset)
        in_step = super()._answer(batch)
        if batch[0][1].erasure and (forget := getattr(self._context.extractor, "forget", None)):
            forget()
        return in_step

    def sweep(self, ends: Mapping[Part, int]) -> None:
        super().sweep(ends)
        self._events.follow(self._queue.position)
        self._write_tombstones(self._events)
