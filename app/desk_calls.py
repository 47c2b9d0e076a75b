"""The calls behind a reviewer's desk: counted pages of cases, and many verdicts at once.

Only the HTTP routes make them, so they have no method on the client.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from ..schemas.base import Input, Model
from ..schemas.event import Name, Words
from ..schemas.memory import Memory
from .backend import Call
from .calls import Limit, OfAnyTenant, OfTenant, OfUser

MOST_VERDICTS = 500

Search = Annotated[str, Field(max_length=1000)]


class Slice(Input):
    offset: Limit = 0
    limit: Limit = 50


class Case(Model):
    """A memory that waits, or a decision about a memory."""

    id: str
    time: datetime
    place: int
    """Orders the cases of one moment."""
    outcome: str
    reason: str
    reviewer: str | None = None
    note: str | None = None
    reopenable: bool = False
    """It is a verdict that still stands."""
    memory: Memory
    """As it is now."""


class Cases(Model):
    total: int
    reasons: dict[str, int]
    """The total that each reason would give."""
    items: list[Case]


class CaseFilter(Slice, OfAnyTenant):
    user_id: Name | None = None
    user: Search = Field(default="", description="Any part of the user's id, in any case.")
    words: Search = Field(default="", description="Each is in the text, in any case.")
    reason: Name | None = None

    def merged(self, parts: Iterable[Cases]) -> Cases:
        """This page, from the first `offset + limit` cases of each shard or server."""
        reasons, items = Counter[str](), list[Case]()
        for part in parts:
            reasons.update(part.reasons)
            items += part.items
        items.sort(key=lambda c: (c.time, c.place, c.id), reverse=isinstance(self, Decisions))
        return Cases(
            total=reasons[self.reason] if self.reason else reasons.total(),
            reasons=dict(reasons.most_common()),
            items=items[self.offset :][: self.limit],
        )


class Queue(CaseFilter, Call[Cases]):
    route = "GET queue"
    ids: list[Name] = Field(default=[], max_length=MOST_VERDICTS, description="Only these.")


class Decisions(CaseFilter, Call[Cases]):
    route = "GET decisions"
    verdicts: bool = Field(default=False, description="Only approvals, rejections and reopenings.")
    day: date | None = Field(default=None, description="In the server's time zone.")
    since: date | None = Field(default=None, description="The first day, in that zone.")


class Tenant(Model):
    tenant_id: str
    users: int
    waiting: int


class Tenants(OfAnyTenant, Call[list[Tenant]]):
    route = "GET tenants"
    user_id: Name | None = None
    query: Search = Field(default="", description="Any part of the tenant's id, in any case.")
    limit: Limit | None = None

    def merged(self, parts: Iterable[Tenant]) -> list[Tenant]:
        """Add up the shards or servers. The longest queue comes first."""
        users, waiting = Counter[str](), Counter[str]()
        for part in parts:
            users[part.tenant_id] += part.users
            waiting[part.tenant_id] += part.waiting
        ids = (id for id in users if self.query.casefold() in id.casefold())
        ordered = sorted(ids, key=lambda id: (-waiting[id], id))[: self.limit]
        return [Tenant(tenant_id=id, users=users[id], waiting=waiting[id]) for id in ordered]


class Ruled(Model):
    """What a verdict did to one memory."""

    id: str
    result: Literal["done", "conflict", "would_replace", "not_found"]
    """With `conflict`, `memory` and `reviewer` say what had become of it. With `would_replace`,
    it still waits."""
    memory: Memory | None = None
    reviewer: str | None = None
    replaced: list[str] = []
    """The memories that its approval superseded."""


class Verdicts(OfTenant):
    verdict: Literal["approve", "reject", "reopen"]
    ids: list[Name] = Field(max_length=MOST_VERDICTS)
    note: Words | None = None


class InformedVerdicts(Verdicts):
    may_replace: list[Name] = Field(
        default=[], description="An approval that would replace any other memory is left out."
    )


class ReviewMany(Verdicts, Call[list[Ruled]]):
    reviewer: Name
    user_id: Name | None = None
    """Another user's memories then count as not found."""


class MemoryCount(Model):
    kind: str
    status: str
    count: int


class MemoryPage(Model):
    total: int
    counts: list[MemoryCount]
    """Of all that match the query, whatever their kind and status."""
    items: list[Memory]


class Browse(Slice, OfUser, Call[MemoryPage]):
    route = "GET browse"
    query: str | None = Field(default=None, description="Only what matches, best first.")
    kind: Name | None = None
    status: list[Name] = Field(default=[], description="Any of these. By default, all.")


class Dismiss(Call[None]):
    """Take a dead letter off the list."""

    route = "POST dismiss"
    id: Name
