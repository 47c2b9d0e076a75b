"""The thread that runs one stage's tasks in turn."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .....schemas import topics
from .....schemas.errors import MemweirError
from ....log.kafka.pages import Page, Part
from ....topology import CHAIN
from ..progress import READER
from .chain import ChainTask, ExtractTask
from .input_queue import InputQueue
from .intake import CommandTask, InboxTask
from .route import RouteTask
from .task import PartitionTask, WorkerContext

SWEEP_SECONDS = 1.0
_BLOCKED_SECONDS = 0.02
_LONGEST_PAUSE = 15.0

Parts = tuple[Part, ...]

_log = logging.getLogger(__name__)


def open_task(context: WorkerContext, parts: Parts) -> PartitionTask:
    topic, partition = parts[0]
    if topic == topics.INBOX:
        return InboxTask(context, parts)
    if topic in topics.COMMAND_INPUTS:
        return CommandTask(context, parts)
    if topic == topics.DECISIONS:
        return RouteTask(context, partition)
    link = next(link for link in CHAIN if link.source == topic)
    return (ExtractTask if topic == topics.EVENTS else ChainTask)(context, link, partition)


@dataclass
class Trouble:
    cause: str
    since: float
    pause: float
    retry_at: float


class StageThread:
    """A task that fails is retried later, and holds up neither the others nor the group."""

    def __init__(self, name: str, context: WorkerContext) -> None:
        self.name, self._context = name, context
        self.topics = [topic for topic, stage in READER.items() if stage == name]
        self._assigned: list[Parts] | None = None
        """The tasks to run. None during a rebalance."""
        self._settled: list[Parts] | None = None
        self._tasks: dict[Parts, PartitionTask] = {}
        self._queues: dict[Part, InputQueue] = {}
        self._troubles: dict[Parts, Trouble] = {}
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name=f"memweir-{name}", daemon=True)
        self._thread.start()

    def assign(self, parts: Iterable[Part] | None) -> None:
        """Take the worker's partitions, or pause. A batch in hand is finished, not waited for."""
        if parts is None:
            self._assigned = None
            return
        own = sorted(part for part in parts if part[0] in self.topics)
        inbox = tuple(part for part in own if part[0] == topics.INBOX)
        others = [(part,) for part in own if part not in inbox]
        self._assigned = [inbox, *others] if inbox else [*others]
        self._wake.set()

    def wanted(self) -> dict[Part, int]:
        """The next offset of each partition whose queue has room."""
        return {part: queue.next for part, queue in self._queues.items() if queue.has_room}

    def deliver(self, part: Part, start: int, page: Page) -> None:
        """Called by the stage's agent. It never blocks."""
        if queue := self._queues.get(part):
            queue.put(start, page)
            self._wake.set()

    @property
    def parts(self) -> list[Part]:
        return list(self._queues)

    def troubles(self) -> list[str]:
        """One sentence for each cause."""
        troubles = sorted(self._troubles.copy().values(), key=lambda trouble: -trouble.since)
        oldest = {trouble.cause: time.monotonic() - trouble.since for trouble in troubles}
        return [f"{self.name} has been retrying for {s:.0f} s: {c}" for c, s in oldest.items()]

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self) -> None:
        swept = 0.0
        while not self._stopping:
            self._wake.clear()
            if (wanted := self._assigned) is None:
                self._wake.wait()
                continue
            if wanted is not self._settled:
                self._settle(wanted)
            if time.monotonic() - swept >= SWEEP_SECONDS:
                self._sweep()
                swept = time.monotonic()
            worked = [self._guarded(parts, self._turn) for parts in wanted]
            if not any(worked):
                blocked = any(task.blocked for task in self._tasks.values())
                self._wake.wait(_BLOCKED_SECONDS if blocked else SWEEP_SECONDS)
        for parts in list(self._tasks):
            self._close(parts)

    def _settle(self, wanted: list[Parts]) -> None:
        """Let go of what has moved. Its replicas go too, because no erasure would reach them."""
        for parts in [parts for parts in self._tasks if parts not in wanted]:
            self._close(parts)
        self._troubles = {p: trouble for p, trouble in self._troubles.items() if p in wanted}
        for part in self._context.log.parts(*self.topics):
            if (part,) not in wanted:
                self._context.discard(part)
        self._settled = wanted

    def _turn(self, parts: Parts) -> bool:
        if parts not in self._tasks:
            task = self._tasks[parts] = open_task(self._context, parts)
            task.sweep(self._context.log.ends_of(task.watched))
            self._queues = self._queues | {queue.part: queue for queue in task.queues}
        worked = self._tasks[parts].turn()
        if parts in self._troubles and (worked or self._has_no_input(parts)):
            del self._troubles[parts]
            _log.warning("%s is working again", self._named(parts))
            self._context.progress.changed.set()
        return worked

    def _has_no_input(self, parts: Parts) -> bool:
        """A new task's queue is empty at first, which does not show that its fault is gone."""
        ends = self._context.log.stable_ends_of(parts)
        return all(self._queues[part].position >= end for part, end in ends.items())

    def _sweep(self) -> None:
        watched = [part for task in self._tasks.values() for part in task.watched]
        try:
            ends = self._context.log.ends_of(watched) if watched else {}
        except MemweirError as error:
            for parts in list(self._tasks):
                self._fail(parts, error)
            return
        for parts in list(self._tasks):
            self._guarded(parts, lambda parts: self._tasks[parts].sweep(ends))

    def _guarded(self, parts: Parts, work: Callable[[Parts], bool | None]) -> bool:
        trouble = self._troubles.get(parts)
        if self._stopping or self._assigned is not self._settled:
            return True
        if trouble and time.monotonic() < trouble.retry_at:
            return False
        try:
            return bool(work(parts))
        except Exception as error:
            self._fail(parts, error)
            return False

    def _fail(self, parts: Parts, error: Exception) -> None:
        self._close(parts)
        known = isinstance(error, MemweirError)
        cause = str(error) if known else f"{type(error).__name__}: see the worker's log."
        now, last = time.monotonic(), self._troubles.get(parts)
        if not (self._stopping or (last and last.cause == cause)):
            _log.error("%s will retry: %s", self._named(parts), cause, exc_info=not known)
        pause = min(2 * last.pause, _LONGEST_PAUSE) if last else 0.5
        self._troubles[parts] = Trouble(cause, last.since if last else now, pause, now + pause)
        self._context.progress.changed.set()

    def _close(self, parts: Parts) -> None:
        self._queues = {part: queue for part, queue in self._queues.items() if part not in parts}
        if task := self._tasks.pop(parts, None):
            task.close()

    def _named(self, parts: Parts) -> str:
        return f"{self.name} on {parts[0][0]} {','.join(str(number) for _, number in parts)}"
