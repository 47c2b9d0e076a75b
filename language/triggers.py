"""Read the condition out of a sentence: its times, thresholds, places and other triggers."""

import re
from collections.abc import Sequence

from ..schemas.base import Span, overlap
from ..schemas.conditions import Test, when
from .chinese import routines as zh
from .chinese import signals as zh_signals
from .chinese.words import HAN
from .english import routines as en
from .english import signals as en_signals
from .english.words import STOP_WORDS
from .lexicon import Lexicon, any_of, without
from .numerals import NUMBER, number_of
from .schedule import Found, schedule_of
from .signal_names import PLACES, ROOMS, STATES, meaning, signal_name
from .terms import terms
from .time_words import Mention

INTENTS = Lexicon(en.INTENTS, zh.INTENTS)
AMOUNT = any_of(
    rf"(?P<share>百分之)?(?P<number>{NUMBER})(?: ?(?:(?P<degrees>{en.UNIT}|{zh.UNIT})"
    rf"|(?P<percent>{en.PERCENT}|{zh.PERCENT})|(?P<unit>{en.OTHER_UNIT}|{zh.OTHER_UNIT})))?"
)

_REACH = 60
_COMPARISONS = Lexicon(en.COMPARISONS, zh.COMPARISONS)
_TRAILING = Lexicon(en.TRAILING_COMPARISONS, zh.TRAILING_COMPARISONS)
_UPPER_BOUND = any_of(r" and | to |[到至~-]")
_WHERE = any_of(en.WHERE)
_DURATION = any_of(en.DURATION, zh.DURATION)
_DOING, _SETTING = any_of(en.DOING), any_of(en.SETTING)
_SUBJECT_BREAK = any_of(en.SUBJECT_BREAK, zh.SUBJECT_BREAK)
IDLE = any_of(en.IDLE, zh.IDLE)
EITHER = any_of(en.EITHER, zh.EITHER)
_AT_PLACE = any_of(en.AT_PLACE, zh.AT_PLACE)
_IN_ROOM = any_of(en.IN_ROOM, zh.IN_ROOM)
_ARRIVING = any_of(en.ARRIVING, zh.ARRIVING)
_AWAY = any_of(en.AWAY, zh.AWAY)
_ACTIVITIES = Lexicon(en.ACTIVITIES, zh.ACTIVITIES)
_AFTER_PLACE = any_of(en.AFTER_PLACE + zh.AFTER_PLACE)
NEGATION = any_of(en_signals.NEGATION, zh_signals.NEGATION)
_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile(r"[A-Za-z'’]+")
_EN_TRIGGER, _EN_TRIGGER_END = any_of(en.TRIGGER), any_of(en.TRIGGER_END)
_ZH_START, _ZH_END = any_of(zh.TRIGGER_START), any_of(zh.TRIGGER_END, f"({zh.ORDERED_END})")
_ZH_ACTION, _ZH_VERB = any_of(zh.ACTION_START), any_of(zh.VERB)


def condition_of(text: str, times: Sequence[Mention], taken: Sequence[Span] = ()) -> Found:
    """The tests in a sentence that also says what to do. `taken` spans mean something else."""
    blanked = _blanked(text, taken)
    clauses = _chinese_clauses(blanked) if _HAN.search(text) else _english_clauses(blanked)
    limits = _thresholds(blanked, times, [whole for whole, _ in clauses])
    schedule = schedule_of(text, [t for t in times if not _touches(t.span, limits.spans)])
    places = places_in(blanked)
    tests = schedule.tests + places.tests + limits.tests
    spans = schedule.spans + places.spans + limits.spans
    unread = _blanked(blanked, spans)
    for whole, (start, end) in clauses:
        words = " ".join(blanked[start:end].split()).strip(" ,，.?!。")
        is_choice = EITHER.search(unread, start, end) and not all(
            _touches(span, schedule.spans) for span in spans if overlap(span, whole)
        )
        is_denied = words.lower().startswith("unless") and not _touches(whole, schedule.spans)
        if is_choice or is_denied:
            # The grammar has neither "or" nor "not", so the words stand for the whole trigger.
            return Found([when(words)], [*spans, whole])
        if _says_more(unread[start:end]):
            tests.append(when(words))
        spans.append(whole)
    return Found(tests, spans)


def places_in(text: str) -> Found:
    """Where the speaker is said to be. "The kitchen light" does not put anyone in the kitchen."""
    names: dict[str, list[str]] = {"=": [], "!=": []}
    spans: list[Span] = []
    for place, (start, end) in PLACES.find(text):
        cues = [(_AWAY, "!="), (_ARRIVING, "="), (_IN_ROOM if place in ROOMS else _AT_PLACE, "=")]
        tail = _AFTER_PLACE.match(text, end)
        for cue, op in cues:
            if tail and (before := cue.search(text, max(0, start - _REACH), start)):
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


def _blanked(text: str, spans: Sequence[Span]) -> str:
    """The text with spaces over the spans, so that offsets stay as they are."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _touches(span: Span, spans: Sequence[Span]) -> bool:
    return any(overlap(span, other) for other in spans)


def _says_more(words: str) -> bool:
    left = terms(IDLE.sub(" ", words))
    return any(len(term) > 1 or term.isdigit() for term in left) or bool(
        STATES.find(words) or _DOING.search(words)
    )


def _english_clauses(text: str) -> list[tuple[Span, Span]]:
    """Each trigger's span with its opening word, and the span of what it says."""
    clauses: list[tuple[Span, Span]] = []
    for marker in _EN_TRIGGER.finditer(text):
        if clauses and marker.start() < clauses[-1][0][1]:
            continue
        stop = _EN_TRIGGER_END.search(text, marker.end())
        end = stop.start() if stop else len(text)
        acted = _action_starts(without(text[: marker.start()], [whole for whole, _ in clauses]))
        if not acted and not _WORD.search(text, end):
            end = marker.end() + (_action_starts(text[marker.end() : end], 1) or [end])[-1]
        end = min(end, len(text))
        start = marker.start() if marker["kept"] else marker.end()
        clauses.append(((marker.start(), end), (start, end)))
    first_clause = min([whole[0] for whole, _ in clauses] + [text.find(",") % (len(text) + 1)])
    scene = min([first_clause, *_action_starts(text, 1)])
    if scene < len(text) and _SETTING.match(text.lstrip()):
        clauses.insert(0, ((0, scene), (0, scene)))
    return clauses


