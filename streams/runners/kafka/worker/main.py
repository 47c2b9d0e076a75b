"""A worker process: it waits for the broker, runs its stages, and restarts Faust if that fails."""

import asyncio
import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .....language.extract.contract import Extractor
from .....schemas.base import FORMAT_VERSION
from .....schemas.errors import MemweirError, UnavailableError
from .....schemas.settings import Settings
from ....log.kafka.access import FAILURES, explained, within
from ....log.kafka.log import KafkaLog
from ....log.kafka.pages import Part
from ..progress import REPORT_SECONDS, Heartbeat, Progress
from .agents import build_app
from .folders import WorkerFolder, WorkerFolders
from .stage_thread import StageThread
from .task import WorkerContext
from .trimming import InputTrimmer

UNUSED_FOLDER_SECONDS = 300
STOP_SECONDS = 5.0

_log = logging.getLogger(__name__)


def run_worker(
    directory: Path,
    settings: Settings,
    stages: Sequence[str],
    extractor: Extractor[Any] | None,
    healthy: Callable[[], None],
) -> None:
    """Run on the main thread until SIGINT or SIGTERM. Only extract needs an extractor.

    `healthy` is called after each heartbeat that reached the broker and named no trouble.
    """
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    folders = WorkerFolders(directory)
    folder = folders.take()
    try:
        if log := _connect(settings, stopping):
            try:
                context = WorkerContext(settings, log, Progress(log), folder.path, extractor)
                Worker(context, stages, folders, folder, stopping).run(healthy)
            finally:
                log.close()
    finally:
        folder.lock.release()


def _connect(settings: Settings, stopping: threading.Event) -> KafkaLog | None:
    said = None
    while not stopping.is_set():
        try:
            return KafkaLog(settings.kafka, settings.limits.dead_letter_days)
        except UnavailableError as error:
            if said != (said := str(error)):
                _log.warning("%s The worker keeps trying.", error)
        stopping.wait(1)
    return None


class Worker:
    def __init__(
        self,
        context: WorkerContext,
        stages: Sequence[str],
        folders: WorkerFolders,
        folder: WorkerFolder,
        stopping: threading.Event,
    ) -> None:
        self._context, self._folders, self._folder, self._stopping = (
            context,
            folders,
            folder,
            stopping,
        )
        self._id = uuid.uuid4().hex
        self._threads = [StageThread(name, context) for name in stages]
        self._trimmer = InputTrimmer(context.log, context.progress)
        self._outside: str | None = None
        """Why the worker is not in its group."""
        # The folder's last worker may have run other stages, whose replicas nobody would keep up.
        own = [topic for stage_thread in self._threads for topic in stage_thread.topics]
        for file in folder.path.glob("*.sqlite*"):
            if file.name.rpartition(".sqlite")[0].rpartition("-")[0] not in own:
                file.unlink()

    def run(self, healthy: Callable[[], None]) -> None:
        reporter = threading.Thread(
            target=self._report, args=(healthy,), name="memweir-reporter", daemon=True
        )
        reporter.start()
        asyncio.new_event_loop().run_until_complete(self._supervise())
        deadline = time.monotonic() + STOP_SECONDS
        for stage_thread in self._threads:
            stage_thread.stop()
        self._context.progress.changed.set()
        # A stage that is deep in a model call is left. Its batch is answered by the next worker.
        for thread in (*self._threads, reporter):
            thread.join(max(0.0, deadline - time.monotonic()))
        with suppress(MemweirError), within(STOP_SECONDS):
            self._context.progress.flush()
            self._context.progress.beat(self._id, None, [])

    async def _supervise(self) -> None:
        settings = self._context.settings.kafka
        while self._admitted():
            app = build_app(self._context, self._threads, self._joined)
            started = asyncio.ensure_future(app.start())
            while not (self._stopping.is_set() or _failure(app, started)):
                await asyncio.sleep(0.2)
            for stage_thread in self._threads:
                stage_thread.assign(None)
            if not self._stopping.is_set() and (cause := _failure(app, started)):
                known = isinstance(cause, FAILURES)
                why = explained(cause, settings, settings.timeout_seconds) if known else repr(cause)
                self._left_out(why)
                await asyncio.sleep(1)
            await asyncio.wait([asyncio.ensure_future(app.stop())], timeout=STOP_SECONDS)
            started.cancel()

    def _admitted(self) -> bool:
        """Wait until the group can be joined. False if the worker is stopped first."""
        while not self._stopping.is_set():
            try:
                with within(STOP_SECONDS):
                    self._context.log.check_group()
            except MemweirError as error:
                self._left_out(error)
                self._stopping.wait(1)
            else:
                return True
        return False

    def _left_out(self, why: object) -> None:
        if self._outside != (sentence := f"A worker is out of its group: {why}"):
            _log.error("%s It keeps trying.", sentence)
        self._outside = sentence
        self._context.progress.changed.set()

    def _joined(self, parts: list[Part]) -> None:
        self._outside = None
        names = ", ".join(stage_thread.name for stage_thread in self._threads)
        _log.info("Running %s on partitions %s", names, sorted({number for _, number in parts}))

    def _report(self, healthy: Callable[[], None]) -> None:
        progress, settings = self._context.progress, self._context.settings.kafka
        period, due, said = settings.session_timeout_seconds / 3, 0.0, 0
        while not self._stopping.is_set():
            progress.changed.clear()
            troubles = [text for s in self._threads for text in s.troubles()]
            troubles += [self._outside] if self._outside else []
            try:
                progress.flush()
                if time.monotonic() >= due or len(troubles) != said:
                    self._beat(troubles)
                    due, said = time.monotonic() + period, len(troubles)
                    if not troubles:
                        healthy()
            except (MemweirError, OSError) as error:
                _log.warning("Cannot report progress: %s", error)
                self._stopping.wait(1)
                continue
            progress.changed.wait(max(0.0, due - time.monotonic()))
            self._stopping.wait(REPORT_SECONDS)

    def _beat(self, troubles: list[str]) -> None:
        settings = self._context.settings.kafka
        stages = [stage_thread.name for stage_thread in self._threads]
        parts = [part for stage_thread in self._threads for part in stage_thread.parts]
        self._context.progress.refresh()
        if "intake" in stages:
            self._trimmer.run(parts)
        heartbeat = Heartbeat(
            version=FORMAT_VERSION,
            kind="heartbeat",
            stages=stages,
            troubles=troubles,
            lasts=settings.session_timeout_seconds,
            notices=self._trimmer.notices,
            trims=self._trimmer.trims,
        )
        self._context.progress.beat(self._id, heartbeat, parts)
        self._folder.touch()
        self._folders.clear_unused(min(UNUSED_FOLDER_SECONDS, settings.erase_within_seconds))


def _failure(app: Any, started: asyncio.Future[Any]) -> BaseException | None:
    if started.done() and not started.cancelled() and (error := started.exception()):
        return error
    if app.crashed or app.should_stop:
        return app.crash_reason or RuntimeError("Faust stopped")
    return None
