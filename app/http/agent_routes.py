"""The routes of an agent: write events, and read a user's memory."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ...schemas.errors import NotFoundError, WaitTimeoutError
from ...schemas.event import Event
from ...schemas.memory import Card, Decision, Memory, Receipt
from ...schemas.reports import Export, Trace
from .. import calls
from ..backend import with_id
from . import bulk, shapes
from .service import Reader, Service, Serving, Writer, needs
from .tokens import SCOPES, Token

router = APIRouter(tags=["agents"])

_LINES = {kind: {"schema": {"type": "string"}} for kind in ("application/x-ndjson", "text/plain")}
_QUEUED = "Durable, but not decided yet."


class Caller(Token):
    timezone: str
    """The server's, in which it counts days and reads times that have no offset."""


@router.get("/v1/me")
async def me(token: Annotated[Token, needs(*SCOPES)], service: Serving) -> Caller:
    """The calling token: its name, tenant, user and scopes. Also the server's time zone."""
    return Caller(**dict(token), timezone=service.settings.timezone)


@router.post("/v1/events", responses={202: {"model": Receipt, "description": _QUEUED}})
async def add(
    token: Writer,
    service: Serving,
    event: Event,
    how: Annotated[calls.Waiting, Query()],
    response: Response,
) -> Receipt:
    """Put one event through the gate. Scope: write."""
    event = with_id(token.permit(event))
    answer = service.perform if how.wait else service.read
    try:
        receipt = await answer(calls.Add(event=event, **dict(how)))
    except WaitTimeoutError:
        receipt = Receipt(event_id=event.id or "", status="queued")
    response.status_code = 202 if receipt.status == "queued" else 200
    return receipt


@router.post("/v1/messages")
async def add_messages(
    token: Writer, service: Serving, body: calls.Messages, how: Annotated[calls.Waiting, Query()]
) -> list[Receipt]:
    """Add the new turns of an OpenAI-style history. Scope: write."""
    return await service.perform(calls.AddMessages(**dict(token.permit(body)), **dict(how)))


@router.post(shapes.BULK_PATH, status_code=202, openapi_extra={"requestBody": {"content": _LINES}})
async def publish(token: Writer, service: Serving, request: Request) -> shapes.Published:
    """Publish events, one on each line, without waiting for decisions. Scope: write."""
    return await service.run(_publish, token, service, await request.body())


def _publish(token: Token, service: Service, body: bytes) -> shapes.Published:
    lines, invalid = bulk.read_lines(token, body, service.settings.limits.event_bytes)
    tickets = [
        bulk.seal(token, ticket) for ticket in service.backend.call(calls.Publish(lines=lines))
    ]
    return shapes.Published(tickets=tickets, invalid=invalid)


@router.post("/v1/bulk/results")
async def results(token: Writer, service: Serving, body: shapes.Tickets) -> list[calls.LineResult]:
    """Wait for published lines, and say what became of each. Scope: write."""
    tickets = [bulk.unseal(token, ticket) for ticket in body.tickets]
    return await service.perform(calls.Results(tickets=tickets))


@router.post("/v1/wait", status_code=204, dependencies=[needs("write", "read")])
async def wait(service: Serving, call: Annotated[calls.Wait, Query()]) -> None:
    """Answer once all input so far is decided and recallable. Scope: write or read."""
    await service.perform(call)


@router.post("/v1/retract")
async def retract(
    token: Annotated[Token, needs("write", "review")], service: Serving, body: calls.Retraction
) -> list[Decision]:
    """Withdraw a memory, or all that rests on an event alone. Scope: write or review."""
    return await service.perform(calls.Retract(**dict(token.permit(body)), reviewer=token.name))


@router.post("/v1/correct")
async def correct(
    token: Annotated[Token, needs("write", "review")], service: Serving, body: calls.Correction
) -> Receipt:
    """Replace a wrong memory for its whole period, in the token's name. Scope: write or review."""
    return await service.perform(calls.Correct(**dict(token.permit(body)), reviewer=token.name))


@router.post("/v1/end-session", status_code=204)
async def end_session(token: Writer, service: Serving, call: calls.EndSession) -> None:
    """Stop recalling a session's messages and its "just for now" instructions. Scope: write."""
    await service.perform(token.permit(call))


@router.post("/v1/recall")
async def recall(token: Reader, service: Serving, call: calls.Recall) -> Card:
    """A context card for a prompt. Scope: read."""
    return await service.read(token.permit(call))


@router.get("/v1/memories")
async def memories(
    token: Reader, service: Serving, call: Annotated[calls.Memories, Query()]
) -> list[Memory]:
    """A user's memories, oldest first. Scope: read."""
    return await service.read(token.permit(call))


@router.get("/v1/memory")
async def memory(token: Reader, service: Serving, call: Annotated[calls.Find, Query()]) -> Memory:
    """One memory, by its id. Scope: read."""
    return await found(token, service, call.tenant_id, call.id)


async def found(token: Token, service: Service, tenant_id: str, id: str) -> Memory:
    """What the token may not see is answered like what does not exist."""
    held = await service.read(calls.Find(tenant_id=token.tenant(tenant_id), id=id))
    if not token.covers(held.user_id):
        raise NotFoundError(f"This tenant has no memory {id!r}.")
    return held


@router.get("/v1/trace")
async def trace(token: Reader, service: Serving, call: Annotated[calls.Trace, Query()]) -> Trace:
    """For an event or a memory: the evidence, each stage's finding, later changes. Scope: read."""
    return await service.read(token.permit(call))


@router.get("/v1/export")
async def export(token: Reader, service: Serving, call: Annotated[calls.Export, Query()]) -> Export:
    """All that is held on a user. Scope: read."""
    return await service.perform(token.permit(call))
