"""The latest readings that a question asks for: "How warm is it in the kitchen?"."""

import re
from collections.abc import Iterable
from datetime import datetime

from ..language.languages import english
from ..language.policies.signal_names import AMBIENT, ROOMS, STATES, meaning, spaced
from ..language.text.lexicon import any_of, without
from ..language.text.terms import HAN
from ..language.time.asked import period_asked
from . import phrases
from .plain import plain
from .readings import Reading
from .times import day

en = english.signals

_ASKS, _WANTS, _DEGREES = map(any_of, (phrases.ASKS, phrases.WANTS, phrases.DEGREES))
_PLAIN_VALUE = re.compile(rf"[-+]?[\d.,]{{1,24}} ?\S{{0,5}}|[A-Za-z]{{1,16}}|[{HAN}]{{1,3}}")
_PLACES = ROOMS | AMBIENT
_MOST = 4


def readings_asked(
    query: str, readings: Iterable[Reading], now: datetime, words: phrases.Phrases
) -> list[str]:
    """A line for each, with its time. The gate judges no reading, so none may carry a sentence."""
    query = query[-200:]
    readings = [one for one in readings if one.time <= now and one.name != "location"]
    if not readings or _WANTS.search(query):
        return []
    if (period := period_asked(query, now)) and not period.start <= now <= period.end:
        return []
    felt = [hit for hit in STATES.find(query) if hit.concept in en.BOUNDS]
    implied = {en.BOUNDS[hit.concept][0] for hit in felt}
    implied |= {"temperature"} if _DEGREES.search(query) else set()
    said = set(meaning(without(query, (hit.span for hit in felt))))
    is_bare = said <= _PLACES | en.QUANTITIES.keys()
    if not (is_bare or _ASKS.search(query)):
        return []
    # "A hot drink" asks for no temperature, unless something else in it names a signal.
    least = 1 if is_bare or not implied else 2
    fits = [(_fit(one, said | implied), one) for one in readings if _is_plain(one)]
    best = max([least, *(fit for fit, _ in fits)])
    chosen = sorted((one for fit, one in fits if fit == best), key=lambda one: one.time)
    return [
        plain(
            f"{day(one.time, words)} {one.time:%H:%M} {one.location or ''}"
            f" - {words.roles['sensor']}: {one.name} = {one.value}"
        )
        for one in chosen[::-1][:_MOST]
    ]


def _fit(reading: Reading, asked: set[str]) -> int:
    """How much of its name and place the question names. 0 if it is about something else."""
    name = set(meaning(reading.name))
    named = name | set(meaning(reading.location or ""))
    measured, rest = name & en.QUANTITIES.keys(), name - en.QUANTITIES.keys() - _PLACES - asked
    here, there = named & _PLACES, asked & _PLACES
    if here and there and here.isdisjoint(there) and not (there == {"inside"} and here <= ROOMS):
        return 0
    # A maker's name may go unsaid, where the place and the quantity are both named.
    if not measured <= asked or len(rest) > bool(measured and here & there):
        return 0
    return len(named & asked) if measured or name - _PLACES else 0


def _is_plain(reading: Reading) -> bool:
    value = reading.value
    is_short = len(spaced(reading.name).split()) <= 5 and len(reading.name) <= 60
    return is_short and (not isinstance(value, str) or _PLAIN_VALUE.fullmatch(value) is not None)
