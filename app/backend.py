"""The operations behind the client.

The engine performs them. Other processes reach the engine through its socket or over HTTP, so
every argument and result is JSON, and every operation is safe to repeat.
"""

from datetime import datetime
from typing import Any, NamedTuple, Protocol

from ..recall.request import RecallRequest
from ..schemas.command import Command
from ..schemas.event import Event
from ..schemas.ids import owner_of
from ..schemas.memory import Card, Decision, Memory, Receipt
from ..schemas.policy import GatePolicy
from ..schemas.record import DeadLetter
from ..schemas.reports import Erased, ErasureMarker, Export, Replayed, Status, Table, Trace
from ..schemas.topics import Position


class Who(NamedTuple):
    tenant_id: str
    user_id: str


class Line(NamedTuple):
    """One inbox message, valid or not."""

    owner: str
    value: str

    @classmethod
    def of(cls, event: Event) -> "Line":
        value = event.model_dump_json(exclude_defaults=True)
        return cls(owner_of(event.tenant_id, event.user_id), value)


class Ticket(NamedTuple):
    owner: str
    origin: Position


class Tally(NamedTuple):
    """What became of one published line."""

    duplicate: bool = False
    problem: str | None = None
    outcomes: tuple[str, ...] = ()


class Backend(Protocol):
    def add(self, events: list[Event], wait: bool, timeout: float | None) -> list[Receipt]:
        """Each event has its id."""
        ...

    def add_messages(
        self, messages: list[Any], base: dict[str, Any], wait: bool, timeout: float | None
    ) -> list[Receipt]: ...

    def publish(self, lines: list[Line]) -> list[Ticket]: ...

    def tally(self, tickets: list[Ticket]) -> list[Tally]: ...

    def wait(self, timeout: float | None) -> None: ...

    def recall(self, request: RecallRequest) -> Card: ...

    def memories(
        self, who: Who, kind: str | None, status: str | None, limit: int | None, after: str | None
    ) -> list[Memory]: ...

    def trace(self, who: Who, id: str) -> Trace: ...

    def pending(self, tenant_id: str, limit: int | None, after: str | None) -> list[Memory]: ...

    def review(
        self, tenant_id: str, id: str, approve: bool, reviewer: str, note: str | None
    ) -> Decision: ...

    def command(self, command: Command) -> list[Decision]:
        """`retract` or `end_session`."""
        ...

    def export(self, who: Who) -> Export: ...

    def erase(self, who: Who, event_id: str | None) -> Erased: ...

    def erasures(self) -> list[ErasureMarker]: ...

    def replay(
        self,
        verify: bool,
        policy: GatePolicy | None,
        apply: bool,
        reembed: str | None,
        reread: bool,
    ) -> Replayed: ...

    def status(self) -> Status: ...

    def policy(self) -> GatePolicy:
        """The one in force."""
        ...

    def digest(self) -> str: ...

    def sql(
        self, query: str, params: list[Any] | dict[str, Any] | None, tenant_id: str | None
    ) -> Table: ...

    def snapshot(self, path: str, tenant_id: str | None) -> None: ...

    def backup(self, path: str) -> int: ...

    def dead_letters(
        self, tenant_id: str | None, limit: int | None, after: str | None
    ) -> list[DeadLetter]: ...

    def retry(self, id: str, replacement: Event | None) -> list[Decision]: ...

    def find(self, tenant_id: str, id: str) -> Memory | None: ...

    def users(self, tenant_id: str) -> list[str]: ...

    def conversation(self, who: Who, session_id: str | None) -> list[Event]:
        """A session's events, blocked words included. It is for reviewers, never for a card."""
        ...

    def outcomes(self, tenant_id: str | None, since: datetime) -> list[dict[str, Any]]:
        """Counts of decisions by day, outcome and reason."""
        ...
