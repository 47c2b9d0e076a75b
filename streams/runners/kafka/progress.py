"""The `progress` topic: how far each stage has read, who is running, and what went wrong.

The group's offsets only repeat these marks for operators' tools. A broker forgets them once the
group has been empty for a week, and an operator can reset them.
"""

import threading
import time
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, TypeAdapter

from ....schemas import topics
from ....schemas.base import FORMAT_VERSION
from ....schemas.record import Versioned
from ....schemas.topics import Position
from ...log.contract import Write
from ...log.kafka.log import KafkaLog, Tombstone
from ...log.kafka.pages import Part
from ...log.kafka.topics import PROGRESS
from ...topology import CHAIN

READER = {
    **dict.fromkeys(topics.INPUTS, "intake"),
    **{link.source: link.name for link in CHAIN},
    topics.DECISIONS: "route",
}
"""The stage that reads each topic, in the pipeline's order."""

REPORT_SECONDS = 0.05
"""Marks are gathered for this long, so that reporting does not slow an event on its way."""
_FORGOTTEN_SECONDS = 3600


class Mark(Versioned):
    """The stage that reads this partition has stored its answers to all before `offset`."""

    kind: Literal["mark"]
    part: Part
    offset: int
    arrival: float = 0.0
    """The timestamp of the last entry read."""
    questions: str = ""
    """Intake's open questions, on the mark of the inbox's first partition."""


class Heartbeat(Versioned):
    kind: Literal["heartbeat"]
    stages: list[str]
    troubles: list[str]
    lasts: float
    """For how many seconds this is a sign of life."""
    notices: tuple[str, ...] = ()
    """What is wrong outside the worker, which a restart would not mend."""
    trims: bool = False
    """Whether it deletes input that has been taken in."""


class Loss(Versioned):
    """Input that expired before intake had read it."""

    kind: Literal["loss"]
    first: Position
    count: int


class ServerNote(Versioned):
    """A `memweir serve` process that other servers may forward to."""

    kind: Literal["server"]
    url: str
    key: str = Field(repr=False)
    """Its peers' credential. Whoever may read it here may read every decision too."""
    partitions: list[int]
    lasts: float


Note = Mark | Heartbeat | Loss | ServerNote
_NOTE: TypeAdapter[Note] = TypeAdapter(Note)


def loss_sentence(first: Position, count: int) -> str:
    return (
        f"{count} messages on {first.topic} expired before any worker read them (partition "
        f"{first.partition}, from offset {first.offset}). Publish them again."
    )


class Progress:
    """Safe across threads. A worker's own marks count at once, and reach the topic on `flush`."""

    def __init__(self, log: KafkaLog) -> None:
        self._log = log
        self._lock = threading.Lock()
        self._next = 0
        self._marks: dict[Part, Mark] = {}
        self._others: dict[str, tuple[Note, float]] = {}
        self._unsent: dict[Part, Mark] = {}
        self.changed = threading.Event()
        """Set when there is something to report."""

    def refresh(self) -> None:
        while (page := self._log.page((PROGRESS, 0), self._next)).next > self._next:
            with self._lock:
                for position, key, value, timestamp in page.entries:
                    if position.offset >= self._next:
                        self._read(key or "", value, timestamp)
                self._next = max(self._next, page.next)
            if page.next >= page.end:
                return
        if page.end < self._next == page.next:
            self._next = 0  # The topic was made anew.

    def _read(self, key: str, value: bytes | None, timestamp: float) -> None:
        if value is None:
            self._others.pop(key, None)
            return
        Versioned.decode(value)
        note = _NOTE.validate_json(value)
        if isinstance(note, Mark):
            self._raise(note)
        else:
            self._others[key] = note, timestamp

    def _raise(self, mark: Mark) -> None:
        # A displaced worker can report late, and lower.
        if mark.part not in self._marks or self._marks[mark.part].offset <= mark.offset:
            self._marks[mark.part] = mark

    def mark(self, part: Part) -> Mark | None:
        return self._marks.get(part)

    def position(self, part: Part) -> int:
        mark = self._marks.get(part)
        return mark.offset if mark else 0

    def heartbeats(self) -> list[Heartbeat]:
        """One for each worker that is running."""
        with self._lock:
            notes, now = list(self._others.values()), time.time()
        return [n for n, at in notes if isinstance(n, Heartbeat) and now < at + n.lasts]

    def servers(self, now: float) -> dict[str, ServerNote]:
        """The servers that were running at this time."""
        with self._lock:
            notes = list(self._others.items())
        return {
            key.removeprefix("server/"): note
            for key, (note, at) in notes
            if isinstance(note, ServerNote) and now < at + note.lasts
        }

    def announce(self, server: str, note: ServerNote | None) -> None:
        """Say that a server runs, or has stopped."""
        at = PROGRESS, 0, f"server/{server}"
        self._log.append([Write(*at, note.encode()) if note else Tombstone(*at)])

    def losses(self, since: float) -> list[str]:
        with self._lock:
            notes = list(self._others.values())
        return [
            f"{loss_sentence(note.first, note.count)} Noticed at "
            f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC."
            for note, at in notes
            if isinstance(note, Loss) and at > since
        ]

    def advance(self, part: Part, offset: int, arrival: float = 0.0, questions: str = "") -> None:
        mark = Mark(
            version=FORMAT_VERSION,
            kind="mark",
            part=part,
            offset=offset,
            arrival=arrival,
            questions=questions,
        )
        with self._lock:
            self._raise(mark)
            self._unsent[part] = self._marks[part]
        self.changed.set()

    def report_loss(self, first: Position, count: int) -> None:
        """Note offsets that are gone, less those that another worker has read and trimmed."""
        self.refresh()
        end = first.offset + count
        first = first._replace(offset=max(first.offset, self.position(first[:2])))
        if first.offset < end:
            loss = Loss(version=FORMAT_VERSION, kind="loss", first=first, count=end - first.offset)
            self._log.append([Write(PROGRESS, 0, f"loss/{first}", loss.encode())])

    def flush(self) -> None:
        with self._lock:
            marks, self._unsent = self._unsent, {}
        try:
            self._log.append([_write(mark) for mark in marks.values()])
        except BaseException:
            with self._lock:
                self._unsent = marks | self._unsent
            raise

    def beat(self, worker: str, heartbeat: Heartbeat | None, parts: list[Part]) -> None:
        """Say that a worker runs, or has stopped.

        Its marks are repeated, or compaction could leave a displaced worker's as the last word.
        """
        key, long_ago = f"worker/{worker}", time.time() - _FORGOTTEN_SECONDS
        with self._lock:
            marks = [self._marks[part] for part in parts if part in self._marks]
            others = self._others.items()
            dead = [k for k, (n, at) in others if not isinstance(n, Loss) and at < long_ago]
        writes: list[Write | Tombstone] = [Tombstone(PROGRESS, 0, k) for k in dead]
        writes += map(_write, marks)
        if heartbeat:
            self._log.append([*writes, Write(PROGRESS, 0, key, heartbeat.encode())])
        else:
            self._log.append([*writes, Tombstone(PROGRESS, 0, key)])


def _write(mark: Mark) -> Write:
    return Write(PROGRESS, 0, f"mark/{mark.part[0]}/{mark.part[1]}", mark.encode())
