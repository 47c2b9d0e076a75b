"""The live part of a session: its messages, its own instructions, and where it stands.

A session may have thousands of turns, so it is read from its two ends, and no further than needed.
"""

from collections.abc import Iterable, Iterator, Set
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ..schemas.event import CLOCK_SLACK
from ..schemas.memory import Message
from ..schemas.scope import applies
from .eligibility import Asked, Clock
from .phrases import Phrases
from .plain import clipped, plain, without
from .ranking import Found
from .view import Entry, Session, Turn, View

_WANTS = ("request", "question")
_QUOTED_CHARS = 80
SUMMED_UP = 100
"""How many turns at each end a summary is drawn from."""


class Live:
    """The turns since the session was last ended or idle, less those of another scope."""

    def __init__(
        self, view: View, session_id: str | None, clock: Clock, idle: timedelta, scope: Asked
    ) -> None:
        self._view, self._clock, self._scope = view, clock, scope
        self._session = session = (session_id and view.sessions.get(session_id)) or Session()
        self._places = live_places(np.array(session.times), session.begins, clock, idle)

    def instructions(self) -> list[Found]:
        """The session tier's memories, latest first."""
        if not self._session.briefs:
            return []
        briefs = self._places[np.isin(self._places, list(self._session.briefs))]
        return [
            Found(0.0, entry, self._view)
            for turn in self._turns(briefs[::-1])
            for entry in turn.entries
            if (state := entry.state) and (state.tier, state.status) == ("session", "active")
            if not (state.valid_to and state.valid_to <= self._clock.moment)
        ]

    def messages(self, most: int) -> list[Message]:
        """The last messages that have words to show, oldest first."""
        found = filter(None, map(_message, self._turns(self._places[::-1])))
        return list(islice(found, most))[::-1]

    def summaries(self, shown: list[Message], words: Phrases, overridden: Set[str]) -> list[str]:
        """What the user set out to do and where that stands: in full, and then more briefly.

        Past its opening, it quotes only what the `shown` messages do not hold.
        """
        head, rest = self._places[:SUMMED_UP], self._places[SUMMED_UP:]
        turns = list(self._turns((*head, *rest[-SUMMED_UP:])))
        own = [entry for turn in turns if turn.event.role == "user" for entry in turn.entries]
        telling = [
            entry
            for entry in own
            if entry.act != "smalltalk"
            and overridden.isdisjoint(one.claim.id for one in (entry, *entry.beside()))
        ]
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
            (words.last_wanted if entry is last else words.wanted).format(quote)
            for quote, entry in quotes.items()
        ]
        forms = [*asked, *state], [*asked[-1:], *state], state, []
        return list(dict.fromkeys("; ".join([opening, *form]) for form in forms))

    def _turns(self, places: Iterable[int]) -> Iterator[Turn]:
        turns = map(self._session.turns.__getitem__, places)
        turns = (turn for turn in turns if applies(turn.event.scope, self._scope))
        turns = (
            turn
            for turn in turns
            if not (turn.timed and turn.time.timestamp() > self._clock.horizon)
        )
        return (turn for turn in turns if not turn.retracted and turn.event.role != "system")


def live_places(
    said: NDArray[np.float64], begins: int, clock: Clock, idle: timedelta
) -> NDArray[np.intp]:
    """Which of a session's turns are live, in order of time. It was last ended before `begins`."""
    times = _credible(said, max(clock.now, datetime.now(UTC)))
    places = np.arange(begins, len(times))
    if clock.as_of:
        places = places[times[places] <= clock.as_of.timestamp()]
    places = places[np.argsort(times[places], kind="stable")]
    pauses = np.diff(times[places], append=clock.now.timestamp()) >= idle.total_seconds()
    return places[np.flatnonzero(pauses).max(initial=-1) + 1 :]


def _credible(times: NDArray[np.float64], now: datetime) -> NDArray[np.float64]:
    """A turn dated in the future takes its neighbour's time, or the gap would end the session."""
    dated = times <= now.timestamp() + CLOCK_SLACK.total_seconds()
    if dated.all() or not dated.any():
        return times
    return times[np.maximum.accumulate(np.where(dated, np.arange(len(times)), dated.argmax()))]


def _message(turn: Turn) -> Message | None:
    event, said = turn.event, turn.event.text or ""
    if not (text := plain(without(said, (0, len(said)), turn.hidden_spans()))):
        return None
    speaker = plain(event.speaker) if event.speaker else None
    return Message(
        event_id=event.id or "", role=event.role, speaker=speaker, text=text, time=turn.time
    )


def _quoted(entry: Entry) -> str:
    turn, span = entry.turn, entry.claim.span
    said = without(turn.event.text or "", span, turn.hidden_spans()) if span else ""
    said = plain(said).replace('"', "'")
    return clipped(said, _QUOTED_CHARS if said.isascii() else _QUOTED_CHARS // 3)
