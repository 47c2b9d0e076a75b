"""Tell `status` of recent events that were read locally because the LLM gave no usable answer."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from ...schemas import topics
from ...schemas.packing import json_of
from ...schemas.record import Record
from ...streams.log.sqlite import SqliteLog

_LATEST = 100
"""Records of each partition."""
_LATELY = timedelta(days=1)


def fallback_notes(journal: SqliteLog) -> list[str]:
    """One sentence a cause. They come from the journal, so they cover every worker."""
    notes: Counter[str] = Counter()
    since = datetime.now(UTC) - _LATELY
    starts = {part: max(0, end - _LATEST) for part, end in journal.ends(topics.DECISIONS).items()}
    for entry in journal.scan(topics.DECISIONS, starts):
        if entry.value and b'"note"' in json_of(entry.value):
            record = Record.decode(entry.value)
            note = record.extraction and record.extraction.note
            if note and record.new_event and record.received_at > since:
                notes[note] += 1
    return [f"{note} Recent events read that way: {count}." for note, count in notes.most_common()]
