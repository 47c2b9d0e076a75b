"""The routes by which other servers on the same Kafka log reach this one. They are not public."""

import hmac
import time
from pathlib import Path

from fastapi import APIRouter, Depends, Request, Response
from pydantic import ValidationError

from ...schemas.base import Model
from ...schemas.errors import InvalidInputError, explain
from .. import calls
from ..backend import adapter
from ..cluster import peer_calls
from .operator_routes import download
from .problems import UnknownTokenError
from .service import Service, Serving
from .tokens import Token, Tokens

_NOT_FOR_PEERS = calls.Snapshot, calls.Backup, peer_calls.Announce, peer_calls.FindToken


class TokenUse(Model):
    """A token as the server that made it knows it, with this minute's requests."""

    token: Token
    key: str
    requests: int


async def token_from_peers(service: Service, digest: bytes) -> tuple[Token, int] | None:
    """Only the secret's hash leaves this server."""
    if not service.announcement:
        return None
    if (found := await service.perform(peer_calls.FindToken(digest=digest.hex()))) is None:
        return None
    use = TokenUse.model_validate_json(found)
    return use.token.having(key=bytes.fromhex(use.key)), use.requests


def router(announcement: peer_calls.Announce, tokens: Tokens) -> APIRouter:
    async def admit(request: Request) -> None:
        """It runs before any of the body is read."""
        given = request.headers.get("authorization", "").encode()
        if not hmac.compare_digest(given, f"Bearer {announcement.key}".encode()):
            raise UnknownTokenError("Only this log's other servers may use this route.")

    routes = APIRouter(include_in_schema=False, dependencies=[Depends(admit)])

    @routes.post(peer_calls.CALL_PATH)
    async def call(service: Serving, request: Request) -> Response:
        try:
            here = peer_calls.Here.model_validate_json(await request.body())
            asked = here.opened()
        except ValidationError as error:
            cause = f"A server sent a call that this one cannot read ({explain(error)})."
            raise InvalidInputError(f"{cause} Run one release on all of them.") from None
        # No other server chooses which of this one's files are opened.
        if isinstance(asked, (*_NOT_FOR_PEERS, peer_calls.Here)) or getattr(
            asked, "reembed", False
        ):
            raise InvalidInputError(f"{here.name} is not a call between servers.")
        answer = await service.for_peer(service.backend.call, here)
        return Response(answer, media_type="application/json")

    @routes.post(peer_calls.TOKEN_PATH)
    async def token(request: Request) -> Response:
        digest = bytes.fromhex((await request.body()).decode())
        if (found := tokens.use(digest, int(time.time()) // 60)) is None:
            return Response()
        use = TokenUse(token=found[0], key=found[0].key.hex(), requests=found[1])
        return Response(use.model_dump_json())

    @routes.post(peer_calls.SNAPSHOT_PATH)
    async def snapshot(service: Serving, request: Request) -> Response:
        tenant_id = adapter(str | None).validate_json(await request.body())

        def write(path: Path) -> dict[str, str]:
            own = peer_calls.Local(service.backend)
            own.call(calls.Snapshot(path=str(path), tenant_id=tenant_id))
            return {}

        return await service.for_peer(download, service, "memweir.duckdb", write)

    return routes
