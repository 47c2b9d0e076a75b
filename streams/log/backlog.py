"""Look ahead in the embedded log, at the input that extract has yet to reach."""

from ...schemas import topics
from ...schemas.record import Record
from .sqlite import SqliteLog


class Backlog:
    """Each event is looked at once, however often this is asked."""

    def __init__(self, log: SqliteLog) -> None:
        self._log = log
        self._seen = 0
        self._last_erasure = -1

    def holds_erasure(self) -> bool:
        # Every topic of the chain holds one record per event offset.
        extracted = self._log.ends(topics.CANDIDATES)[0]
        for entry in self._log.scan(topics.EVENTS, {0: max(self._seen, extracted)}):
            self._seen = entry.position.offset + 1
            if Record.decode(entry.value or b"").erasure:
                self._last_erasure = entry.position.offset
        return self._last_erasure >= extracted