def _action_starts(text: str, skip: int = 0) -> list[int]:
    """Where an action could begin, after the first `skip` words."""
    words = [(word[0].lower().replace("’", "'"), word.start()) for word in _WORD.finditer(text)]
    starts: list[int] = []
    for at, (word, _) in enumerate(words):
        first = at
        while first and at - first < 3 and words[first - 1][0] in en.ADVERBS | en.SUBJECTS:
            first -= 1
        is_noun = first > 0 and words[first - 1][0] in en.NOT_BEFORE_ACTION
        if word in en.VERBS and first >= skip and not is_noun:
            starts.append(words[first][1])
    return starts


def _chinese_clauses(text: str) -> list[tuple[Span, Span]]:
    """A trigger comes before the action; it is known by its opening, its ending, or its place."""
    opening = _ZH_START.search(text)
    first, start = opening.span() if opening else (0, 0)
    action = _ZH_ACTION.search(text, start or 1)
    limit = action.start() if action else len(text)
    devices = [hit.span for hit in INTENTS.find(text)]
    endings = [
        ending
        for ending in _ZH_END.finditer(text, start, limit)
        if _HAN.search(text, ending.end()) and all(end != ending.start() for _, end in devices)
    ]
    if endings:
        last = endings[-1]
        return [((first, last.end()), (start, last.end() if last[1] else last.start()))]
    stops = [
        at for at in (text.find("，", start, limit), action.start() if action else 0) if at > 0
    ]
    is_marked = bool(stops) and (opening or (action and action[0] == "就" and len(stops) == 1))
    if not is_marked:
        # Unmarked, it ends where anything that belongs to the action begins.
        stops += [verb.start() for verb in [_ZH_VERB.search(text, start + 1)] if verb]
        stops += [at for at, _ in devices[:1]]
        stops += [hit.span[0] for hit in PLACES.find(text) if hit.concept in ROOMS and devices]
    end = min(stops, default=0)
    return [((first, end), (start, end))] if end > start else []


def _thresholds(text: str, times: Sequence[Mention], triggers: Sequence[Span]) -> Found:
    """Comparisons with a number. Outside a trigger, "keep it below 30" is the action."""
    found = Found([], [])
    clocks = [time.span for time in times if not time.bare]
    for amount in AMOUNT.finditer(text):
        start, end = amount.span()
        has_unit = amount.end("number") < end
        if _touches(amount.span(), found.spans) or (
            _touches((start, end), clocks) and not has_unit
        ):
            continue
        if _DURATION.match(text, end):
            continue
        op, start, end, upper = _comparison(text, amount)
        opens = not _action_starts(text[:start]) and bool(_action_starts(text[end:]))
        if op is None or not (opens or _touches(amount.span(), triggers)):
            continue
        floor = max(
            [0, start - _REACH, *(stop for _, stop in found.spans + clocks if stop <= start)]
        )
        floor = max([floor, *(cut.end() for cut in _SUBJECT_BREAK.finditer(text, floor, start))])
        where = _WHERE.match(text, end)
        subject = f"{text[floor:start]} {where[0] if where else ''}"
        if name := _signal(subject, text[start:end], upper or amount):
            value = number_of(amount["number"])
            bounds = tuple(sorted((value, number_of(upper["number"])))) if upper else value
            found.tests.append(Test(name, op, bounds))
            found.spans.append((floor, where.end() if where else end))
    return found


def _comparison(
    text: str, amount: re.Match[str]
) -> tuple[str | None, int, int, re.Match[str] | None]:
    """The operator for this amount, the span of both, and the upper end of a range."""
    (start, end), op = amount.span(), None
    floor = max(0, start - _REACH)
    for concept, (first, last) in _COMPARISONS.find(text[floor:start])[-1:]:
        if not text[floor + last : start].strip():
            op, start = concept, floor + first
    joint = _UPPER_BOUND.match(text, end)
    upper = joint and AMOUNT.match(text, joint.end())
    if upper and (op == "between" or (op is None and joint and joint[0] != " and ")):
        return "between", start, upper.end(), upper
    for concept, (first, last) in _TRAILING.find(text[end : end + _REACH])[:1]:
        if not text[end : end + first].strip():
            op, end = concept, end + last
    return None if op == "between" else op, start, end, None


def _signal(subject: str, comparison: str, amount: re.Match[str]) -> str:
    """The name of what is compared, which the unit or a word such as "colder" may imply."""
    words = [word for word in IDLE.sub(" ", subject).split() if _is_naming(word)][-3:]
    if not any(part in en_signals.QUANTITIES for part in meaning(" ".join(words))):
        implied = [part for part in meaning(comparison) if part in en_signals.QUANTITIES]
        if (
            amount["degrees"]
            or implied
            or set(meaning(" ".join(words))) in ({"outside"}, {"inside"})
        ):
            words += implied[:1] or ["temperature"]
    return signal_name(" ".join(words))


def _is_naming(word: str) -> bool:
    return word.lower() not in STOP_WORDS or word.lower() == "out"
