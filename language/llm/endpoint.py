"""One OpenAI-compatible chat endpoint, and what each of its failures means."""

import os
import threading
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx
from pydantic_core import from_json

from ...schemas.errors import InvalidInputError, UnavailableError
from ...schemas.settings import ExtractorSettings
from .prompt import RESPONSE_FORMAT, UnusableError

_PAUSES = (0.5, 1.0)
"""Seconds before each further try. After those, the runner takes over."""
_LONGEST_WAIT = 10.0
"""A longer Retry-After is sat out between calls, where `status` can show it."""
_LONGEST_RETRY_AFTER = 3600.0
_MOST_BYTES = 1024 * 1024
_PASSING = (408, 409, 425, 429)
_MAY_BE_THE_EVENT = (408, 500)
_ADVICE = {
    401: "Check the key in the variable that extractor.api_key_env names.",
    402: "Check the account's credit.",
    403: "Check that the key may use extractor.model.",
    404: "Check extractor.model, and that extractor.base_url ends as the server expects (/v1).",
}
_NO_SUCH_MODEL = ("not found", "not_found", "not exist", "invalid model", "unknown", "not a valid")
_OPTIONS: dict[str, list[Any]] = {
    "response_format": [RESPONSE_FORMAT, {"type": "json_object"}],
    "temperature": [0],
    "max_tokens": [2048],
}
"""What is asked for, best first. A server that names an option in a refusal gets the next."""
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

Messages = list[dict[str, str]]


class _Reply(NamedTuple):
    """With no whole reply, `status` is 408 after a time-out and otherwise 0."""

    status: int
    body: bytes
    cause: str


class Endpoint:
    """Safe across threads."""

    def __init__(self, settings: ExtractorSettings) -> None:
        url = _checked_url(settings)
        self._settings = settings
        self._url = url.copy_with(path=f"{url.path.rstrip('/')}/chat/completions")
        self._name = f"The LLM endpoint at {url.netloc.decode()}"
        self._client = httpx.Client(
            timeout=settings.timeout_seconds,
            limits=httpx.Limits(max_connections=None),
            trust_env=url.host not in _LOOPBACK,
        )
        self._options = dict(_OPTIONS)
        self._quiet_until = 0.0
        self._closed = threading.Event()

    def complete(self, messages: Messages) -> str:
        """The model's answer.

        Raises UnusableError if the fault lies with these messages, and otherwise UnavailableError.
        """
        reply = self._ask(messages)
        for pause in _PAUSES:
            # A time-out is not repeated blindly: each one costs the model its full length.
            if not _is_passing(reply.status) or reply.status == 408:
                break
            self._closed.wait(pause)
            reply = self._ask(messages)
        if reply.status in _MAY_BE_THE_EVENT and self._is_up():
            # The server is up. If it fails again, this event breaks it and must not block the rest.
            reply = self._ask(messages)
            if reply.status in _MAY_BE_THE_EVENT:
                raise UnusableError(f"on this event alone the server {reply.cause}")
        if reply.status == 200:
            return _content(reply.body)
        status = 404 if _lacks_model(reply) else reply.status
        if status in (400, 413, 422):
            raise UnusableError(f"the server refused this event (HTTP {status})")
        advice = "" if _is_passing(status) else _ADVICE.get(status, "Check extractor.base_url.")
        raise self._unavailable(reply.cause, advice)

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _is_up(self) -> bool:
        messages = [{"role": "user", "content": "Say OK."}]
        limit = {"max_tokens": 1} if self._options["max_tokens"] else {}
        probe = self._post({"model": self._settings.model, "messages": messages, **limit})
        return probe.status == 200

    def _ask(self, messages: Messages) -> _Reply:
        """One try, giving up any option that the server says it does not know."""
        while True:
            options = dict(self._options)
            asked = {name: choices[0] for name, choices in options.items() if choices}
            reply = self._post({"model": self._settings.model, "messages": messages, **asked})
            if reply.status not in (400, 422):
                return reply
            complaint = reply.body.lower().replace(b"json_schema", b"response_format")
            is_too_long = b"context" in complaint
            unknown = [name for name in asked if name.encode() in complaint and not is_too_long]
            if not unknown:
                return reply
            self._options[unknown[0]] = options[unknown[0]][1:]

    def _post(self, request: dict[str, Any]) -> _Reply:
        wait = self._quiet_until - time.monotonic()
        if wait > _LONGEST_WAIT:
            raise self._unavailable(f"asks for a pause of {wait:.0f} s more (Retry-After)")
        if self._closed.wait(max(wait, 0)):
            raise self._unavailable("is no longer in use")
        seconds = self._settings.timeout_seconds
        deadline, body = time.monotonic() + seconds, b""
        try:
            with self._client.stream("POST", self._url, json=request, headers=self._key()) as reply:
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > _MOST_BYTES:
                        break
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("the reply trickles")
        except httpx.TimeoutException:
            return _Reply(408, b"", f"timed out after {seconds:g} s (extractor.timeout_seconds)")
        except httpx.HTTPError as error:
            return _Reply(0, b"", f"cannot be reached ({type(error).__name__})")
        status = reply.status_code
        if _is_passing(status) and (pause := _retry_after(reply.headers.get("retry-after", ""))):
            self._quiet_until = max(self._quiet_until, time.monotonic() + pause)
        # The body is never quoted: servers repeat the key and the prompt in their errors.
        return _Reply(
            status, body, f"answers HTTP {status} {httpx.codes.get_reason_phrase(status)}"
        )

    def _key(self) -> dict[str, str]:
        if (variable := self._settings.api_key_env) is None:
            return {}
        key = os.environ.get(variable, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            advice = "Put it in the variable that extractor.api_key_env names, and restart."
            raise self._unavailable("has no usable key", advice)
        return {"Authorization": f"Bearer {key}"}

    def _unavailable(self, cause: str, advice: str = "") -> UnavailableError:
        return UnavailableError(
            f"{self._name} {cause}. {advice or 'Events wait until it is back.'}"
        )


def _checked_url(settings: ExtractorSettings) -> httpx.URL:
    if not settings.model:
        raise InvalidInputError("extractor.base_url is set, so extractor.model must name a model")
    try:
        url = httpx.URL(settings.base_url or "")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InvalidInputError("extractor.base_url must be like http://localhost:11434/v1")
    return url


def _is_passing(status: int) -> bool:
    return status == 0 or status in _PASSING or status >= 500


def _lacks_model(reply: _Reply) -> bool:
    complaint = reply.body[:2000].decode(errors="replace").lower()
    return reply.status in (400, 422) and (
        "model" in complaint and any(words in complaint for words in _NO_SUCH_MODEL)
    )


def _retry_after(header: str) -> float:
    """Seconds from now, from either form of the header."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
        except (ValueError, TypeError):
            return 0
    return min(seconds, _LONGEST_RETRY_AFTER) if seconds > 0 else 0


def _content(body: bytes) -> str:
    try:
        content = from_json(body)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError):
        content = None
    if not isinstance(content, str):
        raise UnusableError("the reply holds no chat completion")
    return content
