"""One input partition, as a queue that never has a hole in it."""

import threading
from collections import deque
from collections.abc import Callable
from itertools import islice

from .....schemas import topics
from .....schemas.errors import IncompatibleError
from .....schemas.topics import Position
from ....log.contract import Entry
from ....log.kafka.log import KafkaLog
from ....log.kafka.reader import Part

QUEUE_BYTES = 2 * 1024**2


def _size(entry: Entry) -> int:
    return len(entry.value or b"") + 200


class InputQueue:
    """The stage's agent offers what Faust delivers, and all else is read from the log.

    Faust drops messages during a rebalance and knows nothing of the stage's true position, so an
    offer counts only if it is the very next offset. An offer never blocks: a slow stage would
    hold up every other agent, and then the group's rebalance. Faust also delivers aborted
    transactions, so on a topic that others write to, an offer only says that there is more.
    """

    def __init__(
        self,
        log: KafkaLog,
        part: Part,
        position: int,
        on_expiry: Callable[[Position, int], None] | None = None,
    ) -> None:
        self._log, self.part, self._on_expiry = log, part, on_expiry
        self._lock = threading.Lock()
        self._queue: deque[Entry] = deque()
        self._bytes = 0
        self._next = self._end = position
        self.position = position
        """Everything before this offset has been dealt with."""

    def offer(self, entry: Entry) -> None:
        """Like `reach`, this can be called from another thread."""
        with self._lock:
            self._end = max(self._end, entry.position.offset + 1)
            fits = entry.position.offset == self._next and self._bytes < QUEUE_BYTES
            if fits and self.part[0] not in topics.INPUTS:
                self._add([entry], self._next + 1)

    def _add(self, entries: list[Entry], following: int) -> None:
        self._queue += entries
        self._bytes += sum(map(_size, entries))
        self._next = following

    def reach(self, end: int) -> None:
        """Learn the partition's end, in case the agent missed its last messages."""
        if end < self.position:
            # The queue may have skipped over another worker's answers since that end was asked for.
            end = self._log.ends_of([self.part])[self.part]
        if end < self.position:
            raise IncompatibleError(
                f"{Position(*self.part, end)} is the topic's end, but {self.position} messages "
                "were read from it. If it was made anew, back up and restore under a new prefix."
            )
        with self._lock:
            self._end = max(self._end, end)

    def peek(self, limit: int) -> list[Entry]:
        """The next entries. They stay until `done` is called."""
        while not self._queue and self._next < self._end and self._read():
            pass
        with self._lock:
            return list(islice(self._queue, limit))

    def _read(self) -> bool:
        start = self._next
        page = self._log.page(self.part, start)
        if page.expired and self._on_expiry:
            self._on_expiry(Position(*self.part, start), page.expired)
        with self._lock:
            self._end = max(self._end, page.end)
            if page.next > self._next:
                self._add([e for e in page.entries if e.position.offset >= self._next], page.next)
        return page.next > start

    def done(self, count: int) -> bool:
        """Drop the first entries, and say whether the position moved."""
        with self._lock:
            for _ in range(count):
                self._bytes -= _size(self._queue.popleft())
            before = self.position
            self.position = self._queue[0].position.offset if self._queue else self._next
        return self.position > before

    def skip_to(self, position: int) -> None:
        """Move forward, over entries that another worker has answered."""
        with self._lock:
            count = sum(entry.position.offset < position for entry in self._queue)
            self._next = max(self._next, position)
        self.done(count)
