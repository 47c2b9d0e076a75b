"""Follows submissions through the stages, and says what holds them up."""

import time
from collections.abc import Mapping

from ....schemas import topics
from ....schemas.topics import INPUTS, Position
from ...log.kafka.log import KafkaLog
from ...log.kafka.pages import Part
from ...topology import CHAIN, STAGES
from ..contract import Health
from .progress import READER, REPORT_SECONDS, Progress, loss_sentence
from .replica import Header

JOURNAL = (topics.DECISIONS, topics.DEAD_LETTER)


class Tracker:
    """Tells whether a submission has passed every stage and reached the journal.

    Once a stage has read up to a goal, its output's ends are the next stage's goal.
    """

    def __init__(self, log: KafkaLog, progress: Progress, origin: Position | None) -> None:
        """With no origin, it follows all that has been submitted."""
        self._log, self._progress = log, progress
        self._ahead = [(topic,) for topic in topics.CHAIN] + [JOURNAL]
        self._goal: dict[Part, int] | None = {origin[:2]: origin.offset + 1} if origin else None
        self.stage: str | None = STAGES[0]
        """What it waits for. None when only the journal is left."""
        self.reached: tuple[str | None, int] = self.stage, 0
        """Changes whenever there is progress."""

    def is_over(self, told: Mapping[Part, int]) -> bool:
        ends: dict[Part, int] = {}
        if self._ahead:
            # In this order, each end lies past the answers that the marks speak of.
            self._progress.refresh()
            marks = {part: self._progress.position(part) for part in self._log.parts(*READER)}
            ends = self._log.ends_of(self._log.parts(*READER, topics.DEAD_LETTER))
            if self._goal is None:
                self._goal = {part: ends[part] for part in self._log.parts(*INPUTS)}
            while self._ahead and not self._stage_left(marks, ends):
                self._goal = {part: ends[part] for part in self._log.parts(*self._ahead.pop(0))}
                self.stage = READER[next(iter(self._goal))[0]] if self._ahead else None
            if self._ahead:
                self.reached = self.stage, self._left(marks)
                return False
        self.reached = None, self._left(told)
        return not self._left(told)

    def _stage_left(self, marks: dict[Part, int], ends: Mapping[Part, int]) -> int:
        if self.stage and without_worker(self._progress, [self.stage]):
            marks |= {p: _read_to(self._log, p, marks[p], ends) for p in self._goal or ()}
        return self._left(marks)

    def _left(self, positions: Mapping[Part, int]) -> int:
        """A partition with no position is one that this client does not follow."""
        goal = self._goal or {}
        return sum(max(0, end - positions.get(part, end)) for part, end in goal.items())


def stage_problems(progress: Progress, stages: list[str]) -> list[str]:
    """What the workers report, and which of these stages has no worker."""
    beats = progress.heartbeats()
    troubles = {sentence: None for beat in beats for sentence in (*beat.troubles, *beat.notices)}
    if not beats:
        return ["No worker is running. Start one with `memweir worker`."]
    if idle := without_worker(progress, stages):
        start = f"`memweir worker --stages {','.join(idle)}`"
        return [f"No worker runs {', '.join(idle)}. Start one with {start}.", *troubles]
    return list(troubles)


def without_worker(progress: Progress, stages: list[str]) -> list[str]:
    running = {stage for beat in progress.heartbeats() for stage in beat.stages}
    return [stage for stage in stages if stage not in running]


def pipeline_health(log: KafkaLog, progress: Progress, losses_since: float) -> Health:
    starts = log.starts_of(log.parts(*INPUTS))
    ends = log.ends_of(log.parts(*READER))
    progress.refresh()
    if progress.heartbeats() and any(progress.position(part) < end for part, end in ends.items()):
        time.sleep(3 * REPORT_SECONDS)  # What has just been answered is not lag.
        progress.refresh()
    lag, idle = dict.fromkeys(STAGES, 0), without_worker(progress, list(STAGES))
    problems = stage_problems(progress, list(STAGES)) + progress.losses(losses_since)
    for part, end in ends.items():
        position = progress.position(part)
        if READER[part[0]] in idle:
            position = _read_to(log, part, position, ends)
        if (start := starts.get(part, 0)) > position:
            problems.append(loss_sentence(Position(*part, position), start - position))
        lag[READER[part[0]]] += max(0, end - max(start, position))
    return Health(lag, problems)


def _read_to(log: KafkaLog, part: Part, mark: int, ends: Mapping[Part, int]) -> int:
    """How far a stage with no worker has nothing left to answer.

    Its mark may be behind its output, as after a restore, or be followed only by tombstones.
    """
    if mark >= ends[part] or part[0] in INPUTS:
        return mark
    for link in CHAIN:
        if link.source == part[0] and (end := ends[link.target, part[1]]):
            last = [entry.value for entry in log.read(link.target, part[1], end - 1, 1)]
            mark = max([mark, *(Header.decode(value).source.offset + 1 for value in last if value)])
    page = log.page(part, mark)
    return next((entry.position.offset for entry in page.entries if entry.value), page.next)
