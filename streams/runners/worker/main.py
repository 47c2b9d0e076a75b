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

from ....language.extract.contract import Extractor
from ....schemas.base import FORMAT_VERSION
from ....schemas.errors import MemweirError, UnavailableError
from ....schemas.settings import Settings
from ...log.kafka import KafkaLog
from ...log.kafka_access import FAILURES, explained, within
from ...log.kafka_reader import Part
from ..progress import REPORT_SECONDS, Heartbeat, Progress
from .agents import build_app
from .lane import Shop
from .slots import Slot, Slots
from .station import Station
from .upkeep import InputUpkeep

UNUSED_SLOT_SECONDS = 300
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
    slots = Slots(directory)
    slot = slots.take()
    try:
        if log := _connect(settings, stopping):
            try:
                shop = Shop(settings, log, Progress(log), slot.folder, extractor)
                Worker(shop, stages, slots, slot, stopping).run(healthy)
            finally:
                log.close()
    finally:
        slot.lock.release()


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
        self, shop: Shop, stages: Sequence[str], slots: Slots, slot: Slot, stopping: threading.Event
    ) -> None:
        self._shop, self._slots, self._slot, self._stopping = shop, slots, slot, stopping
        self._id = uuid.uuid4().hex
        self._stations = [Station(name, shop) for name in stages]
        self._upkeep = InputUpkeep(shop.log, shop.progress)
        self._outside: str | None = None
        """Why the worker is not in its group."""
        # A slot's last worker may have run other stages, whose copies nobody would keep up.
        own = [topic for station in self._stations for topic in station.topics]
        for file in slot.folder.glob("*.sqlite*"):
            if file.name.rpartition(".sqlite")[0].rpartition("-")[0] not in own:
                file.unlink()

    def run(self, healthy: Callable[[], None]) -> None:
        reporter = threading.Thread(
            target=self._report, args=(healthy,), name="memweir-reporter", daemon=True
        )
        reporter.start()
        asyncio.new_event_loop().run_until_complete(self._supervise())
        deadline = time.monotonic() + STOP_SECONDS
        for station in self._stations:
            station.stop()
        self._shop.progress.changed.set()
        # A stage that is deep in a model call is left. Its batch is answered by the next worker.
        for thread in (*self._stations, reporter):
            thread.join(max(0.0, deadline - time.monotonic()))
        with suppress(MemweirError), within(STOP_SECONDS):
            self._shop.progress.flush()
            self._shop.progress.beat(self._id, None, [])

    async def _supervise(self) -> None:
        settings = self._shop.settings.kafka
        while self._admitted():
            app = build_app(settings, self._stations, self._joined)
            started = asyncio.ensure_future(app.start())
            while not (self._stopping.is_set() or _failure(app, started)):
                await asyncio.sleep(0.2)
            for station in self._stations:
                station.assign(None)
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
                    self._shop.log.check_group()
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
        self._shop.progress.changed.set()

    def _joined(self, parts: list[Part]) -> None:
        self._outside = None
        names = ", ".join(station.name for station in self._stations)
        _log.info("Running %s on partitions %s", names, sorted({number for _, number in parts}))

    def _report(self, healthy: Callable[[], None]) -> None:
        progress, settings = self._shop.progress, self._shop.settings.kafka
        period, due, said = settings.session_timeout_seconds / 3, 0.0, 0
        while not self._stopping.is_set():
            progress.changed.clear()
            troubles = [text for s in self._stations for text in s.troubles()]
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
        settings = self._shop.settings.kafka
        stages = [station.name for station in self._stations]
        parts = [part for station in self._stations for part in station.parts]
        self._shop.progress.refresh()
        if "intake" in stages:
            self._upkeep.run(parts)
        heartbeat = Heartbeat(
            version=FORMAT_VERSION,
            kind="heartbeat",
            stages=stages,
            troubles=troubles,
            lasts=settings.session_timeout_seconds,
            notices=self._upkeep.notices,
            trims=self._upkeep.trims,
        )
        self._shop.progress.beat(self._id, heartbeat, parts)
        self._slot.touch()
        self._slots.clear_unused(min(UNUSED_SLOT_SECONDS, settings.erase_within_seconds))


def _failure(app: Any, started: asyncio.Future[Any]) -> BaseException | None:
    if started.done() and not started.cancelled() and (error := started.exception()):
        return error
    if app.crashed or app.should_stop:
        return app.crash_reason or RuntimeError("Faust stopped")
    return None
