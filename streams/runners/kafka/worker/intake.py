"""Intake's tasks. Its writes go to many partitions, so it resumes from its marks.

It then answers some entries again, and readers drop those doubles by their origin.
"""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from .....schemas import topics
from .....schemas.command import VERDICTS, Command
from .....schemas.errors import IncompatibleError
from ....log.contract import Entry
from ....log.kafka.pages import Part
from ....log.kafka.topics import NUDGE
from ....stages.intake import Intake
from .input_queue import InputQueue
from .task import BATCH, PartitionTask, WorkerContext

_CLOCK_SKEW_SECONDS = 2


class InboxTask(PartitionTask):
    """Reads the whole inbox in order of arrival, since a user's events can be on any partition."""

    def __init__(self, context: WorkerContext, parts: Sequence[Part]) -> None:
        self._log, self._progress = context.log, context.progress
        self._progress.refresh()
        first = self._progress.mark(parts[0])
        self._intake = Intake(context.settings, context.log.partitions, first and first.questions)
        self._arrivals: dict[Part, float] = {}
        self.queues, self.watched = [self._resume(part) for part in parts], parts

    def _resume(self, part: Part) -> InputQueue:
        if mark := self._progress.mark(part):
            self._arrivals[part] = mark.arrival
            for position, _, _, timestamp in self._log.read(*part, 0, 1):
                if position.offset < mark.offset and timestamp > mark.arrival + _CLOCK_SKEW_SECONDS:
                    raise IncompatibleError(
                        f"{part[0]} was deleted and made anew, so new input would be taken for "
                        "old. Back up, and restore under a new kafka.prefix."
                    )
        return InputQueue(self._log, part, mark.offset if mark else 0, self._progress.report_loss)

    def turn(self) -> bool:
        entries, questions = self._next(), self._intake.questions.saved()
        sent = (entry for entry in entries if (entry.key, entry.value) != (NUDGE, None))
        self._log.append([write for entry in sent for write in self._intake.step(entry)])
        counts = Counter(entry.position[:2] for entry in entries)
        self._arrivals |= {entry.position[:2]: entry.timestamp for entry in entries}
        for queue in self.queues:
            # The questions are reported first, so they are never older than the marks.
            saved = self._intake.questions.saved() if queue is self.queues[0] else ""
            if queue.done(counts[queue.part]) or (queue is self.queues[0] and saved != questions):
                arrival = self._arrivals.get(queue.part, 0.0)
                self._progress.advance(queue.part, queue.position, arrival, saved)
        return bool(entries)

    def _next(self) -> list[Entry]:
        if not any(queue.peek(1) for queue in self.queues):
            return []
        # Only what is below the ends of one moment is sure to have no unseen entry before it.
        ends = self._log.stable_ends_of(self.watched)
        if any(queue.next < ends[queue.part] and not queue.peek(1) for queue in self.queues):
            return []  # The agent is about to deliver more.
        runs = [
            [entry for entry in queue.peek(BATCH) if entry.position.offset < ends[queue.part]]
            for queue in self.queues
        ]
        # Stop where a partition that holds more runs out, since its next entry may come first.
        lasts = (run[-1].position for run in runs if run)
        cuts = {last for last in lasts if last.offset + 1 < ends[last[:2]]}
        entries: list[Entry] = []
        for entry in heapq.merge(*runs, key=lambda entry: entry.timestamp):
            entries.append(entry)
            if entry.position in cuts:
                break
        return entries

    def sweep(self, ends: Mapping[Part, int]) -> None:
        for queue in self.queues:
            queue.check_end(ends[queue.part])

    def close(self) -> None:
        pass


class CommandTask(InboxTask):
    """Holds each command back until intake has stored the events that came before it."""

    def __init__(self, context: WorkerContext, parts: Sequence[Part]) -> None:
        super().__init__(context, parts)
        self._inbox: dict[int, int] = {}
        """The inbox's ends, taken after the commands below `_horizon` had been written."""
        self._horizon = 0

    def _next(self) -> list[Entry]:
        entries = self.queues[0].peek(BATCH)
        ready: list[Entry] = []
        for entry in entries:
            if entry.position.offset >= self._horizon:
                self._inbox = self._log.ends(topics.INBOX)
                self._horizon = entries[-1].position.offset + 1
            if not self._may_pass(entry):
                if ready:
                    break
                self._progress.refresh()
                if not self._may_pass(entry):
                    break
            ready.append(entry)
        self.blocked = len(ready) < len(entries)
        return ready

    def _may_pass(self, entry: Entry) -> bool:
        try:
            command = Command.model_validate_json(entry.value or b"")
        except ValidationError:
            return True
        if command.after is None and command.command in VERDICTS:
            return True
        # Offsets that the inbox has not reached would block the partition, perhaps for ever.
        after = self._inbox if command.after is None else command.after
        return all(
            self._progress.position((topics.INBOX, partition)) >= min(end, after.get(partition, 0))
            for partition, end in self._inbox.items()
        )
