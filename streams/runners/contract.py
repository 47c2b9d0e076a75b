"""What the client asks of a pipeline, whichever log and runner are behind it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple, Protocol

from ...schemas.command import Command
from ...schemas.record import Record
from ...schemas.topics import Position
from ..log.sqlite import SqliteLog

Listener = Callable[[Mapping[Position, Record]], None]
"""Told when the journal has grown, with any of the new records that are already parsed."""


class Submission(NamedTuple):
    """One message for `inbox`."""

    owner: str
    """From `schemas.ids.owner_of`, or NOBODY."""
    value: bytes


class Health(NamedTuple):
    lag: dict[str, int]
    """For each stage, the records that it has not answered yet."""
    problems: list[str]
    """What holds a stage up, or was lost, as sentences."""


class Pipeline(Protocol):
    @property
    def journal(self) -> SqliteLog:
        """Holds `decisions` and `dead-letter` locally, less doubles and what was erased."""
        ...

    def start(self, listener: Listener) -> None: ...

    def publish(
        self, submissions: Sequence[Submission], timeout: float | None = None
    ) -> list[Position]:
        """Return each submission's origin, once all are durable."""
        ...

    def command(self, command: Command) -> Position:
        """Like `publish`. The command never overtakes an event that was published before it."""
        ...

    def wait_for(self, owner: str, origin: Position, timeout: float | None) -> None:
        """Return once the journal holds the answer (or it was erased) and the listener knows."""
        ...

    def wait(self, timeout: float | None) -> None:
        """The same for all that anyone had submitted when the call began."""
        ...

    def dismiss(self, letter: Position) -> None:
        """Take a dead letter off every client's list."""
        ...

    def health(self) -> Health: ...

    def erasure_deadlines(self) -> dict[str, timedelta | None]:
        """Where erased bytes can remain after the marker is decided, and how long, if bounded."""
        ...

    def close(self) -> None:
        """Stop, and close the journal."""
        ...
