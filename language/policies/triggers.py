"""Read the condition out of a sentence: its times, thresholds, places and other triggers."""

import re
from collections.abc import Sequence

from ...schemas.base import Span, overlap
from ...schemas.conditions import Test, when
from ..languages import HAN, chinese, english
from ..text.lexicon import Lexicon, any_of, without
from ..text.numerals import NUMBER, number_of
from ..text.terms import terms
from ..time.schedule import Found, schedule_of
from ..time.words import Mention
from .places import places_in
from .signal_names import PLACES, ROOMS, STATES, meaning, signal_name

en, zh = english.routines, chinese.routines
en_signals = english.signals

INTENTS = Lexicon(en.INTENTS, zh.INTENTS)
AMOUNT = any_of(
    rf"(?P<share>百分之)?(?P<number>{NUMBER})(?: ?(?:(?P<degrees>{en.UNIT}|{zh.UNIT})"
    rf"|(?P<percent>{en.PERCENT}|{zh.PERCENT})|(?P<unit>{en.OTHER_UNIT}|{zh.OTHER_UNIT})))?"
)

_REACH = 60
_COMPARISONS = Lexicon(en.COMPARISONS, zh.COMPARISONS)
_TRAILING = Lexicon(en.TRAILING_COMPARISONS, zh.TRAILING_COMPARISONS)
_THAN_ENDS = Lexicon(zh.THAN_ENDS)
_UPPER_BOUND = any_of(r" and | to |[到至~-]")
_RANGE_END = any_of(zh.RANGE_END)
_WHERE = any_of(en.WHERE)
_COUNTING, _COUNTED = any_of(en.COUNTING), any_of(en.COUNTED)
_DURATION = any_of(en.DURATION, zh.DURATION)
_WARMING = any_of(en.WARMING)
_DOING, _SETTING = any_of(en.DOING), any_of(en.SETTING)
_SUBJECT_BREAK = any_of(en.SUBJECT_BREAK, zh.SUBJECT_BREAK)
IDLE = any_of(en.IDLE, zh.IDLE)
EITHER = any_of(en.EITHER, zh.EITHER)
_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile(r"[A-Za-z'’]+")
_EN_TRIGGER, _EN_TRIGGER_END = any_of(en.TRIGGER), any_of(en.TRIGGER_END)
_ZH_START, _ZH_END = any_of(zh.TRIGGER_START), any_of(zh.TRIGGER_END, f"({zh.ORDERED_END})")
_ZH_THING = any_of(zh.THINGS)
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
    for whole, (start, end) in (_ended(blanked, clause, spans) for clause in clauses):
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


def _ended(text: str, clause: tuple[Span, Span], read: Sequence[Span]) -> tuple[Span, Span]:
    """With no comma before the action, a trigger ends with the last time or limit in it."""
    (first, last), (start, end) = clause
    reached = max((stop for _, stop in read if start < stop <= end), default=end)
    is_whole = not _action_starts(text[:first]) and not _EN_TRIGGER_END.search(text, last, last + 1)
    is_whole = is_whole or not text[:first].strip() + text[last:].strip(" .!")
    word = _WORD.match(text[reached:end].lstrip())
    if (
        is_whole
        and word
        and word[0].lower() not in english.words.STOP_WORDS
        and not word[0].endswith("ing")
    ):
        return (first, reached), (start, reached)
    return clause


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
    # 窗前 is a place, and 开窗前 a time.
    verb = _ZH_VERB.search(text, start)
    nouns = {end for _, end in devices if verb is None or end <= verb.start()}
    endings = [
        ending
        for ending in _ZH_END.finditer(text, start, limit)
        if _HAN.search(text, ending.end()) and ending.start() not in nouns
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
        stops += [thing.start() for thing in [_ZH_THING.search(text, start + 1)] if thing]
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
        if op is None or not (_touches(amount.span(), triggers) or _opens(text, start, end)):
            continue
        floor = max(
            [0, start - _REACH, *(stop for _, stop in found.spans + clocks if stop <= start)]
        )
        floor = max([floor, *(cut.end() for cut in _SUBJECT_BREAK.finditer(text, floor, start))])
        where = _WHERE.match(text, end)
        if where is None and _COUNTING.search(text, floor, start):
            where = _COUNTED.match(text, end)
        subject = f"{text[floor:start]} {where[0] if where else ''}"
        if name := _signal(subject, text[start:end], upper or amount):
            value = level_of(amount)
            if op == "reaches":
                op = "<=" if meaning(name)[-1:] in [(one,) for one in en_signals.DRAINING] else ">="
            bounds = tuple(sorted((value, number_of(upper["number"])))) if upper else value
            found.tests.append(Test(name, op, bounds))
            found.spans.append((floor, where.end() if where else end))
    return found


def level_of(amount: re.Match[str]) -> float:
    """The value of a match of AMOUNT. Tenths, as in 八成, are given as a percentage."""
    return number_of(amount["number"]) * (10 if amount["percent"] == zh.TENTHS else 1)


def _opens(text: str, start: int, end: int) -> bool:
    """Whether the action comes after these words, and none of it before."""
    before, after = text[:start], text[end:]
    if _HAN.search(text):
        return not (_ZH_VERB.search(before) or _ZH_ACTION.search(before)) and bool(
            _ZH_VERB.search(after) or _ZH_ACTION.search(after)
        )
    return not _action_starts(before) and bool(_action_starts(after))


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
    # In 一到60, 一 means "as soon as".
    upper = joint and amount[0] != "一" and AMOUNT.match(text, joint.end())
    if upper and (op == "between" or (op is None and joint and joint[0] != " and ")):
        closing = _RANGE_END.match(text, upper.end())
        return "between", start, closing.end() if closing else upper.end(), upper
    for concept, (first, last) in _TRAILING.find(text[end : end + _REACH])[:1]:
        if not text[end : end + first].strip():
            op, end = concept, end + last
    for concept, (_, last) in _THAN_ENDS.find(text[end : end + 2])[:1]:
        if op is None and text.endswith(zh.THAN, 0, start):
            op, start, end = concept, start - len(zh.THAN), end + last
    return None if op == "between" else op, start, end, None


def _signal(subject: str, comparison: str, amount: re.Match[str]) -> str:
    """The name of what is compared, which the unit or a word such as "colder" may imply."""
    words = [word for word in IDLE.sub(" ", subject).split() if _is_naming(word)][-3:]
    if not any(part in en_signals.QUANTITIES for part in meaning(" ".join(words))):
        implied = [part for part in meaning(comparison) if part in en_signals.QUANTITIES]
        if (
            amount["degrees"]
            or implied
            or _WARMING.search(subject)
            or set(meaning(" ".join(words))) in ({"outside"}, {"inside"})
        ):
            words += implied[:1] or ["temperature"]
    return signal_name(" ".join(words))


def _is_naming(word: str) -> bool:
    return word.lower() not in english.words.STOP_WORDS or word.lower() == "out"
