"""Reads pages through an ordinary consumer. Agents, clients and replicas all read this way."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition, errors

from ....schemas.topics import Position
from ..contract import Entry
from .topics import MESSAGE_BYTES

Part = tuple[str, int]
"""A topic, without its prefix, and a partition."""

PAGE_BYTES = 1024**2
CONSUMER_OPTIONS: dict[str, Any] = {
    "isolation_level": "read_committed",
    "enable_auto_commit": False,
    "auto_offset_reset": "none",
    "max_partition_fetch_bytes": PAGE_BYTES,
    "fetch_max_bytes": 2 * MESSAGE_BYTES,
}
"""What `PageConsumer` needs of its consumer."""


class Page(NamedTuple):
    entries: list[Entry]
    next: int
    """Where to read on. It can lie past the last entry, over offsets that hold nothing."""
    end: int
    expired: int = 0
    """How many offsets were asked for that the broker had already deleted."""


class PageConsumer:
    """The caller says where each page starts, so a page that was dropped is simply read again.

    Transactions that are open or were aborted are left out. For one caller at a time.
    """

    def __init__(self, consumer: AIOKafkaConsumer, prefix: str) -> None:
        self.consumer, self._prefix = consumer, prefix
        self._positions: dict[Part, int] = {}

    def named(self, part: Part) -> TopicPartition:
        return TopicPartition(self._prefix + part[0], part[1])

    def part(self, named: tuple[str, int]) -> Part:
        return named[0].removeprefix(self._prefix), named[1]

    def assign(self, parts: set[Part]) -> None:
        if (named := set(map(self.named, parts))) != self.consumer.assignment():
            self.consumer.assign(named)
            self.pause()

    def pause(self) -> None:
        """Fetch nothing until the next `read`, and make one that is in progress return nothing."""
        self._positions = {}
        for named in self.consumer.assignment():
            self.consumer.seek(named, 0)  # Without a position, it would look for a committed one.
            self.consumer.pause(named)

    async def read(self, starts: Mapping[Part, int], seconds: float) -> dict[Part, Page]:
        """Pages of those of the assigned partitions that grow within the time."""
        consumer, positions = self.consumer, self._positions
        asked = {part: self.named(part) for part in starts}
        for part, start in starts.items():
            if positions.get(part) != start:
                consumer.seek(asked[part], start)
                consumer.resume(asked[part])
                positions[part] = start
        try:
            fetched = await consumer.getmany(*asked.values(), timeout_ms=int(1000 * seconds))
        except errors.OffsetOutOfRangeError as error:
            [(named, start)] = error.args[0].items()
            page = await self._outside(named, start)
            return {self.part(named): page} if positions is self._positions else {}
        pages: dict[Part, Page] = {}
        for part, named in asked.items():
            if positions is not self._positions:
                return {}
            positions[part] = following = await consumer.position(named)
            if following > starts[part]:
                entries = [_entry(part, record) for record in fetched.get(named, ())]
                end = max(following, consumer.highwater(named) or 0)
                pages[part] = Page(entries, following, end)
        return pages

    async def _outside(self, named: TopicPartition, start: int) -> Page:
        first = (await self.consumer.beginning_offsets([named]))[named]
        end = (await self.consumer.end_offsets([named]))[named]
        return Page([], max(start, first), end, max(0, first - start))


def _entry(part: Part, record: Any) -> Entry:
    key = None if record.key is None else record.key.decode(errors="replace")
    return Entry(Position(*part, record.offset), key, record.value, record.timestamp / 1000)
