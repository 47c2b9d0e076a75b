"""Requests to the other servers in the registry."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

import httpx
from pydantic import ValidationError
from pydantic_core import to_json

from ...language.proxy import client_for
from ...schemas.errors import UnavailableError
from ...streams.runners.kafka.progress import ServerNote
from ..backend import Call, Result, adapter
from ..http.problems import Problem, UnknownTokenError, error_of
from . import peer_calls
from .registry import REFRESH_SECONDS, Registry

Value = TypeVar("Value")

CONNECT_SECONDS = 3.0


class PeerDownError(UnavailableError):
    """A registered server gave no answer of its own."""


def in_thread(work: Callable[[], Value]) -> Future[Value]:
    """Unlike a pool's, this thread does not keep the process alive if its peer never answers."""
    future = Future[Value]()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="memweir-peer", daemon=True).start()
    return future


class Peers:
    """Safe across threads. A request carries the peer's own key, and never a caller's token."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._lock = threading.Lock()
        self._clients: dict[str, httpx.Client] = {}

    def call(self, peer: ServerNote, call: Call[Result]) -> Result:
        body = peer_calls.Here.around(call).model_dump_json().encode()
        answer = self._request(peer, peer_calls.CALL_PATH, body)
        return adapter(call.result_type()).validate_json(answer)

    def token(self, peer: ServerNote, digest: str) -> str | None:
        return self._request(peer, peer_calls.TOKEN_PATH, digest.encode()).decode() or None

    def snapshot(self, peer: ServerNote, tenant_id: str | None, path: Path) -> None:
        self._request(peer, peer_calls.SNAPSHOT_PATH, to_json(tenant_id), path)

    def _request(self, peer: ServerNote, route: str, body: bytes, to: Path | None = None) -> bytes:
        """A call may rightly take long, so it is given up only when the peer's entry lapses."""
        future = in_thread(lambda: self._send(peer, route, body, to))
        while not wait([future], REFRESH_SECONDS).done:
            if peer not in self._registry.others():
                raise PeerDownError(f"{peer.url} has stopped answering.")
        return future.result()

    def _send(self, peer: ServerNote, route: str, body: bytes, to: Path | None) -> bytes:
        try:
            try:
                return self._attempt(peer, route, body, to)
            except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
                # An idle connection was closed, or a web worker died. Calls are safe to repeat.
                return self._attempt(peer, route, body, to)
        except httpx.RequestError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise PeerDownError(f"{peer.url} cannot be reached: {cause}.") from None

    def _attempt(self, peer: ServerNote, route: str, body: bytes, to: Path | None) -> bytes:
        headers = {"Authorization": f"Bearer {peer.key}"}
        client = self._client(peer.url)
        with client.stream("POST", route, content=body, headers=headers) as response:
            if response.is_success and to:
                with to.open("wb") as file:
                    file.writelines(response.iter_bytes())
                return b""
            answer = response.read()
        if response.is_success:
            return answer
        try:
            error = error_of(Problem.model_validate_json(answer))
        except ValidationError:
            error = None
        if error is None or isinstance(error, UnknownTokenError):
            advice = "Check that server's server.advertise."
            raise PeerDownError(f"{peer.url} is not the server that registered it. {advice}")
        raise error

    def _client(self, url: str) -> httpx.Client:
        with self._lock:
            if url not in self._clients:
                self._clients[url] = client_for(
                    httpx.URL(url),
                    httpx.Limits(max_connections=None, max_keepalive_connections=64),
                    base_url=url,
                    timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
                )
            return self._clients[url]

    def close(self) -> None:
        with self._lock:
            while self._clients:
                self._clients.popitem()[1].close()
