"""What extract keeps of every event, so that it can read one again in its old context."""

from collections.abc import Sequence
from typing import NamedTuple

from ...language.extract.contract import Turn
from ...schemas.base import Model
from ...schemas.event import Event
from ...schemas.findings import Candidate, Extraction
from ...schemas.record import Record
from .table import Table


class StoredTurn(Model):
    event: Event
    timed: bool
    extraction: Extraction
    """The latest, without scores or vectors."""
    former: list[Candidate] = []
    """The facts of earlier readings. Decide goes on naming a fact by its first id."""


class _Slot(NamedTuple):
    packed: bytes
    """A StoredTurn as JSON, which takes a fraction of the models' memory."""
    previous: str | None
    """The message before it in its session."""
    rereads: int


class StoredTurns:
    def __init__(self) -> None:
        self._slots: Table[str, _Slot] = Table()

    def __contains__(self, event_id: str) -> bool:
        return event_id in self._slots

    def __getitem__(self, event_id: str) -> StoredTurn:
        return StoredTurn.model_validate_json(self._slots[event_id].packed)

    def add(self, record: Record, earlier: Sequence[Turn]) -> None:
        previous = earlier[-1].event.id if earlier else None
        self._slots[record.event_id] = _Slot(packed_turn(record), previous, 0)

    def replace(self, record: Record) -> None:
        slot = self._slots[record.event_id]
        old = self[record.event_id]
        former = [*old.former, *(one for one in old.extraction.candidates if one.kind == "fact")]
        packed = packed_turn(record, former)
        self._slots[record.event_id] = _Slot(packed, slot.previous, slot.rereads + 1)

    def rereads(self, event_id: str) -> int:
        return self._slots[event_id].rereads

    def before(self, event_id: str, most: int) -> list[Turn]:
        """The session's last messages when the event arrived, oldest first, as last read."""
        turns: list[Turn] = []
        while len(turns) < most and (event_id := self._slots[event_id].previous or ""):
            stored = self[event_id]
            turns.append(Turn(stored.event, stored.extraction.candidates))
        return turns[::-1]


def packed_turn(record: Record, former: Sequence[Candidate] = ()) -> bytes:
    assert record.event and record.extraction
    slim = record.extraction.having(vectors=[], clauses=[])
    turn = StoredTurn.model_construct(
        event=record.event, timed=record.timed, extraction=slim, former=[*former]
    )
    return StoredTurn.__pydantic_serializer__.to_json(turn, exclude_defaults=True)
