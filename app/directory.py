"""Share one data directory between processes.

Whoever holds its lock runs the engine. The others call that owner over its socket, and one of them
takes over when it exits.
"""

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from ..schemas.errors import ConflictError, UnavailableError
from ..schemas.settings import Settings
from .channel import Caller, OwnerGoneError, Server

if TYPE_CHECKING:
    from .operator import Operator

OWNER_PATIENCE_SECONDS = 600
"""An owner that must rebuild its stores first can take this long to listen."""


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


class _Owner:
    def __init__(self, directory: Path, settings: Settings, lock: FileLock) -> None:
        from .operator import Operator  # The stores are slow to import, and guests need none.

        self._lock = lock
        self.engine = Operator(directory, settings)
        try:
            self._server = Server(directory, self.engine, _log_name(settings))
        except BaseException:
            self.engine.close()
            raise

    def call(self, operation: str, *values: Any) -> Any:
        return getattr(self.engine, operation)(*values)

    def close(self) -> None:
        try:
            self._server.close()
            self.engine.close()
        finally:
            self._lock.release()


def _log_name(settings: Settings) -> str:
    kafka = settings.kafka
    return f"the Kafka topics {kafka.prefix}*" if kafka.bootstrap else "the embedded log"


class Directory:
    """A `Backend` that works whichever process owns the directory."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings = path, settings
        self._guard = threading.Lock()
        self._closed = False
        self._pid = os.getpid()
        self._way: _Owner | Caller | None = None
        self._reach()

    @property
    def engine(self) -> "Operator | None":
        """The engine, while this client is the owner."""
        way = self._reach()
        return way.engine if isinstance(way, _Owner) else None

    def __getattr__(self, operation: str) -> Callable[..., Any]:
        if operation.startswith("_"):
            raise AttributeError(operation)
        return partial(self._call, operation)

    def _call(self, operation: str, *values: Any) -> Any:
        while True:
            way = self._reach()
            try:
                return way.call(operation, *values)
            except OwnerGoneError:
                with self._guard:
                    if self._way is way:
                        self._way = None
                        way.close()
            except OSError as error:
                if isinstance(error, UnavailableError):
                    raise
                raise unusable(self._path, error) from error

    def _reach(self) -> _Owner | Caller:
        if self._pid != os.getpid():
            # A forked child has none of the engine's threads, so it becomes a guest. It keeps
            # hold of the parent's objects, whose finalisers would close the parent's files.
            self._inherited, self._way = self._way, None
            self._pid, self._guard = os.getpid(), threading.Lock()
        with self._guard:
            deadline = time.monotonic() + OWNER_PATIENCE_SECONDS
            while not self._closed:
                self._way = self._way or self._own() or self._visit()
                if self._way:
                    return self._way
                if time.monotonic() > deadline:
                    raise UnavailableError(f"{self._path} is locked by a process that is silent.")
                time.sleep(0.05)
        raise UnavailableError("This client is closed.")

    def _own(self) -> _Owner | None:
        if (lock := take_lock(self._path)) is None:
            return None
        try:
            return _Owner(self._path, self._settings, lock)
        except BaseException as error:
            lock.release()
            if isinstance(error, OSError) and not isinstance(error, UnavailableError):
                raise unusable(self._path, error) from error
            raise

    def _visit(self) -> Caller | None:
        try:
            caller = Caller(self._path)
        except OwnerGoneError:
            return None
        except OSError as error:
            raise unusable(self._path, error) from error
        if caller.log_name != _log_name(self._settings):
            caller.close()
            wanted = _log_name(self._settings)
            raise ConflictError(f"{self._path} is in use with {caller.log_name}, not {wanted}.")
        return caller

    def close(self) -> None:
        self._closed = True
        with self._guard:
            way, self._way = self._way, None
            if way and self._pid == os.getpid():
                way.close()
