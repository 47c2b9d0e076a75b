"""The settings that each topic needs, and the ACLs of each role. No I/O."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

from ....schemas import topics
from ....schemas.settings import KafkaSettings

PROGRESS = "progress"
"""Where workers say how far each stage has read, and what holds it up. It holds no user's words."""
ALL = (*topics.INPUTS, *topics.PERMANENT, topics.DEAD_LETTER, PROGRESS)

NUDGE = "nudge"
"""The key of a message with no value, written so that a quiet partition starts a new segment."""

MESSAGE_BYTES = 8 * 1024**2
RECORD_BYTES = MESSAGE_BYTES - 4096
"""The largest value. The rest is for the key and Kafka's framing."""

CLEANER_MARGIN = timedelta(minutes=1)
"""For a worker's sweep, the broker's `log.cleaner.backoff.ms` (15 s by default) and the rewrite."""
RETENTION_MARGIN = timedelta(minutes=10)
"""For the broker's `log.retention.check.interval.ms` (5 minutes by default) and file deletion."""

_HOUR, _DAY = 3_600_000, 86_400_000
_FOR_EVER = 365_000 * _DAY
_DEFAULTS = {
    "segment.ms": 7 * _DAY,
    "retention.ms": 7 * _DAY,
    "max.compaction.lag.ms": _FOR_EVER,
    "file.delete.delay.ms": 60_000,
}

ESSENTIAL = ("cleanup.policy", "message.timestamp.type", "max.message.bytes")
"""The other settings mostly decide how soon bytes go, and a hosted cluster may limit them."""
_LAXER = (_HOUR, 4 * _HOUR, 6 * _HOUR, _DAY, 7 * _DAY)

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
    lag, late = settings.erase_within_seconds * 1000, "erased bytes would outlast the stated time"
    if topic in topics.EXPIRING:
        days = dead_letter_days if topic == topics.DEAD_LETTER else settings.inbox_days
        return common | {
            "cleanup.policy": Need("delete", "equal", "messages that share a key would be lost"),
            "retention.ms": Need(days * _DAY),
            "segment.ms": Need(lag // 2 if topic in topics.INPUTS else 6 * _HOUR),
            "file.delete.delay.ms": Need(1000),
        }
    common["cleanup.policy"] = Need(
        "compact", "equal", "history would expire, or erasure could not remove it"
    )
    if topic == PROGRESS:
        return common | {"segment.ms": Need(_HOUR // 6), "delete.retention.ms": Need(_HOUR)}
    return common | {
        "max.compaction.lag.ms": Need(lag, "at most", late),
        "segment.ms": Need(lag // 2, "at most", late),
        "file.delete.delay.ms": Need(1000),
        "delete.retention.ms": Need(
            settings.inbox_days * _DAY, "at least", "a late double could revive an erased event"
        ),
    }


def choices(setting: str, value: str) -> list[str]:
    """The value that is wanted, then those to settle for if the cluster refuses it."""
    timed = setting in ("segment.ms", "max.compaction.lag.ms")
    return [value, *(str(laxer) for laxer in _LAXER if timed and laxer > int(value))]


def fault(name: str, setting: str, need: Need, actual: str) -> str:
    """What is wrong with an existing topic, and the command that mends it."""
    return (
        f"{name} has {setting}={actual}, so {need.otherwise}. Fix it with: "
        f"kafka-configs.sh --bootstrap-server HOST:PORT --alter --topic {name} "
        f"--add-config {setting}={need.value}"
    )


def _milliseconds(config: Config, setting: str) -> int:
    """A setting that the cluster does not show counts as Kafka's default."""
    value = int(config.get(setting, _DEFAULTS[setting]))
    return value if 0 <= value < _FOR_EVER else _FOR_EVER


def _bounded(milliseconds: float, margin: timedelta) -> timedelta | None:
    return timedelta(milliseconds=milliseconds) + margin if milliseconds < _FOR_EVER else None


def roll_seconds(config: Config) -> float:
    """How long after a write the next one is sure to start a new segment."""
    compacted = config.get("cleanup.policy") == "compact"
    lag = _milliseconds(config, "max.compaction.lag.ms") if compacted else _FOR_EVER
    return min(_milliseconds(config, "segment.ms"), lag) / 1000


def compacted_within(configs: Iterable[Config]) -> timedelta | None:
    """How long permanent topics with these settings may keep erased bytes. None for no limit."""
    kept = max(
        max(_milliseconds(config, "max.compaction.lag.ms"), 2000 * roll_seconds(config))
        + _milliseconds(config, "file.delete.delay.ms")
        for config in configs
    )
    return _bounded(kept, CLEANER_MARGIN)


def deleted_within(config: Config, trimmed: bool) -> timedelta | None:
    """The same for a topic that expires, and that workers may trim before then."""
    segment, retention = (_milliseconds(config, name) for name in ("segment.ms", "retention.ms"))
    return _bounded(segment + (min(segment, retention) if trimmed else retention), RETENTION_MARGIN)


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
    """The least that each role needs. Create can be left out once the topics exist.

    A server is a client too. Only one that forwards to others needs its own grant.
    """
    prefix = settings.prefix
    read = (*topics.CHAIN, topics.DEAD_LETTER, PROGRESS)
    written = (topics.INBOX, topics.OPERATIONS, topics.DEAD_LETTER)
    return [
        Grant("producer", ("Write",), "topic", prefix + topics.INBOX),
        Grant("reviewer", ("Read",), "topic", prefix + topics.PENDING),
        Grant("reviewer", ("Write",), "topic", prefix + topics.COMMANDS),
        Grant("reviewer", ("Read",), "group", f"{prefix}reviewers"),
        Grant("client", ("Describe", "DescribeConfigs", "Create"), "topic", prefix, True),
        *(Grant("client", ("Read",), "topic", prefix + topic) for topic in read),
        *(Grant("client", ("Write",), "topic", prefix + topic) for topic in written),
        Grant("server", ("Write",), "topic", prefix + PROGRESS),
        Grant("worker", ("Read", "Write", "DescribeConfigs", "Create"), "topic", prefix, True),
        *(Grant("worker", ("Delete",), "topic", prefix + topic) for topic in topics.INPUTS),
        Grant("worker", ("Read",), "group", group(settings)),
    ]
