"""Route's task. It resumes from its mark, so an outcome is written at least once."""

from collections.abc import Mapping

from .....schemas import topics
from .....schemas.record import Record
from ....log.contract import Write
from ....log.kafka.pages import Page, Part
from ....log.sqlite import SqliteLog
from ....stages.route import Route
from ..replica import key_of
from .input_queue import InputQueue
from .task import BATCH, PartitionTask, WorkerContext
from .tombstones import CleaningReplica, DependentReplica


class RouteTask(PartitionTask):
    def __init__(self, context: WorkerContext, partition: int) -> None:
        self._context, self._part = context, (topics.DECISIONS, partition)
        context.progress.refresh()
        self._queue = InputQueue(context.log, self._part, context.progress.position(self._part))
        # Decide writes the tombstones on `decisions`. This replica only tells which stand.
        self._decisions = context.open(self._part, self._build)[0]
        self.queues = [self._queue]
        self.watched = [self._part, *(dependent.part for dependent in self._decisions.dependents)]

    def _build(self, local: SqliteLog) -> list[CleaningReplica]:
        decisions = CleaningReplica(self._context.log, local, self._part)
        return [
            decisions,
            *(DependentReplica(decisions, t, one_each=False) for t in topics.OUTCOMES),
        ]

    def turn(self) -> bool:
        if entries := self._queue.peek(BATCH):
            end = entries[-1].position.offset + 1
            self._decisions.take(Page(entries, end, end))
        writes: list[Write] = []
        for entry in entries:
            if entry.value and (key := key_of(entry)):
                submission = f"{key.owner}/{key.origin}"
                if entry.position in self._decisions.local.keys(topics.DECISIONS, submission):
                    writes += Route().step(Record.decode(entry.value), self._part[1])
        self._context.log.append(writes)
        if self._queue.done(len(entries)):
            self._context.progress.advance(self._part, self._queue.position)
        return bool(entries)

    def sweep(self, ends: Mapping[Part, int]) -> None:
        dependents = self._decisions.dependents
        end = ends[self._part]
        if any(ends[dependent.part] > dependent.checkpoint.next for dependent in dependents):
            # Asked for after the outcomes' ends, so that it lies past each of their decisions.
            end = self._context.log.ends_of([self._part])[self._part]
        self._decisions.catch_up(end)
        self._queue.check_end(end)
        for dependent in dependents:
            dependent.follow(ends[dependent.part])
            dependent.write_tombstones(self._decisions.checkpoint.next)

    def close(self) -> None:
        self._decisions.local.close()
