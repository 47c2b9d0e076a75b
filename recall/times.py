"""Dates as a card writes them."""

import re
from datetime import datetime

from ..language.time.dates import Period, resolve
from .phrases import Phrases

_YEAR = re.compile(r"\d{4}")
_READ_CHARS = 500
_DAYBREAK = 7


def day(time: datetime, words: Phrases, grain: str = "day") -> str:
    month = words.months[time.month - 1]
    return words.times[grain].format(day=time.day, month=month, year=time.year)


def named_period(text: str, said: datetime, start: datetime | None = None) -> Period | None:
    """What words such as "last Friday" meant, unless the card says as much already.

    `start` is the claim's own date, which tells a plan from a report.
    """
    period = resolve(text[:_READ_CHARS], said, prefer="future" if start and start > said else None)
    if period is None or period.start <= said < period.end or period.start.date() == said.date():
        return None
    return None if _YEAR.search(text, *period.span) else period


def written(period: Period, words: Phrases) -> str:
    """No more exactly than its words gave it."""
    if period.grain in words.times:
        return day(period.start, words, period.grain)
    # "At 4" is resolved as 04:00, and seldom means that. The words beside the note give the hour.
    is_clear = (period.end - period.start).seconds <= 3600 and period.start.hour >= _DAYBREAK
    clock = f" {period.start:%H:%M}" if is_clear else ""
    return day(period.start, words) + clock
