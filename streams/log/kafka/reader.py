"""Reads partitions at given offsets, leaving out transactions that are open or were aborted.

A consumer prefetches from a position of its own, so each seek would wait out its long poll. These
are plain fetch requests instead, which any number of callers can make at once.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from aiokafka import TopicPartition, errors
from aiokafka.client import AIOKafkaClient, ConnectionGroup, CoordinationType
from aiokafka.protocol.admin import DeleteRecordsRequest
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.offset import OffsetRequest
from aiokafka.record.memory_records import MemoryRecords

from ....schemas.errors import UnavailableError
from ....schemas.topics import Position
from ..contract import Entry
from .topics import MESSAGE_BYTES

Result = TypeVar("Result")
Part = tuple[str, int]
"""A topic, without its prefix, and a partition."""

FIRST, END = -2, -1
PAGE_BYTES = 1024**2
POLL_MS = 1000
_READ_COMMITTED = 1
_DELETE_MS = 5000


class Page(NamedTuple):
    entries: list[Entry]
    next: int
    """Where to read on. It can lie past the last entry, over offsets that hold nothing."""
    end: int
    expired: int = 0
    """How many offsets were asked for that the broker had already deleted."""


def key_text(key: bytes | None) -> str | None:
    return None if key is None else key.decode(errors="replace")


class Reader:
    """Every call retries until it is cancelled, unless the broker's error is final."""

    def __init__(self, client: AIOKafkaClient, prefix: str) -> None:
        self._client, self._prefix = client, prefix
        self._polls: dict[int, tuple[dict[Part, int], asyncio.Task[dict[Part, Page]]]] = {}

    async def offsets(
        self, parts: Iterable[Part], which: int, stable: bool = False
    ) -> dict[Part, int]:
        """Each partition's FIRST offset, or its END: if `stable`, before any open transaction."""
        asked = dict.fromkeys(parts, which)

        async def attempt() -> dict[Part, int]:
            found: dict[Part, int] = {}
            for node, some in self._by_leader(asked).items():
                request = OffsetRequest(-1, _READ_COMMITTED if stable else 0, self._listed(some))
                response = await self._send(node, request)
                for name, partitions in response.topics:
                    for partition, code, _, offset, *_ in partitions:
                        _check(code, name)
                        found[name.removeprefix(self._prefix), partition] = offset
            return found

        return await self._retried(attempt)

    async def page(self, part: Part, start: int) -> Page:
        async def attempt() -> Page:
            [node] = self._by_leader({part: start})
            return (await self._fetch(node, {part: start}, 0))[part]

        return await self._retried(attempt)

    async def poll(self, starts: Mapping[Part, int]) -> dict[Part, Page]:
        """Wait a moment for any of the partitions to grow. For one caller at a time."""

        async def attempt() -> dict[Part, Page]:
            for node, some in self._by_leader(starts).items():
                if node not in self._polls:
                    self._polls[node] = some, asyncio.create_task(self._fetch(node, some, POLL_MS))
            tasks = [task for _, task in self._polls.values()]
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            # The other brokers' polls stay in flight for the next call.
            done = [self._polls.pop(node) for node, (_, t) in list(self._polls.items()) if t.done()]
            return {
                part: page
                for asked, task in done
                for part, page in task.result().items()
                if asked[part] == starts.get(part)
            }

        return await self._retried(attempt)

    async def trim(self, starts: Mapping[Part, int]) -> None:
        """Make these offsets the partitions' first."""

        async def attempt() -> None:
            for node, some in self._by_leader(starts).items():
                request = DeleteRecordsRequest(self._listed(some), _DELETE_MS)
                for name, partitions, *_ in (await self._send(node, request)).topics:
                    for _, _, code, *_ in partitions:
                        _check(code, name)

        await self._retried(attempt)

    async def find_group(self, name: str) -> None:
        await self._retried(lambda: self._client.coordinator_lookup(CoordinationType.GROUP, name))

    async def _retried(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        pause = 0.02
        while True:
            try:
                return await attempt()
            except errors.KafkaError as error:
                if not error.retriable:
                    raise
            await self._client.force_metadata_update()
            await asyncio.sleep(pause := min(2 * pause, 0.5))

    def _by_leader(self, wanted: Mapping[Part, int]) -> dict[int, dict[Part, int]]:
        nodes: dict[int, dict[Part, int]] = defaultdict(dict)
        for (topic, partition), number in wanted.items():
            name = self._prefix + topic
            leader = self._client.cluster.leader_for_partition(TopicPartition(name, partition))
            if leader is None or leader < 0:
                self._client.add_topic(name)
                raise errors.LeaderNotAvailableError(name)
            nodes[leader][topic, partition] = number
        return nodes

    def _listed(self, wanted: Mapping[Part, int], *more: int) -> list[Any]:
        names: dict[str, list[tuple[int, ...]]] = defaultdict(list)
        for (topic, partition), number in wanted.items():
            names[self._prefix + topic].append((partition, number, *more))
        return list(names.items())

    async def _send(self, node: int, request: Any, waits: bool = False) -> Any:
        # A broker answers a connection's requests in order, so long polls get their own.
        group = ConnectionGroup.COORDINATION if waits else ConnectionGroup.DEFAULT
        return await self._client.send(node, request, group=group)

    async def _fetch(self, node: int, starts: dict[Part, int], wait_ms: int) -> dict[Part, Page]:
        listed = self._listed(starts, PAGE_BYTES)
        request = FetchRequest(wait_ms, 1, 2 * MESSAGE_BYTES, _READ_COMMITTED, listed)
        pages: dict[Part, Page] = {}
        for name, partitions in (await self._send(node, request, wait_ms > 0)).topics:
            for partition, code, end, *between, data in partitions:
                part = name.removeprefix(self._prefix), partition
                if errors.for_code(code) is errors.OffsetOutOfRangeError:
                    pages[part] = await self._outside(part, starts[part])
                else:
                    _check(code, name)
                    # The aborted transactions are the only list, wherever a version puts them.
                    aborted: list[Any] = next((f for f in between if isinstance(f, list)), [])
                    pages[part] = _parse(part, starts[part], end, data or b"", aborted)
        return pages

    async def _outside(self, part: Part, start: int) -> Page:
        first = (await self.offsets([part], FIRST))[part]
        end = (await self.offsets([part], END))[part]
        return Page([], max(start, first), end, max(0, first - start))


def _check(code: int, topic: str) -> None:
    if code:
        raise errors.for_code(code)(topic)


def _parse(part: Part, start: int, end: int, data: bytes, aborted: list[tuple[int, int]]) -> Page:
    """`aborted` has the producer and the first offset of each aborted transaction in `data`."""
    ahead = sorted(aborted, key=lambda transaction: -transaction[1])
    aborting: set[int] = set()
    entries: list[Entry] = []
    records: Any = MemoryRecords(data)
    following = start
    while records.has_next():
        batch = records.next_batch()
        if not batch.validate_crc():
            raise UnavailableError(f"Kafka sent a damaged batch at {Position(*part, following)}.")
        while ahead and ahead[-1][1] < batch.next_offset:
            aborting.add(ahead.pop()[0])
        if batch.is_control_batch:
            aborting.discard(batch.producer_id)
        elif not (batch.is_transactional and batch.producer_id in aborting):
            entries += (
                Entry(Position(*part, r.offset), key_text(r.key), r.value, r.timestamp / 1000)
                for r in batch
                if r.offset >= start
            )
        following = max(following, batch.next_offset)
    return Page(entries, following, end)
