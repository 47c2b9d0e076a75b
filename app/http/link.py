"""Requests to a server: typed answers, our own errors, and another try when a connection breaks."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import httpx
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json

from ...language.proxy import client_for
from ...schemas.errors import (
    AccessError,
    IncompatibleError,
    InvalidInputError,
    MemweirError,
    UnavailableError,
    explain,
)
from ..backend import adapter
from .problems import Problem, TooLargeError, error_of

Answer = TypeVar("Answer")

RETRY_SECONDS = 0.1, 0.4, 1.0
"""Every operation is safe to repeat, and another web worker may be there to take it."""
CONNECT_SECONDS = 10.0
_LEEWAY_SECONDS = 30.0
"""How long past the caller's timeout the server may take to say that it has passed."""


class Link:
    """Safe across threads, and after a fork."""

    def __init__(self, url: str, token: str | None) -> None:
        try:
            self._url = httpx.URL(url.strip())
        except (httpx.InvalidURL, UnicodeError):
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InvalidInputError("url must be a server's address, such as http://127.0.0.1:8765")
        if self._url.userinfo or self._url.query or self._url.fragment:
            raise InvalidInputError("url takes the server's address alone. Give the token apart.")
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise AccessError("The token has characters that no token has. Copy it again.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._lock, self._closed = threading.Lock(), False
        self._clients: dict[int, httpx.Client] = {}

    def _client(self) -> httpx.Client:
        with self._lock:
            if self._closed:
                raise UnavailableError("This client is closed.")
            if (pid := os.getpid()) not in self._clients:
                self._clients[pid] = client_for(
                    self._url,
                    httpx.Limits(max_connections=None, max_keepalive_connections=64),
                    base_url=f"{str(self._url).rstrip('/')}/v1/",
                    headers=self._headers,
                    timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
                )
            return self._clients[pid]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if client := self._clients.pop(os.getpid(), None):
                client.close()

    def get(self, kind: type[Answer], route: str, /, **query: Any) -> Answer:
        return self._call(kind, "GET", route, None, query)

    def post(self, kind: type[Answer], route: str, body: object, /, **query: Any) -> Answer:
        try:
            content = body if isinstance(body, bytes) else to_json(body)
        except (PydanticSerializationError, UnicodeError) as error:
            raise InvalidInputError(f"The input cannot be sent as JSON: {error}") from None
        return self._call(kind, "POST", route, content, query)

    def _call(
        self, kind: type[Answer], method: str, route: str, body: bytes | None, query: dict[str, Any]
    ) -> Answer:
        params = {name: value for name, value in query.items() if value is not None}
        patience = params["timeout"] + _LEEWAY_SECONDS if "timeout" in params else None
        timeout = httpx.Timeout(patience, connect=CONNECT_SECONDS)
        response = self._persist(
            lambda client: client.request(
                method, route, params=params, content=body, timeout=timeout
            )
        )
        try:
            return adapter(kind).validate_json(response.content or b"null")
        except ValidationError as error:
            cause = f"{self._url} gave an answer that this release cannot read ({explain(error)})."
            raise IncompatibleError(f"{cause} Check the URL, and upgrade memweir.") from None

    def download(self, route: str, path: Path, /, **query: str) -> httpx.Headers:
        def save(client: httpx.Client) -> httpx.Response:
            with client.stream("GET", route, params=query) as response:
                if not response.is_success:
                    response.read()
                    return response
                path.touch(0o600)
                with path.open("wb") as file:
                    file.writelines(response.iter_bytes())
                    file.flush()
                    os.fsync(file.fileno())
            return response

        return self._persist(save).headers

    def _persist(self, attempt: Callable[[httpx.Client], httpx.Response]) -> httpx.Response:
        pauses = iter(RETRY_SECONDS)
        while True:
            try:
                response = attempt(self._client())
            except httpx.RequestError as error:
                pause = None if isinstance(error, httpx.TimeoutException) else next(pauses, None)
                if pause is None:
                    cause = str(error).rstrip(".") or type(error).__name__
                    advice = "Check the URL, and that `memweir serve` is running."
                    raise UnavailableError(f"Cannot reach {self._url}: {cause}. {advice}") from None
                time.sleep(pause)
            else:
                if response.is_success:
                    return response
                raise self._refusal(response)

    def _refusal(self, response: httpx.Response) -> MemweirError:
        try:
            return error_of(Problem.model_validate_json(response.content))
        except ValidationError:  # A proxy's page, or another program's.
            kind = TooLargeError if response.status_code == 413 else UnavailableError
            status = f"{response.status_code} {response.reason_phrase}"
            return kind(f"{self._url} answered {status}, and not as a memweir server does.")
