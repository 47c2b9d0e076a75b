"""The routes of a reviewer and of a tenant's admin."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ValidationError

from ...schemas import topics
from ...schemas.base import DEFAULT_TENANT
from ...schemas.errors import AccessError, InvalidInputError, NotFoundError, explain
from ...schemas.event import Event
from ...schemas.memory import Decision, Memory
from ...schemas.record import DeadLetter
from ...schemas.reports import Erased
from .. import calls, desk_calls
from .agent_routes import found
from .service import Admin, Reviewer, Service, Serving, needs, page_for
from .tokens import Token

router = APIRouter(tags=["reviewers"])


@router.get("/v1/pending")
async def pending(
    token: Reviewer, service: Serving, call: Annotated[calls.Pending, Query()]
) -> list[Memory]:
    """The memories that wait for a reviewer, oldest first. Scope: review."""
    call = call.model_copy(update={"tenant_id": token.tenant(call.tenant_id)})
    return await page_for(token, service, call)


@router.post("/v1/approve")
async def approve(token: Reviewer, service: Serving, body: calls.Verdict) -> Decision:
    """Accept a pending memory, in the token's name. The first verdict wins. Scope: review."""
    return await _review(token, service, body, "approve")


@router.post("/v1/reject")
async def reject(token: Reviewer, service: Serving, body: calls.Verdict) -> Decision:
    """Refuse a pending memory, in the token's name. The first verdict wins. Scope: review."""
    return await _review(token, service, body, "reject")


@router.post("/v1/reopen")
async def reopen(token: Reviewer, service: Serving, body: calls.Verdict) -> Decision:
    """Undo a verdict, in the token's name, so that the memory is pending again. Scope: review."""
    return await _review(token, service, body, "reopen")


async def _review(token: Token, service: Service, body: calls.Verdict, verdict: str) -> Decision:
    held = await found(token, service, body.tenant_id, body.id)
    signed = {"tenant_id": held.tenant_id, "verdict": verdict, "reviewer": token.name}
    return await service.perform(calls.Review.of(dict(body), **signed))


@router.get("/v1/conversation")
async def conversation(
    token: Reviewer, service: Serving, call: Annotated[calls.Conversation, Query()]
) -> list[Event]:
    """A session's events, blocked words included, so never for a prompt. Scope: review."""
    return await service.read(token.permit(call))


@router.get("/v1/users")
async def users(
    token: Reviewer, service: Serving, call: Annotated[calls.Users, Query()]
) -> list[str]:
    """The tenant's users, in order. Scope: review."""
    tenant_id, limit = token.tenant(call.tenant_id), None if token.user_id else call.limit
    known = await service.read(call.model_copy(update={"tenant_id": tenant_id, "limit": limit}))
    return [user for user in known if token.covers(user)][: call.limit]


@router.get("/v1/outcomes")
async def outcomes(
    token: Reviewer, service: Serving, call: Annotated[calls.Outcomes, Query()]
) -> list[calls.OutcomeCount]:
    """Counts of decisions by day, outcome and reason. Scope: review."""
    tenant_id = _tenant_or_all(token, call.tenant_id)
    if token.user_id is not None:
        raise AccessError("These counts cover a whole tenant, and the token only one user.")
    return await service.read(call.model_copy(update={"tenant_id": tenant_id}))


def _tenant_or_all(token: Token, asked: str | None) -> str | None:
    return token.tenant(asked) if asked else token.tenant_id


@router.get("/v1/lag", dependencies=[needs("review", "metrics")])
async def lag(service: Serving) -> dict[str, int]:
    """The records that each stage and projector has yet to take. Scope: review or metrics."""
    return (await service.read(calls.Status())).lag


@router.get("/v1/dead-letters")
async def dead_letters(
    token: Reviewer, service: Serving, call: Annotated[calls.DeadLetters, Query()]
) -> list[DeadLetter]:
    """Input that could not be used, with the cause. Scope: review."""
    call = call.model_copy(update={"tenant_id": _tenant_or_all(token, call.tenant_id)})
    return await page_for(token, service, call)


@router.post("/v1/retry")
async def retry(token: Admin, service: Serving, body: calls.Retry) -> list[Decision]:
    """Submit a dead letter again, or a corrected event in its place. Scope: admin."""
    letter = await _letter(token, service, body.id)
    event = body.event or _parsed(token, letter)
    return await service.perform(calls.Retry(id=body.id, event=event and token.permit(event)))


@router.post("/v1/dismiss", status_code=204)
async def dismiss(token: Admin, service: Serving, call: desk_calls.Dismiss) -> None:
    """Drop a dead letter without sending it again. Scope: admin."""
    await _letter(token, service, call.id)
    await service.perform(call)


async def _letter(token: Token, service: Service, id: str) -> DeadLetter:
    letters = await service.read(calls.DeadLetters(tenant_id=token.tenant_id))
    letter = next((one for one in letters if one.id == id), None)
    if letter is None or not token.covers(letter.user_id):
        raise NotFoundError(f"There is no dead letter {id!r}.")
    return letter


def _parsed(token: Token, letter: DeadLetter) -> Event | None:
    """The sender chose the payload, so it may go to no one but whom the letter is filed under."""
    if letter.origin.topic in topics.COMMAND_INPUTS:
        token.require("admin", everyone=True)
        return None
    if letter.truncated:
        return None  # The engine refuses it, and says why.
    advice = "Retry it with a corrected event."
    try:
        event = Event.model_validate_json(letter.payload)
    except ValidationError as error:
        cause = f"Dead letter {letter.id} is still invalid ({explain(error)})."
        raise InvalidInputError(f"{cause} {advice}") from None
    tenant_id = letter.tenant_id or DEFAULT_TENANT
    if event.tenant_id not in (DEFAULT_TENANT, tenant_id) or event.user_id != letter.user_id:
        raise InvalidInputError(f"Dead letter {letter.id} holds another user's event. {advice}")
    return event.model_copy(update={"tenant_id": tenant_id})


@router.post("/v1/erase")
async def erase(token: Admin, service: Serving, call: calls.Erase) -> Erased:
    """Delete a user, or one event, from the log and every store, for good. Scope: admin."""
    return await service.perform(token.permit(call))
