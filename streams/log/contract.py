"""What both logs offer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ...schemas.topics import Position


class Write(NamedTuple):
    topic: str
    partition: int
    key: str
    value: bytes


class Entry(NamedTuple):
    """A message as read back. Producers may leave out a key or a value; tombstones do too."""

    position: Position
    key: str | None
    value: bytes | None
    timestamp: float
    """Seconds since the epoch at which it was appended."""


class Log(Protocol):
    @property
    def partitions(self) -> int: ...

    def append(self, writes: Sequence[Write]) -> list[Position]:
        """Return once every write is durable. Order holds within a partition."""
        ...

    def read(self, topic: str, partition: int, start: int, limit: int) -> list[Entry]:
        """The next entries from offset `start`; none only at the end. Offsets may have gaps."""
        ...

    def ends(self, topic: str) -> dict[int, int]:
        """The offset that each partition's next write will get."""
        ...

    def close(self) -> None: ...
