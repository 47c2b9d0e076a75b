"""Keep a bad line that was erased from becoming a dead letter again when its file is imported."""

from collections.abc import Iterable
from functools import cache

from ...replay import audit
from ...schemas import topics
from ...schemas.command import MAX_LETTERS
from ...schemas.ids import NOBODY, derive
from ...schemas.record import DeadLetter
from ...schemas.settings import Settings
from ...schemas.topics import Key, Position
from ...streams.log.contract import Entry
from ...streams.log.sqlite import SqliteLog
from ...streams.stages.intake import UNREADABLE, Intake, Unreadable
from ..backend import Line


def hashes_of(owner: str, letters: Iterable[DeadLetter]) -> list[str]:
    return [*dict.fromkeys(derive(owner, one.payload, size=6) for one in letters)][-MAX_LETTERS:]


def without_erased(lines: list[Line], journal: SqliteLog, settings: Settings) -> list[Line]:
    """Such a line is still reported, but keeps neither its words nor its user."""

    @cache
    def erased(owner: str) -> set[str]:
        values = (entry.value for entry in journal.owned(topics.DECISIONS, owner))
        return {one for marker in audit.markers_in(values) for one in marker.hashes}

    def checked(line: Line) -> Line:
        if not line.value.startswith(f'{{"{UNREADABLE}"'):
            return line
        entry = Entry(Position(topics.INBOX, 0, 0), None, line.value.encode(), 0.0)
        [write] = Intake(settings, 1).step(entry)
        owner, letter = Key.parse(write.key).owner, DeadLetter.decode(write.value)
        if erased(owner).isdisjoint(hashes_of(owner, [letter])):
            return line
        blank = Unreadable("", "it is invalid, and was erased", letter.where, letter.tenant_id)
        return Line(NOBODY, blank.encode(settings.limits.event_bytes).decode())

    return list(map(checked, lines))
