"""What each parser promises for any input at all."""

import json
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from itertools import pairwise
from zoneinfo import ZoneInfo

from memweir.app.importers.messages import events_for
from memweir.app.importers.options import Options
from memweir.app.importers.reading import read
from memweir.language.secrets.credentials import MASK, mask, mask_event
from memweir.language.text.sentences import segments, split
from memweir.language.time.dates import resolve
from memweir.schemas import conditions as grammar
from memweir.schemas.errors import InvalidInputError
from memweir.schemas.event import Event

CLOCKS = [
    datetime(2024, 2, 29, 23, 59, tzinfo=ZoneInfo("Asia/Shanghai")),
    datetime(2025, 3, 9, 3, 0, tzinfo=ZoneInfo("America/New_York")),
    datetime(1000, 1, 1, tzinfo=ZoneInfo("UTC")),
    datetime(8999, 12, 31, tzinfo=ZoneInfo("UTC")),
]
READINGS = {"outside_temp": 33, "season": "summer", "window_open": True, "time": "23:00"}


def importers(data):
    with suppress(InvalidInputError):
        for where, item in read(BytesIO(data), Options(user="ana")):
            assert where.startswith("stdin")
            if isinstance(item, Event):
                assert item.id and (item.time is None or item.time.tzinfo)
                assert Event.model_validate_json(item.model_dump_json()) == item
            else:
                assert item.detail and item.encode(1024)


def messages(data):
    try:
        history = json.loads(data)
    except (ValueError, RecursionError):
        return
    if isinstance(history, list):
        base = {"user_id": "ana", "session_id": "s1"}
        with suppress(InvalidInputError):
            events = events_for(history, base, [])
            assert all(event.model_dump_json() for event in events)
            assert events_for(history, base, [event.id for event in events]) == []


def dates(data):
    text = data.decode(errors="ignore")
    for prefer in (None, "past", "future"):
        if period := resolve(text, CLOCKS[len(data) % len(CLOCKS)], prefer=prefer):
            assert period.start < period.end
            assert 0 <= period.span[0] < period.span[1] <= len(text)


def conditions(data):
    text = data.decode(errors="ignore")
    json.loads(grammar.to_json(text))
    grammar.signals_in(text)
    try:
        proposed = json.loads(text)
    except (ValueError, RecursionError):
        proposed = text
    with suppress(InvalidInputError):
        json.loads(
            grammar.to_json(grammar.from_proposal(proposed if isinstance(proposed, dict) else text))
        )
    try:
        tests = grammar.parse(text)
    except InvalidInputError:
        return
    assert grammar.parse(grammar.render(tests)) == tests
    assert grammar.evaluate(tests, READINGS) in (True, False, None)


def credentials(data):
    text = data.decode(errors="ignore")
    masked = mask(text)
    assert masked == text or MASK in masked
    assert mask(masked) == masked
    if text:
        mask_event(Event(user_id="ana", text=text, metadata={text[:20]: text}))


def clauses(data):
    text = data.decode(errors="ignore")
    found = split(text, lambda piece: len(piece) <= 120)
    spans = sorted([*found.sentences, *found.echoes, *filter(None, [found.overflow])])
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(
        text.split()
    )
    for start, end in found.sentences:
        assert all(0 <= low < high <= end - start for low, high in segments(text[start:end]))
