"""Which servers are running. Each says so on the log's `progress` topic, and nowhere else."""

import threading
import time
from contextlib import suppress

from ...schemas.base import FORMAT_VERSION
from ...schemas.errors import ConflictError, MemweirError
from ...streams.log.kafka.access import within
from ...streams.runners.kafka.client import KafkaPipeline
from ...streams.runners.kafka.progress import ServerNote
from ...streams.runners.kafka.subset import parse_partitions, spell_partitions
from .peer_calls import Announce

REFRESH_SECONDS = 1.0
_BROKER_SECONDS = 3.0


class Registry:
    """While the broker is out of reach, the servers that were last running still count."""

    def __init__(self, pipeline: KafkaPipeline) -> None:
        self._pipeline, self._progress = pipeline, pipeline.progress
        self._lasts = pipeline.log.settings.session_timeout_seconds
        self._id = pipeline.journal.id
        self._own: ServerNote | None = None
        self._announce_at = 0.0
        self._refreshed_at = time.time()
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="memweir-registry", daemon=True).start()

    def others(self) -> list[ServerNote]:
        running = self._progress.servers(self._refreshed_at)
        return [running[id] for id in sorted(running) if id != self._id]

    def refresh(self) -> None:
        with suppress(MemweirError), within(_BROKER_SECONDS):
            began = time.time()
            self._progress.refresh()
            self._refreshed_at = began

    def _run(self) -> None:
        while not self._closed.wait(REFRESH_SECONDS):
            self.refresh()

    def announce(self, call: Announce) -> None:
        served = self._pipeline.served
        if parse_partitions(call.partitions, self._pipeline.log.partitions) != served:
            raise ConflictError(
                f"The data directory is in use for partitions {spell_partitions(served)}, not "
                f"{call.partitions}. Close what has it open, or use another."
            )
        note = ServerNote(
            version=FORMAT_VERSION,
            kind="server",
            url=call.url,
            key=call.key,
            partitions=sorted(served),
            lasts=self._lasts,
        )
        if note != self._own or time.monotonic() >= self._announce_at:
            with within(None if self._own is None else _BROKER_SECONDS):
                self._progress.announce(self._id, note)
            self._own, self._announce_at = note, time.monotonic() + self._lasts / 3

    def close(self) -> None:
        self._closed.set()
        if self._own:
            with suppress(MemweirError), within(_BROKER_SECONDS):
                self._progress.announce(self._id, None)
