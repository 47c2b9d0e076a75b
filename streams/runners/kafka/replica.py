"""A local copy of one partition of a Kafka topic, less doubles and what was erased."""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import BaseModel

from ....schemas.record import Erasure, Versioned
from ....schemas.topics import Key, Position
from ...log.contract import Entry
from ...log.kafka.log import KafkaLog
from ...log.kafka.pages import Page, Part
from ...log.references import resolved
from ...log.sqlite import SqliteLog
from ..driver import keys_naming


class Header(Versioned):
    """As much of a record as copying needs."""

    source: Position
    owner: str
    erasure: Erasure | None = None
    erased: bool = False


class Marker(NamedTuple):
    entry: Entry
    owner: str
    erasure: Erasure


class Checkpoint(BaseModel):
    """What a replica knows besides its entries. Both are stored in one transaction."""

    next: int = 0
    last: tuple[int, str | None] | None = None
    """The offset and key of the last entry seen, by which another log's topic is told apart."""
    answered: int = -1
    """The highest source offset seen. An answer to that or an earlier one is a double."""
    origins: dict[str, int] = {}
    """For each partition of the input topics, the highest offset seen in a key."""
    unrolled: tuple[float, float] | None = None
    """The times of the first and last tombstones that may still be in the active segment."""


def key_of(entry: Entry) -> Key | None:
    """None for a key that memweir did not make from a submission."""
    parts = (entry.key or "").split("/")
    return Key(*parts) if len(parts) == 4 and parts[1].rpartition(".")[2].isdecimal() else None


class Replica:
    """Every reader of a partition ends with the same replica, whenever it reads.

    This class folds a topic of the chain after `events`. After an error, make a new object.
    """

    resolves = True
    """Whether the values that it keeps are made whole from the records that they refer to."""

    def __init__(self, log: KafkaLog, local: SqliteLog, part: Part, values: bool = True) -> None:
        self.log, self.local, self.part, self._values = log, local, part, values
        self._note = f"bookmark/{part[0]}/{part[1]}"
        self.checkpoint = Checkpoint.model_validate_json(local.note(self._note) or "{}")
        self._unscrubbed = False

    def matches(self) -> bool:
        """Whether the partition is still the one that was copied."""
        if self.checkpoint.last is None:
            return True
        offset, key = self.checkpoint.last
        page = self.log.page(self.part, offset)
        there = [entry.key for entry in page.entries[:1] if entry.position.offset == offset]
        return page.end >= self.checkpoint.next and there in ([], [key])

    def catch_up(self, end: int) -> None:
        while self.checkpoint.next < end:
            page = self.log.page(self.part, self.checkpoint.next)
            if page.next == self.checkpoint.next:
                return
            self.take(page)

    def take(self, page: Page) -> None:
        """Fold a page that leaves no gap after what has been folded. It may overlap."""
        new = [entry for entry in page.entries if entry.position.offset >= self.checkpoint.next]
        whole = resolved(self.log, new) if self._values and self.resolves else new
        self._store(page._replace(entries=whole))

    def _store(self, page: Page) -> None:
        mark = self.checkpoint
        if page.next <= mark.next:
            return
        with self.local.transaction():
            for entry in page.entries:
                if entry.position.offset >= mark.next:
                    mark.last = entry.position.offset, entry.key
                    self._fold(entry)
            mark.next = page.next
            self.local.advance(Position(*self.part, page.next))
            self._save()
        if self._unscrubbed:
            self.local.scrub()
            self._unscrubbed = False

    def _save(self) -> None:
        self.local.set_note(self._note, self.checkpoint.model_dump_json())

    def _fold(self, entry: Entry) -> None:
        if not (entry.value and key_of(entry)):
            return
        header = Header.decode(entry.value)
        if header.source.offset <= self.checkpoint.answered:
            self._discard(entry)
            return
        self.checkpoint.answered = header.source.offset
        if header.erasure:
            # The marker is not stored yet, so these are the entries before it.
            erased = keys_naming(self.local, self.part[0], header.owner, header.erasure)
            self._erase(Marker(entry, header.owner, header.erasure), erased)
        self._keep(entry)

    def _keep(self, entry: Entry) -> None:
        self.local.copy([entry if self._values else entry._replace(value=None)])

    def _discard(self, entry: Entry) -> None:
        """Called for an entry that is not kept."""

    def _erase(self, marker: Marker, erased: Mapping[Position, str]) -> None:
        self.local.delete(erased)
        self._unscrubbed = self._values
