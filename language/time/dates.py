"""Place the times that a text names on the calendar."""

import calendar
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

from ...schemas.base import Span
from ...schemas.event import YEARS
from ..languages import chinese, english
from .words import Mention, is_listed, is_range, mentions, simplified

en, zh = english.calendar, chinese.calendar

Direction = Literal["past", "future"]

_PAST = re.compile(f"{en.PAST}|{zh.PAST}", re.IGNORECASE)
_FUTURE = re.compile(f"{en.FUTURE}|{zh.FUTURE}", re.IGNORECASE)
_PLANNING = re.compile(f"{en.PLANNING}|{zh.PLANNING}", re.IGNORECASE)
_TENSE_REACH = 80
_MOST_SHIFTS = 20
_MONTHS_IN = {"month": 1, "season": 3, "quarter": 3, "half": 6, "year": 12}
_FINER = {"year": ("month", 12), "month": ("day", 30), "week": ("day", 7), "day": ("hour", 24)}
_FINER |= {"hour": ("minute", 60)}
_THIRDS = {"week": ("day", 2), "month": ("day", 10), "year": ("month", 4)}
_THIRDS |= dict.fromkeys(("season", "quarter"), ("month", 1))
_DAY = timedelta(days=1)


class Period(NamedTuple):
    """From `start` up to, and not including, `end`."""

    start: datetime
    end: datetime
    grain: str
    """How precise the words are: minute, hour, day, week, month, season or year."""
    span: Span


def resolve(text: str, now: datetime, *, prefer: Direction | None = None) -> Period | None:
    """The first time that the text names, in `now`'s own offset. Recurring times name none.

    "On Friday" and "in March" go the way of `prefer`, which is "future" for a plan, or else of
    the sentence's tense.
    """
    text = simplified(text)
    return first_period(text, [one for one in mentions(text) if not one.every], now, prefer)


def first_period(
    text: str, found: list[Mention], now: datetime, prefer: Direction | None, lists: bool = False
) -> Period | None:
    """With `lists`, "March, April and May" is one period too."""
    found = [mention for mention in found if not _is_vague(mention)]
    for at, mention in enumerate(found):
        direction = prefer or tense(text, mention)
        if (period := period_of(mention, now, direction)) is None:
            continue
        if direction == "future" and mention.weekdays and not mention.unit:
            period = _still_ahead(mention, period, now)
        for one, following in pairwise(found[at:]):
            if not (is_range(text, one, following) or (lists and is_listed(text, one, following))):
                break
            period = _range(mention, following, period, now)
        return period
    return None


def _still_ahead(mention: Mention, period: Period, now: datetime) -> Period:
    """Said on a Monday, a plan for "Monday" is a week away, unless its hour is still to come."""
    is_today = period.start <= now < period.end == period.start + _DAY and mention.shift is None
    if not mention.day and not mention.shift and (is_today or period.end <= now):
        return period._replace(start=period.start + 7 * _DAY, end=period.end + 7 * _DAY)
    return period


def period_of(mention: Mention, now: datetime, direction: Direction | None) -> Period | None:
    """None for a date that does not exist, or lies outside the years that can be stored."""
    try:
        start, end, grain = _timed(mention, *_dated(mention, now, direction))
    except (ValueError, OverflowError, IndexError):
        return None
    is_storable = start.year in YEARS and end.year in YEARS
    grain = "season" if grain in ("quarter", "half") else grain
    return Period(start, end, grain, mention.span) if is_storable and start < end else None


def _is_vague(mention: Mention) -> bool:
    """A number after "at" is an hour only beside a day."""
    return mention.bare and not (mention.unit or mention.weekdays or mention.day)


def tense(text: str, mention: Mention) -> Direction | None:
    near = text[max(0, mention.span[0] - _TENSE_REACH) : mention.span[1] + _TENSE_REACH]
    if _FUTURE.search(near):
        return "future"
    if _PAST.search(near):
        return "past"
    is_planned = mention.weekdays and (mention.clock is not None or _PLANNING.search(near))
    return "future" if is_planned else None


def _range(first: Mention, last: Mention, opening: Period, now: datetime) -> Period:
    """An end that names no year takes it from the other."""
    is_fixed = last.unit or last.shift is not None
    closing = period_of(last, now if is_fixed else opening.start, "future")
    if closing is None:
        return opening
    if (last.year or last.unit == "year") and not (first.year or first.unit or first.shift):
        opening = period_of(first, closing.start, "past") or opening
    start, end = min(opening.start, closing.start), max(opening.end, closing.end)
    return Period(start, end, opening.grain, (first.span[0], last.span[1]))


