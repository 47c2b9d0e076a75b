"""A chat history that is sent again on every call, as the events for its new turns only.

A turn's id holds its position in the session and a hash of its content, so the stored ids
are all that is needed to line a history up with what the session already holds.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from ...schemas.errors import InvalidInputError
from ...schemas.event import Event
from ...schemas.ids import derive
from .marks import SentTurn, marks_as_stored, new_marks
from .spelling import explain_event
from .tool_calls import as_messages, outcomes_in, paired
from .turns import turns_in

_TURN_ID = re.compile(r"turn-[0-9a-f]{12}-(\d{1,12})-([0-9a-f]{16})")
_EXCHANGE = 2
"""A message and its reply, which may well be said twice. More than that is a history."""


def events_for(
    messages: Sequence[Mapping[str, Any]],
    base: Mapping[str, Any],
    stored_ids: Sequence[str],
    earlier: Sequence[Event] = (),
) -> list[Event]:
    """The events that `messages` adds to a session whose events have `stored_ids`.

    `earlier` are those events, or the last of them: one may have asked for a credential.

    A system prompt is not a turn: it is recorded with a session's first turns and never again,
    because it changes from call to call and may hold a card.
    """
    if isinstance(messages, str | bytes | Mapping):
        raise InvalidInputError("messages must be a list of objects with a role and content")
    turns: list[SentTurn] = []
    outcomes: dict[str, str] = {}
    for index, item in enumerate(messages):
        try:
            for message in as_messages(item):
                turns.extend(SentTurn(index, *turn) for turn in turns_in(message))
                outcomes |= outcomes_in(message)
        except InvalidInputError as error:
            raise InvalidInputError(f"messages[{index}]: {error}") from None
    turns = paired(turns, outcomes, earlier)

    stored = sorted((int(m[1]), m[2]) for m in map(_TURN_ID.fullmatch, stored_ids) if m)
    position = stored[-1][0] + 1 if stored else 0
    spoken = [turn for turn in turns if turn.fields["role"] != "system"]
    if stored:
        marks = [mark for _, mark in stored]
        fresh = _new_turns(marks, marks_as_stored(spoken, marks), erased=position - len(stored))
        turns = [spoken[at] for at in fresh]

    session = derive(base.get("session_id"), size=6)
    events: list[Event] = []
    for turn, mark in zip(turns, new_marks(turns, earlier), strict=True):
        index, _, fields = turn
        if fields["role"] == "system":
            name = f"prompt-{session}-{mark}"
            known = name in stored_ids or f"prompt-{session}-{turn.plain_mark}" in stored_ids
            if known or any(event.id == name for event in events):
                continue
        else:
            name = f"turn-{session}-{position}-{mark}"
            position += 1
        try:
            events.append(Event.model_validate({**base, **fields, "id": name}))
        except ValidationError as error:
            raise InvalidInputError(f"messages[{index}]: {explain_event(error)}") from None
    return events


def position_of(event_id: str) -> int | None:
    """None unless the id is a turn's."""
    return int(found[1]) if (found := _TURN_ID.fullmatch(event_id)) else None


def with_position(turn_id: str, position: int) -> str:
    head, _, mark = turn_id.rsplit("-", 2)
    return f"{head}-{position}-{mark}"


def _new_turns(stored: list[str], sent: list[str], erased: int) -> list[int]:
    """The indexes in `sent` of the turns that are not resent.

    A resent history runs up to the last stored turn, so look for the longest run that does.
    Ahead of that run may stand a kept opening, a summary, or turns that were erased since.
    """
    copies = Counter(stored)
    unseen: list[int] = []
    best, resent, known = 0, 0, 0
    for end, run in enumerate(_runs_to_end(stored, sent), start=1):
        mark = sent[end - 1]
        if mark not in copies:
            unseen.append(end - 1)
        elif copies[mark] == 0:
            break  # Said more often than it is stored, so the new turns have begun.
        else:
            copies[mark] -= 1
        explained = len(unseen) <= erased
        if explained and mark in copies:
            known = end
        history = len(sent) > _EXCHANGE
        if run > best and (run == end or run > 1 or (explained and history)):
            best, resent = run, end
    if not resent:
        # No run reaches the last stored turn: an older history, or one with an edited turn.
        opening = sent[:known] == stored[:known] and (known > 1 or len(sent) == 1)
        resent = known if opening or (known > 1 and len(sent) > _EXCHANGE) else 0
    ahead = [at for at in unseen if at < resent]
    return [*ahead[erased:], *range(resent, len(sent))]


def _runs_to_end(stored: list[str], sent: list[str]) -> list[int]:
    """For each sent turn, how many turns up to it equal the last stored ones (the Z algorithm)."""
    tail = stored[::-1][: len(sent)]
    joined = [*tail, "", *reversed(sent)]
    runs = [0] * len(joined)
    left = right = 0
    for at in range(1, len(joined)):
        run = min(right - at, runs[at - left]) if at < right else 0
        while at + run < len(joined) and joined[run] == joined[at + run]:
            run += 1
        runs[at] = run
        if at + run > right:
            left, right = at, at + run
    return runs[: len(tail) : -1]
