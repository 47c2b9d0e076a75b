"""One OpenAI-compatible chat endpoint, and what each of its failures means."""

import os
import threading
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ...schemas.errors import InvalidInputError, UnavailableError
from ...schemas.settings import ExtractorSettings
from ..proxy import client_for
from .prompt import RESPONSE_FORMAT, UnusableError
from .reply import Reply, reply_of

_PAUSES = (0.5, 1.0)
"""Seconds before each further try. After those, the runner takes over."""
_LONGEST_WAIT = 10.0
"""A longer Retry-After is sat out between calls, where `status` can show it."""
_LONGEST_RETRY_AFTER = 3600.0
_MOST_BYTES = 4 * 1024 * 1024
_OPTIONS: dict[str, list[Any]] = {
    "response_format": [RESPONSE_FORMAT, {"type": "json_object"}],
    "temperature": [0],
}
"""What is asked for, best first. A server that names an option in a refusal gets the next."""
_ROOMY_TOKENS = 16_384
"""Asked for only after the server's own limit has left a model no room to answer."""
_PROBE = [{"role": "user", "content": "Say OK."}]

Messages = list[dict[str, str]]


class Endpoint:
    """Safe across threads."""

    def __init__(self, settings: ExtractorSettings) -> None:
        url = _checked_url(settings)
        self._settings = settings
        self._url = url.copy_with(path=f"{url.path.rstrip('/')}/chat/completions")
        self._name = f"The LLM endpoint at {url.netloc.decode()}"
        limits = httpx.Limits(max_connections=None)
        self._client = client_for(url, limits, timeout=settings.timeout_seconds)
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
            if not reply.is_passing or reply.status == 408:
                break
            self._closed.wait(pause)
            reply = self._ask(messages)
        if reply.choice is None:
            reply = self._ask_if_up(messages, reply)
        if reply.is_cut_off and "}" not in reply.answer.rpartition("</think>")[2]:
            reply = self._ask(messages, max_tokens=_ROOMY_TOKENS)
            if reply.is_rate_limit:
                raise self._unavailable(reply.cause, reply.advice)
            if reply.choice is None or (reply.is_cut_off and not reply.answer):
                raise UnusableError("the model reached the server's token limit before it answered")
        if not reply.answer.strip():
            raise UnusableError("the model gave no answer, as when a content filter stops it")
        return reply.answer

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _ask_if_up(self, messages: Messages, failed: Reply) -> Reply:
        """A last try, which succeeds or raises.

        No status says whose fault a failure is: 403 may be a key or a content filter, and 400 a
        long message or no credit. A harmless request tells them apart.
        """
        if failed.is_rate_limit:
            raise self._unavailable(failed.cause, failed.advice)
        probe = self._post({"model": self._settings.model, "messages": _PROBE})
        if probe.choice is None:
            raise self._unavailable(probe.cause, probe.advice)
        reply = self._ask(messages)
        if reply.is_rate_limit:
            raise self._unavailable(reply.cause, reply.advice)
        if reply.choice is None:
            raise UnusableError(f"on this event alone the server {reply.cause}")
        return reply

    def _ask(self, messages: Messages, **more: Any) -> Reply:
        """One try, giving up any option that the server says it does not know."""
        while True:
            options = dict(self._options)
            asked = {name: choices[0] for name, choices in options.items() if choices}
            request = {"model": self._settings.model, "messages": messages, **asked, **more}
            reply = self._post(request)
            if reply.status not in (400, 422):
                return reply
            complaint = reply.complaint.replace("json_schema", "response_format")
            unknown = [name for name in asked if name in complaint and "context" not in complaint]
            if not unknown:
                return reply
            self._options[unknown[0]] = options[unknown[0]][1:]

    def _post(self, request: dict[str, Any]) -> Reply:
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
            return Reply(408, f"timed out after {seconds:g} s (extractor.timeout_seconds)")
        except httpx.HTTPError as error:
            return Reply(0, f"cannot be reached ({type(error).__name__})")
        read = reply_of(reply.status_code, body)
        if read.is_passing and (pause := _retry_after(reply.headers.get("retry-after", ""))):
            self._quiet_until = max(self._quiet_until, time.monotonic() + pause)
        return read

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
