"""Each session's turns that are on the log but not yet in the stores.

`add_messages` aligns a history with these too, so it never has to wait for the gate: during an
outage of the model, turns are still accepted, and accepted once.
"""

import threading
from collections.abc import Iterable

from ...schemas.event import Event
from ...schemas.ids import owner_of

_SESSION_LOCKS = 64


class InFlight:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sessions = [threading.Lock() for _ in range(_SESSION_LOCKS)]
        self._turns: dict[tuple[str, str | None], dict[str, Event]] = {}

    def session_lock(self, owner: str, session_id: str) -> threading.Lock:
        """Hold it while a history is aligned and published, so that no turn is added twice."""
        return self._sessions[hash((owner, session_id)) % _SESSION_LOCKS]

    def add(self, events: Iterable[Event]) -> None:
        with self._lock:
            for event in events:
                if event.session_id and event.id:
                    self._turns.setdefault(_session(event), {})[event.id] = event

    def remove(self, events: Iterable[Event]) -> None:
        with self._lock:
            for event in events if self._turns else ():
                if (turns := self._turns.get(session := _session(event))) is not None:
                    turns.pop(event.id or "", None)
                    if not turns:
                        del self._turns[session]

    def forget(self, owner: str) -> None:
        with self._lock:
            self._turns = {key: held for key, held in self._turns.items() if key[0] != owner}

    def of(self, owner: str, session_id: str) -> list[Event]:
        with self._lock:
            return list(self._turns.get((owner, session_id), {}).values())


def _session(event: Event) -> tuple[str, str | None]:
    return owner_of(event.tenant_id, event.user_id), event.session_id
