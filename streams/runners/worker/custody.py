"""Copies of the partitions that a worker answers for: it removes their erased and doubled records.

What must be removed is part of the fold, so it survives a crash or a move to another worker. A key
is doomed when a marker or an earlier answer is seen, and forgotten when its tombstone is.
"""

import time
from collections.abc import Mapping, Sequence

from ....schemas.topics import Position
from ...log.contract import Entry, Write
from ...log.kafka import KafkaLog, Tombstone
from ...log.kafka_reader import Page, Part
from ...log.kafka_topics import NUDGE, roll_seconds
from ...log.sqlite import SqliteLog
from ..copy import Copy, Head, Marker, key_of
from ..driver import keys_naming

_PAGE = 5000


class Custody(Copy):
    def __init__(self, log: KafkaLog, local: SqliteLog, part: Part, values: bool = False) -> None:
        super().__init__(log, local, part, values)
        self._doomed = f"doomed {part[0]}"
        self._roll = roll_seconds(log.configs[part[0]])
        self.shadows: list[Shadow] = []

    def append(self, writes: Sequence[Write]) -> bool:
        """Store answers, and say whether they were the only writes since the last ones."""
        positions, start = self.log.append(writes), self.bookmark.next
        end = positions[-1].offset + 1
        if end - start != len(writes):
            self.catch_up(end)
            return False
        # The broker's clock decides when a segment rolls, so these have no time of ours.
        pairs = zip(positions, writes, strict=True)
        self.take(Page([Entry(at, w.key, w.value, 0.0) for at, w in pairs], end, end))
        return True

    def has_answered(self, origin: Position) -> bool:
        """Whether a submission was answered here, even if the answer has been erased since."""
        return origin.offset <= self.bookmark.origins.get(f"{origin.topic}.{origin.partition}", -1)

    def _fold(self, entry: Entry) -> None:
        self._clock(entry)
        if key := key_of(entry):
            lane, _, offset = key.origin.rpartition(".")
            self.bookmark.origins[lane] = max(int(offset), self.bookmark.origins.get(lane, -1))
        if entry.value is not None:
            self._judge(entry)
        elif key:
            for topic in (self._doomed, self.part[0]):
                known = self.local.keys(topic, f"{key.owner}/{key.origin}")
                self.local.delete(at for at, text in known.items() if text == entry.key)

    def _judge(self, entry: Entry) -> None:
        super()._fold(entry)

    def _discard(self, entry: Entry) -> None:
        self._doom({entry.position: entry.key or ""}, -1)

    def _erase(self, marker: Marker, erased: Mapping[Position, str]) -> None:
        super()._erase(marker, erased)
        self._doom(erased, marker.entry.position.offset)
        for shadow in self.shadows:
            shadow.erase(marker)

    def _doom(self, keys: Mapping[Position, str], marker: int) -> None:
        self.local.copy(
            [
                Entry(at._replace(topic=self._doomed), key, b"%d" % marker, 0.0)
                for at, key in keys.items()
            ]
        )

    def _clock(self, entry: Entry) -> None:
        """Track the tombstones that no later write has yet pushed out of the active segment."""
        times = self.bookmark.unrolled
        if times and entry.timestamp > times[0] + self._roll:
            times = None if entry.timestamp > times[1] + self._roll else (times[1], times[1])
        if entry.value is None and entry.key != NUDGE:
            first, last = times or (entry.timestamp, entry.timestamp)
            times = min(first, entry.timestamp), max(last, entry.timestamp)
        self.bookmark.unrolled = times

    @property
    def has_doomed(self) -> bool:
        return bool(self.local.read(self._doomed, self.part[1], 0, 1))

    def bury(self, read_to: int) -> None:
        """Write the tombstones and the nudge that are due.

        The next stage has read up to `read_to`. Until it has passed a marker, it must still find
        all that came before, or its answers would depend on when compaction ran.
        """
        start = 0
        while page := self.local.read(self._doomed, self.part[1], start, _PAGE):
            start = page[-1].position.offset + 1
            self._delete([entry for entry in page if int(entry.value or b"") < read_to])
        if (times := self.bookmark.unrolled) and time.time() > times[0] + self._roll:
            self._delete([Entry(Position(self._doomed, self.part[1], -1), NUDGE, None, 0.0)])

    def _delete(self, doomed: list[Entry]) -> None:
        if not doomed:
            return
        positions = self.log.append([Tombstone(*self.part, entry.key or "") for entry in doomed])
        written = self.log.read(*positions[-1], 1)
        with self.local.transaction():
            self.local.delete(entry.position for entry in doomed)
            for entry in written:
                self._clock(entry)
            self._save()


class Shadow(Custody):
    """The keys of a topic whose entries stand only as long as a record of another topic does.

    `events` is the shadow of `candidates`, and the outcome topics are shadows of `decisions`. That
    catches a displaced worker's write even when it lands after the marker that should erase it.
    """

    def __init__(self, caster: Custody, topic: str, *, one_each: bool) -> None:
        super().__init__(caster.log, caster.local, (topic, caster.part[1]))
        self._caster, self._one_each = caster, one_each
        caster.shadows.append(self)

    def follow(self, end: int) -> None:
        """Fold up to `end`. The caster must hold every record that is shadowed before it."""
        while self.bookmark.next < end:
            page = self.log.page(self.part, self.bookmark.next)
            if page.next == self.bookmark.next:
                return
            entries = [entry for entry in page.entries if entry.position.offset < end]
            self.take(Page(entries, min(page.next, end), end))

    def _judge(self, entry: Entry) -> None:
        key = key_of(entry)
        submission = f"{key.owner}/{key.origin}" if key else None
        stands = submission and self._is_cast(submission)
        if not stands or (self._one_each and self.local.keys(self.part[0], submission or "")):
            self._discard(entry)
        else:
            self._keep(entry)

    def _is_cast(self, submission: str) -> bool:
        """An erased event that was sent again has an answer, but must not stay itself."""
        answer = next(self.local.owned(self._caster.part[0], submission), None)
        value = answer.value if answer else None
        resent = value and b'"erased":' in value and Head.decode(value).erased
        return answer is not None and not resent

    def erase(self, marker: Marker) -> None:
        erased = keys_naming(self.local, self.part[0], marker.owner, marker.erasure)
        self.local.delete(erased)
        self._doom(erased, -1)
