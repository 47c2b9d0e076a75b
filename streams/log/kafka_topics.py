"""The settings that each topic needs, and the ACLs of each role. No I/O."""

from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from ...schemas import topics
from ...schemas.settings import KafkaSettings

PROGRESS = "progress"
"""Where workers say how far each stage has read, and what holds it up. It holds no user's words."""
ALL = (topics.INBOX, topics.COMMANDS, *topics.PERMANENT, topics.DEAD_LETTER, PROGRESS)

MESSAGE_BYTES = 8 * 1024**2
RECORD_BYTES = MESSAGE_BYTES - 4096
"""The largest value. The rest is for the key and Kafka's framing."""

CLEANER_MARGIN = timedelta(minutes=1)
"""For a worker's sweep, the broker's `log.cleaner.backoff.ms` (15 s by default) and the rewrite."""
RETENTION_MARGIN = timedelta(minutes=10)
"""For the broker's `log.retention.check.interval.ms` (5 minutes by default) and file deletion."""

_HOUR, _DAY = 3_600_000, 86_400_000
_FOR_EVER = 365_000 * _DAY

Config = Mapping[str, str]


class Need(NamedTuple):
    """A topic setting: the value it is created with, and how an existing topic may differ."""

    value: int | str
    test: str = "any"
    """One of `any`, `equal`, `at least` and `at most`."""
    otherwise: str = ""

    def met_by(self, actual: str) -> bool:
        if self.test == "at least":
            return int(actual) >= int(self.value)
        if self.test == "at most":
            return int(actual) <= int(self.value)
        return self.test == "any" or actual == str(self.value)


def needs(topic: str, settings: KafkaSettings, dead_letter_days: int) -> dict[str, Need]:
    common = {
        "message.timestamp.type": Need(
            "LogAppendTime", "equal", "arrival, expiry and compaction would go by senders' clocks"
        ),
        "max.message.bytes": Need(MESSAGE_BYTES, "at least", "a large record would be refused"),
    }
    if topic in topics.EXPIRING:
        days = dead_letter_days if topic == topics.DEAD_LETTER else settings.inbox_days
        return common | {
            "cleanup.policy": Need("delete", "equal", "messages that share a key would be lost"),
            "retention.ms": Need(days * _DAY),
            "segment.ms": Need(6 * _HOUR),
        }
    common["cleanup.policy"] = Need(
        "compact", "equal", "history would expire, or erasure could not remove it"
    )
    if topic == PROGRESS:
        return common | {"segment.ms": Need(_HOUR // 6), "delete.retention.ms": Need(_HOUR)}
    lag, late = settings.erase_within_seconds * 1000, "erased bytes would outlast the stated time"
    return common | {
        "max.compaction.lag.ms": Need(lag, "at most", late),
        "segment.ms": Need(lag // 2, "at most", late),
        "file.delete.delay.ms": Need(1000),
        "delete.retention.ms": Need(
            settings.inbox_days * _DAY, "at least", "a late double could revive an erased event"
        ),
    }


def faults(name: str, wanted: Mapping[str, Need], actual: Config) -> list[str]:
    """What is wrong with an existing topic, each with the command that mends it."""
    return [
        f"{name} has {setting}={actual[setting]}, so {need.otherwise}. Fix it with: "
        f"kafka-configs.sh --bootstrap-server HOST:PORT --alter --topic {name} "
        f"--add-config {setting}={need.value}"
        for setting, need in wanted.items()
        if setting in actual and not need.met_by(actual[setting])
    ]


def roll_seconds(config: Config) -> float:
    """How long after a write the next one is sure to start a new segment."""
    return min(int(config["segment.ms"]), int(config["max.compaction.lag.ms"])) / 1000


def erased_within(config: Config) -> timedelta:
    """How long a topic with these settings may keep an erased user's bytes."""
    if config["cleanup.policy"] == "compact":
        lag = max(int(config["max.compaction.lag.ms"]) / 1000, 2 * roll_seconds(config))
        delay = int(config.get("file.delete.delay.ms", 0)) // 1000
        return timedelta(seconds=lag + delay) + CLEANER_MARGIN
    kept = int(config["retention.ms"]) + int(config["segment.ms"])
    if int(config["retention.ms"]) < 0:
        kept = _FOR_EVER
    return timedelta(milliseconds=min(kept, _FOR_EVER)) + RETENTION_MARGIN


def group(settings: KafkaSettings) -> str:
    """The workers' consumer group."""
    return f"{settings.prefix}workers"


class Grant(NamedTuple):
    role: str
    operations: tuple[str, ...]
    resource: str
    name: str
    prefixed: bool = False


def grants(settings: KafkaSettings) -> list[Grant]:
    """The least that each role needs. Create can be left out once the topics exist."""
    prefix = settings.prefix
    return [
        Grant("producer", ("Write",), "topic", prefix + topics.INBOX),
        Grant("reviewer", ("Read",), "topic", prefix + topics.PENDING),
        Grant("reviewer", ("Write",), "topic", prefix + topics.COMMANDS),
        Grant("reviewer", ("Read",), "group", f"{prefix}reviewers"),
        Grant("client", ("Read", "DescribeConfigs", "Create"), "topic", prefix, True),
        Grant("client", ("Write",), "topic", prefix + topics.INBOX),
        Grant("client", ("Write",), "topic", prefix + topics.COMMANDS),
        Grant("client", ("Write",), "topic", prefix + topics.DEAD_LETTER),
        Grant("worker", ("Read", "Write", "DescribeConfigs", "Create"), "topic", prefix, True),
        Grant("worker", ("Read",), "group", group(settings)),
    ]
