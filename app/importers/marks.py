"""The hash of a turn's content that goes into its id.

A short password could be guessed from a hash of the words as sent. So a turn that intake will mask
is hashed as masked, and its mark says so. Ids that were stored with the other hash still match.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from pydantic import ValidationError

from ...language.secrets.credentials import MASK, mask_event
from ...language.secrets.replies import PERHAPS
from ...schemas.event import Event
from ...schemas.ids import derive
from ...streams.stages.questions import REPLIES_AWAITED, OpenQuestions
from .options import Fields

_MASKED = "000000"
_ASKED = (None, "password", "phrase", "code", "key", "answer", PERHAPS)
_ANY_SECRET = "x7Kq92mZp4Rt6Vw8"


class SentTurn(NamedTuple):
    message: int
    """Its message's index."""
    call_id: object
    fields: Fields

    @property
    def plain_mark(self) -> str:
        """It leaves out what clients add or drop between sends, such as annotations."""
        fields = self.fields
        if (action := fields.get("action")) and not fields.get("text"):
            return derive(action["intent"], self.call_id or action.get("params"), size=8)
        words = fields["text"].strip()
        return derive(fields["role"], fields.get("speaker"), self.call_id, words, size=8)

    def event(self) -> Event | None:
        try:
            return Event.model_validate({"user_id": "anyone", **self.fields})
        except ValidationError:
            return None

    def mark(self, asked: str | None) -> str:
        """`asked` is the kind of credential that the turn replies with, if any."""
        event, plain = self.event(), self.plain_mark
        if event is None or (masked := mask_event(event, asked)) is event:
            return plain
        mark = self._replace(fields=masked.model_dump(exclude_none=True)).plain_mark
        return plain if mark == plain else _MASKED + mark[len(_MASKED) :]


def new_marks(turns: Sequence[SentTurn], earlier: Sequence[Event]) -> list[str]:
    """For turns that follow the `earlier` events of their session."""
    questions = OpenQuestions()

    def asked(event: Event | None, name: str) -> str | None:
        return event and questions.follow("", event.model_copy(update={"session_id": None}), name)

    said = [(event, event.text) for event in earlier if event.text]
    for at, (event, text) in enumerate(said[-2 * REPLIES_AWAITED :]):
        asked(event.model_copy(update={"text": text.replace(MASK, _ANY_SECRET)}), f"old {at}")
    return [turn.mark(asked(turn.event(), f"new {at}")) for at, turn in enumerate(turns)]


def marks_as_stored(turns: Sequence[SentTurn], stored: Sequence[str]) -> list[str]:
    """The marks by which to line a history up with the `stored` ones.

    A trimmed history may lack the question that made a word a credential. So a turn is also tried
    as a reply, but only in the place where a masked one is stored.
    """
    marks = [turn.plain_mark for turn in turns]
    if not (masked := [at for at, mark in enumerate(stored) if mark.startswith(_MASKED)]):
        return marks
    known = set(stored)

    @cache
    def forms(at: int) -> set[str]:
        return {turns[at].mark(asked) for asked in _ASKED} if at < len(turns) else set()

    def places(at: int) -> Iterable[int]:
        for place in masked:
            after = stored[place + 1] if place + 1 < len(stored) else None
            follows = at > 0 and place > 0 and marks[at - 1] == stored[place - 1]
            leads = after in marks[at + 1 : at + 2] or (at == 0 and after in (None, *forms(1)))
            if follows or (leads and marks[at] not in known):
                yield place

    for at, turn in enumerate(turns):
        fitting = (stored[place] for place in places(at) if stored[place] in forms(at))
        marks[at] = next(fitting, None) or (marks[at] if marks[at] in known else turn.mark(None))
    return marks
