"""Turn a stated routine into a policy: its intent, its condition and its action."""

import re
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, NamedTuple

from ...schemas.base import Span
from ...schemas.conditions import Test, render, tests_of
from ...schemas.event import Event
from ...schemas.findings import Candidate
from ..languages import chinese, english
from ..text.lexicon import Lexicon, any_of, without
from ..text.terms import folded, terms
from ..time.dates import period_of
from ..time.words import Context, Mention, is_range, mentions
from .triggers import AMOUNT, INTENTS, condition_of, level_of

en_calendar, zh_calendar = english.calendar, chinese.calendar
en, zh = english.routines, chinese.routines
en_signals, zh_signals = english.signals, chinese.signals

LONGEST = 1000
"""No routine is longer than this; the rest of such a text is not searched for conditions."""

_SWITCHES = Lexicon(en.SWITCHES, zh.SWITCHES)
_TARGETS = Lexicon(en.POSITIONS, zh.POSITIONS, en_signals.ROOMS, zh_signals.ROOMS)
_UNTIL = Context.of(en_calendar.UNTIL, zh_calendar.UNTIL)
_FOR = Context.of(en_calendar.FOR)
_FROM = Context.of(en_calendar.AFTER, zh_calendar.AFTER)
_THROUGH = Context.of(en_calendar.THROUGH, zh_calendar.THROUGH)
_EVERY = any_of(en_calendar.EVERY, zh_calendar.EVERY)
_SETTER = any_of(en.SETTER)
_JOINT = any_of(en.JOINT, zh.JOINT)
_OPENS = any_of(en.CONDITIONAL, zh.TRIGGER_START)
_MOST_JOINTS = 8
_CUT = "\0"
_LOOSE_ENDS = any_of(rf"{_CUT}(?:[ ,，、{_CUT}]|(?:and|or|[和或])(?= ?{_CUT}))*+")
_PREAMBLE = any_of(rf"^(?:[\s,，:：]|{en.PREAMBLE}|{zh.PREAMBLE})+")


class _Validity(NamedTuple):
    start: datetime | None
    end: datetime | None
    spans: list[Span]
    recurring: list[Mention]


def policy_candidate(text: str, event: Event) -> Candidate:
    """The policy that the text states. The caller adds span, clauses, vector and confidence."""
    words = text[:LONGEST].replace(_CUT, " ")
    validity = _validity(words, event.time or datetime(2000, 1, 1, tzinfo=UTC))
    times = validity.recurring
    if _SETTER.search(words):
        times = [_without_bare_hour(words, time) for time in times]
    if "set_alarm" in INTENTS.concepts(words):
        # The hour of an alarm is what it is set to; it is set the evening before.
        times = [time._replace(clock=None, daypart=None) for time in times if _has_day(time)]
    condition = condition_of(words, times, validity.spans)
    action = _tidied(without(words, condition.spans + validity.spans, _CUT)) or text
    intent = event.action.intent if event.action else intent_of(action)
    if intent == "set_alarm":
        action = _tidied(words)
    return Candidate(
        kind="policy",
        text=text,
        intent=intent,
        condition=render(condition.tests) or None,
        action={"text": action, "params": params_of(action, intent)},
        valid_from=validity.start,
        valid_to=validity.end,
    )


def policy_candidates(text: str, event: Event) -> list[Candidate]:
    """One for each rule of "16 in summer, 26 in winter", with its span in the text."""
    spans = _rules(text, event)
    first, *others = [
        policy_candidate(text[slice(*span)], event).having(span=span) for span in spans
    ]
    return [first, *(_following(first, other, event) for other in others)]


def is_conditional(text: str, event: Event) -> bool:
    """Whether the text names a season, day, hour, place or limit that can be tested."""
    return any(test.op != "when" for test in _tests(policy_candidate(text, event)))


def _tests(policy: Candidate) -> list[Test]:
    return tests_of(policy.condition or "")


def _rules(text: str, event: Event) -> list[Span]:
    """Cut where both sides have an action, and a condition of the same sort."""
    joints = [joint.span() for joint in _JOINT.finditer(text[:LONGEST])][:_MOST_JOINTS]
    if not joints:
        return [(0, len(text))]
    spans: list[Span] = []
    start, tested, is_alarm = 0, set[str](), "set_alarm" in INTENTS.concepts(text[:LONGEST])
    for end, following in [*joints, (len(text), len(text))]:
        part = policy_candidate(text[start:end] or " ", event)
        names = {test.name for test in _tests(part)}
        action = (part.action or {})["text"]
        acts = AMOUNT.search(part.text) if is_alarm else action != part.text and terms(action)
        is_alike = names & tested - {""} or names == tested or _OPENS.match(part.text)
        if acts and names and (not spans or is_alike):
            spans.append((start, end))
            start, tested = following, tested | names
        elif spans and not names:
            spans[-1], start = (spans[-1][0], end), following
    # A condition left over at the end belongs to the last rule.
    return [*spans[:-1], (spans[-1][0] if spans else 0, len(text))]


