"""What a caller asks of recall."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from ..schemas.base import DEFAULT_TENANT, Input, Signal
from ..schemas.event import MAX_SIGNALS, YEARS, Name, checked_time
from ..schemas.scope import Scope

Moment = Annotated[datetime, BeforeValidator(checked_time)]

_MOST = 2**31


class RecallRequest(Input):
    """A time with no offset is in the configured zone."""

    query: str
    user_id: Name
    tenant_id: Name = DEFAULT_TENANT
    session_id: Name | None = None
    budget: int = Field(default=500, ge=0, le=_MOST)
    """The most tokens that the card's text may take."""
    recent: int = Field(default=6, ge=0, le=_MOST)
    """The most recent messages to show."""
    scope: Scope = None
    """Leave out memories whose scope gives another value for one of these keys."""
    context: dict[Name, Signal | None] | None = Field(default=None, max_length=MAX_SIGNALS)
    """Current signals and `location`, for conditions. By default, the latest fresh readings."""
    now: Moment | None = None
    """The clock for decay, seasons and "last week"."""
    as_of: Moment | None = None
    """Show what was true then."""
    known_at: Moment | None = None
    """Use only what had been recorded by then."""

    @field_validator("session_id", "context", "now", "as_of", "known_at", mode="before")
    @classmethod
    def _empty_is_absent(cls, value: Any) -> Any:
        return None if isinstance(value, str) and not value else value

    @field_validator("now", "as_of", "known_at")
    @classmethod
    def _on_the_calendar(cls, time: datetime | None) -> datetime | None:
        if time is not None and time.year not in YEARS:
            raise ValueError(f"must lie between the years {YEARS[0]} and {YEARS[-1]}")
        return time
