"""A task is one stage's work on one partition, or for intake on the whole inbox."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import DatabaseError
from typing import Any, Protocol, TypeVar

from .....language.extract.contract import Extractor
from .....schemas.errors import UnavailableError
from .....schemas.settings import Settings
from ....log.kafka.log import KafkaLog
from ....log.kafka.pages import Part
from ....log.sqlite import SqliteLog
from ..progress import Progress
from ..replica import Replica
from .handoff import Handoff
from .input_queue import InputQueue

BATCH = 256

Replicas = TypeVar("Replicas", bound=Sequence[Replica])


@dataclass(frozen=True)
class WorkerContext:
    """What a worker's tasks share."""

    settings: Settings
    log: KafkaLog
    progress: Progress
    folder: Path
    extractor: Extractor[Any] | None
    handoff: Handoff = field(default_factory=Handoff)

    def file(self, part: Part) -> Path:
        """The local replicas of the task that reads this partition."""
        return self.folder / f"{part[0]}-{part[1]}.sqlite"

    def discard(self, part: Part) -> None:
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.file(part)}{suffix}").unlink(missing_ok=True)

    def open(self, part: Part, build: Callable[[SqliteLog], Replicas]) -> Replicas:
        """Build replicas on the task's file, or on a new one if it is damaged or of another log."""
        local = None
        try:
            local = self._local(part)
            local.scrub()  # An erasure may have been cut short.
            replicas = build(local)
            if all(replica.matches() for replica in replicas):
                return replicas
        except UnavailableError as error:
            if not isinstance(error.__cause__, DatabaseError):
                if local:
                    local.close()
                raise
        if local:
            local.close()
        self.discard(part)
        return build(self._local(part))

    def _local(self, part: Part) -> SqliteLog:
        return SqliteLog(self.file(part), self.log.partitions, durable=False)


class PartitionTask(Protocol):
    """After any error a task is closed, and a new one starts from what the log holds."""

    queues: Sequence[InputQueue]
    watched: Sequence[Part]
    """The partitions whose ends `sweep` needs."""
    blocked: bool = False
    """Whether it waits for another task, and so wants another turn soon."""

    def turn(self) -> bool:
        """Answer the next entries, and say whether there were any."""
        ...

    def sweep(self, ends: Mapping[Part, int]) -> None:
        """Called first, then every second: notice others' writes, and carry erasures on."""
        ...

    def close(self) -> None: ...
