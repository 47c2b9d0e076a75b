"""Reads partitions and their offsets outside any group, for any number of callers at once."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from aiokafka import AIOKafkaConsumer

from .pages import CONSUMER_OPTIONS, Page, PageConsumer, Part

POLL_SECONDS = 1.0
_PAGE_WAIT_SECONDS = 0.05


class Reader:
    """Every call retries until it is cancelled, unless the broker's error is final."""

    def __init__(self, options: dict[str, Any], prefix: str) -> None:
        self._options, self._prefix = options | CONSUMER_OPTIONS, prefix
        self._started: list[AIOKafkaConsumer] = []
        self._idle: list[PageConsumer] = []
        self._poller: PageConsumer | None = None
        self._listers: dict[bool, PageConsumer] = {}
        """Consumers that only list offsets, by whether they stop at an open transaction."""
        self._starting = asyncio.Lock()

    async def _start(self, seconds: float = _PAGE_WAIT_SECONDS, **more: Any) -> PageConsumer:
        consumer = AIOKafkaConsumer(**self._options | more, fetch_max_wait_ms=int(1000 * seconds))
        self._started.append(consumer)
        try:
            await consumer.start()
        except BaseException:
            self._started.remove(consumer)
            await consumer.stop()
            raise
        return PageConsumer(consumer, self._prefix)

    async def _lister(self, parts: list[Part], stable: bool) -> PageConsumer:
        async with self._starting:
            if stable not in self._listers:
                level = "read_committed" if stable else "read_uncommitted"
                self._listers[stable] = await self._start(isolation_level=level)
        lister = self._listers[stable]
        # A consumer keeps the metadata of the topics that it is assigned.
        known = set(map(lister.part, lister.consumer.assignment()))
        lister.assign(known | {(topic, 0) for topic, _ in parts})
        return lister

    async def starts(self, parts: Iterable[Part]) -> dict[Part, int]:
        lister = await self._lister(parts := list(parts), False)
        found = await lister.consumer.beginning_offsets(list(map(lister.named, parts)))
        return {part: found[lister.named(part)] for part in parts}

    async def ends(self, parts: Iterable[Part], stable: bool = False) -> dict[Part, int]:
        """Each partition's end: if `stable`, the first offset of any open transaction."""
        lister = await self._lister(parts := list(parts), stable)
        found = await lister.consumer.end_offsets(list(map(lister.named, parts)))
        return {part: found[lister.named(part)] for part in parts}

    async def page(self, part: Part, start: int) -> Page:
        pages: dict[Part, Page] = {}
        while not pages:
            if start >= (end := (await self.ends([part], stable=True))[part]):
                return Page([], start, end)
            reader = self._take_idle(part[0]) or await self._start()
            try:
                reader.assign({part})
                pages = await reader.read({part: start}, _PAGE_WAIT_SECONDS)
                # A fetch that is slow to come is given longer, and is not asked for again.
                pages = pages or await reader.read({part: start}, POLL_SECONDS)
            finally:
                reader.pause()
                self._idle.append(reader)
        return pages[part]

    def _take_idle(self, topic: str) -> PageConsumer | None:
        """Preferably one that last read this topic, since it still has the metadata."""

        def knows(reader: PageConsumer) -> bool:
            return any(reader.part(named)[0] == topic for named in reader.consumer.assignment())

        self._idle.sort(key=knows)
        return self._idle.pop() if self._idle else None

    async def poll(self, starts: Mapping[Part, int]) -> dict[Part, Page]:
        """Wait a moment for any of the partitions to grow. For one caller at a time."""
        self._poller = self._poller or await self._start(POLL_SECONDS)
        self._poller.assign(set(starts))
        return await self._poller.read(starts, POLL_SECONDS)

    async def close(self) -> None:
        await asyncio.gather(*(one.stop() for one in self._started), return_exceptions=True)
