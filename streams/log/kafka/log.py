"""The log on Kafka."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, RecordsToDelete

from ....schemas.errors import InvalidInputError, MemweirError, UnavailableError
from ....schemas.settings import KafkaSettings, LimitSettings
from ....schemas.topics import OUTCOMES, Position
from ..contract import Entry, Write
from .access import Loop, knock, retried, security
from .admin import Topics
from .pages import Page, Part
from .reader import Reader
from .topics import MESSAGE_BYTES, RECORD_BYTES, Config, group

BATCH_BYTES = 512 * 1024
_DELETE_MS = 5000
DEAD_LETTER_DAYS = LimitSettings().dead_letter_days


class Tombstone(NamedTuple):
    """A write that makes compaction remove the message with this key."""

    topic: str
    partition: int
    key: str
    value: None = None


class KafkaLog:
    """Safe across threads. Opening creates the topics that are missing, and checks them all.

    Each call ends within `timeout_seconds`. An append that fails may have stored the first part
    of each partition's writes, but never a later write without the earlier ones.
    """

    def __init__(
        self,
        settings: KafkaSettings,
        dead_letter_days: int = DEAD_LETTER_DAYS,
        *,
        create: bool = True,
    ) -> None:
        self.settings = settings
        self._security = security(settings)
        self.options = self._security | {
            "bootstrap_servers": settings.bootstrap,
            "client_id": "memweir",
            "request_timeout_ms": int(1000 * settings.timeout_seconds) + 1000,
        }
        """aiokafka's keywords for reaching the cluster."""
        self._loop, self._clients = Loop(settings), list[Any]()
        self._writer: _Writer | None = None
        self._writer_lock = threading.Lock()
        try:
            self.partitions, self.configs = self._loop.call(self._open(dead_letter_days, create))
        except BaseException:
            self.close()
            raise

    async def _open(self, dead_letter_days: int, create: bool) -> tuple[int, dict[str, Config]]:
        await knock(self.settings, self._security)
        self._admin = AIOKafkaAdminClient(**self.options)
        self._reader = Reader(self.options, self.settings.prefix)
        self._clients += self._reader, self._admin
        await self._admin.start()
        topics = Topics(self._admin, self.settings, dead_letter_days)
        return await topics.prepare(self._in_use, create)

    async def _in_use(self, counts: dict[str, int]) -> bool:
        parts = [(topic, number) for topic, count in counts.items() for number in range(count)]
        return any((await self._reader.ends(parts)).values())

    def append(self, writes: Sequence[Write | Tombstone]) -> list[Position]:
        for write in writes:
            if write.value and len(write.value) > RECORD_BYTES:
                raise InvalidInputError(
                    f"A message for {write.topic} has {len(write.value)} bytes, and the most that "
                    f"memweir writes to Kafka is {RECORD_BYTES}."
                )
        if not writes:
            return []
        with self._writer_lock:
            if self._loop.closed:
                raise UnavailableError("The connection to Kafka was closed.")
            if self._writer is None or self._writer.loop.closed:
                self._writer = _Writer(self.settings, self.options)
            writer = self._writer
        try:
            return writer.loop.call(writer.append(writes))
        except MemweirError:
            # An idempotent producer retries for ever, and would deliver long after we said no.
            writer.close()
            raise

    def read(self, topic: str, partition: int, start: int, limit: int) -> list[Entry]:
        page = self.page((topic, partition), start)
        while not page.entries and start < page.next < page.end:
            page = self.page((topic, partition), start := page.next)
        return page.entries[:limit]

    def ends(self, topic: str) -> dict[int, int]:
        found = self.ends_of(self.parts(topic))
        return {number: found[topic, number] for number in range(self.partitions)}

    def parts(self, *topics: str) -> list[Part]:
        return [(topic, number) for topic in topics for number in range(self.partitions)]

    def ends_of(self, parts: Iterable[Part]) -> dict[Part, int]:
        return self._loop.call(self._reader.ends(parts))

    def stable_ends_of(self, parts: Iterable[Part]) -> dict[Part, int]:
        """How far each partition can be read: up to its first open transaction."""
        return self._loop.call(self._reader.ends(parts, stable=True))

    def trim(self, starts: Mapping[Part, int]) -> None:
        """Delete every message before these offsets."""
        cuts = {
            TopicPartition(self.settings.prefix + topic, number): RecordsToDelete(start)
            for (topic, number), start in starts.items()
        }
        self._loop.call(retried(lambda: self._admin.delete_records(cuts, _DELETE_MS)))

    def starts_of(self, parts: Iterable[Part]) -> dict[Part, int]:
        """Each partition's first offset that has not expired."""
        return self._loop.call(self._reader.starts(parts))

    def page(self, part: Part, start: int) -> Page:
        """About a megabyte from `start` on, without waiting for more."""
        return self._loop.call(self._reader.page(part, start))

    def poll(self, starts: Mapping[Part, int]) -> dict[Part, Page]:
        """Pages of some of the partitions, after waiting up to a second for one to grow."""
        return self._loop.call(self._reader.poll(starts))

    def check_group(self) -> None:
        """Raise if the workers' group is denied or out of reach. Faust would wait in silence."""
        self._loop.call(retried(lambda: self._admin.find_coordinator(group(self.settings))))

    def close(self) -> None:
        self._loop.close(*self._clients)
        with self._writer_lock:
            if self._writer:
                self._writer.close()


class _Writer:
    """Producers with a loop of their own, so that they can be dropped with all they have queued."""

    def __init__(self, settings: KafkaSettings, options: dict[str, Any]) -> None:
        self.loop = Loop(settings)
        self._prefix, self._options = settings.prefix, options
        self._clients: list[Any] = []
        self._started: dict[str | None, asyncio.Task[AIOKafkaProducer]] = {}

    async def _producer(self, topic: str) -> AIOKafkaProducer:
        """Outcomes are verbose JSON, and every Kafka client reads gzip."""
        codec = "gzip" if topic in OUTCOMES else None
        if codec not in self._started:
            self._started[codec] = asyncio.create_task(self._start(codec))
        return await asyncio.shield(self._started[codec])

    async def _start(self, codec: str | None) -> AIOKafkaProducer:
        producer = AIOKafkaProducer(
            **self._options,
            enable_idempotence=True,
            compression_type=codec,
            max_batch_size=BATCH_BYTES,
            max_request_size=MESSAGE_BYTES,
        )
        self._clients.append(producer.client)
        await producer.start()
        return producer

    async def append(self, writes: Sequence[Write | Tombstone]) -> list[Position]:
        runs: dict[Part, list[Write | Tombstone]] = defaultdict(list)
        for write in writes:
            runs[write[:2]].append(write)
        sent = await asyncio.gather(*map(self._send, runs.values()))
        offsets = dict(zip(runs, map(iter, sent), strict=True))
        return [Position(*write[:2], next(offsets[write[:2]])) for write in writes]

    async def _send(self, run: list[Write | Tombstone]) -> list[int]:
        """One batch at a time, so that none can land when the one before it failed."""
        name, partition = self._prefix + run[0].topic, run[0].partition
        producer = await self._producer(run[0].topic)
        offsets: list[int] = []
        while len(offsets) < len(run):
            batch = producer.create_batch()
            for number in range(len(offsets), len(run)):
                _, _, key, value = run[number]
                if batch.append(timestamp=None, key=key.encode(), value=value) is None:
                    break
            count = batch.record_count()
            stored = await (await producer.send_batch(batch, name, partition=partition))
            offsets += range(stored.offset, stored.offset + count)
        return offsets

    def close(self) -> None:
        self.loop.close(*self._clients)
