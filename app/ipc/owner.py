"""The owner of a data directory: it holds the lock, runs the engine and serves other clients."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from ...schemas.errors import UnavailableError
from ...schemas.settings import Settings
from ..backend import Call, Result
from ..cluster.peer_calls import Announce, Here
from .rpc import Server

if TYPE_CHECKING:
    from ..cluster.router import Router

_engine_pids: set[int] = set()


def take_lock(directory: Path) -> FileLock | None:
    """Make the directory if need be, and lock it. None if another client owns it."""
    lock = FileLock(directory / "lock", thread_local=False)
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError as error:
        raise unusable(directory, error) from error
    return lock


def unusable(directory: Path, error: OSError) -> UnavailableError:
    return UnavailableError(f"Cannot use the data directory {directory}: {error.strerror}.")


def own(directory: Path, settings: Settings) -> "Owner | None":
    """Lock the directory and start its engine. None if another client owns it."""
    if (lock := take_lock(directory)) is None:
        return None
    try:
        _engine_pids.add(os.getpid())
        return Owner(directory, settings, lock)
    except BaseException as error:
        lock.release()
        if isinstance(error, OSError) and not isinstance(error, UnavailableError):
            raise unusable(directory, error) from error
        raise


def forked_from_engine() -> bool:
    """Whether this process is a fork of one that had started an engine."""
    return bool(_engine_pids - {os.getpid()})


class Owner:
    def __init__(self, directory: Path, settings: Settings, lock: FileLock) -> None:
        # The stores are slow to import, and a client that is not the owner needs none.
        from ..engine.dispatch import answer
        from ..engine.engine import Engine

        self._lock, self._answer = lock, answer
        self._directory, self._routing = directory, threading.Lock()
        self._router: Router | None = None
        self.engine = Engine(directory, settings)
        try:
            self._server = Server(directory, self, log_name(settings))
        except BaseException:
            self.engine.close()
            raise

    def call(self, call: Call[Result]) -> Result:
        if self._router is None and (self.engine.is_partial or type(call) in (Announce, Here)):
            from ..cluster.router import Router

            with self._routing:
                self._router = self._router or Router(self.engine, self._directory)
        return self._router.call(call) if self._router else self._answer(self.engine, call)

    def close(self) -> None:
        try:
            self._server.close()
            if self._router:
                self._router.close()
            self.engine.close()
        finally:
            self._lock.release()


def log_name(settings: Settings) -> str:
    kafka = settings.kafka
    return f"the Kafka topics {kafka.prefix}*" if kafka.bootstrap else "the embedded log"
