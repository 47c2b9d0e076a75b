"""Look ahead on one partition of `events`, at the input that extract has yet to reach."""

from collections.abc import Callable
from functools import partial

from ...language.llm.urgency import erasure_waits
from ...schemas import topics
from ...schemas.errors import MemweirError
from ...schemas.record import Record
from ..log.contract import Entry
from .refiling import REFILED

_PAGE = 1000


class Backlog:
    """Each event is looked at once at most, and only while the LLM endpoint is failing."""

    def __init__(self, read: Callable[[str, int, int, int], list[Entry]], partition: int) -> None:
        self._read = partial(read, topics.EVENTS, partition)
        self._seen = 0
        self._last_erasure = -1

    def starts_at(self, offset: int) -> None:
        """Say where the batch begins that this thread is about to give to the extractor."""
        erasure_waits.set(partial(self._holds_erasure, offset))

    def _holds_erasure(self, start: int) -> bool:
        while self._last_erasure < start and (page := self._read(max(self._seen, start), _PAGE)):
            self._seen = page[-1].position.offset + 1
            for entry in page:
                if _is_erasure(entry):
                    self._last_erasure = entry.position.offset
        return self._last_erasure >= start


def _is_erasure(entry: Entry) -> bool:
    """A marker, or an event that one has queued again."""
    try:
        record = Record.decode(entry.value or b"")
    except MemweirError:  # A tombstone, or a producer wrote to the wrong topic.
        return False
    return record.erasure is not None or record.origin.topic == REFILED
