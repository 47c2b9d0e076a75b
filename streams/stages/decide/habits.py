"""Learn the condition under which an action is taken, from the times it was seen.

Every signal offers one test that covers the sightings. A test is believed when chance alone would
seldom give it: the readings lie close together, or other actions for the intent fall outside it.
"""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from ....language.policies.situation import applies
from ....schemas.base import Signal
from ....schemas.conditions import WEEKDAYS, evaluate, holds, render, tests_of
from .habit_clues import Clue, Row, clues, months_seen

_CONVINCING = 0.05
"""The highest chance at which a clue is taken without looking further."""
_PLAUSIBLE = 0.35
_MOST_TESTS = 3
_CALENDAR_DOUBT = 20
"""People act at regular hours whatever their reason, so a reading is the likelier cause."""
_ENOUGH_FOR_CALENDAR = 6
_COVERED = 2 / 3
_NEAR_READING, _NEAR_HOURS = 5, 2
_LEAK = 0.2
"""The share of the contrary sightings that a condition may let in and still explain them."""


class Sighting(NamedTuple):
    time: datetime
    readings: Mapping[str, Signal]
    location: str | None


def learn(sightings: Sequence[Sighting], contrary: Sequence[Sighting]) -> str:
    """The condition for an action seen at `sightings`, when others were taken at `contrary`.

    It is never empty: with nothing better, it is the time of year.
    """
    own, others = _rows(sightings), _rows(contrary)
    chosen = _chosen(own, others)
    if _is_sequel(own, others) and not _sets_apart(chosen, len(own), others):
        # The user changed their mind, so the other action marks no boundary of this one.
        chosen = _chosen(own, [])
    return render([clue.test for clue in chosen] or [months_seen(own)])


def overrides(newer: str, sightings: Sequence[Sighting]) -> bool:
    """Whether the newer habit's condition held at most of an older habit's sightings."""
    tests = tests_of(newer)
    covered = sum(evaluate(tests, row.values) is True for row in _rows(sightings))
    return covered > 0 and covered >= _COVERED * len(sightings)


def covers(stated: str | None, sightings: Sequence[Sighting]) -> bool:
    """Whether a stated condition, in any words, held at most of a habit's sightings."""
    verdicts = [
        applies(stated, now=one.time, context=_context(one), hemisphere="north") if stated else True
        for one in sightings
    ]
    return verdicts.count(True) >= _COVERED * len(sightings)


def are_alike(one: Sighting, others: Sequence[Sighting]) -> bool:
    """Whether a sighting was in the conditions of some others: their readings, or their hour."""

    def near(mine: Signal, theirs: Signal) -> bool:
        if isinstance(mine, str | bool) or isinstance(theirs, str | bool):
            return mine == theirs
        return abs(mine - theirs) <= max(_NEAR_READING, 0.2 * max(abs(mine), abs(theirs)))

    def alike(other: Sighting) -> bool:
        mine, theirs = _context(one), _context(other)
        agreed = [near(mine[name], theirs[name]) for name in mine.keys() & theirs.keys()]
        hours = abs(one.time.hour - other.time.hour)
        return 2 * sum(agreed) > len(agreed) if agreed else min(hours, 24 - hours) <= _NEAR_HOURS

    return any(map(alike, others))


def _context(sighting: Sighting) -> dict[str, Signal]:
    return {**sighting.readings, **({"location": sighting.location} if sighting.location else {})}


def _rows(sightings: Sequence[Sighting]) -> list[Row]:
    rows: list[Row] = []
    for time, readings, location in sorted(sightings, key=lambda sighting: sighting.time):
        values: dict[str, Signal] = {"month": time.month, "weekday": WEEKDAYS[time.weekday()]}
        values["hour"] = time.hour + time.minute / 60
        values |= readings
        rows.append(Row(time, values | {"location": location} if location else values))
    return rows


def _chosen(own: list[Row], others: list[Row]) -> list[Clue]:
    offered = clues(own, others)
    return _explanation(offered, len(own), others) or _fallback(offered, len(own), others)


def _is_sequel(own: list[Row], others: list[Row]) -> bool:
    """Whether one run of sightings was over before the other began."""
    return bool(own and others) and (own[0].time > others[-1].time or own[-1].time < others[0].time)


def _sets_apart(chosen: list[Clue], seen: int, others: list[Row]) -> bool:
    """One short run after another falls on other days and hours by coincidence."""
    is_short = min(seen, len(others)) < _ENOUGH_FOR_CALENDAR
    left = others
    for clue in chosen:
        left = left if is_short and clue.is_calendar else _let_in(clue, left)
    return len(left) <= _LEAK * len(others)


def _explanation(offered: list[Clue], seen: int, others: list[Row]) -> list[Clue]:
    """The most convincing clue, then those that rule out the contrary sightings it lets in."""
    chosen: list[Clue] = []
    while offered and len(chosen) < _MOST_TESTS:
        best = min(offered, key=lambda clue: _doubt(clue, seen, others))
        left = _let_in(best, others)
        # With few sightings some signal always differs, so a further test must earn its place.
        limit = _convincing(seen) / (5 if chosen else 1)
        if _doubt(best, seen, others) > limit or (chosen and len(left) == len(others)):
            break
        if best.is_calendar and not chosen and len(left) == len(others):
            break
        chosen.append(best)
        others = left
        offered = [clue for clue in offered if clue is not best and clue.test.name != "month"]
    return chosen


def _fallback(offered: list[Clue], seen: int, others: list[Row]) -> list[Clue]:
    """With no convincing reading: steady states, the hour, the day and the place."""
    weighed = (clue._replace(chance=_chance(clue, seen, others)) for clue in offered)
    plausible = sorted((c for c in weighed if c.chance <= _PLAUSIBLE), key=lambda c: c.chance)
    likely = [clue for clue in plausible if clue.chance <= 2 * _convincing(seen)]
    times = [clue for clue in likely if clue.is_calendar and clue.test.name != "month"]
    readings = [clue for clue in plausible if not clue.is_calendar]
    if readings and (readings[0].is_weather or (readings[0] in likely and not times)):
        return readings[:1]
    states = [clue for clue in readings if clue.is_state]
    states = [c for c in states if c.chance <= 1.5 * states[0].chance or c.test.name == "location"]
    return (times + states)[:_MOST_TESTS] or readings[:1]


def _convincing(seen: int) -> float:
    """A true cause shows more clearly with each sighting, so more can be asked of it."""
    return _CONVINCING / 2 ** min(max(seen - 3, 0), 4)


def _let_in(clue: Clue, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if holds(clue.test, row.values.get(clue.test.name)) is not False]


def _chance(clue: Clue, seen: int, others: Sequence[Row]) -> float:
    """How often unrelated readings would cluster, and keep clear of the others, this well."""
    let_in = len(_let_in(clue, others))
    clear = math.comb(seen + let_in, seen) / math.comb(seen + len(others), seen)
    return clue.chance * min(1, 2 * clear)


def _doubt(clue: Clue, seen: int, others: Sequence[Row]) -> float:
    return _chance(clue, seen, others) * (_CALENDAR_DOUBT if clue.is_calendar else 1)
