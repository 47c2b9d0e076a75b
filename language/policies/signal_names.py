"""Tell when two names mean one signal, or one place: "outside temperature" and outside_temp."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..languages import chinese, english
from ..text.lexicon import Lexicon, any_of, without
from ..text.terms import folded, terms

en, zh = english.signals, chinese.signals

PLACES = Lexicon(en.PLACES, zh.PLACES, en.ROOMS, zh.ROOMS)
STATES = Lexicon(en.STATES, zh.STATES)
ROOMS = frozenset(en.ROOMS)

_PARTS = Lexicon(en.QUALIFIERS, zh.QUALIFIERS, en.ROOMS, zh.ROOMS, en.QUANTITIES, zh.QUANTITIES)
_HOUSEKEEPING = Lexicon({"en": en.HOUSEKEEPING, "zh": zh.HOUSEKEEPING})
_FILLER = any_of(rf"\b(?:{'|'.join(en.FILLERS.split())})\b", *zh.FILLERS.split())
AMBIENT = frozenset({"inside", "outside"})


@lru_cache(maxsize=1024)
def meaning(name: str) -> tuple[str, ...]:
    """The concepts in a name, its quantity last. A word that is not known stands for itself."""
    words = spaced(name)
    hits = _PARTS.find(words)
    unknown = terms(_FILLER.sub(" ", without(words, (hit.span for hit in hits))))
    parts = dict.fromkeys([*unknown, *(hit.concept for hit in hits)])
    if "soil" in parts:
        parts = dict.fromkeys("moisture" if part == "humidity" else part for part in parts)
    return tuple(sorted(parts, key=lambda part: part in en.QUANTITIES))


def spaced(name: str) -> str:
    """outsideTemp, outside_temp and outside.temp as plain words."""
    return re.sub(r"[_-]|\.(?!\d)", " ", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])))


def signal_name(spoken: str) -> str:
    """A name for a spoken signal: the same in both languages, where all its words are known."""
    parts = meaning(spoken)
    if all(part in (*en.QUANTITIES, *en.QUALIFIERS, *ROOMS) for part in parts):
        return "_".join(parts)
    return "_".join(spaced(spoken).split())


def keys_for(name: str, keys: Iterable[str]) -> list[str]:
    """The keys that best fit the name. There are several when it could mean any of them."""
    wanted = set(meaning(name))
    distances: dict[str, float] = {}
    for key in keys:
        if key == name:
            return [key]
        offered = set(meaning(key))
        differing = wanted ^ offered
        is_nested = wanted <= offered or offered <= wanted
        # `freezer` may mean freezer_temp, but `battery` does not mean battery_temp.
        is_alike = wanted.isdisjoint(en.QUANTITIES) or differing.isdisjoint(en.QUANTITIES)
        if wanted & offered - AMBIENT and is_nested and is_alike:
            distances[key] = sum(0.5 if part in AMBIENT else 1 for part in differing)
    return [key for key, distance in distances.items() if distance == min(distances.values())]


def same_place(one: str, other: str) -> bool | None:
    """None for a room and home, or a town and the office: the one may lie in the other."""
    words = [set(terms(spaced(place))) for place in (one, other)]
    if folded(one) == folded(other):
        return True
    known = [_known_place(place) for place in (one, other)]
    if all(known):
        if known[0] == known[1]:
            return True
        return None if "home" in known and not ROOMS.isdisjoint(known) else False
    if all(words) and (words[0] <= words[1] or words[1] <= words[0]):
        return True
    return None if known[1] and one[:1].isupper() and not PLACES.find(one) else False


def _known_place(place: str) -> str | None:
    """The concept, if the name says nothing more: "the office", but not "Leeds office"."""
    words = spaced(place)
    hits = PLACES.find(words)
    rest = terms(without(words, (hit.span for hit in hits)))
    is_plain = all(len(term) == 1 and not term.isascii() for term in rest)
    return hits[0].concept if len(hits) == 1 and is_plain else None


def usual_range(name: str, low: float, high: float) -> tuple[float, float] | None:
    """Where a well-known quantity commonly lies, in the unit that these readings suggest."""
    *qualifiers, quantity = meaning(name) or ("",)
    ranges = en.USUAL_RANGES.get(quantity, [])
    if quantity == "temperature" and set(qualifiers) - {"outside"}:
        is_indoors = set(qualifiers) <= {"inside", *ROOMS}
        ranges = en.INDOOR_TEMPERATURES if is_indoors else []
    for first, last in ranges:
        if high <= last + (last - first) / 8 or (len(ranges) == 1 and low >= first):
            return first, last
    return None


def is_housekeeping(name: str) -> bool:
    return bool(_HOUSEKEEPING.find(spaced(name)))


def is_weather(name: str, reading: object) -> bool:
    """Whether the reading says what the weather is: `raining` is true, or `sky` is "snow"."""
    words = name if reading is True else reading if isinstance(reading, str) else ""
    return any(state in en.WEATHER for state in STATES.concepts(spaced(words)))
