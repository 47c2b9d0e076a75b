"""Find the times that a text names, without yet placing them on the calendar.

Each language gives patterns whose groups name the parts of a time:

    offset                        a word such as yesterday
    shift, unit                   last, this or next; alone, `shift` moves a weekday or season
    count, unit, back or ahead    two weeks ago; with `window`, all the time from then to now
    half, last_half               and a half, said before the unit or after it
    year, season, month, day, holiday, weekday, edge (early, mid, late); `last_day` closes a range
    part, days                    a half or quarter of a year, a half or week of a month
    daypart, hour, minute, meridiem; `last_hour` and so on close a range
    every                         it recurs
    weak                          a time only beside another part, or after a word such as "in"
    bare                          an hour that is only a number
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

from ...schemas.base import Span
from ..languages import chinese, english
from ..text.lexicon import any_of
from ..text.numerals import number_of

en, zh = english.calendar, chinese.calendar


class Mention(NamedTuple):
    """One time, in as many parts as were said."""

    span: Span
    unit: str | None = None
    amount: float = 0
    """How many units from now."""
    counted: bool = False
    """The amount is a distance ("two weeks ago"), and not a step on the calendar ("last week")."""
    window: bool = False
    shift: int | None = None
    year: int | None = None
    season: int | None = None
    month: int | None = None
    day: int | None = None
    last_day: int | None = None
    edge: int | None = None
    part: tuple[int, str] | None = None
    weekdays: tuple[int, ...] | None = None
    daypart: tuple[int, int] | None = None
    clock: float | None = None
    last_clock: float | None = None
    exact: bool = False
    """The clock is known to count 24 hours."""
    every: bool = False
    weak: bool = False
    bare: bool = False

    @property
    def hour(self) -> float | None:
        """The time of day, from 0 to 24, with "seven in the evening" read as 19."""
        if self.clock is None or self.exact or self.daypart is None or self.clock > 12:
            return self.clock
        first, last = self.daypart
        if first > last and (self.clock == 12 or self.clock <= last):
            return self.clock % 12 or 24
        hours, minutes = divmod(round(self.clock % 12 * 60), 60)
        return hours + 12 * (first >= 12 or hours <= last - 12 > 0) + minutes / 60


class Context(NamedTuple):
    """Words that may stand before a time, or after it."""

    before: re.Pattern[str]
    after: re.Pattern[str]

    @classmethod
    def of(cls, *languages: tuple[str, str]) -> "Context":
        return cls(*(any_of(*sides) for sides in zip(*languages, strict=True)))

    def around(self, text: str, span: Span) -> Span | None:
        """The span widened by these words, if they are there."""
        start, end = span
        before = self.before.search(text, max(0, start - _REACH), start)
        after = self.after.match(text[end : end + _REACH])
        if before is None and not (after and after[0]):
            return None
        return before.start() if before else start, end + (after.end() if after else 0)


_REACH = 30
_NUMERIC = [
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)"
    r"(?:T(?P<hour>\d\d):(?P<minute>\d\d)[\d:]{0,3}Z?|/(?P<last_day>[0-3]\d)\b)?",
    r"(?P<day>[0-3]?\d)\.(?P<month>[01]?\d)\.(?P<year>\d{4})",
    # 03/04/2025 is left alone: nothing says which is the month.
    r"(?P<day>1[3-9]|[23]\d)[-/](?P<month>[01]?\d)[-/](?P<year>\d{4})",
    r"(?P<month>[01]?\d)[-/](?P<day>1[3-9]|[23]\d)[-/](?P<year>\d{4})",
    r"(?P<weak>)(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])",
    r"(?P<weak>)(?P<month>[01]?\d)/(?P<day>1[3-9]|[23]\d)(?![/\"]| of\b)",
    r"(?P<weak>)(?!24/7)(?P<day>1[3-9]|[23]\d)/(?P<month>[01]?\d)(?![/\"]| of\b)",
]
_WHOLE_WORDS = r"(?<![a-z\d_$£€#/])(?<![\d][.:,])(?<![a-z]-(?=\d{{3}}))(?:{})(?![a-z\d_])"
_WORD = re.compile(r"[a-z]+|[0-9]")
_CHINESE_HINT = re.compile(zh.HINT)

_GLUE = any_of(en.GLUE, zh.GLUE)
_LEAD_IN = any_of(f"(?:{en.LEAD_IN})$")
_OWN_LEAD_IN = any_of(en.OWN_LEAD_IN)
_RANGE = any_of(en.RANGE, zh.RANGE)
_LIST = any_of(en.LIST, zh.LIST)

_WORDS: dict[str, dict[str, Any]] = {
    "offset": en.OFFSETS | zh.OFFSETS,
    "shift": en.SHIFTS | zh.SHIFTS,
    "unit": en.UNITS | zh.UNITS,
    "count": en.COUNTS | zh.COUNTS,
    "season": en.SEASONS | en.HALF_YEARS | zh.SEASONS,
    "part": en.PARTS | zh.PARTS,
    "days": en.DAYS | zh.DAYS,
    "month": en.MONTHS,
    "day": en.ORDINALS,
    "holiday": en.HOLIDAYS | zh.HOLIDAYS,
    "weekday": en.WEEKDAYS | zh.WEEKDAYS,
    "edge": en.EDGES | zh.EDGES,
    "daypart": en.DAYPARTS | en.MEALS | zh.DAYPARTS,
    "hour": en.CLOCK_NAMES,
    "minute": en.MINUTES | zh.MINUTES,
}
_PLACING = ("unit", "shift", "year", "season", "month", "day", "weekdays", "daypart", "clock")
_PLACING += ("part",)


def mentions(text: str) -> list[Mention]:
    """The times named in the text, in order."""
    text = simplified(text)
    joined: list[Mention] = []
    for piece in _pieces(text):
        whole = _joined(text, joined[-1], piece) if joined else None
        joined[len(joined) - bool(whole) :] = [whole or piece]
    found: list[Mention] = []
    for mention, following in zip_longest(joined, joined[1:]):
        opens = following and (mention.month or mention.part) and is_range(text, mention, following)
        if any(getattr(mention, part) is not None for part in _PLACING) and (
            not mention.weak or opens or _is_introduced(text, mention, found[-1] if found else None)
        ):
            found.append(mention)
    return found


def simplified(text: str) -> str:
    return text if text.isascii() else text.translate(zh.SIMPLIFIED)


def is_range(text: str, first: Mention, last: Mention) -> bool:
    """Whether the text runs from the one time to the other."""
    gap = text[first.span[1] : last.span[0]]
    lead = text[max(0, first.span[0] - _REACH) : first.span[0]].lower()
    between = lead.endswith(("between ", "between the ")) or text.startswith("之间", last.span[1])
    return bool(_RANGE.fullmatch(gap) or (between and is_listed(text, first, last)))


def is_listed(text: str, first: Mention, last: Mention) -> bool:
    return _LIST.fullmatch(text, first.span[1], last.span[0]) is not None


def introduced(text: str, mention: Mention) -> Span:
    """The mention's span with the word that leads up to it: "on Fridays"."""
    start, end = mention.span
    lead = _LEAD_IN.search(text, max(0, start - _REACH), start)
    has_own = _OWN_LEAD_IN.match(text, start)
    return lead.start() if lead and not has_own else start, end


