"""Restore a backup into a new data directory, or into new Kafka topics."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ..replay import backup, register
from ..schemas import topics
from ..schemas.errors import ConflictError, InvalidInputError, UnavailableError, explain
from ..schemas.reports import ErasureMarker
from ..schemas.settings import Settings
from ..streams.log.sqlite import SqliteLog
from .client.client import Memweir
from .engine.wiring import LOG_FILE
from .extras import needs_extra
from .ipc.owner import take_lock
from .later_erasures import search


def restore(
    file: Path,
    directory: Path,
    settings: Settings,
    erasures: Path | None = None,
    *,
    no_later_erasures: bool = False,
) -> tuple[int, int]:
    """Returns how many records were restored, and how many later erasures were applied.

    Erasures that are found are always applied. `erasures` and `no_later_erasures` vouch for the
    places that cannot be searched.
    """
    given = _markers(erasures) if erasures else []
    source, latest = backup.check(file)
    found = search(source, settings)
    if found.doubts and not (erasures or no_later_erasures):
        raise ConflictError(
            f"Cannot tell what was erased after {file} was made. {' '.join(found.doubts)} Nothing "
            "was restored. Give the output of `memweir erasures` on the latest log as --erasures "
            "FILE, or say that there are none with --no-later-erasures."
        )
    missed = backup.missed([*given, *found.markers], latest)
    shared = Path(source.register_file) if source and source.register_file else None
    if settings.kafka.bootstrap:
        count = _into_kafka(file, settings, missed, shared)
    else:
        count = _into_directory(file, directory, missed, shared)
        with Memweir(directory, config=settings) as client:
            client.wait()
    return count, len(missed)


def _markers(path: Path) -> list[ErasureMarker]:
    try:
        return TypeAdapter(list[ErasureMarker]).validate_json(path.read_bytes())
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        cause = f"{path} is not the output of `memweir erasures`: {explain(error)}"
        raise InvalidInputError(cause) from None


def _into_directory(
    file: Path, directory: Path, erasures: Sequence[ErasureMarker], shared: Path | None
) -> int:
    lock = take_lock(directory)
    if lock is None:
        raise ConflictError(f"{directory} is in use. Restore into a new directory.")
    try:
        # One transaction: an interrupted restore leaves the log empty.
        with closing(SqliteLog(directory / LOG_FILE)) as log, log.transaction():
            if shared:
                register.Registrar(log).adopt(shared)
            return backup.restore(file, log, erasures)
    finally:
        lock.release()


def _into_kafka(
    file: Path, settings: Settings, erasures: Sequence[ErasureMarker], shared: Path | None
) -> int:
    with needs_extra("kafka"):
        from ..streams.log.kafka.log import KafkaLog
        from ..streams.runners.kafka.client import has_workers

    with closing(KafkaLog(settings.kafka, settings.limits.dead_letter_days)) as log:
        if has_workers(log):
            raise ConflictError("Workers are running on these topics. Stop them, then restore.")
        count = backup.restore(file, log, erasures)
        ends = [(part, end) for part, end in log.ends(topics.DECISIONS).items() if end]
        last = [one for part, end in ends for one in log.read(topics.DECISIONS, part, end - 1, 1)]
    try:
        if shared:
            register.append(shared, [register.KafkaPlace.of(settings.kafka, last)])
    except FileNotFoundError:
        pass  # No later restore can rely on it.
    except OSError as error:
        raise UnavailableError(
            f"Restored, but cannot write the erasure register {shared}: {error.strerror}. Delete "
            "it, or a later restore will miss what is erased on these topics."
        ) from error
    return count
