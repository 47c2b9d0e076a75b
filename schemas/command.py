"""Commands: what reviewers and operators put on the log."""

from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, field_serializer, model_validator

from .base import DEFAULT_TENANT, FORMAT_VERSION
from .event import Name, Sparse, Words
from .findings import Recorded
from .policy import GatePolicy
from .retention import Retention
from .tenant import Probe

VERDICTS = ("approve", "reject", "reopen")
MAX_LETTERS = 10_000
MAX_EXPIRED = 8000
MAX_COMMAND_BYTES = 900_000
"""For the commands that a client itself logs, whatever `limits.event_bytes` is."""

_NEEDS = {
    "approve": ("user_id", "memory_id", "reviewer"),
    "reject": ("user_id", "memory_id", "reviewer"),
    "reopen": ("user_id", "memory_id", "reviewer"),
    "retract": ("user_id", "id"),
    "end_session": ("user_id", "session_id"),
    "erase": ("user_id",),
    "rejudge": ("user_id", "event_id"),
    "reread": ("user_id", "event_id", "weights"),
    "refile": ("user_id", "event_id"),
    "policy": ("policy",),
    "reembed": ("encoder",),
    "retention": ("retention",),
    "expire": ("user_id", "tags"),
}

Verb = Literal[
    "approve",
    "reject",
    "reopen",
    "retract",
    "end_session",
    "erase",
    "rejudge",
    "reread",
    "refile",
    "policy",
    "reembed",
    "retention",
    "expire",
]


class Command(Sparse):
    """One message on `operations`, or a verdict on `commands`."""

    command: Verb
    version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    tenant_id: Name = DEFAULT_TENANT
    user_id: Name | None = None
    memory_id: Name | None = None
    id: Name | None = Field(default=None, description="The memory or event to retract.")
    event_id: Name | None = None
    session_id: Name | None = None
    reviewer: Name | None = None
    note: Words | None = None
    policy: GatePolicy | None = None
    probes: dict[str, Probe] | None = Field(
        default=None, description="For each of the policy's categories that has examples."
    )
    recorded: Recorded | None = Field(default=None, description="Of the event to file again.")
    encoder: Words | None = None
    letters: list[Annotated[str, Field(pattern="^[0-9a-f]{12}$")]] | None = Field(
        default=None,
        max_length=MAX_LETTERS,
        description="Hashes of the dead letters that an erasure removes, for its marker.",
    )
    retention: Retention | None = None
    tags: list[Annotated[str, Field(pattern="^[0-9a-f]{16}$")]] | None = Field(
        default=None, max_length=MAX_EXPIRED, description="Hashes of the events that expire."
    )
    as_of: AwareDatetime | None = Field(
        default=None, description="When the last command came that their choice took into account."
    )
    weights: Name | None = Field(default=None, description="Those that are to read the event.")
    after: dict[int, int] | None = Field(
        default=None,
        description="The inbox's end offsets at issue. The command waits for them.",
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_absent(cls, data: Any) -> Any:
        """An empty `event_id` is not dropped: that would turn one event's erasure into a user's."""
        if isinstance(data, dict) and data.get("event_id") == "":
            raise ValueError("event_id is empty")
        return cls._present(data)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if missing := [name for name in _NEEDS[self.command] if getattr(self, name) is None]:
            raise ValueError(f"{self.command} needs {' and '.join(missing)}")
        return self

    @field_serializer("policy")
    def _whole(self, policy: GatePolicy | None) -> dict[str, Any] | None:
        """A logged policy states every value, so a later release's defaults cannot alter it."""
        return policy.model_dump() if policy else None

    @property
    def for_everyone(self) -> bool:
        return self.command in ("policy", "reembed", "retention")
