"""The recurring times that a text names, as tests of season, month, weekday and hour."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...schemas.base import Signal, Span
from ...schemas.conditions import SEASONS, WEEKDAYS, Test
from ..languages import chinese, english
from .words import Context, Mention, introduced, is_range

en, zh = english.calendar, chinese.calendar

_AFTER = Context.of(en.AFTER, zh.AFTER)
_BEFORE = Context.of(en.BEFORE, zh.BEFORE)
_EXCEPT = Context.of(en.EXCEPT, zh.EXCEPT)
_NIGHT_ENDS = 6
_EVENING_BEGINS = 17

Hours = tuple[float, float]


class Found(NamedTuple):
    """Tests, and the stretches of text that they were read from."""

    tests: list[Test]
    spans: list[Span]


def schedule_of(text: str, times: Sequence[Mention]) -> Found:
    """What these mentions of the text say about when something recurs."""
    spans = [
        _EXCEPT.around(text, span) or span
        for time in times
        for span in [_AFTER.around(text, time.span) or _BEFORE.around(text, time.span) or time.span]
    ]
    spans += [introduced(text, time) for time in times]
    spans += [
        (one.span[1], two.span[0]) for one, two in pairwise(times) if is_range(text, one, two)
    ]
    excepted = [False]
    for at, time in enumerate(times):
        is_listed = at > 0 and time.span[0] - times[at - 1].span[1] <= len(", and ")
        is_alike = is_listed and _parts(time) == _parts(times[at - 1])
        excepted.append(bool(_EXCEPT.around(text, time.span)) or (is_alike and excepted[-1]))
    tests: list[Test] = []
    for negated in (False, True):
        chosen = [time for time, out in zip(times, excepted[1:], strict=True) if out == negated]
        tests += _cycle_tests(text, chosen, negated) + _hour_tests(text, chosen, negated)
    return Found(tests, spans)


def _parts(time: Mention) -> dict[str, tuple[int, ...]]:
    """The places that a mention takes in each cycle, counted from 0."""
    parts = {"weekday": time.weekdays or ()}
    parts["season"] = () if time.season is None else (time.season,)
    parts["month"] = () if time.month is None else (time.month - 1,)
    return {name: places for name, places in parts.items() if places}


def _cycle_tests(text: str, times: Sequence[Mention], negated: bool) -> list[Test]:
    tests: list[Test] = []
    cycles: dict[str, Sequence[Signal]] = {"season": SEASONS, "month": range(1, 13)}
    for name, labels in (cycles | {"weekday": WEEKDAYS}).items():
        places: set[int] = set()
        previous: Mention | None = None
        for time in times:
            if (own := _parts(time).get(name)) is None:
                continue
            places.update(own)
            if previous and is_range(text, previous, time):
                first = _parts(previous)[name][0]
                steps = range((own[0] - first) % len(labels))
                places.update((first + step) % len(labels) for step in steps)
            previous = time
        values = tuple(labels[place] for place in sorted(places))
        if len(values) == 1:
            tests.append(Test(name, "!=" if negated else "=", values[0]))
        elif values:
            tests.append(Test(name, "not in" if negated else "in", values))
    return tests


def _hour_tests(text: str, times: Sequence[Mention], negated: bool) -> list[Test]:
    timed = [time for time in times if time.hour is not None or time.daypart]
    clocks = [time for time in timed if time.hour is not None]
    if len(clocks) == 1 and len(timed) == 2 and not clocks[0].daypart:
        # "On frosty mornings, preheat the car at 7:15" names one time.
        timed = [clocks[0]._replace(daypart=timed[0].daypart or timed[1].daypart)]
    if len(timed) == 2 and timed[0].hour is not None and timed[1].hour is not None:
        opens = _AFTER.around(text, timed[0].span) and _BEFORE.around(text, timed[1].span)
        if opens or is_range(text, *timed):
            timed = [timed[0]._replace(last_clock=timed[1].hour)]
    stretches = list(dict.fromkeys(hours for time in timed for hours in _readings(text, time)))
    if not stretches:
        return []
    if len(stretches) > 1:
        hours = sorted({hour % 24 for stretch in stretches for hour in _whole_hours(stretch)})
        return [Test("hour", "not in" if negated else "in", tuple(hours))]
    first, last = stretches[0]
    if first == last:
        return [Test("hour", "!=" if negated else "=", first % 24)]
    return [Test("hour", "between", (last % 24, first or 24) if negated else (first % 24, last))]


def _readings(text: str, time: Mention) -> list[Hours]:
    """With no am or pm, "at four" is in the afternoon, and "at ten" may be either."""
    first, last = _hours(text, time)
    if first != last or time.exact or time.daypart or not 0 < first < 12:
        return [(first, last)]
    hours, minutes = divmod(round(first * 60), 60)
    evening = hours + 12 + minutes / 60
    later = evening, evening
    return [later] if first < _NIGHT_ENDS - 0.5 else [(first, last), later]


def _hours(text: str, time: Mention) -> Hours:
    """The first and last hour meant, which are equal for a point in time."""
    if (hour := time.hour) is None:
        return time.daypart or (0, 24)
    if (last := time.last_clock) is not None:
        # "From 9 to 5" ends in the afternoon; "from 10pm to 6" ends in the morning.
        return hour, last + 12 if last < hour < last + 12 and last < 12 else last
    if _AFTER.around(text, time.span):
        return hour, _NIGHT_ENDS if hour >= _EVENING_BEGINS or hour < _NIGHT_ENDS - 2 else 24
    if _BEFORE.around(text, time.span):
        return 0, hour
    return hour, hour


def _whole_hours(stretch: Hours) -> Sequence[float]:
    first, last = stretch
    if first == last:
        return [first]
    return range(math.ceil(first), math.ceil(last + 24 * (last < first)))
