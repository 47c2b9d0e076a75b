"""The erasure register: a file outside the data directory that tells a restore what was erased.

A log gets one with its first backup, and a log restored from that backup writes to the same one.
Each line is an erase marker, or the Kafka topics that a backup was restored into: their erasures
can come from any machine, so a restore has to ask the broker.
"""

import json
import logging
import os
import threading
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import TypeAdapter, ValidationError

from ..schemas.base import Model
from ..schemas.reports import ErasureMarker
from ..schemas.settings import KafkaSettings
from ..schemas.topics import DECISIONS
from ..streams.log.contract import Entry
from ..streams.log.sqlite import SqliteLog
from . import audit

_NOTE = "registers"

_log = logging.getLogger(__name__)


class KafkaPlace(Model):
    """Where a log on Kafka is."""

    bootstrap: str
    prefix: str
    last: dict[int, tuple[int, str]]
    """An offset and its key for each partition of `decisions`, which no other log has."""

    @classmethod
    def of(cls, settings: KafkaSettings, entries: Iterable[Entry]) -> Self:
        last = {one.position.partition: (one.position.offset, one.key or "") for one in entries}
        return cls(bootstrap=settings.bootstrap or "", prefix=settings.prefix, last=last)


class Contents(NamedTuple):
    markers: list[ErasureMarker]
    places: list[KafkaPlace]
    whole: bool
    """False if the file is missing, or a line of it is damaged."""


def read(path: Path) -> Contents:
    try:
        lines = path.read_bytes().splitlines()
    except OSError:
        return Contents([], [], whole=False)
    found = Contents([], [], whole=True)
    parse = TypeAdapter[ErasureMarker | KafkaPlace](ErasureMarker | KafkaPlace).validate_json
    for line in filter(None, lines):
        try:
            entry = parse(line)
        except ValidationError:
            found = found._replace(whole=False)
        else:
            if isinstance(entry, KafkaPlace):
                found.places.append(entry)
            else:
                found.markers.append(entry)
    return found


def append(path: Path, entries: Iterable[ErasureMarker | KafkaPlace]) -> None:
    """A missing register is never made anew: it would pass for a whole one."""
    with open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb") as file:
        if lines := "".join(f"\n{one.model_dump_json(exclude_defaults=True)}" for one in entries):
            file.write(lines.encode())
            file.flush()
            os.fsync(file.fileno())


def _create() -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    path = (state / "memweir" / "erasures" / f"{uuid.uuid4().hex}.jsonl").absolute()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    return path


class Registrar:
    """Copies a journal's erase markers to its registers. How far each has got is in the journal."""

    def __init__(self, journal: SqliteLog) -> None:
        self._journal = journal
        self._lock = threading.RLock()
        self.problems: list[str] = []

    def _positions(self) -> dict[str, list[int]]:
        return json.loads(self._journal.note(_NOTE) or "{}")

    def adopt(self, path: Path) -> None:
        start = {str(path): [0] * self._journal.partitions}
        self._journal.set_note(_NOTE, json.dumps(start | self._positions()))

    def for_backup(self) -> Path | None:
        """A register that is up to date, made now if need be. None if none can be written."""
        with self._lock:
            if not (current := self.catch_up()):
                with suppress(OSError, RuntimeError):  # Without one, a restore asks the log itself.
                    self.adopt(_create())
                current = self.catch_up()
            return next(iter(current), None)

    def catch_up(self) -> list[Path]:
        """Returns the registers that now hold every marker."""
        with self._lock:
            before, current, problems = self._positions(), list[Path](), list[str]()
            positions = dict(before)
            for name, starts in before.items():
                ends = self._journal.ends(DECISIONS)
                try:
                    append(Path(name), audit.erasures(self._journal, dict(enumerate(starts))))
                except FileNotFoundError:
                    continue  # It was deleted, or is on another machine.
                except OSError as error:
                    problems.append(
                        f"Cannot write the erasure register {name}: {error.strerror}. Make it "
                        "writable or delete it, or a restore may bring erased data back."
                    )
                    _log.warning("%s", problems[-1])
                else:
                    positions[name] = [ends[part] for part in sorted(ends)]
                    current.append(Path(name))
            if positions != before:
                self._journal.set_note(_NOTE, json.dumps(positions))
            self.problems = problems
            return current
