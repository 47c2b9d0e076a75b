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


def summary(turns: list[Turn], words: Phrases) -> str:
    """What the user set out to do, what they last asked, and whether that was answered."""
    own = [entry for turn in turns if turn.event.role == "user" for entry in turn.entries]
    wants = [entry for entry in own if entry.act in _WANTS]
    first = next(filter(_quoted, wants), None)
    last = next(filter(_quoted, reversed(wants)), None)
    if first and last:
        parts = [words.wants.format(_quoted(first))]
        if _quoted(last) != _quoted(first):
            parts.append(words.last_wanted.format(_quoted(last)))
        # A caller may record only the user's side, and then nothing is known of replies.
        if replies := [at for at, turn in enumerate(turns) if turn.event.role == "assistant"]:
            replied = replies[-1] > turns.index(last.turn)
            parts.append(words.answered if replied else words.unanswered)
    elif told := next(filter(_quoted, (e for e in own if e.act != "smalltalk")), None):
        parts = [words.last_said.format(_quoted(told))]
    else:
        return ""
    return "; ".join([words.opened.format(f"{turns[0].time:%Y-%m-%d %H:%M}"), *parts])


def _quoted(entry: Entry) -> str:
    turn, span = entry.turn, entry.claim.span
    said = without(turn.event.text or "", span, turn.hidden_spans()) if span else ""
    return clipped(plain(said), _QUOTED_CHARS if said.isascii() else _QUOTED_CHARS // 3)
