"""The queries, bodies and answers of /v1 that are not records of their own."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from ...recall.request import Moment
from ...schemas.base import DEFAULT_TENANT, Input, Model
from ...schemas.event import Event, Name, Words
from ...schemas.policy import GatePolicy
from ...schemas.scope import Scope

ALL_STATUSES = "all"
BULK_PATH = "/v1/bulk"
MAX_BULK_LINES = 10_000
RECORDS_HEADER = "Memweir-Records"

Limit = Annotated[int, Field(ge=0, le=2**31)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]


class Timeout(Input):
    timeout: Seconds | None = Field(default=None, description="The most seconds to wait.")


class Waiting(Timeout):
    wait: bool = Field(default=True, description="False answers once the input is durable.")


class OfTenant(Input):
    tenant_id: Name = Field(default=DEFAULT_TENANT, description="By default, the token's.")


class OfUser(OfTenant):
    user_id: Name


class Page(Input):
    limit: Limit | None = None
    after: Name | None = Field(default=None, description="The last id of the page before.")


class TenantPage(Page, OfTenant):
    pass


class MemoriesQuery(Page, OfUser):
    kind: Name | None = None
    status: Name = Field(default="active", description=f"A status, or `{ALL_STATUSES}`.")


class MemoryQuery(OfTenant):
    id: Name


class TraceQuery(OfUser):
    id: Name = Field(description="A memory or an event.")


class UsersQuery(OfTenant):
    prefix: str = ""
    limit: Limit | None = None


class ConversationQuery(OfUser):
    session_id: Name | None = Field(default=None, description="None: events with no session.")
    around: Name | None = Field(default=None, description="Only this event and its neighbours.")


class OutcomesQuery(Input):
    tenant_id: Name | None = Field(default=None, description="By default, all the token covers.")
    since: Moment | None = None


class LettersQuery(Page):
    tenant_id: Name | None = Field(default=None, description="By default, all the token covers.")


class SnapshotQuery(Input):
    format: Literal["duckdb", "parquet"] = "duckdb"
    tenant_id: Name | None = Field(default=None, description="Only this tenant's rows.")


class Messages(OfUser):
    session_id: Name
    messages: list[Any]
    time: Moment | None = None
    location: str | None = None
    scope: Scope = None
    metadata: dict[str, Any] | None = None


class Verdict(OfTenant):
    id: Name
    note: Words | None = None


class Retraction(OfUser):
    id: Name = Field(description="A memory or an event.")
    reason: Words | None = None


class SessionEnd(OfUser):
    session_id: Name


class Erasure(OfUser):
    event_id: Name | None = Field(default=None, description="Only this event.")


class Retry(Input):
    id: Name
    event: Event | None = Field(default=None, description="A corrected event, to send instead.")


class Replay(Input):
    verify: bool = False
    policy: GatePolicy | None = None
    reread: bool = False
    apply: bool = False
    reembed: bool | Name = Field(default=False, description="To the server's `embedder.model`.")


class Sql(Input):
    query: str
    params: list[Any] | dict[str, Any] | None = None
    tenant_id: Name | None = Field(default=None, description="Only this tenant's rows.")


class Tickets(Input):
    tickets: list[Name] = Field(max_length=MAX_BULK_LINES)


class BadLine(Model):
    line: int
    detail: str


class Published(Model):
    """Each line that is not blank has a ticket. The invalid ones are kept as dead letters."""

    tickets: list[str]
    invalid: list[BadLine]


class LineResult(Model):
    duplicate: bool
    problem: str | None
    outcomes: tuple[str, ...]


class OutcomeCount(Model):
    day: date
    outcome: str
    reason: str
    count: int


class Digest(Model):
    digest: str