@cache
def _english_rules() -> list[re.Pattern[str]]:
    return [any_of(_WHOLE_WORDS.format(source)) for source in _NUMERIC + en.PATTERNS]


@cache
def _chinese_rules() -> list[re.Pattern[str]]:
    return [any_of(source) for source in zh.PATTERNS]


def _pieces(text: str) -> Iterator[Mention]:
    """The longest match at each place."""
    rules = [] if en.HINTS.isdisjoint(_WORD.findall(text.lower())) else _english_rules()
    if not text.isascii() and _CHINESE_HINT.search(text):
        rules = rules + _chinese_rules()
    matches = [match for rule in rules for match in rule.finditer(text)]
    reached = 0
    for match in sorted(matches, key=lambda m: (m.start(), -m.end(), -len(m.groups()))):
        if match.start() >= reached:
            try:
                yield _piece(match)
            except ValueError:
                continue
            reached = match.end()


def _piece(match: re.Match[str]) -> Mention:
    said = {name: word.lower() for name, word in match.groupdict().items() if word is not None}

    def read(group: str) -> Any:
        if (word := said.get(group)) is None:
            return None
        known = _WORDS.get(group.removeprefix("last_"), {}).get(word.replace("’", "'"))
        return number_of(word) if known is None else known

    def clock(which: str, meridiem: str | None) -> float | None:
        if (hour := read(f"{which}hour")) is None:
            return None
        if meridiem and hour <= 12:
            hour = hour % 12 + 12 * meridiem.startswith("p")
        if not 0 <= (hour := hour + (read(f"{which}minute") or 0) / 60) <= 24:
            raise ValueError(match[0])
        return hour

    unit, amount, shift = None, 0, read("shift")
    if "offset" in said:
        unit, amount = read("offset")
    elif "unit" in said:
        unit, size = read("unit")
        count = (read("count") or 1) + ("half" in said or "last_half" in said) / 2
        amount, shift = size * (shift or count * (("ahead" in said) - ("back" in said))), None
    elif "back" in said:
        shift = -math.ceil(read("count"))
    elif shift is not None and "daypart" in said:
        unit, amount, shift = "day", shift, None
    month, day = read("holiday") or (read("month"), read("day"))
    day, last_day = read("days") or (day, read("last_day"))
    if not (1 <= (1 if month is None else month) <= 12 and 1 <= (1 if day is None else day) <= 31):
        raise ValueError(match[0])
    if "bare" in said and read("hour") > 12 and said["hour"] not in en.CLOCK_NAMES:
        raise ValueError(match[0])
    first, last = clock("", said.get("meridiem")), clock("last_", said.get("last_meridiem"))
    if first is not None and last is not None and "meridiem" not in said and first + 12 < last:
        first += 12 * ("last_meridiem" in said)
    return Mention(
        match.span(),
        unit,
        amount,
        counted="back" in said or "ahead" in said,
        shift=shift,
        year=read("year"),
        season=read("season"),
        month=month,
        day=day,
        last_day=last_day,
        edge=read("edge"),
        part=read("part"),
        weekdays=read("weekday"),
        daypart=read("daypart"),
        clock=first,
        last_clock=last,
        exact="meridiem" in said or said.get("hour", "").startswith(("0", *en.CLOCK_NAMES)),
        window="window" in said,
        every="every" in said,
        weak="weak" in said,
        bare="bare" in said,
    )


