"""Tells how much of a partition no later stage will read again."""

from .....schemas import topics
from ....log.kafka.log import KafkaLog
from ....log.kafka.pages import Part
from ..progress import Progress


class Horizon:
    """Records refer to those on earlier topics, so every stage up to decide reads this one.

    Once a stage has read up to a goal, its output's end is the next stage's goal.
    """

    def __init__(self, log: KafkaLog, progress: Progress, part: Part) -> None:
        self._log, self._progress, self._part = log, progress, part
        self._aim = 0
        self._goal: tuple[Part, int] | None = None
        self.offset = 0
        """All before this offset has been decided, or on `decisions` has been routed."""

    def update(self) -> None:
        self._progress.refresh()
        if self._goal is None:
            self._aim = self._progress.position(self._part)
        part, end = self._goal or (self._part, self._aim)
        while self._progress.position(part) >= end:
            if part[0] in (topics.VERIFIED, topics.DECISIONS):
                self.offset, self._goal = self._aim, None
                return
            part = topics.CHAIN[topics.CHAIN.index(part[0]) + 1], part[1]
            end = self._log.ends_of([part])[part]
        self._goal = part, end
