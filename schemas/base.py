"""What all records share."""

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 1
DEFAULT_TENANT = "default"

Span = tuple[int, int]
"""Start and end, in code points, within an event's masked text."""

Signal = bool | int | float | str


class Model(BaseModel):
    """An immutable record.

    Logged records leave out fields that hold their default, so a default is part of the format:
    changing one needs a new FORMAT_VERSION.
    """

    model_config = ConfigDict(frozen=True)


class Input(BaseModel):
    """An immutable record that comes from outside, so a misspelt field is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def overlap(one: Span | None, other: Span | None) -> bool:
    return one is not None and other is not None and one[0] < other[1] and other[0] < one[1]
