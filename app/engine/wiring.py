"""Choose the extractor and the log that the settings ask for."""

from pathlib import Path
from typing import Any

from ...language.extract.contract import Extractor
from ...language.extract.local import LocalExtractor
from ...language.model.encoder import load_encoder
from ...schemas.errors import UnavailableError
from ...schemas.settings import Settings
from ...streams.log.sqlite import SqliteLog
from ...streams.runners.contract import Pipeline
from ...streams.runners.embedded import EmbeddedPipeline
from ..extras import needs_extra

LOG_FILE = "log.sqlite"
PROJECTIONS = "projections"
_KAFKA_COPIES = "kafka"


def build_local_extractor(settings: Settings) -> LocalExtractor:
    """No model is loaded until there is text to read."""
    return LocalExtractor(load_encoder(settings.embedder))


def build_extractor(settings: Settings) -> Extractor[Any]:
    local = build_local_extractor(settings)
    if settings.extractor.base_url is None:
        return local
    from ...language.llm.extractor import LlmExtractor

    return LlmExtractor(local, settings.extractor)


def build_pipeline(directory: Path, settings: Settings) -> Pipeline:
    if settings.kafka.bootstrap is None:
        _require_log(directory)
        extractor = build_extractor(settings)
        return EmbeddedPipeline(SqliteLog(directory / LOG_FILE), extractor, settings)
    with needs_extra("kafka"):
        from ...streams.runners.kafka.client import KafkaPipeline

    return KafkaPipeline(directory / _KAFKA_COPIES, settings)


def _require_log(directory: Path) -> None:
    """A new, empty log would pass for an empty memory, and the stores would be rebuilt from it."""
    if (directory / LOG_FILE).exists() or not (directory / PROJECTIONS).exists():
        return
    if (directory / _KAFKA_COPIES).exists():
        raise UnavailableError(f"{directory} was used with Kafka. Name the broker, as --kafka.")
    raise UnavailableError(
        f"{directory} has stores, but its {LOG_FILE} is missing. Put it back, or restore a backup "
        "with `memweir restore`. To start afresh, delete the directory."
    )
