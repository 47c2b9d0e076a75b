"""Expire what the tenants' retention lets go: on request, and once a day by itself."""

import logging
import threading
import time
from datetime import UTC, datetime

from ...replay.expiry import due, retentions
from ...schemas import topics
from ...schemas.command import MAX_EXPIRED
from ...schemas.errors import MemweirError
from ...schemas.record import Record
from ...schemas.retention import Expired, Retention
from ...schemas.settings import Settings
from ...streams.runners.contract import Pipeline

CHECK_SECONDS = 60.0
EVERY_SECONDS = 86_400.0
_NOTE = "expired_at"
_TAG_BYTES = 64
"""A tag's share of a command, with room for the command's other fields."""

_log = logging.getLogger(__name__)


class Expirer:
    def __init__(self, pipeline: Pipeline, settings: Settings) -> None:
        self._pipeline, self._journal = pipeline, pipeline.journal
        self._most = min(MAX_EXPIRED, settings.limits.event_bytes // _TAG_BYTES)
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="memweir-expiry", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _run(self) -> None:
        while not self._stopping.wait(CHECK_SECONDS):
            try:
                if time.time() - float(self._journal.note(_NOTE) or 0) >= EVERY_SECONDS and any(
                    one != Retention() for one in retentions(self._journal).values()
                ):
                    self.expire(None)
                    self._journal.set_note(_NOTE, str(time.time()))
            except MemweirError as error:
                if not self._stopping.is_set():
                    _log.warning("Expiry failed, and will be tried again: %s", error)

    def expire(self, tenant_id: str | None) -> Expired:
        """For one tenant or all. Returns once the events are gone from the log and the stores."""
        readings = small_talk = 0
        with self._lock:
            self._pipeline.wait(None)
            settings = {
                t: r for t, r in retentions(self._journal).items() if tenant_id in (None, t)
            }
            now = datetime.now(UTC)
            for owner in list(self._journal.owners(topics.DECISIONS)) if settings else ():
                for one in due(self._journal, owner, settings, now, self._most):
                    origin = self._pipeline.command(one.command)
                    self._pipeline.wait_for(owner, origin, None)
                    entry = self._journal.answer(topics.DECISIONS, owner, origin)
                    marker = Record.decode(entry.value or b"").erasure if entry else None
                    gone = set(marker.expired if marker else ())
                    readings += len(gone & one.readings)
                    small_talk += len(gone - one.readings)
        return Expired(readings=readings, small_talk=small_talk)
