"""Keeps a client's journal filled from `decisions` and `dead-letter`."""

import logging
import threading
import time
from collections.abc import Mapping

from ....schemas.errors import IncompatibleError, MemweirError
from ....schemas.ids import NOBODY
from ....schemas.record import DeadLetter, Record
from ....schemas.topics import DEAD_LETTER, DECISIONS, Position
from ...log.contract import Entry
from ...log.kafka.log import KafkaLog
from ...log.kafka.pages import Part
from ...log.sqlite import SqliteLog
from ..contract import Listener
from .replica import Marker, Replica, key_of
from .subset import SharedReplica

_DISMISSED = "dismissed"

_log = logging.getLogger(__name__)


def _erased_note(owner: str, event: str | None) -> str:
    return f"erased/{owner}/{event or ''}"


class DecisionsReplica(Replica):
    def _erase(self, marker: Marker, erased: Mapping[Position, str]) -> None:
        super()._erase(marker, erased)
        tag = marker.erasure.event
        when = Record.decode(marker.entry.value or b"").received_at
        self.local.delete(
            entry.position
            for entry in list(self.local.owned(DEAD_LETTER, marker.owner, tag))
            if DeadLetter.decode(entry.value or b"").received_at <= when
        )
        # Two topics have no order between them, so an erased letter may be yet to come.
        self.local.set_note(_erased_note(marker.owner, tag), str(when.timestamp()))


class DeadLetterReplica(Replica):
    """A message with no value dismisses the letter with its key, and any later double of it."""

    def _fold(self, entry: Entry) -> None:
        if not (key := key_of(entry)):
            return
        submission = f"{key.owner}/{key.origin}"
        held = self.local.keys(DEAD_LETTER, submission)
        if not entry.value:
            self.local.delete(held)
            self._keep(entry._replace(position=entry.position._replace(topic=_DISMISSED)))
            return
        if held or self.local.keys(_DISMISSED, submission):
            return
        received = DeadLetter.decode(entry.value).received_at.timestamp()
        notes = (self.local.note(_erased_note(key.owner, tag)) for tag in (None, key.event))
        if not any(note and received <= float(note) for note in notes):
            self._keep(entry)


class UnfiledLetterReplica(DeadLetterReplica):
    """Only the letters that are filed under nobody. Any user's erasure has to search them."""

    def _fold(self, entry: Entry) -> None:
        if (key := key_of(entry)) and key.owner == NOBODY:
            super()._fold(entry)


class Follower:
    def __init__(
        self,
        log: KafkaLog,
        journal: SqliteLog,
        letter_seconds: float,
        served: frozenset[int],
        shared: SqliteLog | None,
    ) -> None:
        """`shared` takes the shared tier of the partitions that are not `served`."""
        self._served, self._shared = served, shared
        self._log, self._journal, self._letter_seconds = log, journal, letter_seconds
        self._replicas = self._open()
        self._expired_at = 0.0
        self._thread: threading.Thread | None = None
        self._stopping = threading.Event()
        self.changed = threading.Condition()
        self.told: dict[Part, int] = {}
        """The listener knows all that the journal holds below these offsets."""
        self.trouble: MemweirError | None = None

    def _open(self) -> dict[Part, Replica]:
        log, journal = self._log, self._journal
        replicas: list[Replica] = []
        for number in range(log.partitions):
            if self._shared and number not in self._served:
                replicas.append(SharedReplica(log, self._shared, (DECISIONS, number)))
            else:
                replicas.append(DecisionsReplica(log, journal, (DECISIONS, number)))
                replicas.append(DeadLetterReplica(log, journal, (DEAD_LETTER, number)))
        if 0 not in self._served:
            replicas.append(UnfiledLetterReplica(log, journal, (DEAD_LETTER, 0)))
        known = journal.note("partitions")
        if (known and int(known) != log.partitions) or not all(
            replica.matches() for replica in replicas if replica.part[0] == DECISIONS
        ):
            raise IncompatibleError(
                f"{journal.path.parent} holds a copy of other topics than {log.settings.prefix}* "
                f"at {log.settings.bootstrap}. Check the kafka settings, or use another data "
                "directory. If those topics were deleted on purpose, delete this directory too."
            )
        journal.set_note("partitions", str(log.partitions))
        for replica in replicas:
            if replica.part[0] == DEAD_LETTER and not replica.matches():
                raise IncompatibleError(
                    f"{log.settings.prefix}{DEAD_LETTER} is not the topic that was copied. Delete "
                    f"{journal.path.parent}: it is rebuilt from Kafka."
                )
        return {replica.part: replica for replica in replicas}

    def start(self, listener: Listener) -> None:
        """Catch up with the topics' present ends, then follow them in the background."""
        self._listener = listener
        for part, end in sorted(self._log.ends_of(self._replicas).items(), reverse=True):
            self._replicas[part].catch_up(end)
        self._tell()
        self._thread = threading.Thread(target=self._run, name="memweir-follower", daemon=True)
        self._thread.start()

    def _tell(self) -> None:
        positions = {part: replica.checkpoint.next for part, replica in self._replicas.items()}
        if expiring := time.time() - self._expired_at > 60:
            self._expired_at = time.time()
            for topic in (DEAD_LETTER, _DISMISSED):
                self._journal.expire(topic, self._expired_at - self._letter_seconds)
        if positions != self.told or expiring:
            self._listener({})
            with self.changed:
                self.told = positions
                self.changed.notify_all()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                if self.trouble:
                    self._replicas = self._open()
                    self._journal.scrub()
                else:
                    self._turn()
                self._tell()
                self.trouble = None
            except Exception as error:
                if not isinstance(error, MemweirError):
                    _log.exception("Following the decisions failed")
                    error = MemweirError(f"Projecting failed with {type(error).__name__}: {error}.")
                self.trouble = error
                self._stopping.wait(1)

    def _turn(self) -> None:
        pages = self._log.poll(
            {part: replica.checkpoint.next for part, replica in self._replicas.items()}
        )
        for part, page in pages.items():
            replica = self._replicas[part]
            if page.end < replica.checkpoint.next:
                raise IncompatibleError(f"{part[0]} has become shorter than its local copy.")
            replica.take(page)

    def stop(self) -> None:
        """Wake whoever waits. The thread ends once the log is closed."""
        self._stopping.set()
        with self.changed:
            self.changed.notify_all()

    def join(self) -> None:
        if self._thread:
            self._thread.join()
