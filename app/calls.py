"""Every call that a backend answers.

One class is the client's check of its arguments, the message on the owner's socket and, for most
calls, the query or body of the HTTP route. A new call needs a class here, a handler in `engine/`,
a method on the client and a route that says which tokens may use it.
"""

import json
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, field_validator, model_validator

from ..recall.request import Moment, RecallRequest
from ..schemas import reports
from ..schemas.base import DEFAULT_TENANT, Input, Model
from ..schemas.event import Event, Name, Words, checked_json
from ..schemas.ids import owner_of
from ..schemas.memory import Card, Decision, Memory, Receipt
from ..schemas.policy import GatePolicy
from ..schemas.record import DeadLetter
from ..schemas.retention import Expired, Retention
from ..schemas.scope import Scope
from .backend import Call, Line, Ticket
from .importers.sdk_objects import plain_messages

ALL_STATUSES = "all"

Limit = Annotated[int, Field(ge=0, le=2**31)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]


def _parsed(value: object) -> object:
    """In a URL, an object is JSON text."""
    try:
        return json.loads(value or "null") if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError('must be a JSON object, such as {"project": "atlas"}') from None


_FROM_JSON, _AS_TEXT = BeforeValidator(_parsed), WithJsonSchema({"type": "string"})


# Fields that several calls share.


class OfTenant(Input):
    tenant_id: Name = Field(default=DEFAULT_TENANT, description="By default, the token's.")


class OfUser(OfTenant):
    user_id: Name

    @property
    def owner(self) -> str:
        return owner_of(self.tenant_id, self.user_id)


class OfAnyTenant(Input):
    tenant_id: Name | None = Field(default=None, description="By default, all the token covers.")


class Page(Input):
    limit: Limit | None = None
    after: Name | None = Field(default=None, description="The last id of the page before.")


class Timeout(Input):
    timeout: Seconds | None = Field(default=None, description="The most seconds to wait.")


class Waiting(Timeout):
    wait: bool = Field(default=True, description="False answers once the input is durable.")


# Writing.


class Add(Waiting, Call[Receipt]):
    route = "POST events"
    event: Event
    """It has its id."""


class Messages(OfUser):
    session_id: Name
    messages: Annotated[list[Any], BeforeValidator(plain_messages)]
    time: Moment | None = None
    location: str | None = None
    scope: Scope = None
    metadata: dict[str, Any] | None = None


class AddMessages(Messages, Waiting, Call[list[Receipt]]):
    route = "POST messages"


class Publish(Call[list[Ticket]]):
    route = "POST bulk"
    lines: list[Line]


class LineResult(Model):
    """What became of one published line."""

    duplicate: bool = False
    problem: str | None = None
    outcomes: tuple[str, ...] = ()


class Results(Call[list[LineResult]]):
    route = "POST bulk/results"
    tickets: list[Ticket]


class Wait(Timeout, Call[None]):
    route = "POST wait"


class EndSession(OfUser, Call[None]):
    route = "POST end-session"
    session_id: Name


# Reading.


class Recall(RecallRequest, Call[Card]):
    route = "POST recall"


class Memories(Page, OfUser, Call[list[Memory]]):
    route = "GET memories"
    kind: Name | None = None
    status: Name = Field(default="active", description=f"A status, or `{ALL_STATUSES}`.")
    query: str | None = Field(default=None, description="Only what matches, best first.")
    scope: Annotated[Scope, _FROM_JSON, _AS_TEXT] = Field(
        default=None, description="A JSON object. Leaves out the memories of other scopes."
    )
    metadata: Annotated[dict[str, Any] | None, _FROM_JSON, _AS_TEXT] = Field(
        default=None, description="A JSON object. These keys have these values."
    )

    @field_validator("metadata")
    @classmethod
    def _plain(cls, metadata: dict[str, Any] | None) -> dict[str, Any] | None:
        checked_json(metadata)
        return metadata


class Find(OfTenant, Call[Memory]):
    route = "GET memory"
    id: Name


class Trace(OfUser, Call[reports.Trace]):
    route = "GET trace"
    id: Name = Field(description="A memory or an event.")


