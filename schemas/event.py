"""The event: what a producer says happened."""

import math
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal, Self, cast

from pydantic import AwareDatetime, BeforeValidator, Field, field_validator, model_validator
from pydantic_core import to_json

from .base import DEFAULT_TENANT, Input, Signal
from .scope import Scope

MAX_NAME_CHARS = 512
MAX_SIGNALS = 1000
MAX_PROPOSALS = 200
MAX_PROPOSAL_CHARS = 8000
MAX_NESTING = 32
MAX_JSON_BYTES = 64 * 1024
YEARS = range(1000, 9000)
CLOCK_SLACK = timedelta(days=1)
"""How far a wrong zone or a fast clock can put an event's time ahead of its arrival."""

Role = Literal["user", "assistant", "system", "tool", "sensor"]


def _digits_as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


Name = Annotated[
    str, Field(min_length=1, max_length=MAX_NAME_CHARS), BeforeValidator(_digits_as_text)
]
Words = Annotated[str, Field(max_length=MAX_PROPOSAL_CHARS), BeforeValidator(_digits_as_text)]


def checked_json(value: object) -> None:
    """Refuse what is not plain JSON of a bounded depth and size."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        below: list[object] = []
        for item in level:
            if isinstance(item, dict):
                below.extend(cast(dict[object, object], item).values())
            elif isinstance(item, list | tuple):
                below.extend(cast(list[object], item))
            elif isinstance(item, float) and not math.isfinite(item):
                raise ValueError("holds a number that is not finite")
        if len(below) > MAX_JSON_BYTES:
            raise ValueError(f"is larger than {MAX_JSON_BYTES} bytes")
        if not (level := below):
            break
    else:
        raise ValueError(f"is nested more than {MAX_NESTING} levels deep")
    if len(to_json(value)) > MAX_JSON_BYTES:
        raise ValueError(f"is larger than {MAX_JSON_BYTES} bytes")


def checked_time(value: object) -> object:
    """Read ISO 8601, a date or a datetime; leave epoch numbers to pydantic."""
    if isinstance(value, str):
        try:
            return datetime.fromisoformat(value.strip())
        except ValueError:
            raise ValueError("is not an ISO 8601 time, such as 2025-06-01T12:00:00+08:00") from None
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime(value.year, value.month, value.day)
    return value


def _storable(time: datetime | None) -> datetime | None:
    if time is None:
        return None
    if time.year not in YEARS:
        raise ValueError(f"must lie between the years {YEARS[0]} and {YEARS[-1]}")
    offset = time.utcoffset()
    # RFC 3339 has no seconds in an offset; zones had them before standard time.
    return time.astimezone(UTC) if offset and offset.total_seconds() % 60 else time


def is_misdated(time: datetime, arrival: datetime) -> bool:
    """Whether an event claims to have happened well after it arrived, which cannot be."""
    return time - arrival > CLOCK_SLACK


class Sparse(Input):
    """Input in which an empty string or null means absent."""

    @model_validator(mode="before")
    @classmethod
    def _drop_absent(cls, data: Any) -> Any:
        return cls._present(data)

    @classmethod
    def _present(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {
            name: value
            for name, value in cast(dict[Any, Any], data).items()
            if not (value is None or (isinstance(value, str) and not value))
            or name not in cls.model_fields
        }


class Action(Sparse):
    """Something that was done."""

    intent: Name
    tool: Name | None = None
    params: dict[str, Any] | None = None
    outcome: Name | None = None

    @field_validator("params")
    @classmethod
    def _plain(cls, params: dict[str, Any] | None) -> dict[str, Any] | None:
        checked_json(params)
        return params


class Proposal(Sparse):
    """A candidate from the caller's own model. `quote` is its evidence in the event's text."""

    kind: Name
    text: Words
    quote: Words | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    subject: Words | None = None
    attribute: Words | None = None
    value: Words | None = None
    negated: bool = False
    intent: Name | None = None
    condition: Words | dict[str, Any] | None = None
    action: Words | dict[str, Any] | None = None
    tool: Name | None = None
    steps: list[Words] | None = Field(default=None, max_length=100)

    @field_validator("condition", "action")
    @classmethod
    def _plain(cls, value: str | dict[str, Any] | None) -> str | dict[str, Any] | None:
        checked_json(value)
        return value


class Correction(Sparse):
    """Says that an event's text is the right wording of a memory. `correct` fills it in."""

    memory_id: Name
    kind: Literal["episode", "fact", "preference", "policy", "skill"]
    attribute: Words | None = Field(default=None, description='The text is then "name: value".')
    subject_from: tuple[Name, Name] | None = Field(
        default=None, description="The event and claim that name another subject, or a project."
    )
    valid_from: AwareDatetime | None = None
    valid_to: AwareDatetime | None = None
    past: bool = Field(default=False, description="It was already over when it was first said.")
    superseded: bool = Field(default=False, description="Something has ended it since.")
    temporary: bool = Field(default=False, description="It holds for its session only.")
    by: Name | None = None
    reason: Words | None = None

    @field_validator("valid_from", "valid_to")
    @classmethod
    def _storable(cls, time: datetime | None) -> datetime | None:
        return _storable(time)


class Event(Sparse):
    """One message, reading or action. It needs at least one of `text`, `signals` and `action`."""

    user_id: Name
    tenant_id: Name = DEFAULT_TENANT
    id: Name | None = None
    session_id: Name | None = None
    role: Role = "user"
    speaker: Name | None = None
    text: str | None = Field(default=None, min_length=1)
    time: Annotated[datetime, BeforeValidator(checked_time)] | None = None
    expires: Annotated[datetime, BeforeValidator(checked_time)] | None = None
    location: Name | None = None
    scope: Scope = None
    signals: dict[Name, Signal] | None = Field(default=None, max_length=MAX_SIGNALS)
    action: Action | None = None
    share: bool = False
    proposals: list[Proposal] | None = Field(default=None, max_length=MAX_PROPOSALS)
    metadata: dict[str, Any] | None = None
    corrects: Correction | None = None

    @field_validator("signals", mode="before")
    @classmethod
    def _flat(cls, signals: Any) -> Any:
        if not isinstance(signals, dict):
            return signals
        readings = cast(dict[Any, Any], signals)
        for name, reading in readings.items():
            if isinstance(reading, dict | list):
                raise ValueError(f"{name!r:.60} must be a number, text or boolean, not nested")
            if isinstance(reading, float) and not math.isfinite(reading):
                raise ValueError(f"{name!r:.60} is not finite")
        present = {name: value for name, value in readings.items() if value not in (None, "")}
        if sum(len(value) for value in present.values() if isinstance(value, str)) > MAX_JSON_BYTES:
            raise ValueError(f"hold more than {MAX_JSON_BYTES} characters of text")
        return present or None

    @field_validator("metadata")
    @classmethod
    def _plain(cls, metadata: dict[str, Any] | None) -> dict[str, Any] | None:
        checked_json(metadata)
        return metadata

    @field_validator("time", "expires")
    @classmethod
    def _storable(cls, time: datetime | None) -> datetime | None:
        return _storable(time)

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if not (self.text or self.signals or self.action):
            raise ValueError("an event needs at least one of text, signals and action")
        if self.corrects and (self.role != "user" or self.action or not self.text):
            raise ValueError("a correction is text in the role user, with no action")
        return self
