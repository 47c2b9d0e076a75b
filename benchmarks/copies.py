"""Large journals made from a small one's decisions, with no model."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from memweir import Memweir
from memweir.app.engine.wiring import LOG_FILE
from memweir.schemas.base import DEFAULT_TENANT
from memweir.schemas.ids import derive, owner_of
from memweir.schemas.record import Record
from memweir.schemas.topics import CHAIN, DECISIONS, EVENTS, IN_PASSING, INBOX, VERIFIED, Position
from memweir.streams.log.contract import Write
from memweir.streams.log.sqlite import SqliteLog

from .peers import data

Talks = list[tuple[data.History, list[Record]]]

_SMALL_USER = 30
"""Events."""
_ID = re.compile(r'"[0-9a-f]{20}"')
_YEAR = re.compile(r'(?<=")\d{4}(?=-\d\d-\d\dT)')


def ingested(locomo: Path, folder: Path) -> Talks:
    """LoCoMo's first five conversations with their decisions. They are read once, into `folder`."""
    histories = [one._replace(user_id=f"u{n}") for n, one in enumerate(data.locomo(locomo, 5))]
    if not folder.exists():
        with Memweir(folder) as client:
            client.publish(e | {"user_id": one.user_id} for one in histories for e in one.events)
            client.wait()
    found: dict[str, list[Record]] = {}
    with closing(SqliteLog(folder / LOG_FILE)) as journal:
        for entry in journal.scan(DECISIONS):
            if event := (record := Record.decode(entry.value or b"")).new_event:
                found.setdefault(event.user_id, []).append(record)
    return [(history, found[history.user_id]) for history in histories]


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


def interleaved(talks: Talks, events: int) -> Iterator[Record]:
    """Small users who all write at the same time."""
    every = [record for _, records in talks for record in records]
    for turn in range(_SMALL_USER):
        for start in range(0, events, _SMALL_USER):
            yield copied(every[(start + turn) % len(every)], f"u{start}", 0)


def append(journal: SqliteLog, records: Iterable[Record]) -> None:
    """Fill an empty log as the embedded runner would have."""
    with journal.transaction():
        for offset, record in enumerate(records):
            origin, source = (Position(topic, 0, offset) for topic in (INBOX, VERIFIED))
            record = record.having(origin=origin, source=source)
            journal.append([Write(DECISIONS, 0, record.fresh_key(), record.pack())])
        for topic in {INBOX, EVENTS, *CHAIN} - set(IN_PASSING):
            journal.advance(Position(topic, 0, journal.ends(DECISIONS)[0]))