def _following(first: Candidate, later: Candidate, event: Event) -> Candidate:
    """A later rule takes over the device, and the wider conditions, that it does not repeat."""
    own = _tests(later)
    names = {test.name for test in own}
    wider = list(takewhile(lambda test: test.name not in names, _tests(first)))
    if len(wider) < len(_tests(first)):
        later = later.having(condition=render(wider + own))
    done, doing = (str((one.action or {})["text"]) for one in (first, later))
    if INTENTS.find(doing):
        return later
    named = sorted(hit.span for hit in _TARGETS.find(done) + INTENTS.find(done)[:1])
    level = AMOUNT.search(done)
    topic = ("" if not done.isascii() else " ").join(done[slice(*span)] for span in named)
    topic = topic or (done[: level.start()].strip() if level else "")
    if not topic:
        return later
    if first.intent == "set_alarm":
        return policy_candidate(f"{topic}: {later.text}", event).having(span=later.span)
    doing = f"{topic}: {doing}"
    action = {"text": doing, "params": params_of(doing, first.intent or "")}
    return later.having(text=f"{topic}: {later.text}", intent=first.intent, action=action)


def target_of(action: str) -> list[str]:
    """Which of several like devices the action is for."""
    return sorted(_TARGETS.concepts(action))


def intent_of(action: str) -> str:
    """A stable name for what is done: by its device or verb, or else from its first words."""
    named = INTENTS.concepts(action)
    for intent in en.INTENTS:
        if intent in named:
            return intent
    if any(amount["degrees"] for amount in AMOUNT.finditer(action)):
        return "set_temperature"
    words = [word for word in re.findall(r"[^\W\d_]+", folded(action)) if terms(word)]
    return "_".join(word if word.isascii() else word[:6] for word in words[:2]) or "act"


def _validity(text: str, now: datetime) -> _Validity:
    """Sort the times into those that bound the policy, and those that recur."""
    start = end = None
    spans: list[Span] = []
    recurring: list[Mention] = []
    for time in mentions(text):
        is_dated = bool(time.unit or time.year or time.day or time.shift is not None)
        has_day = is_dated or _has_day(time)
        closes_range = recurring and _has_day(recurring[-1]) and is_range(text, recurring[-1], time)
        until = _UNTIL.around(text, time.span) if has_day and not closes_range else None
        # "For this week" sets an end, and "for June" comes round again.
        until = until or (_FOR.around(text, time.span) if is_dated else None)
        since = _FROM.around(text, time.span) if is_dated else None
        # Further in, a date belongs to the action: "on Sundays send me next week's menu".
        sets_scene = time.window or (time.span[0] == 0 and time.unit and time.edge is None)
        is_bound = (until or since or sets_scene) and time.unit not in ("minute", "hour")
        is_bound = is_bound and not _EVERY.match(text, time.span[0])
        if not is_bound or not (period := period_of(time, now, "future")):
            if not (time.day or time.unit or time.year):
                recurring.append(time)
            continue
        spans.append(until or since or time.span)
        if since and not until:
            start = period.start
        elif period.end > now:
            stops_short = time.hour is not None or not (time.day or time.weekdays or time.unit)
            stops_short &= time.edge is None and not _THROUGH.around(text, time.span)
            end = period.start if until and stops_short and period.start > now else period.end
        if not until and not since and (time.daypart or time.hour is not None):
            recurring.append(time._replace(weekdays=None))
    return _Validity(start, end, spans, recurring)


def _has_day(time: Mention) -> bool:
    return bool(time.weekdays or time.month or time.season is not None)


def _without_bare_hour(text: str, time: Mention) -> Mention:
    """In "keep it at 5 on Sundays" the number is a level, unless another one follows or leads."""
    if not time.bare or len(AMOUNT.findall(text)) > 1:
        return time
    number = AMOUNT.search(text, *time.span)
    start, end = time.span
    if number:
        start, end = (number.end(), end) if number.start() == start else (start, number.start())
    return time._replace(clock=None, span=(start, end))


def _tidied(action: str) -> str:
    action = " ".join(_LOOSE_ENDS.sub(" ", action).split())
    action = re.sub(r"(?<![ -~]) (?![ -~])", "", _PREAMBLE.sub("", action))
    return action.strip(" ,.;:!?，。；！？")


def params_of(action: str, intent: str) -> dict[str, Any]:
    """The level that is set, or else whether the thing goes on or off."""
    if intent in (*en.UNRIVALLED, "set_alarm", "play_media"):
        return {}
    for amount in AMOUNT.finditer(action):
        has_unit = amount["degrees"] or amount["percent"] or amount["share"]
        if not (has_unit or amount["number"][-1].isdigit()):
            continue
        name = "percent" if amount["percent"] or amount["share"] else "value"
        if amount["degrees"] or (name == "value" and intent == "set_temperature"):
            name = "degrees"
        return {name: level_of(amount)}
    states = [state for state in _SWITCHES.concepts(action) if state and intent in en.INTENTS]
    return {"state": "off" if "off" in states else "on"} if states else {}
