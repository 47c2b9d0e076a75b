"""For each signal, the test that covers a habit's sightings, and how likely it is by accident."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from ....language.policies.signal_names import is_housekeeping, is_weather, meaning, usual_range
from ....schemas.base import Signal
from ....schemas.conditions import WEEKDAYS, Test

_UNKNOWN_RANGE = 40
"""How far an unknown signal is taken to vary, at the least."""
_FINEST_SHARE = 0.08
"""A narrower spread is no more convincing: it may be a signal that hardly moves."""
_WAKING_HOURS = 16
_OUTLIERS = 0.1
_HOUSEKEEPING_DOUBT = 1000
_MOST_VALUES = 3
_LONGEST_VALUE = 80


class Row(NamedTuple):
    time: datetime
    values: dict[str, Signal]


class Clue(NamedTuple):
    test: Test
    chance: float
    """How often readings with no bearing on the action would agree this well."""
    is_state: bool = False
    is_calendar: bool = False
    is_weather: bool = False


def clues(own: Sequence[Row], others: Sequence[Row]) -> list[Clue]:
    """Both lists are in order of time."""
    found = [_hours(own), _weekdays(own), Clue(months_seen(own), 1, is_calendar=True)]
    counts = Counter(name for row in own for name in row.values)
    for name in sorted(counts.keys() - {"hour", "weekday", "month"}):
        if counts[name] < max(2, len(own) * 2 / 3):
            continue
        numbers = _numbers(name, own)
        is_measured = len(numbers) == counts[name] and len(set(numbers)) > 1
        clue = _measure(name, own, others) if is_measured else _state(name, own, others)
        if clue and is_housekeeping(name):
            clue = clue._replace(chance=clue.chance * _HOUSEKEEPING_DOUBT)
        found.append(clue)
    return [clue for clue in found if clue]


def months_seen(own: Sequence[Row]) -> Test:
    """Whole seasons, given as months so that they hold in either hemisphere."""
    seasons = {row.time.month // 3 % 4 for row in own}
    months = [month for month in (12, *range(1, 12)) if month // 3 % 4 in seasons]
    return Test("month", "in", tuple(months or range(1, 13)))


def _numbers(name: str, rows: Sequence[Row]) -> list[float]:
    numbers: list[float] = []
    for value in (row.values[name] for row in rows if name in row.values):
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (ValueError, OverflowError):
            continue
        if abs(number) < 1e15:
            numbers.append(number)
    return numbers


def _within(share: float, count: int) -> float:
    """The chance that so many uniform draws all fall within this share of their range."""
    share = min(1, max(share, _FINEST_SHARE))
    return count * share ** (count - 1) - (count - 1) * share**count


def _core(numbers: Sequence[float]) -> list[float]:
    """Sorted, without the odd reading that lies far from the rest."""
    core = sorted(numbers)
    spare = int(len(core) * _OUTLIERS)
    low, high = core[spare], core[-1 - spare]
    return [number for number in core if 2 * low - high <= number <= 2 * high - low]


def _measure(name: str, own: Sequence[Row], others: Sequence[Row]) -> Clue:
    history = sorted([*own, *others], key=lambda row: row.time)
    core, rivals = _core(_numbers(name, own)), _numbers(name, others)
    low, high = core[0], core[-1]
    middle, size = (low + high) / 2, max(abs(low), abs(high))
    usual = usual_range(name, low, high)
    reach = usual[1] - usual[0] if usual else 1 if size <= 1 else max(_UNKNOWN_RANGE, 1.25 * size)
    seen = max([high, *rivals]) - min([low, *rivals])
    chance = _within((high - low) / max(reach, seen), len(core))
    margin = (high - low) * 3 / max(len(core) - 1, 1)
    margin = max(margin / 2, reach / 10) if usual else max(margin, 0.22 * abs(middle))
    # People act at the extremes of a quantity, and then at anything more extreme.
    place = (middle - usual[0]) / reach if usual else 0.5
    is_high, is_low = place > 0.62, place < 0.38
    if usual:
        chance *= 0.5 if is_high or is_low else 5
        # A battery is mostly well charged, and that prompts nothing.
        chance *= 30 if "battery" in meaning(name) and not is_low else 1
    elif high - low < 0.03 * size and seen < 4 * (high - low):
        chance = 1
    if not usual:
        chance = max(chance, 1e-30) * _counter_doubt(_numbers(name, history))
    under, over = [r for r in rivals if r < low], [r for r in rivals if r > high]
    below = max(under) if len(under) > len(rivals) * _OUTLIERS else None
    above = min(over) if len(over) > len(rivals) * _OUTLIERS else None
    floor = low - margin if below is None else max(low - margin, (low + below) / 2)
    ceiling = high + margin if above is None else min(high + margin, (high + above) / 2)
    if not usual and low > high - low:
        # Readings that keep well clear of nought say nothing about readings near it.
        floor = max(floor, low / 2)
    floor, ceiling = _rounded(floor, low), _rounded(ceiling, high)
    if above is None and (below is not None or is_high) and not is_low:
        return Clue(Test(name, ">=", floor), chance)
    if below is None and (above is not None or is_low) and not is_high:
        return Clue(Test(name, "<=", ceiling), chance)
    return Clue(Test(name, "between", (floor, ceiling)), chance)


def _counter_doubt(numbers: Sequence[float]) -> float:
    """How much likelier this is a counter or a clock, which would set any two periods apart."""
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    if len(steps) < 2 or min(steps) <= 0:
        return 1
    creeps = numbers[0] > max(200, 10 * sum(steps))
    if creeps or all(step == 1 for step in steps):
        return 30 if len(numbers) < 4 else math.inf
    # Three readings rise in order one time in six, and six hardly ever.
    return math.factorial(len(numbers)) / 6 * (1 if len(steps) < 3 else 4)


def _rounded(bound: float, edge: float) -> float:
    """The bound in few digits, moved by at most a quarter of its margin."""
    if bound == edge:
        return bound
    digits = -math.floor(math.log10(abs(bound - edge) / 2))
    return round(bound, digits) + 0.0


def _state(name: str, own: Sequence[Row], others: Sequence[Row]) -> Clue | None:
    values = [row.values[name] for row in own if name in row.values]
    rivals = {row.values[name] for row in others if name in row.values}
    common = [
        value for value, count in Counter(values).most_common() if count > len(values) * _OUTLIERS
    ]
    if not common or any(len(str(value)) > _LONGEST_VALUE for value in common):
        return None
    if len(common) > min(_MOST_VALUES, len(values) - 1) or (rivals and rivals <= set(common)):
        return None
    if len(common) > 1:
        chance = (len(common) / len(rivals | set(common))) ** (len(values) - len(common))
        return Clue(Test(name, "in", tuple(common)), chance, is_state=True) if rivals else None
    value, weather = common[0], is_weather(name, common[0])
    if rivals:
        chance = (1 / len(rivals | {value})) ** (len(values) - (value in rivals))
    elif value is True or (isinstance(value, str) and not any(map(str.isdigit, value))):
        # It has never been seen to vary, so more sightings do not make it more convincing.
        chance = 0.11 if weather else 0.2
    else:
        chance = 0.33 if value is False else 1
    return Clue(Test(name, "=", value), chance, is_state=True, is_weather=weather)


def _hours(own: Sequence[Row]) -> Clue | None:
    hours = sorted(_numbers("hour", own))
    if len(hours) < 2:
        return None
    # Cut the clock at its widest gap, so that 23:30 and 00:15 lie together.
    _, first = max(((later - hour) % 24, later) for hour, later in pairwise([*hours, hours[0]]))
    core = _core([first + (hour - first) % 24 for hour in hours])
    if core[-1] - core[0] > _WAKING_HOURS:
        return None
    start, end = math.floor(core[0] - 0.5) % 24, math.ceil(core[-1] + 0.75) % 24 or 24
    chance = _within((core[-1] - core[0]) / _WAKING_HOURS, len(core))
    return Clue(Test("hour", "between", (start, end)), chance, is_calendar=True)


def _weekdays(own: Sequence[Row]) -> Clue | None:
    days = {row.time.weekday() for row in own}
    dates = len({row.time.date() for row in own})
    if len(days) == 1 and dates > 2:
        return Clue(Test("weekday", "=", WEEKDAYS[min(days)]), 7 ** (1 - dates), is_calendar=True)
    for part in (range(5), range(5, 7)):
        if days and days <= set(part):
            test = Test("weekday", "in", tuple(WEEKDAYS[day] for day in part))
            return Clue(test, (len(part) / 7) ** dates, is_calendar=True)
    return None
