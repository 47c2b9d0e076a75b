"""How memweir reaches a cluster: credentials, a private event loop, and errors that explain."""

import asyncio
import concurrent.futures
import logging
import os
import ssl
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from ....schemas.errors import AccessError, InvalidInputError, MemweirError, UnavailableError
from ....schemas.settings import KafkaSettings

Result = TypeVar("Result")

FAILURES = (errors.KafkaError, OSError)
"""What a call to a broker raises. A timeout and a TLS error are both an OSError."""
_BAD_LOGIN = (
    errors.SaslAuthenticationFailed,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
)
_NOT_ALLOWED = (
    errors.TopicAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
)

# aiokafka logs every retry. Unless the program has set up logging, our own error says enough.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def within(seconds: float | None) -> Generator[None]:
    """Make this thread's calls to Kafka give up sooner than the configured timeout."""
    token = _deadline.set(None if seconds is None else time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def security(settings: KafkaSettings) -> dict[str, Any]:
    """aiokafka's keywords for TLS and SASL."""
    options: dict[str, Any] = {"security_protocol": settings.security_protocol}
    if settings.security_protocol.endswith("SSL"):
        options["ssl_context"] = _tls(settings)
    if settings.security_protocol.startswith("SASL"):
        password = os.environ.get(settings.sasl_password_env or "")
        if not (settings.sasl_username and password):
            raise InvalidInputError(
                f"{settings.security_protocol} needs kafka.sasl_username, and a password in the "
                f"variable that kafka.sasl_password_env names ({settings.sasl_password_env})."
            )
        options |= {
            "sasl_mechanism": settings.sasl_mechanism,
            "sasl_plain_username": settings.sasl_username,
            "sasl_plain_password": password,
        }
    return options


def _tls(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ssl_ca_file)
        if settings.ssl_cert_file:
            context.load_cert_chain(settings.ssl_cert_file, settings.ssl_key_file, password="")
    except OSError as error:
        raise InvalidInputError(
            f"Cannot load the TLS files: {error}. kafka.ssl_ca_file, ssl_cert_file and "
            "ssl_key_file must name PEM files, and the key must have no passphrase."
        ) from None
    return context


def hosts(settings: KafkaSettings) -> list[tuple[str, int]]:
    try:
        found = [(host, port) for host, port, _ in collect_hosts(settings.bootstrap or "")]
    except ValueError:
        found = []
    if not found or not all(host and 0 < port < 65536 for host, port in found):
        raise InvalidInputError(
            f"kafka.bootstrap is {settings.bootstrap!r}. Give HOST:PORT, or several with commas, "
            "with --kafka or in memweir.toml."
        )
    return found


async def knock(settings: KafkaSettings, options: dict[str, Any]) -> None:
    """Raise the reason why no bootstrap server lets us in, which aiokafka's clients only log."""
    servers, failures = hosts(settings), list[Exception]()
    patience = int(900 * settings.timeout_seconds / len(servers))
    for host, port in servers:
        try:
            connection = await create_conn(host, port, request_timeout_ms=patience, **options)
            try:
                await connection.send(MetadataRequest([]))
            finally:
                connection.close()
        except FAILURES as error:
            failures.append(error)
        else:
            return
    raise failures[0]


async def retried(attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Try until it is cancelled, unless the broker's error is final."""
    pause = 0.02
    while True:
        try:
            return await attempt()
        except errors.KafkaError as error:
            if not error.retriable:
                raise
        await asyncio.sleep(pause := min(2 * pause, 0.5))


def explained(error: BaseException, settings: KafkaSettings, seconds: float) -> MemweirError:
    where, cause = f"Kafka at {settings.bootstrap}", str(error).rstrip(".") or type(error).__name__
    if isinstance(error, _BAD_LOGIN):
        return AccessError(
            f"{where} refused the login ({cause}). Check kafka.security_protocol, sasl_mechanism, "
            "sasl_username and the password."
        )
    if isinstance(error, _NOT_ALLOWED):
        return AccessError(f"{where} denied access ({cause}). `memweir topics` lists the ACLs.")
    if isinstance(error, ssl.SSLError):
        return AccessError(
            f"TLS with {where} failed ({cause}). Check kafka.ssl_ca_file and ssl_cert_file, and "
            "that the broker's certificate names this host."
        )
    if isinstance(error, TimeoutError):
        cause = f"no answer within {seconds:.3g} s"
    # A broker that wants another protocol, or a client certificate, just hangs up.
    tls = settings.security_protocol.endswith("SSL")
    suspects = "kafka.security_protocol" + (" and ssl_cert_file" if tls else "")
    return UnavailableError(f"Cannot use {where}: {cause}. Check that it runs, and {suspects}.")


class Loop:
    """An event loop on a thread of its own, so that any thread can make a blocking call."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._loop = asyncio.new_event_loop()
        # aiokafka leaves failed futures behind when a connection drops. Callers see the cause.
        self._loop.set_exception_handler(lambda *_: None)
        self._lock = threading.Lock()
        self.closed = False
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="memweir-kafka", daemon=True
        )
        self._thread.start()

    def call(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Run `work`, for at most the configured timeout."""
        seconds = self._settings.timeout_seconds
        if deadline := _deadline.get():
            seconds = min(seconds, max(0.0, deadline - time.monotonic()))
        with self._lock:
            if self.closed:
                work.close()
                raise UnavailableError("The connection to Kafka was closed.")
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(seconds)
        except concurrent.futures.CancelledError:
            raise UnavailableError("The connection to Kafka was closed.") from None
        except FAILURES as error:
            raise explained(error, self._settings, seconds) from error
        finally:
            if not future.done():
                with self._lock:
                    if not self.closed:
                        future.cancel()

    def close(self, *clients: Any) -> None:
        """Drop whatever is in flight, and close the clients' connections."""
        with self._lock:
            if self.closed:
                return
            self.closed = True
        asyncio.run_coroutine_threadsafe(_abandon(clients), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _abandon(clients: tuple[Any, ...]) -> None:
    async def cancel_all() -> None:
        # aiokafka's sender answers a first cancellation by waiting for its requests.
        while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.05)

    await cancel_all()
    await asyncio.wait([asyncio.create_task(asyncio.sleep(0)), *map(_closing, clients)], timeout=1)
    await cancel_all()


def _closing(client: Any) -> asyncio.Task[None]:
    return asyncio.create_task(client.close())
