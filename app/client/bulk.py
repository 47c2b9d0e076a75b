"""Stream many events to the log, a chunk at a time. Bad ones become dead letters."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from ...schemas.base import DEFAULT_TENANT
from ...schemas.errors import InvalidInputError, explain
from ...schemas.event import Event
from ...schemas.ids import NOBODY, owner_of
from ...streams.stages.intake import Unreadable
from .. import calls
from ..backend import Backend, Line, Ticket, with_id

CHUNK_EVENTS = 200
CHUNK_BYTES = 1024**2
CHUNKS_AHEAD = 4
"""How far an import publishes ahead of the gate, so that the encoder never waits for it."""
COUNTS = ("events", "duplicates", "invalid", "accepted", "rejected", "pending")

Item = tuple[str, Event | Unreadable]
Report = Callable[[dict[str, int], list[tuple[str, str]]], None]


def _chunks(items: Iterable[Item], most: int) -> Iterator[tuple[list[str], list[Line]]]:
    places, lines, size = list[str](), list[Line](), 0
    try:
        for where, item in items:
            places.append(where)
            lines.append(_line(where, item, most))
            size += len(lines[-1].value)
            if len(lines) >= CHUNK_EVENTS or size >= CHUNK_BYTES:
                yield places, lines
                places, lines, size = [], [], 0
    except Exception:
        yield places, lines  # What was read before the source failed still goes in.
        raise
    if lines:
        yield places, lines


def _line(where: str, item: Event | Unreadable, most: int) -> Line:
    if isinstance(item, Event):
        line = Line.of(with_id(item))
        if (size := len(line.value.encode())) <= most:
            return line
        detail = f"the event has {size} bytes, and limits.event_bytes is {most}"
        item = Unreadable(line.value, detail, where, item.tenant_id, item.user_id)
    owner = owner_of(item.tenant_id or DEFAULT_TENANT, item.user_id) if item.user_id else NOBODY
    return Line(owner, item._replace(where=item.where or where).encode(most).decode())


def publish(backend: Backend, events: Iterable[Event | Mapping[str, Any]], most: int) -> int:
    """Returns how many were published. Raises at the end if any were invalid."""
    problems: list[str] = []

    def items() -> Iterator[Item]:
        for number, given in enumerate(events):
            item = _checked(given)
            if isinstance(item, Unreadable):
                problems.append(f"event {number}: {item.detail}")
            yield f"event {number}", item

    chunks = _chunks(items(), most)
    count = sum(len(backend.call(calls.Publish(lines=lines))) for _, lines in chunks)
    if problems:
        raise InvalidInputError(
            f"{len(problems)} of {count} events are invalid and were kept as dead letters; the "
            f"others were published. {'; '.join(problems[:3])}"
        )
    return count


def _checked(given: Event | Mapping[str, Any]) -> Event | Unreadable:
    fields = dict(given) if isinstance(given, Mapping) else given
    try:
        return Event.model_validate(fields)
    except ValidationError as error:
        try:
            payload = json.dumps(fields, ensure_ascii=False, default=str, skipkeys=True)
        except (ValueError, RecursionError):
            payload = "(nested too deeply to keep)"
        ids = [
            fields.get(n) if isinstance(fields, dict) else None for n in ("tenant_id", "user_id")
        ]
        tenant_id, user_id = (str(one) if isinstance(one, str | int) else None for one in ids)
        return Unreadable(payload, explain(error), None, tenant_id, user_id)


def ingest(backend: Backend, items: Iterable[Item], most: int, report: Report) -> dict[str, int]:
    """Publish, wait for every answer, and count. `events` counts the new, valid ones."""
    counts: Counter[str] = Counter(dict.fromkeys(COUNTS, 0))
    queued: deque[tuple[list[str], list[Ticket]]] = deque()

    def collect() -> None:
        places, tickets = queued.popleft()
        problems: list[tuple[str, str]] = []
        results = backend.call(calls.Results(tickets=tickets))
        for where, result in zip(places, results, strict=True):
            if result.problem is not None:
                problems.append((where, result.problem))
            kind = "duplicates" if result.duplicate else "events"
            counts.update(["invalid"] if result.problem is not None else [kind, *result.outcomes])
        report(dict(counts), problems)

    try:
        for places, lines in _chunks(items, most):
            queued.append((places, backend.call(calls.Publish(lines=lines))))
            if len(queued) > CHUNKS_AHEAD:
                collect()
    except InvalidInputError:
        while queued:
            collect()
        raise
    while queued:
        collect()
    return dict(counts)
