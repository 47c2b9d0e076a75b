"""Line a trimmed chat history up with the turns of a user who was erased.

A turn's id holds its position, and an erased session has nothing left to count from. Given the
positions that they had, the erased turns are recognised like any other event that is sent again.
"""

from ...language.secrets.credentials import mask_event
from ...replay import audit
from ...schemas.event import Event
from ...streams.log.sqlite import SqliteLog
from ...streams.stages.erasures import content_hash, hash_with_id
from ..importers.messages import position_of, with_position


def realigned(events: list[Event], journal: SqliteLog, owner: str) -> list[Event]:
    """The events of a session's first call, renumbered if it opens with two erased turns."""
    turns = [event for event in events if position_of(event.id or "") is not None]
    if len(turns) < 2 or position_of(turns[0].id or "") != 0:
        return events
    first = next(audit.records(journal, owner), None)  # A user's marker outlives all before it.
    erased = set(first.erasure.hashes) if first and first.erasure else set[str]()
    opening = [(content_hash(owner, mask_event(turn)), turn.id or "") for turn in turns[:2]]
    for start in range(len(erased)):
        ids = ((content, with_position(id, at)) for at, (content, id) in enumerate(opening, start))
        if all(hash_with_id(*pair) in erased for pair in ids):
            return [_moved(event, start) for event in events]
    return events


def _moved(event: Event, by: int) -> Event:
    if (position := position_of(event.id or "")) is None:
        return event
    return event.model_copy(update={"id": with_position(event.id or "", position + by)})
