"""The same client for asyncio. Each call runs in a thread, so the loop is never blocked."""

import asyncio
import functools
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ...schemas.settings import Settings
from ..config import StrPath
from .client import Memweir

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@functools.cache
def _threads(pid: int) -> ThreadPoolExecutor:
    """One pool for each process, because a forked child has none of its parent's threads."""
    # Calls mostly wait. In the loop's small default pool, waiting writers would hold up recalls.
    return ThreadPoolExecutor(64, thread_name_prefix="memweir-call")


def _threaded(
    method: Callable[Concatenate[Memweir, Arguments], Result],
) -> Callable[Concatenate["AsyncMemweir", Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method)
    async def call(
        self: "AsyncMemweir", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        work = functools.partial(method, self._client, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), work)

    return call


class AsyncMemweir:
    """`Memweir` with every call a coroutine. Use it with `async with`."""

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        kafka: str | None = None,
        url: str | None = None,
        token: str | None = None,
        config: StrPath | Settings | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> None:
        self._client = Memweir(
            path, kafka=kafka, url=url, token=token, config=config, count_tokens=count_tokens
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    add = _threaded(Memweir.add)
    add_messages = _threaded(Memweir.add_messages)
    publish = _threaded(Memweir.publish)
    wait = _threaded(Memweir.wait)
    recall = _threaded(Memweir.recall)
    memories = _threaded(Memweir.memories)
    users = _threaded(Memweir.users)
    trace = _threaded(Memweir.trace)
    pending = _threaded(Memweir.pending)
    approve = _threaded(Memweir.approve)
    reject = _threaded(Memweir.reject)
    reopen = _threaded(Memweir.reopen)
    correct = _threaded(Memweir.correct)
    retract = _threaded(Memweir.retract)
    end_session = _threaded(Memweir.end_session)
    export = _threaded(Memweir.export)
    erase = _threaded(Memweir.erase)
    retention = _threaded(Memweir.retention)
    set_retention = _threaded(Memweir.set_retention)
    expire = _threaded(Memweir.expire)
    replay = _threaded(Memweir.replay)
    status = _threaded(Memweir.status)
    digest = _threaded(Memweir.digest)
    sql = _threaded(Memweir.sql)
    snapshot = _threaded(Memweir.snapshot)
    backup = _threaded(Memweir.backup)
    dead_letters = _threaded(Memweir.dead_letters)
    retry = _threaded(Memweir.retry)
    close = _threaded(Memweir.close)
