"""Restore a backup into a new data directory, or into new Kafka topics."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ..replay import backup
from ..schemas.errors import ConflictError, InvalidInputError, explain
from ..schemas.reports import ErasureMarker
from ..schemas.settings import Settings
from ..streams.log.sqlite import SqliteLog
from .client import Memweir
from .directory import take_lock
from .wiring import LOG_FILE, needs_extra


def restore(
    file: Path, directory: Path, settings: Settings, erasures: Path | None = None
) -> tuple[int, int]:
    """Returns how many records were restored, and how many later erasures were applied."""
    missed = backup.missed(_markers(erasures) if erasures else [], backup.check(file))
    if settings.kafka.bootstrap:
        count = _into_kafka(file, settings, missed)
    else:
        count = _into_directory(file, directory, missed)
        with Memweir(directory, config=settings) as client:
            client.wait()
    return count - len(missed), len(missed)


def _markers(path: Path) -> list[ErasureMarker]:
    try:
        return TypeAdapter(list[ErasureMarker]).validate_json(path.read_bytes())
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        cause = f"{path} is not the output of `memweir erasures`: {explain(error)}"
        raise InvalidInputError(cause) from None


def _into_directory(file: Path, directory: Path, erasures: Sequence[ErasureMarker]) -> int:
    lock = take_lock(directory)
    if lock is None:
        raise ConflictError(f"{directory} is in use. Restore into a new directory.")
    try:
        # One transaction: an interrupted restore leaves the log empty.
        with closing(SqliteLog(directory / LOG_FILE)) as log, log.transaction():
            return backup.restore(file, log, erasures)
    finally:
        lock.release()


def _into_kafka(file: Path, settings: Settings, erasures: Sequence[ErasureMarker]) -> int:
    with needs_extra("kafka"):
        from ..streams.log.kafka import KafkaLog
        from ..streams.runners.kafka import has_workers

    with closing(KafkaLog(settings.kafka, settings.limits.dead_letter_days)) as log:
        if has_workers(log):
            raise ConflictError("Workers are running on these topics. Stop them, then restore.")
        return backup.restore(file, log, erasures)
