"""What a stage's agent has delivered of one partition, and its task has not answered yet."""

import threading
from collections import deque
from collections.abc import Callable
from itertools import islice

from .....schemas.errors import IncompatibleError
from .....schemas.topics import Position
from ....log.contract import Entry
from ....log.kafka.log import KafkaLog
from ....log.kafka.pages import Page, Part

QUEUE_BYTES = 2 * 1024**2


def _size(entry: Entry) -> int:
    return len(entry.value or b"") + 200


class InputQueue:
    """It never has a hole in it. The agent's thread fills it, and the stage's thread empties it."""

    def __init__(
        self,
        log: KafkaLog,
        part: Part,
        position: int,
        on_expiry: Callable[[Position, int], None] | None = None,
    ) -> None:
        self._log, self.part, self._on_expiry = log, part, on_expiry
        self._lock = threading.Lock()
        self._entries: deque[Entry] = deque()
        self._bytes = 0
        self._expired: list[tuple[Position, int]] = []
        self.next = position
        """Everything before this offset has been delivered."""
        self.position = position
        """Everything before this offset has been dealt with."""

    @property
    def has_room(self) -> bool:
        return self._bytes < QUEUE_BYTES

    def put(self, start: int, page: Page) -> None:
        """Take what is new in a page that was read from `start`, unless that leaves a hole."""
        with self._lock:
            if not start <= self.next < page.next:
                return
            if page.expired:
                self._expired.append((Position(*self.part, self.next), page.next - self.next))
            new = [entry for entry in page.entries if entry.position.offset >= self.next]
            self._entries += new
            self._bytes += sum(map(_size, new))
            self.next = page.next

    def check_end(self, end: int) -> None:
        """Raise if the partition is shorter than what was read from it."""
        if end < self.position:
            # The queue may have moved on since that end was asked for.
            end = self._log.ends_of([self.part])[self.part]
        if end < self.position:
            raise IncompatibleError(
                f"{Position(*self.part, end)} is the topic's end, but {self.position} messages "
                "were read from it. If it was made anew, back up and restore under a new prefix."
            )

    def peek(self, limit: int) -> list[Entry]:
        """The next entries. They stay until `done` is called."""
        with self._lock:
            return list(islice(self._entries, limit))

    def done(self, count: int) -> bool:
        """Drop the first entries, and say whether the position moved."""
        with self._lock:
            for _ in range(count):
                self._bytes -= _size(self._entries.popleft())
            before, expired, self._expired = self.position, self._expired, []
            self.position = self._entries[0].position.offset if self._entries else self.next
        if self._on_expiry:
            for first, lost in expired:
                self._on_expiry(first, lost)
        return self.position > before

    def skip_to(self, position: int) -> None:
        """Move forward, over entries that another worker has answered."""
        with self._lock:
            count = sum(entry.position.offset < position for entry in self._entries)
            self.next = max(self.next, position)
        self.done(count)
