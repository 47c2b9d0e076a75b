"""How long a tenant keeps the events that no memory rests on."""

from typing import Annotated

from pydantic import Field

from .base import Input, Model

Days = Annotated[int, Field(ge=1, le=100_000, strict=True)]


class Retention(Input):
    """Days after an event's time. None, the default, is for ever."""

    readings_days: Days | None = Field(default=None, description="For events with only signals.")
    small_talk_days: Days | None = Field(
        default=None, description="For messages that were refused whole, as small talk."
    )


class Expired(Model):
    """How many events were deleted."""

    readings: int = 0
    small_talk: int = 0
