"""The shared tier of the partitions that a directory does not hold."""

from typing import Any

from ...projections.rows import Rows
from ...replay.projector import Projector
from ...schemas.settings import Settings
from ...streams.log.sqlite import SqliteLog
from .wiring import PROJECTIONS


class WithSharedTier:
    """Recall's source: the directory's own stores, and small ones for others' shared memories.

    Those are kept apart, so that no list, count or query of the directory sees another's user.
    """

    def __init__(self, own: Projector, journal: SqliteLog, settings: Settings) -> None:
        self._own, self._journal = own, journal
        self._unscrubbed = True
        self._others = Projector(journal.path.parent / PROJECTIONS, journal, settings)
        self._others.subscribe(self)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)

    def subscribe(self, listener: Any) -> None:
        self._own.subscribe(listener)
        self._others.subscribe(listener)

    def load_shared(self, tenant_id: str) -> Rows:
        rows = Rows()
        for projector in self._own, self._others:
            rows.extend(projector.load_shared(tenant_id))
        return rows

    def catch_up(self) -> None:
        self._others.catch_up()
        if self._unscrubbed:
            self._others.scrub()
            self._journal.scrub()
            self._unscrubbed = False

    def applied(self, rows: Rows) -> None:
        pass

    def dropped(self, owner: str | None) -> None:
        self._unscrubbed = True

    def close(self) -> None:
        self._others.close()
