"""One web worker: a client of the data directory, and an HTTP server on a socket it is given."""

import logging
import multiprocessing
import signal
import socket
import threading
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn

from ...schemas.errors import AccessError, MemweirError, UnavailableError
from ...schemas.settings import Settings
from .. import calls
from ..cluster.peer_calls import Announce
from ..ipc.ownership import Directory
from . import logs
from .application import build
from .operator_routes import sweep_downloads
from .service import Service
from .tokens import Tokens

GRACE_SECONDS = 8
"""How long requests in flight may take after a stop signal. Docker kills after 10."""
_WATCH_SECONDS = 1.0

_log = logging.getLogger("memweir.http")


@contextmanager
def on_stop_signal(stop: Callable[[], None]) -> Generator[None]:
    """uvicorn raises its signal again once it has stopped, which must not cut the cleanup short."""
    numbers = signal.SIGINT, signal.SIGTERM
    before = [signal.signal(number, lambda *_: stop()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def work(
    data: Path,
    settings: Settings,
    listener: socket.socket,
    announcement: Announce | None,
    ready: Callable[[], None],
) -> None:
    """Serve until a stop signal. `ready` is called once the directory is open."""
    logs.configure()
    with closing(Directory(data, settings)) as directory, Tokens(data) as tokens:
        service = Service(data, settings, directory, announcement)
        if announcement:
            directory.call(announcement)
        config = uvicorn.Config(
            build(service, tokens),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        server, stopped = uvicorn.Server(config), threading.Event()

        def stop() -> None:
            server.should_exit = True

        threading.Thread(target=_watch, args=(service, stop, stopped), daemon=True).start()
        with on_stop_signal(stop):
            try:
                _log.info("started")
                ready()
                server.run([listener])
            finally:
                stopped.set()
                directory.close()
    _log.info("stopped")


def _watch(service: Service, stop: Callable[[], None], stopped: threading.Event) -> None:
    """Notice a dead owner with no request to tell, so that the projectors keep running."""
    parent = multiprocessing.parent_process()
    while not stopped.wait(_WATCH_SECONDS):
        if parent and not parent.is_alive():
            stop()
        try:
            # The cheapest call that reaches the owner.
            service.backend.call(calls.Results(tickets=[]))
            if service.announcement and not stopped.is_set():
                with suppress(UnavailableError, AccessError):  # `status` names the broker's fault.
                    service.backend.call(service.announcement)
        except Exception as error:
            if service.healthy and not stopped.is_set():
                known = isinstance(error, MemweirError)
                _log.error(
                    "Cannot use the data directory. %s", error if known else "", exc_info=True
                )
            service.healthy = False
        else:
            service.healthy = True
        sweep_downloads(service.directory)
