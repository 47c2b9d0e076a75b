"""What every request passes first: the token, the limits, and then the log.

A token travels only in the Authorization header, never in a cookie, and there is no CORS. So a page
of another site, even one whose name resolves to this server, has nothing to borrow.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection

from pydantic_core import from_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...schemas.errors import InvalidInputError, MemweirError, UnavailableError
from ...schemas.settings import ServerSettings
from .metrics import Metrics
from .problems import RateLimitedError, TooLargeError, UnknownTokenError, problem_of
from .shapes import BULK_PATH
from .tokens import Token, Tokens, digest_of

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_CLIENT_LEFT = 499

_log = logging.getLogger("memweir.http")


def refusal(error: MemweirError) -> JSONResponse:
    status, problem = problem_of(error)
    response = JSONResponse(problem.model_dump(), status)
    if isinstance(error, UnknownTokenError):
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, RateLimitedError):
        response.headers["Retry-After"] = str(60 - int(time.time()) % 60)
    return response


class Guard:
    """Every path but those in `public` needs a token, whether or not a route asks for one."""

    def __init__(
        self,
        app: ASGIApp,
        tokens: Tokens,
        limits: ServerSettings,
        metrics: Metrics,
        public: Collection[str],
        routes: Collection[str],
        elsewhere: Callable[[bytes], Awaitable[tuple[Token, int] | None]],
    ) -> None:
        """`elsewhere` finds a token that another server made, by its hash."""
        self._elsewhere = elsewhere
        self._app, self._tokens, self._limits = app, tokens, limits
        self._metrics, self._public, self._routes = metrics, public, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        failure: MemweirError | None = None
        try:
            if scope["path"] not in self._public:
                await self._admit(scope)
                receive = await self._read_body(scope, receive)
            await self._app(scope, receive, sending)
        except MemweirError as error:
            failure = error
            if problem_of(error)[0] >= 500:
                _log.warning("A request could not be served", exc_info=True)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except asyncio.CancelledError:
            failure = UnavailableError("The server is stopping. Send the request again.")
        except Exception:
            _log.exception("A request failed")
            failure = MemweirError("The server failed. Its log says where.")
        if failure and not status:
            await refusal(failure)(scope, receive, sending)
        if scope["path"] not in self._public:
            self._record(scope, status, time.perf_counter() - began)
        return None

    async def _admit(self, scope: Scope) -> None:
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (secret := secret.strip()):
            raise UnknownTokenError(
                'Send a token: as "Authorization: Bearer TOKEN", as token= in Python, or in '
                "MEMWEIR_TOKEN for commands. `memweir token create` makes one."
            )
        digest, minute = digest_of(secret), int(time.time()) // 60
        if not (
            found := digest and (self._tokens.use(digest, minute) or await self._elsewhere(digest))
        ):
            raise UnknownTokenError("The token is unknown, or was revoked.")
        scope.setdefault("state", {})["token"], requests = found
        most = self._limits.requests_per_minute
        if requests > most:
            limit = f"server.requests_per_minute is {most}"
            raise RateLimitedError(f"The token has made too many requests: {limit}. Try later.")

    async def _read_body(self, scope: Scope, receive: Receive) -> Receive:
        """A body is JSON whatever its Content-Type says, so that `curl -d` works as it is."""
        headers, most = MutableHeaders(scope=scope), self._limits.body_bytes
        too_large = TooLargeError(f"The body is too large: server.body_bytes is {most}.")
        if int(headers.get("content-length", 0)) > most:
            raise too_large
        chunks = bytearray()
        async for chunk in Request(scope, receive).stream():
            chunks += chunk
            if len(chunks) > most:
                raise too_large
        body = bytes(chunks)
        if scope["method"] == "POST" and scope["path"] != BULK_PATH:
            body = body.removeprefix(b"\xef\xbb\xbf") or b"{}"
            headers["content-type"] = "application/json"
            try:  # Stricter than the framework: no NaN, lone surrogate or endless nesting.
                parsed = from_json(body, allow_inf_nan=False, cache_strings=False)
            except ValueError as error:
                raise InvalidInputError(f"The body is not JSON: {error}.") from None
            if not isinstance(parsed, dict):
                raise InvalidInputError("The body must be one JSON object.")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        return again

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """Queries, bodies and unknown paths are the caller's words, so none is written."""
        route = scope["path"] if scope["path"] in self._routes else "other"
        self._metrics.observe(route, status, seconds)
        fields = {"route": route, "status": status, "ms": round(seconds * 1000, 1)}
        if token := scope.get("state", {}).get("token"):
            fields |= {"token": token.name, "tenant": token.tenant_id}
        _log.info("request", extra={"fields": fields})
