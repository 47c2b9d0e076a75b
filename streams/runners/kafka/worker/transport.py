"""Faust's Kafka driver, changed in three ways that its settings do not offer.

It reads from where each stage stands, which the stage knows from its own output. It delivers a
page as one message, so an agent can tell a compacted offset from a dropped one. And it commits how
far each stage has answered, for operators' tools: no worker reads those offsets back.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, errors
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from ....log.kafka.pages import CONSUMER_OPTIONS, Page, PageConsumer, Part

FETCH_SECONDS = 0.25
COMMIT_SECONDS = 1.0


class Delivery(NamedTuple):
    """The value of the message that an agent gets."""

    part: Part
    start: int
    page: Page
    taken: asyncio.Event
    """The agent sets it, so that the next fetch is asked for from the right offset."""


class Source(NamedTuple):
    """What the driver needs of its worker."""

    options: dict[str, Any]
    """aiokafka's keywords for the connection and the group."""
    prefix: str
    wanted: Callable[[], dict[Part, int]]
    """The next offset of each partition whose queue has room."""
    answered: Callable[[Part], int]


class ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = driver.logger
    source: Source

    async def on_start(self) -> None:
        options = self.source.options | CONSUMER_OPTIONS
        self._consumer = AIOKafkaConsumer(**options, fetch_max_wait_ms=int(1000 * FETCH_SECONDS))
        self._pages = PageConsumer(self._consumer, self.source.prefix)
        self._own: set[Part] = set()
        self._committed: dict[Part, int] = {}
        self._committing: asyncio.Task[None] | None = None
        self._commit_at = 0.0
        self._sent: list[Delivery] = []
        await self._consumer.start()

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self._own = set()
        self._pages.pause()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        self._pages.pause()
        self._own, self._committed = set(map(self._pages.part, assigned)), {}
        await super().on_partitions_assigned(assigned, generation_id)

    async def getmany(self, active_partitions: set[TP] | None, timeout: float) -> Any:
        """Runs on the app's loop. A page that Faust dropped in a rebalance is fetched again."""
        with suppress(TimeoutError):
            async with asyncio.timeout(FETCH_SECONDS):
                for delivery in self._sent:
                    await delivery.taken.wait()
        starts = self.source.wanted()
        pages: dict[Part, Page] = await self.call_thread(self._fetch, starts)
        self._sent = [Delivery(p, starts[p], page, asyncio.Event()) for p, page in pages.items()]
        return {TP(*self._pages.named(one.part)): [one] for one in self._sent}

    async def _fetch(self, wanted: dict[Part, int]) -> dict[Part, Page]:
        if time.monotonic() >= self._commit_at and (
            not self._committing or self._committing.done()
        ):
            self._commit_at = time.monotonic() + COMMIT_SECONDS
            self._committing = asyncio.create_task(self._commit_answered())
        if starts := {part: start for part, start in wanted.items() if part in self._own}:
            return await self._pages.read(starts, FETCH_SECONDS)
        await asyncio.sleep(FETCH_SECONDS / 5)
        return {}

    async def _commit_answered(self) -> None:
        committed = self._committed
        offsets = {part: self.source.answered(part) for part in self._own}
        if moved := {part: at for part, at in offsets.items() if committed.get(part) != at}:
            with suppress(errors.KafkaError):  # The group is rebalancing. The next try follows.
                await self._pages.consumer.commit({self._pages.named(p): moved[p] for p in moved})
                committed |= moved

    async def on_thread_stop(self) -> None:
        if self._consumer:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._commit_answered(), COMMIT_SECONDS)
        await super().on_thread_stop()


class Consumer(driver.Consumer):
    logger = driver.logger

    def _new_consumer_thread(self) -> ConsumerThread:
        thread = ConsumerThread(self, loop=self.loop, beacon=self.beacon)
        thread.source = getattr(self.transport, "source")  # noqa: B009
        return thread

    def _to_message(self, tp: TP, record: Any) -> ConsumerMessage:
        # Faust drops a message whose offset is lower than the last, so all have the same.
        generation = self.app.consumer_generation_id
        return ConsumerMessage(
            tp.topic, tp.partition, 0, 0.0, 0, None, None, record, None, tp=tp,
            serialized_key_size=0, serialized_value_size=0, generation_id=generation,
        )  # fmt: skip

    async def perform_seek(self) -> None:
        """Do not go back to the committed offsets after a rebalance."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Do not log slow partitions. The worker reports what holds a stage up."""


class Transport(driver.Transport):
    Consumer = Consumer
    source: Source
