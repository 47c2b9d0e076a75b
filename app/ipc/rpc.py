"""The private local socket through which other processes reach a directory's owner.

Calls and answers are JSON, typed by `calls.py`. The address and a fresh key are in a
file that only the owner's account can read.
"""

import json
import logging
import os
import secrets
import shutil
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

from ...schemas.errors import MemweirError, error_named
from ..backend import Backend, Call, Result, adapter

ADDRESS_FILE = "owner.json"
_MAX_SOCKET_PATH = 100

_log = logging.getLogger(__name__)
_owner_sockets: weakref.WeakSet[Any] = weakref.WeakSet()


def _close_inherited_sockets() -> None:
    """While a forked child held these open, no caller could tell that the owner had exited."""
    for socket in list(_owner_sockets):
        with suppress(OSError):
            socket.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_inherited_sockets)


class OwnerGoneError(Exception):
    """The owner exited, or has not started listening yet."""


class Server:
    def __init__(self, directory: Path, backend: Backend, log_name: str) -> None:
        self._backend, self._file = backend, directory / ADDRESS_FILE
        self._key = secrets.token_bytes(32)
        self._closed = False
        self._private: str | None = None
        self._listener = Listener(self._address(directory), backlog=128)
        _owner_sockets.add(self._listener)
        partial = self._file.with_suffix(".partial")
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as out:
            way_in = {"address": self._listener.address, "key": self._key.hex()}
            json.dump(way_in | {"log": log_name, "pid": os.getpid()}, out)
        partial.replace(self._file)
        self._thread = threading.Thread(target=self._accept, name="memweir-socket", daemon=True)
        self._thread.start()

    def _address(self, directory: Path) -> str | None:
        if sys.platform == "win32":
            return None
        path = directory / "owner.sock"
        if len(os.fsencode(path)) > _MAX_SOCKET_PATH:
            self._private = tempfile.mkdtemp(prefix="memweir-")
            return str(Path(self._private) / path.name)
        path.unlink(missing_ok=True)
        return str(path)

    def _accept(self) -> None:
        while not self._closed:
            with suppress(OSError):
                connection = self._listener.accept()
                _owner_sockets.add(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: Any) -> None:
        with connection, suppress(OSError, EOFError, AuthenticationError):
            deliver_challenge(connection, self._key)
            answer_challenge(connection, self._key)
            while True:
                request = connection.recv_bytes()
                answer = None if self._closed else self._perform(request)
                # A caller who gets no answer finds the next owner, and calls again.
                if answer is None or (self._closed and not answer.startswith(b"ok ")):
                    return
                connection.send_bytes(answer)

    def _perform(self, request: bytes) -> bytes:
        name, _, body = request.partition(b" ")
        try:
            call = Call.named(name.decode()).model_validate_json(body)
            return b"ok " + adapter(call.result_type()).dump_json(self._backend.call(call))
        except Exception as error:
            if not (isinstance(error, MemweirError) or self._closed):
                _log.exception("The call %s failed", name.decode())
            return f"{type(error).__name__} {error}".encode(errors="replace")

    def close(self) -> None:
        self._closed = True
        self._file.unlink(missing_ok=True)
        with suppress(OSError):
            Client(self._listener.address).close()  # Wakes the accepting thread.
        self._thread.join(1)
        with suppress(OSError):
            self._listener.close()
        if self._private:
            shutil.rmtree(self._private, ignore_errors=True)


class Caller:
    """Safe across threads: each call in flight has a connection of its own."""

    def __init__(self, directory: Path) -> None:
        try:
            owner = json.loads((directory / ADDRESS_FILE).read_text())
        except FileNotFoundError:
            raise OwnerGoneError from None
        self._address, self._key = owner["address"], bytes.fromhex(owner["key"])
        self.log_name: str = owner["log"]
        self._idle = [self._connect()]

    def _connect(self) -> Any:
        try:
            return Client(self._address, authkey=self._key)
        except (OSError, EOFError, AuthenticationError):
            raise OwnerGoneError from None

    def call(self, call: Call[Result]) -> Result:
        request = f"{type(call).__name__} {call.model_dump_json()}".encode()
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            connection.send_bytes(request)
            status, _, body = connection.recv_bytes().partition(b" ")
        except (OSError, EOFError):
            connection.close()
            raise OwnerGoneError from None
        self._idle.append(connection)
        if status != b"ok":
            raise error_named(status.decode())(body.decode())
        return adapter(call.result_type()).validate_json(body)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
