"""Share one data directory between processes.

Whoever holds its lock runs the engine. The others call that owner over its socket, and one of them
takes over when it exits.
"""

import os
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from ...schemas.errors import ConflictError, UnavailableError
from ...schemas.settings import Settings
from ..backend import Call, Result
from .owner import Owner, forked_from_engine, log_name, own, unusable
from .owner_process import OwnerProcess, start_owner_process
from .rpc import Caller, OwnerGoneError

if TYPE_CHECKING:
    from ..engine.engine import Engine

OWNER_PATIENCE_SECONDS = 600
"""An owner that must rebuild its stores first can take this long to listen."""


class Directory:
    """A `Backend` that works whichever process owns the directory."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings = path, settings
        self._guard = threading.Lock()
        self._closed = False
        self._pid = os.getpid()
        self._way: Owner | Caller | None = None
        self._process: OwnerProcess | None = None
        self._reach()

    @property
    def engine(self) -> "Engine | None":
        """The engine, while this client is the owner and the directory holds every user."""
        way = self._reach()
        return way.engine if isinstance(way, Owner) and not way.engine.is_partial else None

    def call(self, call: Call[Result]) -> Result:
        while True:
            way = self._reach()
            try:
                return way.call(call)
            except OwnerGoneError:
                with self._guard:
                    if self._way is way:
                        self._way = None
                        way.close()
            except OSError as error:
                if isinstance(error, UnavailableError):
                    raise
                raise unusable(self._path, error) from error

    def _notice_fork(self) -> None:
        if self._pid != os.getpid():
            # A forked child has none of the engine's threads, so it becomes a guest. It keeps
            # hold of the parent's objects, whose finalisers would close the parent's files.
            self._inherited, self._way, self._process = (self._way, self._process), None, None
            self._pid, self._guard = os.getpid(), threading.Lock()

    def _reach(self) -> Owner | Caller:
        self._notice_fork()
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

    def _own(self) -> Owner | None:
        if not forked_from_engine():
            return own(self._path, self._settings)
        if started := start_owner_process(self._path, self._settings):
            self._stop_process()  # An earlier one has died.
            self._process = started
        return None

    def _stop_process(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def _visit(self) -> Caller | None:
        try:
            caller = Caller(self._path)
        except OwnerGoneError:
            return None
        except OSError as error:
            raise unusable(self._path, error) from error
        if caller.log_name != log_name(self._settings):
            caller.close()
            wanted = log_name(self._settings)
            raise ConflictError(f"{self._path} is in use with {caller.log_name}, not {wanted}.")
        return caller

    def close(self) -> None:
        self._notice_fork()
        self._closed = True
        with self._guard:
            way, self._way = self._way, None
            if way:
                way.close()
            self._stop_process()
