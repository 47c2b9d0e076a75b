"""The latest value of each of a user's signals, in each place and scope."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from ..projections.rows import EventRow
from ..schemas.base import Signal
from ..schemas.event import Event, is_misdated
from ..schemas.scope import applies

READINGS_LAST = timedelta(hours=3)


class Reading(NamedTuple):
    name: str
    """A signal, or `location`."""
    time: datetime
    value: Signal
    location: str | None


class _Logged(NamedTuple):
    order: tuple[datetime, int]
    misdated: bool
    """Such a reading must not block later ones."""
    event: Event
    reading: Reading


class Readings:
    def __init__(self) -> None:
        self._latest: dict[tuple[object, ...], _Logged] = {}
        self._retracted: set[str | None] = set()

    def add(self, row: EventRow) -> None:
        event, time = row.event, row.event.time or row.recorded_at
        place = {"location": event.location} if event.location else {}
        for name, value in ((event.signals or {}) | place).items():
            misdated = is_misdated(time, row.recorded_at)
            where = None if name == "location" else event.location
            key = name, where, misdated, *(event.scope or {}).items()
            if key not in self._latest or self._latest[key].order <= (time, row.offset):
                reading = Reading(name, time, value, event.location)
                self._latest[key] = _Logged((time, row.offset), misdated, event, reading)

    def retract(self, event_id: str) -> None:
        self._retracted.add(event_id)

    def latest(self, scope: Mapping[str, str] | None) -> list[Reading]:
        """Each signal's last reading in each place, however old. The newest come last."""
        found = self._last(scope, by_place=True)
        return [one.reading for one in sorted(found, key=lambda one: (one.order, one.reading.name))]

    def fresh(self, now: datetime, scope: Mapping[str, str] | None) -> dict[str, Signal]:
        """The latest value of each signal, and of `location`, where that is fresh."""
        found = sorted(self._last(scope, False), key=lambda one: (one.reading.name, one.misdated))
        return {
            one.reading.name: one.reading.value
            for one in found
            if timedelta(0) <= now - one.reading.time <= READINGS_LAST
        }

    def _last(self, scope: Mapping[str, str] | None, by_place: bool) -> list[_Logged]:
        usable = (item for item in self._latest.items() if applies(item[1].event.scope, scope))
        last = {
            (name, where if by_place else None, misdated): one
            for (name, where, misdated, *_), one in sorted(usable, key=lambda item: item[1].order)
        }
        return [one for one in last.values() if one.event.id not in self._retracted]
