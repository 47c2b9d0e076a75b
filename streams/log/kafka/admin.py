"""Creates the topics that are missing, and refuses those that would lose history."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from ....schemas import topics
from ....schemas.errors import IncompatibleError, InvalidInputError, NotFoundError
from ....schemas.settings import KafkaSettings
from .topics import ALL, ESSENTIAL, Config, choices, fault, needs

InUse = Callable[[dict[str, int]], Awaitable[bool]]
"""Given topics and their partition counts, whether any has ever held a message."""
Setting = tuple[str, str]

_REFUSED_SETTING = (
    errors.PolicyViolationError,
    errors.InvalidConfigurationError,
    errors.InvalidRequestError,
)


class Topics:
    def __init__(self, admin: AIOKafkaAdminClient, settings: KafkaSettings, days: int) -> None:
        self._admin, self._settings = admin, settings
        self._names = {topic: settings.prefix + topic for topic in ALL}
        self._needs = {topic: needs(topic, settings, days) for topic in ALL}

    async def prepare(self, in_use: InUse, create: bool) -> tuple[int, dict[str, Config]]:
        """Return the log's partition count and each topic's settings."""
        counts = await self._counts()
        if len(counts) < len(ALL):
            if not create:
                raise NotFoundError("Some of the topics do not exist.")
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
        await self._refuse_wrong_settings(configs)
        return counts[topics.DECISIONS], configs

    async def _counts(self) -> dict[str, int]:
        # Asking for a topic by name would let the broker create it, with its own defaults.
        listed = {t["topic"]: len(t["partitions"]) for t in await self._admin.describe_topics()}
        return {topic: listed[name] for topic, name in self._names.items() if listed.get(name)}

    async def _refuse_lost_history(self, counts: dict[str, int], in_use: InUse) -> None:
        written = {t: n for t, n in counts.items() if t not in topics.INPUTS}
        if not (written and await in_use(written)):
            return
        counts = await self._counts()  # Another process may have been creating them.
        if lost := [self._names[topic] for topic in topics.CHAIN if topic not in counts]:
            raise IncompatibleError(
                f"Part of this log is missing: {', '.join(lost)}. Restore a backup under a new "
                f"kafka.prefix, or delete every {self._settings.prefix}* topic to start afresh."
            )

    async def _refuse_wrong_settings(self, configs: dict[str, Config]) -> None:
        """A setting passes if the cluster would not allow the right one, unless it is essential."""
        unmet = [
            (topic, setting, need)
            for topic in ALL
            for setting, need in self._needs[topic].items()
            if setting in configs[topic] and not need.met_by(configs[topic][setting])
        ]
        optional = {(s, str(need.value)) for _, s, need in unmet if s not in ESSENTIAL}
        allowed = await self._allowed(optional)
        if found := [
            fault(self._names[topic], setting, need, configs[topic][setting])
            for topic, setting, need in unmet
            if setting in ESSENTIAL or (setting, str(need.value)) in allowed
        ]:
            raise IncompatibleError("\n".join(found))

    async def _replicas(self) -> int:
        brokers = len((await self._admin.describe_cluster())["brokers"])
        return self._settings.replication or min(3, brokers)

    async def _create(self, missing: Sequence[str], partitions: int) -> None:
        safety = {"min.insync.replicas": "2"} if await self._replicas() > 2 else {}
        wanted = {
            self._names[topic]: {k: str(n.value) for k, n in self._needs[topic].items()} | safety
            for topic in missing
        }
        failures = await self._ask_to_create(wanted, partitions)
        if refused := [name for name, (kind, _) in failures.items() if kind in _REFUSED_SETTING]:
            settled = await self._nearest_allowed({name: wanted[name] for name in refused})
            failures = {name: why for name, why in failures.items() if name not in refused}
            failures |= await self._ask_to_create(settled, partitions)
        for name, (kind, message) in failures.items():
            if kind is errors.TopicAuthorizationFailedError:
                raise kind(f"{name} is missing or hidden, and may not be created")
            if kind is not errors.TopicAlreadyExistsError:
                raise InvalidInputError(
                    f"Kafka would not create {name}: {message} "
                    "Check the kafka settings, or create the topics as `memweir topics` shows."
                )

    async def _nearest_allowed(self, wanted: Mapping[str, Config]) -> dict[str, Config]:
        """Each topic's settings, with those that the cluster refuses loosened or left out."""
        pairs = {pair for config in wanted.values() for pair in config.items()}
        allowed = await self._allowed({(k, v) for k, value in pairs for v in choices(k, value)})
        nearest = {
            (k, value): next((v for v in choices(k, value) if (k, v) in allowed), None)
            for k, value in pairs
        }
        return {
            name: {
                k: nearest[k, value] or value
                for k, value in config.items()
                if nearest[k, value] or k in ESSENTIAL
            }
            for name, config in wanted.items()
        }

    async def _allowed(self, pairs: set[Setting]) -> set[Setting]:
        """Those that the cluster would take for a new topic. None, if we may not create topics."""
        trials = {f"{self._settings.prefix}trial-{n}": pair for n, pair in enumerate(pairs)}
        configs = {name: dict([pair]) for name, pair in trials.items()}
        failures = await self._ask_to_create(configs, 1, validate_only=True) if trials else {}
        return {pair for name, pair in trials.items() if name not in failures}

    async def _ask_to_create(
        self, configs: Mapping[str, Config], partitions: int, validate_only: bool = False
    ) -> dict[str, tuple[type[errors.KafkaError], str]]:
        """Return the error and the broker's message for each topic that failed."""
        replicas = await self._replicas()
        new = [NewTopic(n, partitions, replicas, topic_configs=dict(c)) for n, c in configs.items()]
        response: Any = await self._admin.create_topics(new, validate_only=validate_only)
        return {
            name: (errors.for_code(code), str(said[0] if said else code))
            for name, code, *said in response.topic_errors
            if code
        }

    async def _configs(self) -> dict[str, Config]:
        asked = [ConfigResource(ConfigResourceType.TOPIC, name) for name in self._names.values()]
        while True:
            responses: list[Any] = await self._admin.describe_configs(asked)
            found: dict[str, Config] = {}
            for code, _, _, name, entries in responses[0].resources:
                kind = errors.for_code(code)
                if kind is errors.NoError:
                    found[name] = {entry[0]: entry[1] for entry in entries if entry[1]}
                elif not kind.retriable:
                    raise kind(name)
            if len(found) == len(ALL):
                return {topic: found[name] for topic, name in self._names.items()}
            await asyncio.sleep(0.05)
