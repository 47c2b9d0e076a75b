"""The sessions in which a credential has just been asked for, so that intake masks the reply."""

import json

from ...language.secrets.names import alias
from ...language.secrets.replies import PERHAPS, asked_for, reply_spans
from ...schemas.event import Event
from ...schemas.ids import derive

REPLIES_AWAITED = 3
"""How many messages may follow a request before its answer, as "one moment" does."""
_HELD, _SAVED = 10_000, 200


class OpenQuestions:
    """It holds hashes of ids and no words. Answered replies are kept too, as they may be resent."""

    def __init__(self, saved: str | None = None) -> None:
        loaded = json.loads(saved or "{}")
        self._open: dict[str, tuple[str, int]] = {key: (v[0], v[1]) for key, v in loaded.items()}
        self._saved: str | None = saved or ""

    def saved(self) -> str:
        """The latest of them, for whoever goes on from here."""
        if self._saved is None:
            latest = dict(list(self._open.items())[-_SAVED:])
            self._saved = json.dumps(latest, separators=(",", ":")) if latest else ""
        return self._saved

    def awaited(self, owner: str, session_id: object) -> str | None:
        """The kind of credential that the session's next message may be."""
        return self._open.get(_session(owner, session_id), (None, 0))[0]

    def follow(self, owner: str, event: Event, event_id: str) -> str | None:
        """Take the next event, and return the kind of credential that it is a reply with."""
        if not event.text:
            return None
        session, reply = _session(owner, event.session_id), derive(owner, event_id, size=6)
        kind = self._open[reply][0] if reply in self._open else self._answered(session, event)
        if kind:
            self._put(reply, kind, 0)
        if asked := asked_for(event.text):
            self._put(session, asked, REPLIES_AWAITED)
        return kind

    def _answered(self, session: str, event: Event) -> str | None:
        if session not in self._open:
            return None
        (kind, left), text = self._open.pop(session), event.text or ""
        self._saved = None
        if event.role == "assistant" and text.rstrip().endswith(("?", "？")):
            return None  # The conversation has moved on.
        answers = bool(reply_spans(text, kind))
        if left > 1:
            # A second try, or a password after a user name, may still come.
            self._put(session, PERHAPS if answers or event.role != "user" else kind, left - 1)
        return kind if answers else None

    def _put(self, key: str, kind: str, left: int) -> None:
        self._open.pop(key, None)
        self._open[key], self._saved = (kind, left), None
        if len(self._open) > _HELD:
            del self._open[next(iter(self._open))]


def _session(owner: str, session_id: object) -> str:
    return derive(owner, "session", alias(str(session_id or "")), size=6)
