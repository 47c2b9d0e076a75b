"""The events that an erasure takes out only because they were read with the erased one's words.

"She lives in Tartu" is stored as a fact about Imke, so its records go with the event that named
her. The event itself is then submitted again, and extract reads it without any earlier turn.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from ..language.extract.contract import Extractor
from ..schemas.ids import event_tag
from ..schemas.record import Erasure, Record
from ..streams.stages.extract import Extract
from ..streams.stages.gate.ledger import Filed, Ledger


class Aftermath(NamedTuple):
    left: list[Record]
    """The records that the erasure does not delete."""
    again: list[Record]
    """The first deliveries of the events to submit again."""


def aftermath(history: Sequence[Record], tag: str | None) -> Aftermath:
    """What erasing an event, or with None the user, does to a user's decisions records.

    A dependant that was retracted, ruled on or has expired stays out: a new reading would undo it.
    """
    if tag is None or not history:
        return Aftermath([], [])
    owner, extract = history[0].owner, Extract(cast(Extractor[Any], None))  # Folding reads nothing.
    context, ledger = extract.initial(), Ledger()
    for record in history:
        extract.fold(context, record)
        ledger.fold(record)
    tags = set(context.erasures.completed(owner, Erasure(event=tag)).tags)
    result = Aftermath([], [])
    for record in history:
        named = event_tag(owner, record.event_id) if record.event else ""
        if named not in tags:
            result.left.append(record)
        elif named != tag and record.new_event and not _is_settled(ledger, record.event_id):
            result.again.append(record)
    return result


def _is_settled(ledger: Ledger, event_id: str) -> bool:
    def settled(filed: Filed) -> bool:
        if (support := ledger.supports.get(filed.id)) is None:
            return False
        state = ledger.states[support.memory_id]
        withdrawn = not (support.live or support.shown)
        return withdrawn or bool(state.reviewer) or state.status in ("retracted", "expired")

    return event_id in ledger.retracted_events or any(map(settled, ledger.events[event_id]))