class Export(OfUser, Call[reports.Export]):
    route = "GET export"


class Users(Page, OfTenant, Call[list[str]]):
    route = "GET users"
    query: str | None = Field(default=None, description="Any part of the id, in any case.")
    prefix: str = Field(default="", description="The exact start of the id.")


class Conversation(OfUser, Call[list[Event]]):
    """A session's events, blocked words included. It is for reviewers, never for a card."""

    route = "GET conversation"
    session_id: Name | None = Field(default=None, description="None: events with no session.")
    around: Name | None = Field(default=None, description="Only this event and its neighbours.")


# Reviewing and putting right. Over HTTP the body has no reviewer: it is the token's name.


class Pending(Page, OfTenant, Call[list[Memory]]):
    route = "GET pending"


class Verdict(OfTenant):
    id: Name
    note: Words | None = None


class Review(Verdict, Call[Decision]):
    """Its route is the verdict's name."""

    verdict: Literal["approve", "reject", "reopen"]
    reviewer: Name


class Retraction(OfUser):
    id: Name = Field(description="A memory or an event.")
    reason: Words | None = None


class Retract(Retraction, Call[list[Decision]]):
    route = "POST retract"
    reviewer: Name | None = None


class Correction(OfUser):
    id: Name = Field(description="The memory.")
    value: Words = Field(description="A fact's right value, or another kind's right text.")
    reason: Words | None = None
    event_id: Name | None = Field(default=None, description="An idempotency key.")

    @field_validator("value")
    @classmethod
    def _not_blank(cls, value: str) -> str:
        if not value.strip():
            raise ValueError("is empty. To withdraw the memory, use retract")
        return value.strip()


class Correct(Correction, Call[Receipt]):
    route = "POST correct"
    reviewer: Name | None = None


class Erase(OfUser, Call[reports.Erased]):
    route = "POST erase"
    event_id: Name | None = Field(default=None, description="Only this event.")


class DeadLetters(Page, OfAnyTenant, Call[list[DeadLetter]]):
    route = "GET dead-letters"


class Retry(Call[list[Decision]]):
    route = "POST retry"
    id: Name
    event: Event | None = Field(default=None, description="A corrected event, to send instead.")


class OutcomeCount(Model):
    day: date
    outcome: str
    reason: str
    count: int


class Outcomes(OfAnyTenant, Call[list[OutcomeCount]]):
    route = "GET outcomes"
    since: Moment | None = None


# Operating.


class Replay(Call[reports.Replayed]):
    route = "POST replay"
    verify: bool = False
    policy: GatePolicy | None = None
    reread: bool = False
    apply: bool = False
    reembed: bool | Name = Field(default=False, description="To the server's `embedder.model`.")

    @model_validator(mode="after")
    def _one_task(self) -> Self:
        if sum(map(bool, (self.verify, self.policy, self.reread, self.reembed))) > 1:
            raise ValueError("Give only one of verify, policy, reread and reembed.")
        if self.apply and not (self.policy or self.reread):
            raise ValueError("apply needs a policy, or reread.")
        return self


class Status(Call[reports.Status]):
    route = "GET status"


class Policy(Call[GatePolicy]):
    route = "GET policy"
    tenant_id: Name | None = Field(default=None, description="By default, the general policy.")


class StoresDigest(Model):
    digest: str


class Digest(Call[StoresDigest]):
    route = "GET digest"


class Erasures(Call[list[reports.ErasureMarker]]):
    route = "GET erasures"


class GetRetention(OfTenant, Call[Retention]):
    route = "GET retention"


class SetRetention(Retention, OfTenant, Call[Expired]):
    route = "POST retention"


class Expire(OfAnyTenant, Call[Expired]):
    route = "POST expire"


class Sql(OfAnyTenant, Call[reports.Table]):
    route = "POST sql"
    query: str
    params: list[Any] | dict[str, Any] | None = None


class Snapshot(OfAnyTenant, Call[None]):
    """Over HTTP it is a download, and the path is the client's."""

    path: str


class Backup(Call[int]):
    """Over HTTP it is a download, and the path is the client's."""

    path: str
