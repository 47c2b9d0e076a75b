"""Keep several web workers running on one socket.

The supervisor opens no store, so the process that owns the directory is always one it can replace.
"""

import logging
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from ...schemas.errors import MemweirError, UnavailableError
from . import logs
from .metrics import SHARED_FOLDER
from .worker import GRACE_SECONDS, on_stop_signal

Work = Callable[[Callable[[], None]], None]
"""Serves in a new process, and calls its argument once it is ready."""

_RESTART_SECONDS = 2.0
"""The least time between two starts of one worker."""

_log = logging.getLogger("memweir.http")


class _Worker:
    def __init__(self, work: Work) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._news, theirs = spawn.Pipe(duplex=False)
        self.process = spawn.Process(target=_run, args=(work, theirs))
        self.process.start()
        theirs.close()
        self.began, self._ready = time.monotonic(), False

    def is_ready(self) -> bool:
        """Raises what stopped it from starting."""
        if not self._ready and self._news.poll():
            try:
                failure: MemweirError | None = self._news.recv()
            except EOFError:
                failure = UnavailableError("A web worker ended before it could serve.")
            if failure:
                raise failure
            self._ready = True
        return self._ready


def _run(work: Work, news: Connection) -> None:
    with suppress(KeyboardInterrupt):
        try:
            work(lambda: news.send(None))
        except MemweirError as error:
            news.send(error)


def supervise(work: Work, count: int, ready: Callable[[], None]) -> None:
    """Serve until a stop signal. `ready` is called once every worker has started."""
    logs.configure()
    stopping: list[bool] = []
    workers: list[_Worker] = []
    with (
        on_stop_signal(lambda: stopping.append(True)),
        tempfile.TemporaryDirectory(prefix="memweir-metrics-") as timings,
    ):
        os.environ[SHARED_FOLDER] = timings
        try:
            workers.extend(_Worker(work) for _ in range(count))
            while not stopping and sum(worker.is_ready() for worker in workers) < count:
                time.sleep(0.05)
            if not stopping:
                ready()
            while not stopping:
                for at, worker in enumerate(workers):
                    if _is_due(worker):
                        workers[at] = _Worker(work)
                time.sleep(0.2)
        finally:
            del os.environ[SHARED_FOLDER]
            _stop(workers)


def _is_due(worker: _Worker) -> bool:
    if worker.process.is_alive() or time.monotonic() - worker.began < _RESTART_SECONDS:
        return False
    fields: dict[str, object] = {"worker": worker.process.pid, "exit": worker.process.exitcode}
    try:
        worker.is_ready()
    except MemweirError as error:
        fields["cause"] = str(error)
    _log.warning("Replacing a web worker", extra={"fields": fields})
    return True


def _stop(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.process.terminate()
    deadline = time.monotonic() + 2 * GRACE_SECONDS
    for worker in workers:
        worker.process.join(max(0.0, deadline - time.monotonic()))
        worker.process.kill()
        worker.process.join()
