"""Replicas that also write tombstones for their partition's erased and doubled records.

What must be removed is part of the fold, so it survives a crash or a move to another worker. A key
joins the list when a marker or an earlier answer is read, and leaves it when its tombstone is.
"""

import time
from collections.abc import Mapping, Sequence

from .....schemas.topics import DECISIONS, Position
from ....log.contract import Entry, Write
from ....log.kafka.log import KafkaLog, Tombstone
from ....log.kafka.pages import Page, Part
from ....log.kafka.topics import NUDGE, roll_seconds
from ....log.sqlite import SqliteLog
from ...driver import keys_naming
from ..replica import Header, Marker, Replica, key_of

_PAGE = 5000


class CleaningReplica(Replica):
    """A replica of a partition that this worker writes, with the list of keys to delete there."""

    def __init__(self, log: KafkaLog, local: SqliteLog, part: Part, values: bool = False) -> None:
        super().__init__(log, local, part, values)
        self._to_delete = f"doomed {part[0]}"
        self._roll = roll_seconds(log.configs[part[0]])
        self.resolves = part[0] != DECISIONS  # They refer only to vectors, which decide ignores.
        self.dependents: list[DependentReplica] = []

    def append(self, answers: Sequence[tuple[Write, bytes]]) -> bool:
        """Write answers, then copy their whole values. False if others wrote in between."""
        positions, start = self.log.append([write for write, _ in answers]), self.checkpoint.next
        end = positions[-1].offset + 1
        if end - start != len(answers):
            self.catch_up(end)
            return False
        # The broker's clock decides when a segment rolls, so these have no time of ours.
        entries = [
            Entry(at, write.key, whole if self.resolves else write.value, 0.0)
            for at, (write, whole) in zip(positions, answers, strict=True)
        ]
        self._store(Page(entries, end, end))
        return True

    def has_answered(self, origin: Position) -> bool:
        """Whether a submission was answered here, even if the answer has been erased since."""
        source = f"{origin.topic}.{origin.partition}"
        return origin.offset <= self.checkpoint.origins.get(source, -1)

    def _fold(self, entry: Entry) -> None:
        self._track_tombstones(entry)
        if key := key_of(entry):
            source, _, offset = key.origin.rpartition(".")
            origins = self.checkpoint.origins
            origins[source] = max(int(offset), origins.get(source, -1))
        if entry.value is not None:
            self._fold_value(entry)
        elif key:
            for topic in (self._to_delete, self.part[0]):
                known = self.local.keys(topic, f"{key.owner}/{key.origin}")
                self.local.delete(at for at, text in known.items() if text == entry.key)

    def _fold_value(self, entry: Entry) -> None:
        super()._fold(entry)

    def _discard(self, entry: Entry) -> None:
        self._plan_deletion({entry.position: entry.key or ""}, -1)

    def _erase(self, marker: Marker, erased: Mapping[Position, str]) -> None:
        super()._erase(marker, erased)
        self._plan_deletion(erased, marker.entry.position.offset)
        for dependent in self.dependents:
            dependent.erase(marker)

    def _plan_deletion(self, keys: Mapping[Position, str], marker: int) -> None:
        self.local.copy(
            [
                Entry(at._replace(topic=self._to_delete), key, b"%d" % marker, 0.0)
                for at, key in keys.items()
            ]
        )

    def _track_tombstones(self, entry: Entry) -> None:
        """Track the tombstones that no later write has yet pushed out of the active segment."""
        times = self.checkpoint.unrolled
        if times and entry.timestamp > times[0] + self._roll:
            times = None if entry.timestamp > times[1] + self._roll else (times[1], times[1])
        if entry.value is None and entry.key != NUDGE:
            first, last = times or (entry.timestamp, entry.timestamp)
            times = min(first, entry.timestamp), max(last, entry.timestamp)
        self.checkpoint.unrolled = times

    @property
    def has_deletions(self) -> bool:
        return bool(self.local.read(self._to_delete, self.part[1], 0, 1))

    def write_tombstones(self, read_to: int) -> None:
        """Write the tombstones and the nudge that are due.

        The later stages have passed all before `read_to`. Until they have passed a marker, they
        must still find what it erases, or their answers would depend on when compaction ran.
        """
        start = 0
        while page := self.local.read(self._to_delete, self.part[1], start, _PAGE):
            start = page[-1].position.offset + 1
            self._delete([entry for entry in page if int(entry.value or b"") < read_to])
        if (times := self.checkpoint.unrolled) and time.time() > times[0] + self._roll:
            self._delete([Entry(Position(self._to_delete, self.part[1], -1), NUDGE, None, 0.0)])

    def _delete(self, entries: list[Entry]) -> None:
        if not entries:
            return
        positions = self.log.append([Tombstone(*self.part, entry.key or "") for entry in entries])
        written = self.log.read(*positions[-1], 1)
        with self.local.transaction():
            self.local.delete(entry.position for entry in entries)
            for entry in written:
                self._track_tombstones(entry)
            self._save()


class DependentReplica(CleaningReplica):
    """The keys of a topic whose entries stand only as long as a record of another topic does.

    `events` depends on `candidates`, and the outcome topics depend on `decisions`. That
    catches a displaced worker's write even when it lands after the marker that should erase it.
    The offset that `write_tombstones` takes is one of the parent's.
    """

    def __init__(self, parent: CleaningReplica, topic: str, *, one_each: bool) -> None:
        super().__init__(parent.log, parent.local, (topic, parent.part[1]))
        self._parent, self._one_each = parent, one_each
        parent.dependents.append(self)

    def follow(self, end: int) -> None:
        """Fold up to `end`. The parent must hold the record of every entry before it."""
        while self.checkpoint.next < end:
            page = self.log.page(self.part, self.checkpoint.next)
            if page.next == self.checkpoint.next:
                return
            entries = [entry for entry in page.entries if entry.position.offset < end]
            self.take(Page(entries, min(page.next, end), end))

    def _fold_value(self, entry: Entry) -> None:
        key = key_of(entry)
        submission = f"{key.owner}/{key.origin}" if key else None
        stands = submission and self._has_parent(submission)
        if not stands:
            # Its marker may be any of the parent's entries so far.
            last = self._parent.checkpoint.next - 1
            self._plan_deletion({entry.position: entry.key or ""}, last)
        elif self._one_each and self.local.keys(self.part[0], submission or ""):
            self._discard(entry)
        else:
            self._keep(entry)

    def _has_parent(self, submission: str) -> bool:
        """An erased event that was sent again has an answer, but must not stay itself."""
        answer = next(self.local.owned(self._parent.part[0], submission), None)
        value = answer.value if answer else None
        resent = value and b'"erased":' in value and Header.decode(value).erased
        return answer is not None and not resent

    def erase(self, marker: Marker) -> None:
        erased = keys_naming(self.local, self.part[0], marker.owner, marker.erasure)
        self.local.delete(erased)
        self._plan_deletion(erased, marker.entry.position.offset)