def _dated(
    mention: Mention, now: datetime, direction: Direction | None
) -> tuple[datetime, datetime, str]:
    """The days meant, leaving the time of day aside."""
    unit, amount = mention.unit, mention.amount
    if unit and amount % 1 and unit in _FINER:
        unit, amount = _FINER[unit][0], amount * _FINER[unit][1]
    if unit and mention.window:
        then, today = _moved(now, unit, int(amount)), _floor(now, "day")
        if unit in ("minute", "hour"):
            return min(then, now), max(then, now), unit
        return min(_floor(then, "day"), today), max(_floor(then, "day"), today) + _DAY, unit
    if mention.year is not None:
        year = mention.year
        if year < 100:
            year += 2000 if year <= now.year % 100 + 10 else 1900
        return _within(mention, _floor(now, "year").replace(year=year), "year")
    if unit:
        then = _moved(now, unit, int(amount))
        keeps_day = unit == "week" and mention.counted and not mention.weekdays
        return _within(mention, _floor(then, "day" if keeps_day else unit), unit)
    if mention.month or mention.season is not None or mention.part is not None:
        cycle = "year"
    else:
        cycle = "month" if mention.day else "week" if mention.weekdays else "day"
    options: list[tuple[datetime, datetime, str]] = []
    # Four steps each way reach a 29th of February.
    reach = 4 + min(abs(mention.shift or 0), _MOST_SHIFTS)
    for step in range(-reach, reach + 1) if cycle != "day" else (0,):
        try:
            options.append(_within(mention, _moved(_floor(now, cycle), cycle, step), cycle))
        except ValueError:
            continue
    if mention.shift == 0 and cycle == "week":
        return options[len(options) // 2]
    return _chosen(options, now, mention, direction) if cycle != "day" else options[0]


def _chosen(
    options: Iterable[tuple[datetime, datetime, str]],
    now: datetime,
    mention: Mention,
    direction: Direction | None,
) -> tuple[datetime, datetime, str]:
    """Which of a returning day, month or season is meant."""
    if mention.shift:
        earlier = sorted((option for option in options if option[1] <= now), reverse=True)
        later = sorted(option for option in options if option[0] > now)
        return (earlier if mention.shift < 0 else later)[abs(mention.shift) - 1]
    if direction == "future":
        return min(option for option in options if option[1] > now)
    if direction == "past" or not (mention.day or mention.shift == 0):
        return max(option for option in options if option[0] <= now)
    return min(options, key=lambda option: max(option[0] - now, now - option[1]))


def _within(mention: Mention, start: datetime, grain: str) -> tuple[datetime, datetime, str]:
    """Narrow a year, month or week by the finer parts of the mention."""
    if grain == "year" and mention.month:
        start, grain = start.replace(month=mention.month), "month"
    elif grain == "year" and mention.season is not None:
        start, grain = start.replace(month=3 + 3 * mention.season), "season"
    elif grain == "year" and mention.part is not None:
        start, grain = start.replace(month=mention.part[0]), mention.part[1]
    if grain == "month" and mention.day:
        last = min(start + (mention.last_day or 0) * _DAY, _moved(start, "month", 1))
        start, grain = start.replace(day=mention.day), "day"
        if last > start:
            return start, last, grain
    elif grain == "week" and mention.weekdays:
        start += mention.weekdays[0] * _DAY
        return start, start + len(mention.weekdays) * _DAY, "day"
    end = _moved(start, grain, 1)
    if mention.edge is None or grain not in _THIRDS:
        return start, end, grain
    unit, third = _THIRDS[grain]
    start = _moved(start, unit, third * mention.edge)
    return start, end if mention.edge == 2 else _moved(start, unit, third), grain


def _timed(
    mention: Mention, start: datetime, end: datetime, grain: str
) -> tuple[datetime, datetime, str]:
    """Narrow a single day by the time of day."""
    if grain != "day" or end - start != _DAY:
        return start, end, grain
    if (first := mention.hour) is not None:
        grain = "minute" if first % 1 else "hour"
        length = 1 / 60 if first % 1 else 1
        if mention.last_clock is not None:
            length = (mention.last_clock - first) % (24 if mention.last_clock > 12 else 12) or 12
        if mention.daypart and mention.daypart[0] > mention.daypart[1] >= first:
            first += 24
    elif mention.daypart:
        first, grain = mention.daypart[0], "hour"
        length = (mention.daypart[1] - first) % 24
    else:
        return start, end, grain
    start += timedelta(minutes=round(first * 60))
    return start, start + timedelta(minutes=round(length * 60)), grain


def _floor(time: datetime, unit: str) -> datetime:
    time = time.replace(second=0, microsecond=0)
    if unit in ("minute", "hour"):
        return time if unit == "minute" else time.replace(minute=0)
    day = time.replace(hour=0, minute=0)
    if unit in ("day", "week"):
        return day - day.weekday() * _DAY if unit == "week" else day
    return day.replace(month=day.month - (day.month - 1) % _MONTHS_IN[unit], day=1)


def _moved(time: datetime, unit: str, steps: int) -> datetime:
    if unit not in _MONTHS_IN:
        return time + timedelta(**{f"{unit}s": steps})
    year, month = divmod(time.year * 12 + time.month - 1 + steps * _MONTHS_IN[unit], 12)
    last_day = calendar.monthrange(year, month + 1)[1]
    return time.replace(year=year, month=month + 1, day=min(time.day, last_day))
