"""What the auditing and operating calls return."""

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, Self

from pydantic_core import to_jsonable_python

from .base import Model, Span
from .event import Event
from .memory import Decision, Memory
from .record import DeadLetter


class ClaimTrace(Model):
    """One candidate through the stages. The findings are for reading: their keys may change."""

    id: str = ""
    text: str
    span: Span | None
    quote: str | None
    extract: dict[str, Any]
    classify: dict[str, Any]
    match: dict[str, Any]
    evidence: dict[str, Any]
    decide: Decision | None
    """None for an episode whose words another kind took."""
    extractor: str | None = None
    """The version that last read it."""
    replaced: bool = False
    """It is from an earlier reading of the event, and no longer counts."""


class EventTrace(Model):
    event: Event
    recorded_at: datetime
    extractor: str | None = None
    note: str | None = None
    claims: list[ClaimTrace] = []


class Change(Model):
    """A memory's state after an event or a command."""

    recorded_at: datetime
    memory_id: str
    cause: str
    """`event`, `correct`, `erase`, or the name of a command."""
    event_id: str | None = None
    status: str
    reason: str
    superseded_by: str | None = None
    conflicts_with: list[str] = []
    reviewer: str | None = None
    note: str | None = None
    follows: str | None = None
    """The other memory or event that a person acted on, if this change only follows from that.
    Their name and note are on that one's history."""


class Trace(Model):
    id: str
    memory: Memory | None = None
    """Its present state, when the id is a memory's."""
    replaced: list[Memory] = []
    """The memories that it, or the event's memories, superseded or corrected."""
    events: list[EventTrace] = []
    changes: list[Change] = []
    dead_letters: list[DeadLetter] = []


class Export(Model):
    """All that is held on a user."""

    tenant_id: str
    user_id: str
    events: list[Event]
    memories: list[Memory]
    decisions: list[Decision]
    commands: list[dict[str, Any]]
    dead_letters: list[DeadLetter]


class Remainder(Model):
    where: str
    until: datetime | None = None
    """None when memweir cannot remove it."""


class Erased(Model):
    """What an erasure removed, and what remains until when."""

    events: int
    memories: int
    dead_letters: int
    remains: list[Remainder]


class ErasureMarker(Model):
    """An erasure as the log remembers it: hashes, and no names."""

    owner: str
    event: str | None = None
    erased_at: datetime
    hashes: list[str] = []
    """Of the erased events, by which they are known when they are sent again."""
    through: datetime | None = None
    """Set when there were too many for `hashes`: any event dated up to then counts as erased."""


class Status(Model):
    counts: dict[str, int]
    """Events, users, memories, and memories by status."""
    lag: dict[str, int]
    """Records that each stage and projector has yet to take."""
    dead_letters: int
    problems: list[str]
    policy_version: str
    encoder: str
    replaying: tuple[int, int] | None = None
    """Records done and in all, while a replay runs."""
    outdated_events: int = 0
    """Stored events that were last read by other weights than today's."""
    notices: list[str] = []
    """What an operator should do, though nothing is held up."""


class Example(Model):
    tenant_id: str
    user_id: str
    event_id: str
    text: str
    memory: Memory | None = None
    """In a reread's report, the memory as the reread leaves it."""


class Difference(Model):
    """The claims that a policy would move from one outcome and reason to another.

    For a reread, the memories that move from one status, or from `absent`, to another.
    """

    kind: str
    was: str
    was_reason: str
    becomes: str
    reason: str
    count: int
    examples: list[Example]


class Rejudged(Model):
    policy_version: str
    tenant_id: str | None = None
    applied: bool
    claims: int
    changed: int
    differences: list[Difference]
    verdicts: dict[str, int]
    """People's verdicts that the policy would have reached (`agreed`), reversed or `held`."""


class Reread(Model):
    weights: str
    applied: bool
    events: int
    """How many were read again."""
    failed: int
    """How many could not be. They keep their old reading."""
    changed: int
    """Memories that come, go or change their status."""
    differences: list[Difference]


class Replayed(Model):
    digest: str
    mismatches: list[str] = []
    """With `verify`: how the live stores differ from the log."""
    rejudged: Rejudged | None = None
    reread: Reread | None = None


_REVIVE: dict[str, Callable[[str], object]] = {
    kind.__name__: revive
    for kind, revive in (
        (datetime, datetime.fromisoformat),
        (date, date.fromisoformat),
        (time, time.fromisoformat),
        (Decimal, Decimal),
    )
}


class Table(Model):
    """A query's result as JSON, with the types of the columns that JSON can only hold as text."""

    rows: list[dict[str, Any]]
    types: dict[str, str] = {}

    @classmethod
    def of(cls, rows: list[dict[str, Any]]) -> Self:
        named = ((name, type(value).__name__) for row in rows for name, value in row.items())
        return cls(
            rows=to_jsonable_python(rows, bytes_mode="hex", inf_nan_mode="null", fallback=str),
            types={name: kind for name, kind in named if kind in _REVIVE},
        )

    def typed(self) -> list[dict[str, Any]]:
        return [
            row | {name: _REVIVE[kind](row[name]) for name, kind in self.types.items() if row[name]}
            for row in self.rows
        ]
