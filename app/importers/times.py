"""Timestamps as files write them. Dates inside what people say are `language.time.dates`' job."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from ...schemas.errors import InvalidInputError
from .conventions import Conventions
from .vocabulary import MONTHS

LONGEST_STAMP = 80

_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept"
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
_NAMED_DAY = rf"\(?(?:{_WEEKDAY}|(?:星期|周|礼拜)[一二三四五六日天])\)?"
_PART = "上午|早上|凌晨|中午|下午|傍晚|晚上"
# In "Sat with Ben" the weekday is the entry's first word.
_NO_WORD_FOLLOWS = rf"(?=\s*+(?:$|\W|\d\d?:|(?:at\s|{_PART})\d))"
_DATE = rf"""
    (?P<y1>\d{{4}})(?:[-/.]|\s?年\s?)(?P<m1>\d\d?)(?:[-/.]|\s?月\s?)(?P<d1>\d\d?)(?:\s?[日号])?
  | (?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<third>\d{{4}}|\d\d)
  | (?P<d2>\d\d?)(?:st|nd|rd|th|\.)?[-\s/]?(?P<m2>{_MONTH})\.?,?[-\s/]?(?P<y2>\d{{4}}|\d\d(?!:))
  | (?P<m3>{_MONTH})\.?[-\s](?P<d3>\d\d?)(?:st|nd|rd|th)?,?[-\s](?P<y3>\d{{4}})
"""
_CLOCK = rf"""
    (?P<part>{_PART})?\s?(?P<hour>\d\d?)
    (?: :(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:[.,](?P<fraction>\d{{1,9}}))?)?(?!\d)
      | [点时](?:(?P<half>半)|(?P<minute_zh>\d\d?)分(?:(?P<seconds_zh>\d\d?)秒)?|(?!\w))
      | (?=\s?[ap]\.?m\b) )
    (?:\s?(?P<meridiem>[ap])\.?m\b\.?)?
    # With no seconds before it, -13:00 is the end of a range and not an offset.
    (?: \s?(?:utc|gmt)?(?P<sign>\+|(?(seconds)-|(?<=utc|gmt)-))
        (?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b
      | (?P<utc>z|\s?utc|\s?gmt)\b )?
"""
_STAMP = re.compile(
    rf"(?:{_NAMED_DAY},?\s*)?(?:{_DATE})(?!\d)(?:,?\s*{_NAMED_DAY}{_NO_WORD_FOLLOWS})?"
    rf"(?:(?:t|,?\s*(?:at\s)?){_CLOCK})?",
    re.VERBOSE | re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:t\S+)?|\d{8}t\S+", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
_EPOCH_SECONDS = (1e8, 1e10)
_SERIAL_DAYS = (20_000, 80_000)
_SERIAL_START = datetime(1899, 12, 30)


def time_of(value: object, conventions: Conventions) -> datetime:
    """With no offset unless the value gives one."""
    if isinstance(value, datetime):
        return value
    if isinstance(value, str | int | float) and len(str(value)) <= LONGEST_STAMP:
        written = unicodedata.normalize("NFKC", str(value)).strip()
        if _ISO.fullmatch(written):
            with suppress(ValueError):
                return datetime.fromisoformat(written.upper())
        if _NUMBER.fullmatch(written) and (counted := _counted(written, isinstance(value, str))):
            return counted
        if stamp := _STAMP.fullmatch(written):
            return time_in(stamp, conventions)
    raise InvalidInputError(
        f"the time {value!r:.60} cannot be read; write it like 2025-06-01 12:00:00+08:00"
    )


def leading_stamp(line: str) -> re.Match[str] | None:
    """The date, and time if any, that a line begins with."""
    return _STAMP.match(line[:LONGEST_STAMP].translate(_FULL_WIDTH))


def time_in(stamp: re.Match[str], conventions: Conventions) -> datetime:
    days = _days(stamp)
    try:
        clock = _clock(stamp)
    except ValueError:
        clock = None
    if not days or clock is None:
        raise InvalidInputError(f"the time {stamp[0]!r} does not exist")
    day = days[""] if "" in days else conventions.choose("dates", stamp[0], days, _usual(stamp))
    # Midnight at a day's end is written 24:00 or 晚上12点.
    late = stamp["hour"] == "24" or (stamp["part"], stamp["hour"]) == ("晚上", "12")
    return datetime.combine(day, clock) + timedelta(days=late and day < date.max)


def _usual(stamp: re.Match[str]) -> str | None:
    """Nobody puts the month first between dots."""
    return "dmy" if stamp["mark"] == "." and len(stamp["third"]) == 4 else None


def _days(stamp: re.Match[str]) -> dict[str, date]:
    """The date under each order that gives a real one; under "" when the order is plain."""
    first, second, third = stamp.group("first", "second", "third")
    if first:
        orders = {"dmy": (third, second, first), "mdy": (third, first, second)}
        if len(first) == len(third) == 2:
            orders["ymd"] = first, second, third
    else:
        form = next(digit for digit in "123" if stamp[f"y{digit}"])
        orders = {"": stamp.group(f"y{form}", f"m{form}", f"d{form}")}
    days: dict[str, date] = {}
    for order, (year, month, day) in orders.items():
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        named = (at for at, name in enumerate(MONTHS, 1) if name.startswith(month.casefold()))
        with suppress(ValueError):
            days[order] = date(century + int(year), next(named, 0) or int(month), int(day))
    return days


def _clock(stamp: re.Match[str]) -> time:
    hour = int(stamp["hour"] or 0)
    minute = 30 if stamp["half"] else int(stamp["minute"] or stamp["minute_zh"] or 0)
    second = int(stamp["seconds"] or stamp["seconds_zh"] or 0)
    half_day = (stamp["meridiem"] or stamp["part"] or "").lower()
    if (hour == 12 and half_day in ("a", "凌晨", "晚上")) or (hour, minute, second) == (24, 0, 0):
        hour = 0
    elif hour < (3 if half_day == "中午" else 12) and half_day in (
        "p",
        "中午",
        "下午",
        "傍晚",
        "晚上",
    ):
        hour += 12
    zone = UTC if stamp["utc"] else None
    if stamp["sign"]:
        offset = timedelta(hours=int(stamp["hours"]), minutes=int(stamp["minutes"] or 0))
        zone = timezone(-offset if stamp["sign"] == "-" else offset)
    return time(hour, minute, second, int((stamp["fraction"] or "").ljust(6, "0")[:6]), zone)


def _counted(digits: str, in_a_cell: bool) -> datetime | None:
    """20250601, 20250601120000, a spreadsheet's day number, or Unix time in any usual unit."""
    if digits.isdigit() and len(digits) in (8, 12, 14) and digits[:2] in ("19", "20"):
        with suppress(ValueError):
            return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
        return None
    number = float(digits.replace(",", "."))
    if in_a_cell and _SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1]:
        return _SERIAL_START + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS[0] <= number / per_second < _EPOCH_SECONDS[1]:
            return datetime.fromtimestamp(number / per_second, UTC)
    return None
