"""What the routes share: the backend, the threads that call it, and the caller's token."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, cast

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from ...schemas.settings import Settings
from ..backend import Backend, Call
from ..calls import DeadLetters, Pending
from ..cluster.peer_calls import Announce
from .tokens import Token

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

WORKING_THREADS = 32
WAITING_THREADS = 256


class Service:
    """Calls that wait for the pipeline have threads of their own, so they never hold up a read."""

    def __init__(
        self,
        directory: Path,
        settings: Settings,
        backend: Backend,
        announcement: Announce | None = None,
    ) -> None:
        self.directory, self.settings, self.backend = directory, settings, backend
        self.healthy = True
        self.announcement = announcement
        """Set on one of several servers, where a read may wait for another server."""
        self._working = CapacityLimiter(WAITING_THREADS if announcement else WORKING_THREADS)
        self._for_peers = CapacityLimiter(2 * WAITING_THREADS)
        self._waiting = CapacityLimiter(WAITING_THREADS)

    async def read(self, call: Call[Result]) -> Result:
        """Answer a call that does not wait for the pipeline."""
        return await self.run(self.backend.call, call)

    async def perform(self, call: Call[Result]) -> Result:
        """Answer a call that may wait for the pipeline, or take long."""
        return await self.wait(self.backend.call, call)

    async def run(
        self, call: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await _in_thread(lambda: call(*args, **kwargs), self._working)

    async def wait(
        self, call: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await _in_thread(lambda: call(*args, **kwargs), self._waiting)

    async def for_peer(self, call: Callable[..., Result], *args: object) -> Result:
        """On threads that never wait for a server, so two busy servers cannot block each other."""
        return await _in_thread(lambda: call(*args), self._for_peers)


async def _in_thread(work: Callable[[], Result], limiter: CapacityLimiter) -> Result:
    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)


async def _service(request: Request) -> Service:
    return request.app.state.service


def needs(*scopes: str, everyone: bool = False) -> Any:
    """The request's token, once it is known to have one of the scopes."""

    async def checked(request: Request) -> Token:
        token: Token = request.state.token
        token.require(*scopes, everyone=everyone)
        return token

    return Depends(checked)


Serving = Annotated[Service, Depends(_service)]
Writer = Annotated[Token, needs("write")]
Reader = Annotated[Token, needs("read")]
Reviewer = Annotated[Token, needs("review")]
Admin = Annotated[Token, needs("admin")]


async def page_for(token: Token, service: Service, call: Pending | DeadLetters) -> list[Any]:
    """A page of a tenant's list, less other users' entries when the token is tied to one."""
    asked = call if token.user_id is None else call.model_copy(update={"limit": None})
    whole = await service.read(cast(Call[list[Any]], asked))
    return [one for one in whole if token.covers(one.user_id)][: call.limit]
