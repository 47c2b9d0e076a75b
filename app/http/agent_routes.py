"""The routes of an agent: write events, and read a user's memory."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ...recall.request import RecallRequest
from ...schemas.command import Command
from ...schemas.errors import NotFoundError, WaitTimeoutError
from ...schemas.event import Event
from ...schemas.memory import Card, Decision, Memory, Receipt
from ...schemas.reports import Export, Trace
from ..bulk import named
from . import bulk, shapes
from .service import Reader, Service, Serving, Writer, needs
from .tokens import SCOPES, Token

router = APIRouter(tags=["agents"])

_LINES = {kind: {"schema": {"type": "string"}} for kind in ("application/x-ndjson", "text/plain")}
_QUEUED = "Durable, but not decided yet."


@router.get("/v1/me")
async def me(token: Annotated[Token, needs(*SCOPES)]) -> Token:
    """The calling token: its name, tenant, user and scopes."""
    return token


@router.post("/v1/events", responses={202: {"model": Receipt, "description": _QUEUED}})
async def add(
    token: Writer,
    service: Serving,
    event: Event,
    how: Annotated[shapes.Waiting, Query()],
    response: Response,
) -> Receipt:
    """Put one event through the gate. Scope: write."""
    event = named(bulk.permitted(token, event))
    call = service.wait if how.wait else service.run
    try:
        (receipt,) = await call(service.backend.add, [event], how.wait, how.timeout)
    except WaitTimeoutError:
        receipt = Receipt(event_id=event.id or "", status="queued")
    response.status_code = 202 if receipt.status == "queued" else 200
    return receipt


@router.post("/v1/messages")
async def add_messages(
    token: Writer, service: Serving, body: shapes.Messages, how: Annotated[shapes.Waiting, Query()]
) -> list[Receipt]:
    """Add the new turns of an OpenAI-style history. Scope: write."""
    who = token.who(body.tenant_id, body.user_id)
    base = body.model_dump(exclude={"messages"}) | who._asdict()
    return await service.wait(
        service.backend.add_messages, body.messages, base, how.wait, how.timeout
    )


@router.post(shapes.BULK_PATH, status_code=202, openapi_extra={"requestBody": {"content": _LINES}})
async def publish(token: Writer, service: Serving, request: Request) -> shapes.Published:
    """Publish events, one on each line, without waiting for decisions. Scope: write."""
    return await service.run(_publish, token, service, await request.body())


def _publish(token: Token, service: Service, body: bytes) -> shapes.Published:
    lines, invalid = bulk.read_lines(token, body, service.settings.limits.event_bytes)
    tickets = [bulk.seal(token, ticket) for ticket in service.backend.publish(lines)]
    return shapes.Published(tickets=tickets, invalid=invalid)


@router.post("/v1/bulk/results")
async def results(token: Writer, service: Serving, body: shapes.Tickets) -> list[shapes.LineResult]:
    """Wait for published lines, and say what became of each. Scope: write."""
    tickets = [bulk.unseal(token, ticket) for ticket in body.tickets]
    tallies = await service.wait(service.backend.tally, tickets)
    return [shapes.LineResult(**tally._asdict()) for tally in tallies]


@router.post("/v1/wait", status_code=204, dependencies=[needs("write", "read")])
async def wait(service: Serving, how: Annotated[shapes.Timeout, Query()]) -> None:
    """Answer once all input so far is decided and recallable. Scope: write or read."""
    await service.wait(service.backend.wait, how.timeout)


@router.post("/v1/retract")
async def retract(
    token: Annotated[Token, needs("write", "review")], service: Serving, body: shapes.Retraction
) -> list[Decision]:
    """Withdraw a memory, or all that rests on an event alone. Scope: write or review."""
    who = token.who(body.tenant_id, body.user_id)._asdict()
    command = Command(command="retract", **who, id=body.id, note=body.reason, reviewer=token.name)
    return await service.wait(service.backend.command, command)


@router.post("/v1/end-session", status_code=204)
async def end_session(token: Writer, service: Serving, body: shapes.SessionEnd) -> None:
    """Stop recalling a session's messages and its "just for now" instructions. Scope: write."""
    who = token.who(body.tenant_id, body.user_id)._asdict()
    command = Command(command="end_session", **who, session_id=body.session_id)
    await service.wait(service.backend.command, command)


@router.post("/v1/recall")
async def recall(token: Reader, service: Serving, body: RecallRequest) -> Card:
    """A context card for a prompt. Scope: read."""
    who = token.who(body.tenant_id, body.user_id)
    return await service.run(service.backend.recall, body.model_copy(update=who._asdict()))


@router.get("/v1/memories")
async def memories(
    token: Reader, service: Serving, query: Annotated[shapes.MemoriesQuery, Query()]
) -> list[Memory]:
    """A user's memories, oldest first. Scope: read."""
    who = token.who(query.tenant_id, query.user_id)
    status = None if query.status == shapes.ALL_STATUSES else query.status
    return await service.run(
        service.backend.memories, who, query.kind, status, query.limit, query.after
    )


@router.get("/v1/memory")
async def memory(
    token: Reader, service: Serving, query: Annotated[shapes.MemoryQuery, Query()]
) -> Memory:
    """One memory, by its id. Scope: read."""
    return await found(token, service, query.tenant_id, query.id)


async def found(token: Token, service: Service, tenant_id: str, id: str) -> Memory:
    """What the token may not see is answered like what does not exist."""
    held = await service.run(service.backend.find, token.tenant(tenant_id), id)
    if held is None or not token.covers(held.user_id):
        raise NotFoundError(f"This tenant has no memory {id!r}.")
    return held


@router.get("/v1/trace")
async def trace(
    token: Reader, service: Serving, query: Annotated[shapes.TraceQuery, Query()]
) -> Trace:
    """For an event or a memory: the evidence, each stage's finding, later changes. Scope: read."""
    who = token.who(query.tenant_id, query.user_id)
    return await service.run(service.backend.trace, who, query.id)


@router.get("/v1/export")
async def export(
    token: Reader, service: Serving, query: Annotated[shapes.OfUser, Query()]
) -> Export:
    """All that is held on a user. Scope: read."""
    return await service.wait(service.backend.export, token.who(query.tenant_id, query.user_id))