def _joined(text: str, first: Mention, second: Mention) -> Mention | None:
    """The two as one time, if they stand together and give different parts."""
    if not _GLUE.fullmatch(text, first.span[1], second.span[0]):
        return None
    if any(None not in (getattr(first, part), getattr(second, part)) for part in _PLACING):
        return None
    if second.edge is not None and second.weak and text[second.span[0]].isascii():
        return None
    parts: dict[str, Any] = {
        name: one if one is not None and one is not False and (one or name != "amount") else other
        for name, one, other in zip(Mention._fields, first, second, strict=True)
    }
    whole = Mention(**parts)._replace(span=(first.span[0], second.span[1]))
    is_dated = whole.unit is not None or whole.year is not None
    return whole._replace(
        weak=False,
        bare=whole.bare and whole.daypart is None,
        every=whole.every and not is_dated,
    )


def _is_introduced(text: str, mention: Mention, previous: Mention | None) -> bool:
    start, end = mention.span
    if mention.every or _LEAD_IN.search(text, max(0, start - _REACH), start):
        return True
    if previous and start - previous.span[1] < _REACH:
        gap = text[previous.span[1] : start]
        return bool(_RANGE.fullmatch(gap) or _LIST.fullmatch(gap))
    return start == 0 and mention.year is None and text[end : end + 1] in (":", "-")


def with_time(text: str, words: str) -> str | None:
    """The text with the time in `words` for its like: Thursday leaves "Tuesday at 3" its hour."""
    new, old = (next(iter(mentions(simplified(one))), None) for one in (words, text))
    if new is None or old is None:
        return None
    start, end = old.span
    has_day, has_hour = bool(new.weekdays or new.day or new.unit), new.clock is not None
    if has_day != has_hour and old.clock is not None and (old.weekdays or old.day or old.unit):
        # Cut the old time in two, where one side is all of its day and the other all of its hour.
        for cut in range(start + 1, end):
            sides = (start, cut), (cut, end)
            read = [next(iter(mentions(simplified(text[slice(*s)]))), None) for s in sides]
            for day, hour in (0, 1), (1, 0):
                one, other = read[day], read[hour]
                is_day = one and one.clock is None and one.unit == old.unit
                is_day = is_day and one and (one.day, one.weekdays) == (old.day, old.weekdays)
                if is_day and other and other.clock == old.clock and other.daypart == old.daypart:
                    side = hour if has_hour else day
                    low, high = (sides[side][0] + at for at in (read[side] or old).span)
                    return text[:low] + words + text[high:]
    return text[:start] + words + text[end:]
