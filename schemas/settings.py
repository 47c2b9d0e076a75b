"""Settings, by section. `app.config` reads them from a file and the environment."""

import re
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from .base import Input

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class ExtractorSettings(Input):
    """An OpenAI-compatible endpoint. With no `base_url`, the local extractor works alone."""

    base_url: str | None = None
    model: str | None = None
    api_key_env: str | None = None
    timeout_seconds: PositiveFloat = 60.0
    concurrency: PositiveInt = 4


class EmbedderSettings(Input):
    model: str = DEFAULT_ENCODER
    """The encoder that `replay --reembed` moves recall's vectors to. The gate keeps the default."""
    path: str | None = None
    """A folder that holds the default encoder's files, used instead of downloading them."""
    cache_dir: str | None = None


class PolicySettings(Input):
    file: str | None = None
    """A gate policy, put on the log the first time that it is seen."""


class KafkaSettings(Input):
    bootstrap: str | None = None
    prefix: str = Field(default="memweir.", pattern=r"^[A-Za-z0-9._-]{0,200}$")
    partitions: PositiveInt = 6
    """Used when the topics are created. A log's partition count never changes."""
    replication: PositiveInt | None = None
    """By default 3, or the number of brokers if that is smaller."""
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    sasl_username: str | None = None
    sasl_password_env: str | None = None
    ssl_ca_file: str | None = None
    ssl_cert_file: str | None = None
    ssl_key_file: str | None = None
    timeout_seconds: PositiveFloat = 30.0
    session_timeout_seconds: PositiveFloat = 30.0
    inbox_days: PositiveInt = 7
    erase_within_seconds: PositiveInt = 3600
    """The permanent topics' `max.compaction.lag.ms`."""


class GraphSettings(Input):
    engine: Literal["auto", "kuzu", "ladybug"] = "auto"


class RecallSettings(Input):
    session_idle_minutes: PositiveInt = 720
    episode_half_life_days: PositiveFloat = 90.0
    hemisphere: Literal["north", "south"] = "north"


class LimitSettings(Input):
    event_bytes: int = Field(default=512 * 1024, ge=1024, le=900_000)
    query_chars: PositiveInt = 32_000
    archive_bytes: PositiveInt = 8 * 1024**3
    cached_memories: PositiveInt = 50_000
    """How many claims each stage, and recall, keep in memory across users."""
    dead_letter_days: PositiveInt = 14


class ServerSettings(Input):
    host: str = "127.0.0.1"
    port: int = Field(default=8765, ge=0, le=65535)
    body_bytes: PositiveInt = 8 * 1024**2
    requests_per_minute: PositiveInt = 60_000
    """For each token."""
    partitions: str | None = None
    """On Kafka, those whose users the data directory holds: `all`, or a list such as `0-2,5`."""
    advertise: str | None = None
    """The URL at which other servers reach this one."""

    @field_validator("partitions", mode="before")
    @classmethod
    def _listed(cls, given: object) -> str | None:
        text, span = str(given).replace(" ", ""), "[0-9]{1,9}(-[0-9]{1,9})?"
        if given is not None and not re.fullmatch(f"all|{span}(,{span})*", text):
            raise ValueError('give "all", or numbers and ranges such as "0-2,5"')
        return None if given is None else text

    @field_validator("advertise")
    @classmethod
    def _address(cls, url: str | None) -> str | None:
        host = r"([A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])"
        if url is not None and not re.fullmatch(rf"https?://{host}(:[0-9]{{1,5}})?[\w./-]*", url):
            raise ValueError("give an address such as http://memweir-1:8765, with no login")
        return url


class Settings(Input):
    timezone: str = "UTC"
    """The zone of a time that gives no offset."""
    extractor: ExtractorSettings = ExtractorSettings()
    embedder: EmbedderSettings = EmbedderSettings()
    policy: PolicySettings = PolicySettings()
    kafka: KafkaSettings = KafkaSettings()
    graph: GraphSettings = GraphSettings()
    recall: RecallSettings = RecallSettings()
    limits: LimitSettings = LimitSettings()
    server: ServerSettings = ServerSettings()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("is not an IANA time zone, such as Asia/Shanghai") from None
        return name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
