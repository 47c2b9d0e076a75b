"""The routes that page through cases and memories with true counts, and rule on many at once."""

from typing import Annotated, TypeVar

from fastapi import APIRouter, Query

from .. import desk_calls
from ..rivals import replacing_unseen
from .service import Reader, Reviewer, Serving
from .tokens import Token

router = APIRouter(tags=["reviewers"])

Listing = TypeVar("Listing", bound=desk_calls.CaseFilter | desk_calls.Tenants)


def _bound(token: Token, call: Listing) -> Listing:
    """The call, narrowed to the tenant and the user that the token is tied to."""
    tenant_id = token.tenant(call.tenant_id) if call.tenant_id else token.tenant_id
    if tenant_id and call.user_id:
        token.tenant_for(tenant_id, call.user_id)
    user_id = call.user_id or token.user_id
    return call.model_copy(update={"tenant_id": tenant_id, "user_id": user_id})


@router.get("/v1/queue")
async def queue(
    token: Reviewer, service: Serving, call: Annotated[desk_calls.Queue, Query()]
) -> desk_calls.Cases:
    """A page of the memories that wait, oldest first, with counts by reason. Scope: review."""
    return await service.read(_bound(token, call))


@router.get("/v1/decisions")
async def decisions(
    token: Reviewer, service: Serving, call: Annotated[desk_calls.Decisions, Query()]
) -> desk_calls.Cases:
    """A page of decisions or of verdicts, newest first, with counts by reason. Scope: review."""
    return await service.read(_bound(token, call))


@router.get("/v1/tenants")
async def tenants(
    token: Reviewer, service: Serving, call: Annotated[desk_calls.Tenants, Query()]
) -> list[desk_calls.Tenant]:
    """The tenants that the token covers, with their users and waiting memories. Scope: review."""
    return await service.read(_bound(token, call))


@router.post("/v1/verdicts")
async def verdicts(
    token: Reviewer, service: Serving, body: desk_calls.InformedVerdicts
) -> list[desk_calls.Ruled]:
    """Approve, reject or reopen many memories, and say what became of each. Scope: review."""
    whose = {"tenant_id": token.tenant(body.tenant_id), "user_id": token.user_id}
    left: dict[str, desk_calls.Ruled] = {}
    if body.verdict == "approve" and body.ids:
        asked = desk_calls.Queue.of(whose, ids=body.ids, limit=len(body.ids))
        waiting = [case.memory for case in (await service.read(asked)).items]
        for memory in await service.run(replacing_unseen, waiting, set(body.may_replace)):
            left[memory.id] = desk_calls.Ruled(id=memory.id, result="would_replace", memory=memory)
    ids = [id for id in body.ids if id not in left]
    call = desk_calls.ReviewMany.of(dict(body), **whose, ids=ids, reviewer=token.name)
    ruled = left | {one.id: one for one in await service.perform(call)}
    return [ruled[id] for id in dict.fromkeys(body.ids)]


@router.get("/v1/browse")
async def browse(
    token: Reader, service: Serving, call: Annotated[desk_calls.Browse, Query()]
) -> desk_calls.MemoryPage:
    """A page of a user's memories, newest first, with counts by kind and status. Scope: read."""
    return await service.read(token.permit(call))
