"""Whether a policy's condition holds in the situation that a query is about."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from ...schemas.base import Signal
from ...schemas.conditions import SEASONS, WEEKDAYS, Test, all_of, holds, render, tests_of, when
from ..languages import chinese, english
from ..text.lexicon import any_of, without
from ..text.terms import terms
from ..time.dates import period_of
from ..time.schedule import schedule_of
from ..time.words import mentions
from .places import NEGATION, places_in
from .routines import LONGEST
from .signal_names import AMBIENT, STATES, keys_for, meaning, same_place, spaced
from .triggers import EITHER, IDLE, INTENTS, condition_of

en, zh = english.signals, chinese.signals

_FORETOLD = any_of(en.OTHER_TIME, zh.OTHER_TIME)
_HALF_HOURS = tuple(step / 2 + 0.25 for step in range(48))
_RANGES: dict[str, Sequence[Signal]] = {"season": SEASONS, "month": range(1, 13)}
_RANGES |= {"weekday": WEEKDAYS, "hour": _HALF_HOURS}

Possible = Mapping[str, Sequence[object]]
"""The values that each built-in name may have. With none, it is unknown."""


class _Situation(NamedTuple):
    built_ins: Possible
    readings: Mapping[str, object]


def applies(
    condition: str,
    *,
    now: datetime,
    context: Mapping[str, object],
    hemisphere: str,
    query: str = "",
) -> bool | None:
    """True or False, or None when the context cannot tell.

    Season, month, weekday and hour come from `now` unless the context gives them. A query that
    names another time or place ("what do I set in summer?") is judged for that one.
    """
    built_ins: dict[str, Sequence[object]] = {
        "month": [now.month],
        "weekday": [WEEKDAYS[now.weekday()]],
        "hour": [now.hour + now.minute / 60],
        "location": [],
    }
    built_ins |= {name: [context[name]] for name in built_ins if context.get(name) is not None}
    built_ins["season"] = [context["season"]] if context.get("season") else []
    built_ins["season"] = built_ins["season"] or _seasons(built_ins["month"], hemisphere)
    tests = tests_in(condition)
    asked = _asked(query[:LONGEST], now, hemisphere) if query else {}
    is_elsewhen = False
    for name, values in asked.items():
        if not set(map(str, built_ins[name])) <= set(map(str, values)):
            built_ins[name] = values
            is_elsewhen |= name in ("season", "month")
    # Today's readings say nothing about another time of year.
    situation = _Situation(built_ins, {} if is_elsewhen else context)
    return all_of(_judged(test, situation) for test in tests)


def tests_in(condition: str) -> list[Test]:
    """The tests, with those that its free text holds: a proposer may write "in summer"."""
    tests: list[Test] = []
    for test in tests_of(condition):
        if test.op != "when":
            tests.append(test)
            continue
        words = str(test.value)[:LONGEST]
        read = _read(f"when in {words}, act" if words.isascii() else f"如果{words}的话就做")
        if words.isascii() and any(inner.op == "when" for inner in read):
            # "School" is a place, but "school ends" is not.
            read = _read(f"when {words}, act")
        tests += [test if inner.op == "when" else inner for inner in read] or [test]
    return tests


def intents_in(condition: str) -> list[str]:
    """The intents that a policy waits on: `when "I lock the door"` depends on set_lock."""
    triggers = (str(test.value)[:LONGEST] for test in tests_of(condition) if test.op == "when")
    return list(dict.fromkeys(intent for words in triggers for intent in INTENTS.concepts(words)))


def _read(trigger: str) -> list[Test]:
    recurring = [time for time in mentions(trigger) if not (time.unit or time.year or time.day)]
    return condition_of(trigger, recurring).tests


def _asked(query: str, now: datetime, hemisphere: str) -> Possible:
    """The built-in names that the query sets, with the values it allows them."""
    times = [time for time in mentions(query) if not (time.bare or time.window)]
    asked: dict[str, Sequence[object]] = {}
    for time in times:
        period = period_of(time, now, "future") if time.unit or time.day else None
        if period and period.grain in ("day", "hour", "minute"):
            day = period.start
            asked |= {"month": [day.month], "weekday": [WEEKDAYS[day.weekday()]]}
    for name, op, value in schedule_of(query, times).tests + places_in(query).tests:
        if op in ("=", "in"):
            asked[name] = value if isinstance(value, tuple) else [value]
        else:
            test = Test(name, op, value)
            asked[name] = [option for option in _RANGES.get(name, ()) if holds(test, option)]
    if "month" in asked:
        asked.setdefault("season", _seasons(asked["month"], hemisphere))
    elif "season" in asked:
        months = ([month] for month in range(1, 13))
        asked["month"] = [m[0] for m in months if _seasons(m, hemisphere)[0] in asked["season"]]
    if WEEKDAYS[now.weekday()] not in asked.get("weekday", WEEKDAYS):
        asked.setdefault("hour", [])
    return asked


def _seasons(months: Iterable[object], hemisphere: str) -> list[str]:
    turn = 1 if hemisphere == "south" else -1
    numbers = [n for month in months for n in range(1, 13) if holds(Test("month", "=", n), month)]
    return [SEASONS[(number // 3 + turn) % 4] for number in numbers]


def _judged(test: Test, situation: _Situation) -> bool | None:
    if test.op == "when":
        choices = EITHER.split(str(test.value)[:LONGEST])
        if len(choices) == 1:
            return _trigger_holds(choices[0], situation.readings)
        return _any_of(
            all_of(_judged(inner, situation) for inner in tests_in(render([when(choice)])))
            for choice in choices
        )
    if test.name in situation.built_ins:
        return _any_of(_built_in_holds(test, value) for value in situation.built_ins[test.name])
    keys = keys_for(test.name, situation.readings)
    return _agreed(holds(test, situation.readings[key]) for key in keys)


def _agreed(results: Iterable[bool | None]) -> bool | None:
    distinct = set(results)
    return distinct.pop() if len(distinct) == 1 else None


def _any_of(results: Iterable[bool | None]) -> bool | None:
    distinct = set(results)
    return True in distinct or _agreed(distinct)


def _built_in_holds(test: Test, value: object) -> bool | None:
    if test.name == "location" and test.op in ("=", "!=", "in", "not in"):
        places = test.value if isinstance(test.value, tuple) else (test.value,)
        is_there = _any_of(same_place(str(place), str(value)) for place in places)
        return is_there if is_there is None else is_there == (test.op in ("=", "in"))
    if test.name in ("season", "weekday") and isinstance(value, str) and not value.isascii():
        # A context may give the season or the day in Chinese.
        named = schedule_of(value, mentions(value)).tests
        value = next((t.value for t in named if t.name == test.name and t.op == "="), value)
    return holds(test, value)


def _trigger_holds(trigger: str, readings: Mapping[str, object]) -> bool | None:
    """Judge free text where a reading speaks to it: "it rains" by `weather` or `is_raining`."""
    states = STATES.find(trigger)
    # "I take a hot shower" is not about the weather.
    rest = IDLE.sub(" ", without(trigger, (state.span for state in states)))
    is_state = len(states) == 1 and all(len(part) < 2 or part in AMBIENT for part in meaning(rest))
    result = _state_holds(states[0].concept, readings) if is_state else None
    if not is_state and len(states) == 1 and states[0].concept in en.WEATHER:
        # "I go out in the rain" cannot hold on a dry day, and may not on a wet one.
        is_dry = _state_holds(states[0].concept, readings) is False
        if is_dry and not (NEGATION.search(trigger) or _FORETOLD.search(trigger)):
            return False
    if result is None:
        said = set(terms(trigger))
        result = _agreed(
            holds(Test(key, "=", True), reading)
            for key, reading in readings.items()
            if isinstance(reading, bool) and said and set(terms(spaced(key))) == said
        )
    return result if result is None else result != bool(NEGATION.search(trigger))


def _state_holds(state: str, readings: Mapping[str, object]) -> bool | None:
    results: list[bool | None] = []
    for key, reading in readings.items():
        if STATES.concepts(spaced(key)) == [state] and isinstance(reading, bool):
            results.append(reading)
        elif state in en.WEATHER and isinstance(reading, str):
            weather = [one for one in STATES.concepts(spaced(reading)) if one in en.WEATHER]
            results += [state in weather] if weather else []
    if results or state not in en.BOUNDS:
        return _agreed(results)
    quantity, never, always = en.BOUNDS[state]
    towards, away = (">=", "<=") if always > never else ("<=", ">=")
    keys = keys_for(quantity, readings)
    for key in [key for key in keys if "outside" in meaning(key)] or keys:
        is_so = holds(Test(key, towards, always), readings[key])
        results.append(is_so or (False if holds(Test(key, away, never), readings[key]) else None))
    return _agreed(results)
