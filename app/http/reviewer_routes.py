"""The routes of a reviewer and of a tenant's admin."""

import itertools
from datetime import UTC, datetime
from functools import partial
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
from . import shapes
from .agent_routes import found
from .bulk import permitted
from .service import Admin, Reviewer, Service, Serving, needs, page_for
from .tokens import Token

router = APIRouter(tags=["reviewers"])

EVER = datetime(1970, 1, 1, tzinfo=UTC)
NEIGHBOURS = 4
"""The events shown on each side of the one that a conversation is asked around."""


@router.get("/v1/pending")
async def pending(
    token: Reviewer, service: Serving, query: Annotated[shapes.TenantPage, Query()]
) -> list[Memory]:
    """The memories that wait for a reviewer, oldest first. Scope: review."""
    fetch = partial(service.backend.pending, token.tenant(query.tenant_id))
    return await service.run(page_for, token, query, fetch)


@router.post("/v1/approve")
async def approve(token: Reviewer, service: Serving, body: shapes.Verdict) -> Decision:
    """Accept a pending memory, in the token's name. The first verdict wins. Scope: review."""
    return await _review(token, service, body, True)


@router.post("/v1/reject")
async def reject(token: Reviewer, service: Serving, body: shapes.Verdict) -> Decision:
    """Refuse a pending memory, in the token's name. The first verdict wins. Scope: review."""
    return await _review(token, service, body, False)


async def _review(token: Token, service: Service, body: shapes.Verdict, yes: bool) -> Decision:
    held = await found(token, service, body.tenant_id, body.id)
    review = service.backend.review
    return await service.wait(review, held.tenant_id, held.id, yes, token.name, body.note)


@router.get("/v1/conversation")
async def conversation(
    token: Reviewer, service: Serving, query: Annotated[shapes.ConversationQuery, Query()]
) -> list[Event]:
    """A session's events, blocked words included, so never for a prompt. Scope: review."""
    who = token.who(query.tenant_id, query.user_id)
    events = await service.run(service.backend.conversation, who, query.session_id)
    if query.around is None:
        return events
    at = next((at for at, event in enumerate(events) if event.id == query.around), None)
    return [] if at is None else events[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]


@router.get("/v1/users")
async def users(
    token: Reviewer, service: Serving, query: Annotated[shapes.UsersQuery, Query()]
) -> list[str]:
    """The tenant's users, in order. Scope: review."""
    known = await service.run(service.backend.users, token.tenant(query.tenant_id))
    wanted = (user for user in known if user.startswith(query.prefix) and token.covers(user))
    return list(itertools.islice(wanted, query.limit))


@router.get("/v1/outcomes")
async def outcomes(
    token: Reviewer, service: Serving, query: Annotated[shapes.OutcomesQuery, Query()]
) -> list[shapes.OutcomeCount]:
    """Counts of decisions by day, outcome and reason. Scope: review."""
    tenant_id = _tenant_or_all(token, query.tenant_id)
    if token.user_id is not None:
        raise AccessError("These counts cover a whole tenant, and the token only one user.")
    since = query.since or EVER
    since = max(EVER, since if since.tzinfo else since.replace(tzinfo=service.settings.zone))
    rows = await service.run(service.backend.outcomes, tenant_id, since)
    return [shapes.OutcomeCount(**row) for row in rows]


def _tenant_or_all(token: Token, asked: str | None) -> str | None:
    return token.tenant(asked) if asked else token.tenant_id


@router.get("/v1/lag", dependencies=[needs("review", "metrics")])
async def lag(service: Serving) -> dict[str, int]:
    """The records that each stage and projector has yet to take. Scope: review or metrics."""
    return (await service.run(service.backend.status)).lag


@router.get("/v1/dead-letters")
async def dead_letters(
    token: Reviewer, service: Serving, query: Annotated[shapes.LettersQuery, Query()]
) -> list[DeadLetter]:
    """Input that could not be used, with the cause. Scope: review."""
    fetch = partial(service.backend.dead_letters, _tenant_or_all(token, query.tenant_id))
    return await service.run(page_for, token, query, fetch)


@router.post("/v1/retry")
async def retry(token: Admin, service: Serving, body: shapes.Retry) -> list[Decision]:
    """Submit a dead letter again, or a corrected event in its place. Scope: admin."""
    letters = await service.run(service.backend.dead_letters, token.tenant_id, None, None)
    letter = next((one for one in letters if one.id == body.id), None)
    if letter is None or not token.covers(letter.user_id):
        raise NotFoundError(f"There is no dead letter {body.id!r}.")
    event = body.event or _reread(token, letter)
    return await service.wait(service.backend.retry, body.id, event and permitted(token, event))


def _reread(token: Token, letter: DeadLetter) -> Event | None:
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
async def erase(token: Admin, service: Serving, body: shapes.Erasure) -> Erased:
    """Delete a user, or one event, from the log and every store, for good. Scope: admin."""
    who = token.who(body.tenant_id, body.user_id)
    return await service.wait(service.backend.erase, who, body.event_id)
