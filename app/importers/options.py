"""What the caller says about a file, and what the readers hand on."""

from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Any, NamedTuple

from ...schemas.base import DEFAULT_TENANT
from ...schemas.errors import InvalidInputError
from ...schemas.settings import LimitSettings

Fields = dict[str, Any]
"""Some of an event's fields, not yet validated."""


@dataclass(frozen=True)
class Options:
    user: str | None = None
    """For records that name no user. Likewise `tenant`, `time` and each key of `scope`."""
    tenant: str = DEFAULT_TENANT
    time: str | None = None
    scope: dict[str, str] | None = None
    zone: tzinfo = UTC
    format: str | None = None
    """Recognised from the content if absent. Likewise the next three."""
    encoding: str | None = None
    dates: str | None = None
    decimal: str | None = None
    limits: LimitSettings = field(default_factory=LimitSettings)


class UnsettledError(InvalidInputError):
    """Only a flag can say how to read this, so the file's other records would fail alike."""


class Skipped(NamedTuple):
    """Stands for a message that is left out on purpose."""

    reason: str


class Piece(NamedTuple):
    """One event's worth of a file."""

    line: str
    raw: object
    """What a dead letter keeps, should the piece be refused."""
    fields: Fields | InvalidInputError | Skipped
    format: str
    user: object = None
    """Whose it is when the fields could not be read, so that erasure finds the dead letter."""
    tenant: object = None
