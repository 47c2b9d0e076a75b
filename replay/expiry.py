"""Choose the events that their tenant's retention lets go.

The choice is made here, from the journal, and logged as a command that names each event. So the
stages need no clock, and a replay agrees. They delete those events as they would erased ones.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple, cast

from ..schemas import topics
from ..schemas.base import Signal
from ..schemas.command import Command
from ..schemas.ids import EVERYONE, event_tag
from ..schemas.record import Record
from ..schemas.retention import Retention
from ..streams.log.history import as_written
from ..streams.log.sqlite import SqliteLog
from ..streams.stages.extract import Extract
from .audit import records


class Due(NamedTuple):
    command: Command
    readings: set[str]
    """The tags, among the command's, that are of readings. The rest are of small talk."""


def retentions(journal: SqliteLog) -> dict[str, Retention]:
    """The setting in force, for each tenant that has logged one."""
    logged = sorted(records(journal, EVERYONE), key=lambda record: record.received_at)
    commands = (record.command for record in logged if record.command)
    return {one.tenant_id: one.retention for one in commands if one.retention}


def due(
    journal: SqliteLog, owner: str, settings: Mapping[str, Retention], now: datetime, most: int
) -> Iterator[Due]:
    """The commands that expire a user's events, each with `most` of them at most."""
    first = next((record.event for record in records(journal, owner) if record.event), None)
    if first is None or (retention := settings.get(first.tenant_id, Retention())) == Retention():
        return
    survey = _Survey(retention, now)
    for record in records(journal, owner):
        survey.take(record)
    chosen = {event_tag(owner, id): is_reading for id, is_reading in survey.chosen().items()}
    tags, readings = list(chosen), {tag for tag, is_reading in chosen.items() if is_reading}
    for start in range(0, len(tags), most):
        command = Command(
            command="expire",
            tenant_id=first.tenant_id,
            user_id=first.user_id,
            tags=tags[start : start + most],
            as_of=survey.as_of,
        )
        yield Due(command, readings)


class _Survey:
    """One user's events that are old enough, less those that anything rests on."""

    def __init__(self, retention: Retention, now: datetime) -> None:
        self._retention, self._now = retention, now
        self._old: dict[str, bool] = {}
        """Whether each is a reading."""
        self._reporters: dict[tuple[str, Signal], str] = {}
        self._extract = Extract(cast(Any, None))  # Folding calls no model.
        self._context = self._extract.initial()
        self.as_of: datetime | None = None
        """When the latest command or erasure arrived."""

    def take(self, record: Record) -> None:
        self._extract.fold(self._context, as_written(record, topics.CANDIDATES))
        if record.command or record.erasure:
            self.as_of = max(self.as_of or record.received_at, record.received_at)
        if event := record.new_event:
            self._reporters |= dict.fromkeys((event.signals or {}).items(), record.event_id)
            if event.action and record.extraction:
                # A habit's condition is learned from the readings that its actions were taken at.
                for reading in record.extraction.readings.items():
                    self._old.pop(self._reporters.get(reading, ""), None)
            if not (event.action or event.proposals or event.corrects):
                self._consider(record, is_reading=not event.text)
        if any(ruling.reason != "small_talk" for ruling in record.rulings):
            self._old.pop(record.event_id, None)

    def _consider(self, record: Record, is_reading: bool) -> None:
        days = self._retention.readings_days if is_reading else self._retention.small_talk_days
        bare = is_reading or (record.rulings and record.event and not record.event.signals)
        if days and bare and self._now - min(record.time, record.received_at) > timedelta(days):
            self._old[record.event_id] = is_reading

    def chosen(self) -> dict[str, bool]:
        lenders = self._context.erasures.lenders()
        return {id: is_reading for id, is_reading in self._old.items() if id not in lenders}
