"""Where a sentence puts the speaker, as tests of `location`."""

from collections.abc import Iterator

from ...schemas.base import Span, overlap
from ...schemas.conditions import Test
from ..languages import chinese, english
from ..skills.tools import family_of
from ..text.lexicon import Lexicon, any_of
from ..time.schedule import Found
from ..time.words import mentions
from .signal_names import PLACES, ROOMS

en, zh = english.routines, chinese.routines
en_signals, zh_signals = english.signals, chinese.signals

NEGATION = any_of(en_signals.NEGATION, zh_signals.NEGATION)

_REACH = 60
_AT_PLACE = any_of(en.AT_PLACE, zh.AT_PLACE)
_IN_ROOM = any_of(en.IN_ROOM, zh.IN_ROOM)
_ARRIVING = any_of(en.ARRIVING, zh.ARRIVING)
_AWAY = any_of(en.AWAY, zh.AWAY)
_ERRAND = any_of(en.ERRAND, zh.ERRAND)
_ACTIVITIES = Lexicon(en.ACTIVITIES, zh.ACTIVITIES)
_AFTER_PLACE = any_of(en.AFTER_PLACE + zh.AFTER_PLACE)
_NAMED = [any_of(en.NAMED_PLACE), any_of(zh.NAMED_PLACE)]


def places_in(text: str) -> Found:
    """Where the speaker is said to be. "The kitchen light" does not put anyone in the kitchen."""
    names: dict[str, list[str]] = {"=": [], "!=": []}
    spans: list[Span] = []
    for name, span in _named(text):
        names["="].append(name)
        spans.append(span)
    for place, (start, end) in PLACES.find(text):
        tail, floor = _AFTER_PLACE.match(text, end), max(0, start - _REACH)
        if tail is None or any(overlap((start, end), span) for span in spans):
            continue
        # "Book a class at the gym" says where the class is.
        is_object = place in ROOMS or _ERRAND.search(text, floor, start)
        cues = [(_AWAY, "!="), (_ARRIVING, "="), (_IN_ROOM if is_object else _AT_PLACE, "=")]
        for cue, op in cues:
            if before := cue.search(text, floor, start):
                names[op] += [place] * (place not in names[op])
                # Arriving is more than being there, so those words stay in the trigger.
                spans += [] if cue is _ARRIVING else [(before.start(), tail.end())]
                break
    for place, span in _ACTIVITIES.find(text):
        if place not in names["="] + names["!="] and not NEGATION.search(text[: span[0]][-8:]):
            names["="].append(place)
            spans.append(span)
    tests = [
        Test("location", op, found[0])
        if len(found) == 1
        else Test("location", "in" if op == "=" else "not in", tuple(found))
        for op, found in names.items()
        if found
    ]
    return Found(tests, spans)


def _named(text: str) -> Iterator[tuple[str, Span]]:
    """Places that no list holds: a town, or someone's house."""
    for found in (found for pattern in _NAMED for found in pattern.finditer(text)):
        name = found["name"]
        is_listed = any(hit.span == (0, len(name)) for hit in PLACES.find(name))
        if not (is_listed or family_of(name) or mentions(f"in {name}")):
            yield name, found.span()
