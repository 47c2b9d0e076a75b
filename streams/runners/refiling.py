"""Queue again the events that an erasure takes out only because they borrowed its words.

"She lives in Tartu" is stored as a fact about Imke, so its records go with the event that named
her. A runner puts the event back on `events` no later than it stores extract's answer to the
marker, which is what deletes anything. So no crash loses it, and no client has to stay alive.
"""

from ...schemas import topics
from ...schemas.record import Record
from ...schemas.topics import Position
from ..log.contract import Write
from ..log.history import history_of_event
from ..log.sqlite import SqliteLog

REFILED = "refiled"
"""The topic named in such an event's origin."""
_PER_MARKER = 2**20


def refilings(marker: Record, history: SqliteLog) -> list[Write]:
    """For extract's answer to a marker, while `history` still holds its earlier answers.

    The origins follow from the marker's place and rise with it, so a second try writes doubles.
    """
    at, writes = marker.source, list[Write]()
    for number, dependant in enumerate(marker.erasure.dependants if marker.erasure else ()):
        records = history_of_event(
            history, topics.CANDIDATES, marker.owner, at.partition, dependant.event
        )
        first = next(record for record in records if record.new_event)
        origin = Position(REFILED, at.partition, at.offset * _PER_MARKER + number)
        again = marker.having(
            origin=origin, source=origin, erasure=None, event=first.event, timed=first.timed
        )
        writes.append(Write(topics.EVENTS, at.partition, again.fresh_key(), again.encode()))
    return writes
