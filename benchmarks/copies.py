"""Large journals made from a small one's decisions, with no model."""

import re
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from memweir.app.engine.wiring import LOG_FILE
from memweir.schemas.base import DEFAULT_TENANT
from memweir.schemas.ids import derive, owner_of
from memweir.schemas.record import Erasure, Record
from memweir.schemas.topics import DECISIONS
from memweir.streams.log.contract import Write
from memweir.streams.log.sqlite import SqliteLog

_ID = re.compile(r'"[0-9a-f]{20}"')
_YEAR = re.compile(r'(?<=")\d{4}(?=-\d\d-\d\dT)')


def decisions(data: Path) -> dict[str, list[Record]]:
    """The records of each user's events in a data directory."""
    found: dict[str, list[Record]] = {}
    with closing(SqliteLog(data / LOG_FILE)) as journal:
        for entry in journal.scan(DECISIONS):
            if event := (record := Record.decode(entry.value or b"")).new_event:
                found.setdefault(event.user_id, []).append(record)
    return found


def copied(record: Record, user_id: str, copy: int, years_ago: int = 0) -> Record:
    """The record as this user's, with ids that no other copy has."""
    text = _ID.sub(lambda id: f'"{derive(id[0], user_id, copy)}"', record.model_dump_json())
    text = _YEAR.sub(lambda year: str(int(year[0]) - years_ago), text)
    record = Record.model_validate_json(text)
    event = record.event
    assert event
    names = {"id": f"{copy}-{event.id}", "session_id": f"{copy}-{event.session_id}"}
    return record.having(
        owner=owner_of(DEFAULT_TENANT, user_id),
        event=event.model_copy(update={"user_id": user_id, **names}),
        states=[s.having(event_ids=[f"{copy}-{id}" for id in s.event_ids]) for s in record.states],
    )


def append(journal: SqliteLog, records: Iterable[Record]) -> None:
    with journal.transaction():
        for record in records:
            journal.append([Write(DECISIONS, 0, record.fresh_key(), record.encode())])


def erase(journal: SqliteLog, like: Record) -> None:
    """Do to the journal what the stages do when this record's user is erased."""
    head = like.model_dump(include={"version", "origin", "source", "owner", "received_at"})
    journal.delete(journal.keys(DECISIONS, like.owner))
    append(journal, [Record(**head, erasure=Erasure())])
