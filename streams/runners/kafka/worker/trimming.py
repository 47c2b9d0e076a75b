"""Deletes input that intake has taken in, and notices a transaction that holds input back.

The input topics hold what producers sent: credentials, and words that are later erased.
"""

import time
from collections.abc import Sequence

from .....schemas import topics
from .....schemas.errors import MemweirError
from ....log.kafka.access import within
from ....log.kafka.log import KafkaLog, Tombstone
from ....log.kafka.pages import Part
from ....log.kafka.topics import NUDGE, roll_seconds
from ..progress import Progress

_CLOCK_SKEW_SECONDS = 2


class InputTrimmer:
    """Any worker that runs intake may do this, and doing it twice changes nothing."""

    def __init__(self, log: KafkaLog, progress: Progress) -> None:
        self._log, self._progress = log, progress
        self._trimmed: dict[Part, int] = {}
        self._refusal: str | None = None
        self._nudge_at: dict[Part, float] = {}
        self._accounted: dict[Part, int] = {}
        """The offset up to which a nudge is planned, or has been written."""
        self._open: dict[Part, int] = {}
        """Where each partition's oldest open transaction began, at the last look."""
        self.notices: tuple[str, ...] = ()

    @property
    def trims(self) -> bool:
        return bool(self._trimmed) and self._refusal is None

    def run(self, own: Sequence[Part]) -> None:
        """Call it at each heartbeat, with the partitions that this worker reads."""
        own = [part for part in own if part[0] in topics.INPUTS]
        self._trim()
        if self.trims:
            self._nudge(own)
        self.notices = (*([self._refusal] if self._refusal else []), *self._held_back(own))

    def _trim(self) -> None:
        marks = {part: self._progress.position(part) for part in self._log.parts(*topics.INPUTS)}
        moved = {part: mark for part, mark in marks.items() if mark != self._trimmed.get(part)}
        if not moved:
            return
        # The next worker resumes from the marks on the topic, and must find all after them.
        self._progress.flush()
        try:
            with within(self._log.settings.session_timeout_seconds / 3):
                self._log.trim(moved)
        except MemweirError as error:
            if not isinstance(error.__cause__, TimeoutError):
                kept = "Input is kept, unmasked, until it expires, because it cannot be deleted"
                self._refusal = f"{kept}: {error}"
        else:
            self._trimmed, self._refusal = marks, None

    def _nudge(self, own: Sequence[Part]) -> None:
        """A broker keeps trimmed bytes in the active segment until a later write rolls it."""
        now = time.time()
        self._accounted = {part: end for part, end in self._accounted.items() if part in own}
        for part in own:
            mark = self._progress.mark(part)
            if mark and mark.offset > self._accounted.get(part, 0):
                # A new worker goes by the last arrival, so that restarts cannot put the nudge off.
                since = now if part in self._accounted else mark.arrival + _CLOCK_SKEW_SECONDS
                self._nudge_at[part] = since + roll_seconds(self._log.configs[part[0]])
                self._accounted[part] = mark.offset
            if part in self._nudge_at and now > self._nudge_at[part]:
                [written] = self._log.append([Tombstone(*part, NUDGE)])
                del self._nudge_at[part]
                if written.offset == self._accounted.get(part):
                    self._accounted[part] += 1

    def _held_back(self, own: Sequence[Part]) -> list[str]:
        ends, stable = self._log.ends_of(own), self._log.stable_ends_of(own)
        before, self._open = self._open, {p: stable[p] for p in own if stable[p] < ends[p]}
        return [
            f"intake waits for a producer to commit or abort its transaction on {part[0]} "
            f"(partition {part[1]}, from offset {offset})."
            for part, offset in self._open.items()
            if before.get(part) == offset
        ]
