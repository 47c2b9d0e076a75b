"""Creates the topics that are missing, and refuses those that would lose history."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from ...schemas import topics
from ...schemas.errors import IncompatibleError, InvalidInputError
from ...schemas.settings import KafkaSettings
from .kafka_topics import ALL, Config, faults, needs

InUse = Callable[[dict[str, int]], Awaitable[bool]]
"""Given topics and their partition counts, whether any has ever held a message."""


class Topics:
    def __init__(self, admin: AIOKafkaAdminClient, settings: KafkaSettings, days: int) -> None:
        self._admin, self._settings = admin, settings
        self._names = {topic: settings.prefix + topic for topic in ALL}
        self._needs = {topic: needs(topic, settings, days) for topic in ALL}

    async def prepare(self, in_use: InUse) -> tuple[int, dict[str, Config]]:
        """Return the log's partition count and each topic's settings."""
        counts = await self._counts()
        if len(counts) < len(ALL):
            await self._refuse_lost_history(counts, in_use)
            partitions = next(iter(counts.values()), self._settings.partitions)
            await self._create([topic for topic in ALL if topic not in counts], partitions)
            while len(counts := await self._counts()) < len(ALL):
                await asyncio.sleep(0.05)
        if len(set(counts.values())) > 1:
            listed = ", ".join(f"{self._names[topic]} {n}" for topic, n in counts.items())
            raise IncompatibleError(
                f"The topics differ in their partition counts ({listed}). A log's count never "
                "changes: delete a topic that is still empty, or restore a backup under a new "
                "kafka.prefix."
            )
        configs = await self._configs()
        found = [faults(self._names[t], self._needs[t], configs[t]) for t in ALL]
        if any(found):
            raise IncompatibleError("\n".join(fault for some in found for fault in some))
        return counts[topics.DECISIONS], configs

    async def _counts(self) -> dict[str, int]:
        # Asking for a topic by name would let the broker create it, with its own defaults.
        listed = {t["topic"]: len(t["partitions"]) for t in await self._admin.describe_topics()}
        return {topic: listed[name] for topic, name in self._names.items() if listed.get(name)}

    async def _refuse_lost_history(self, counts: dict[str, int], in_use: InUse) -> None:
        written = {t: n for t, n in counts.items() if t not in (topics.INBOX, topics.COMMANDS)}
        if not (written and await in_use(written)):
            return
        counts = await self._counts()  # Another process may have been creating them.
        if lost := [self._names[topic] for topic in topics.CHAIN if topic not in counts]:
            raise IncompatibleError(
                f"Part of this log is missing: {', '.join(lost)}. Restore a backup under a new "
                f"kafka.prefix, or delete every {self._settings.prefix}* topic to start afresh."
            )

    async def _create(self, missing: Sequence[str], partitions: int) -> None:
        brokers = len((await self._admin.describe_cluster())["brokers"])
        replicas = self._settings.replication or min(3, brokers)
        safety = {"min.insync.replicas": "2"} if replicas > 2 else {}
        wanted = [
            NewTopic(
                self._names[topic],
                partitions,
                replicas,
                topic_configs={k: str(n.value) for k, n in self._needs[topic].items()} | safety,
            )
            for topic in missing
        ]
        response: Any = await self._admin.create_topics(wanted)
        for name, code, *message in response.topic_errors:
            kind = errors.for_code(code)
            if kind is errors.TopicAuthorizationFailedError:
                raise kind(f"{name} is missing or hidden, and may not be created")
            if kind not in (errors.NoError, errors.TopicAlreadyExistsError):
                raise InvalidInputError(
                    f"Kafka would not create {name}: {message[0] if message else kind.__name__} "
                    "Check the kafka settings, or create the topics as `memweir topics` shows."
                )

    async def _configs(self) -> dict[str, Config]:
        asked = [ConfigResource(ConfigResourceType.TOPIC, name) for name in self._names.values()]
        while True:
            responses: list[Any] = await self._admin.describe_configs(asked)
            found: dict[str, Config] = {}
            for code, _, _, name, entries in responses[0].resources:
                kind = errors.for_code(code)
                if kind is errors.NoError:
                    found[name] = {entry[0]: entry[1] for entry in entries}
                elif not kind.retriable:
                    raise kind(name)
            if len(found) == len(ALL):
                return {topic: found[name] for topic, name in self._names.items()}
            await asyncio.sleep(0.05)
