"""The live part of a session: its messages, its own instructions, and where it stands."""

from datetime import timedelta

from ..schemas.memory import Message
from .eligibility import Clock
from .phrases import Phrases
from .plain import clipped, plain, without
from .ranking import Found
from .view import Entry, Turn, View

_WANTS = ("request", "question")
_QUOTED_CHARS = 80


def live_turns(view: View, session_id: str | None, clock: Clock, idle: timedelta) -> list[Turn]:
    """The turns since the session was last ended or idle, oldest first."""
    if session_id is None:
        return []
    ended = view.session_ends.get(session_id, -1)
    turns = [turn for turn in view.sessions.get(session_id, ()) if turn.offset > ended]
    if clock.as_of:
        turns = [turn for turn in turns if turn.time <= clock.as_of]
    turns.sort(key=lambda turn: turn.time)
    first, later = len(turns), clock.now
    while first and later - turns[first - 1].time < idle:
        first -= 1
        later = turns[first].time
    return [turn for turn in turns[first:] if not turn.retracted and turn.event.role != "system"]


def instructions(view: View, turns: list[Turn], clock: Clock) -> list[Found]:
    """The session tier's memories, latest first."""
    return [
        Found(0.0, entry, view)
        for turn in reversed(turns)
        for entry in turn.entries
        if (state := entry.state) and (state.tier, state.status) == ("session", "active")
        if not (state.valid_to and state.valid_to <= clock.moment)
    ]


def messages(turns: list[Turn], most: int) -> list[Message]:
    """The last messages that have words to show, oldest first."""
    found: list[Message] = []
    for turn in reversed(turns):
        if len(found) >= most:
            break
        event, said = turn.event, turn.event.text or ""
        if text := plain(without(said, (0, len(said)), turn.hidden_spans())):
            speaker = plain(event.speaker) if event.speaker else None
            found.append(
                Message(
                    event_id=event.id or "",
                    role=event.role,
                    speaker=speaker,
                    text=text,
                    time=turn.time,
                )
            )
    return found[::-1]


def summaries(turns: list[Turn], shown: list[Message], words: Phrases) -> list[str]:
    """What the user set out to do and where that stands: in full, and then more briefly.

    Past its opening, it quotes only what the `shown` messages do not hold.
    """
    own = [entry for turn in turns if turn.event.role == "user" for entry in turn.entries]
    telling = [entry for entry in own if entry.act != "smalltalk"]
    if (first := next(filter(_quoted, telling), None)) is None:
        return []
    opening = words.opened.format(_quoted(first))
    wants = [entry for entry in telling if entry.act in _WANTS]
    if (last := next(filter(_quoted, reversed(wants)), None)) is None:
        return [opening]
    state: list[str] = []
    # A caller may record only the user's side, and then nothing is known of replies.
    if replies := [at for at, turn in enumerate(turns) if turn.event.role == "assistant"]:
        state = [words.answered if replies[-1] > turns.index(last.turn) else words.unanswered]
    visible = {message.event_id for message in shown}
    unseen = [entry for entry in wants if entry.turn.event.id not in visible]
    picks = (next(filter(_quoted, order), first) for order in (unseen, reversed(unseen)))
    quotes = {_quoted(entry): entry for entry in picks if _quoted(entry) != _quoted(first)}
    asked = [
        (words.last_wanted if e is last else words.wanted).format(q) for q, e in quotes.items()
    ]
    forms = [*asked, *state], [*asked[-1:], *state], state, []
    return list(dict.fromkeys("; ".join([opening, *form]) for form in forms))


def _quoted(entry: Entry) -> str:
    turn, span = entry.turn, entry.claim.span
    said = without(turn.event.text or "", span, turn.hidden_spans()) if span else ""
    said = plain(said).replace('"', "'")
    return clipped(said, _QUOTED_CHARS if said.isascii() else _QUOTED_CHARS // 3)
