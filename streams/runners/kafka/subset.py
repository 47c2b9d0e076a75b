"""Which partitions a data directory holds. Of the others it holds only the shared tier."""

import shutil
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path

from ....schemas.errors import InvalidInputError
from ....schemas.ids import EVERYONE
from ....schemas.packing import json_of
from ....schemas.record import Record
from ....schemas.topics import DECISIONS, Position
from ...log.contract import Entry
from ...log.kafka.pages import Page
from ...log.references import resolved
from ...log.sqlite import SqliteLog
from .replica import Marker, Replica, key_of

JOURNAL_FILE = "journal.sqlite"
SHARED_FOLDER = "shared"
ALL = "all"
_NOTE = "served"


def parse_partitions(text: str, count: int) -> frozenset[int]:
    """Read `all`, or a list such as `0-2,5`, whose form the settings have checked."""
    if text == ALL:
        return frozenset(range(count))
    ranges = [[int(end) for end in one.split("-")] for one in text.split(",")]
    if any(not ends[0] <= ends[-1] < count for ends in ranges):
        raise InvalidInputError(
            f"server.partitions is {text}, and this log's partitions are 0 to {count - 1}. Give "
            "numbers or rising ranges among them."
        )
    return frozenset(number for ends in ranges for number in range(ends[0], ends[-1] + 1))


def spell_partitions(numbers: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)


def open_journal(folder: Path, count: int, wanted: str | None) -> tuple[SqliteLog, frozenset[int]]:
    """The journal and its partitions: those wanted, or else those that it had.

    A journal of other partitions is deleted, and the stores are then rebuilt from the new one.
    """
    asked = None if wanted is None else parse_partitions(wanted, count)
    journal = SqliteLog(folder / JOURNAL_FILE, count)
    note = journal.note(_NOTE)
    held = frozenset(map(int, note.split(",")) if note else range(count))
    if asked in (None, held):
        return journal, held
    journal.close()
    shutil.rmtree(folder / SHARED_FOLDER, ignore_errors=True)
    for suffix in ("-wal", "-shm", ""):
        (folder / f"{JOURNAL_FILE}{suffix}").unlink(missing_ok=True)
    journal = SqliteLog(folder / JOURNAL_FILE, count)
    journal.set_note(_NOTE, ",".join(map(str, sorted(asked))))
    return journal, asked


def open_shared_journal(folder: Path, count: int) -> SqliteLog:
    (folder / SHARED_FOLDER).mkdir(exist_ok=True)
    return SqliteLog(folder / SHARED_FOLDER / JOURNAL_FILE, count)


class SharedReplica(Replica):
    """Of another server's partition of `decisions`, the records about the shared tier.

    Requests to share count too, because an approval names a claim that the request holds.
    """

    def take(self, page: Page) -> None:
        new = [entry for entry in page.entries if entry.position.offset >= self.checkpoint.next]
        self._store(page._replace(entries=resolved(self.log, list(filter(_matters, new)))))

    def _erase(self, marker: Marker, erased: Mapping[Position, str]) -> None:
        if erased:
            super()._erase(marker, erased)
        self._concerned = bool(erased or self.local.keys(DECISIONS, marker.owner))

    def _fold(self, entry: Entry) -> None:
        self._concerned = True
        super()._fold(entry)

    def _keep(self, entry: Entry) -> None:
        """The marker of a user who shared nothing is not kept."""
        if self._concerned:
            super()._keep(entry)


def _matters(entry: Entry) -> bool:
    if not (entry.value and (key := key_of(entry))):
        return False
    if key.owner == EVERYONE:
        return True
    json = json_of(entry.value)
    if b'"tier":"shared"' not in json and b'"erasure":' not in json:
        return False  # Most records are not parsed.
    record = Record.decode(entry.value)
    tiers = {one.tier for one in (*record.classifications, *record.states)}
    return "shared" in tiers or record.erasure is not None
