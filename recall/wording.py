"""Word one memory for the card, or find that it may not be shown."""

import re
from collections.abc import Set
from typing import NamedTuple

from ..language.policies.situation import applies
from ..language.skills.procedures import transfer
from ..schemas.assemble import memory_of
from ..schemas.base import Signal
from ..schemas.findings import USER, Candidate
from ..schemas.memory import Memory
from ..schemas.scope import within
from ..schemas.state import MemoryState
from .eligibility import Asked, Clock
from .phrases import Phrases
from .plain import plain, without
from .ranking import Found
from .times import day, named_period, written
from .view import Entry

_WHEN = re.compile(r'(?:^|(?<=" and ))when (?=")')
"""A condition that is kept in the user's words follows "only if" without its own opening word."""


class Setting(NamedTuple):
    """All that the wording depends on besides the memory."""

    user_id: str
    query: str
    words: Phrases
    clock: Clock
    readings: dict[str, Signal]
    hemisphere: str
    scope: Asked
    overridden: Set[str]
    """The claims whose place a narrower scope takes."""


class Line(NamedTuple):
    entry: Entry
    state: MemoryState
    text: str
    heading: str
    """The day and place at which it was said."""
    who: str
    answers: bool
    reworded: bool

    def memory(self) -> Memory:
        memory = memory_of(self.state, self.entry.claim, self.entry.turn.event)
        if self.reworded:
            # The words that were left out of the text must not come along in other fields.
            return memory.having(text=self.text, steps=[], action=None)
        return memory if memory.text == self.text else memory.having(text=self.text)


def line_of(found: Found, setting: Setting) -> Line | None:
    state = found.entry.state
    entry = found.view.by_claim.get(state.claim_id) if state else None
    if state is None or entry is None or entry.hidden:
        return None
    if (state.kind, state.tier) == ("fact", "long_term") and _restates(found.entry, entry, setting):
        entry = found.entry
    text = _body(entry, state, setting)
    reworded = text != entry.claim.text
    notes = _notes(entry, state, setting, reworded) if text else None
    if notes is None:
        return None
    turn, words = entry.turn, setting.words
    event = turn.event
    unsaid = event.role == "user" or entry.claim.observed
    who = event.speaker or ("" if unsaid else words.roles.get(event.role, ""))
    heading = f"{day(turn.time, words)} {event.location or ''}"
    if event.scope and not within(setting.scope, event.scope):
        scope = ", ".join(f"{key}: {value}" for key, value in event.scope.items())
        if state.kind == "episode":
            heading = f"{heading} ({scope})"
        else:
            notes.append(words.scoped.format(scope))
    text = f"{text} ({'; '.join(notes)})" if notes else text
    return Line(entry, state, plain(text), plain(heading), plain(who), found.answers, reworded)


def _restates(matched: Entry, first: Entry, setting: Setting) -> bool:
    """A fact that was said again is shown in the words that matched: they may hold a new detail."""
    ways = {(e.claim.past, e.claim.negated, e.turn.event.role) for e in (matched, first)}
    own_words = matched.claim.proposer == "local" and not matched.hidden
    return len(ways) == 1 and own_words and setting.clock.as_of is None


def _body(entry: Entry, state: MemoryState, setting: Setting) -> str:
    claim = entry.claim
    spoilt = [e.claim.span for e in entry.beside() if e.claim.span and _spoils(e, state, setting)]
    if spoilt and claim.span:
        rest = without(entry.turn.event.text or "", claim.span, spoilt)
        if claim.attribute and claim.value and state.kind == "fact" and not _stands(claim, rest):
            return _fields(claim, setting.words)
        if not rest and claim.value and state.kind == "preference":
            return _fields(claim, setting.words)
        claim = claim.model_copy(update={"text": rest, "steps": []})
    if state.kind == "skill" and claim.text:
        return transfer(claim, setting.query) or claim.text
    return claim.text


def _stands(fact: Candidate, rest: str) -> bool:
    """Whether what is left of a fact's words still says it. They read better than its fields."""
    named = fact.subject if fact.subject != USER else None
    return not fact.negated and all(part in rest for part in (named, fact.value) if part)


def _spoils(other: Entry, shown: MemoryState, setting: Setting) -> bool:
    """Whether another claim's words must not come along with those of the memory shown."""
    state, clock = other.state, setting.clock
    if other.hidden or other.claim.id in setting.overridden:
        return True
    if state is None or state.status == "rejected" or state.id == shown.id:
        return False
    if state.tier == "session":
        return shown.tier != "session"
    if state.kind == "policy":
        return shown.kind != "policy" and _applies(other.claim, state, setting) is False
    if clock.as_of and state.valid_from and state.valid_from > clock.as_of:
        return True
    return _is_over(state, clock) and not (other.claim.past or _is_over(shown, clock))


def _is_over(state: MemoryState, clock: Clock) -> bool:
    ends_later = state.valid_to and not state.by_arrival
    ends_later = ends_later and state.valid_to and state.valid_to.timestamp() > clock.horizon
    if state.status != "active" and not (
        state.status == "superseded" and (clock.as_of or ends_later)
    ):
        return True
    return state.kind != "episode" and state.valid_to is not None and state.valid_to <= clock.moment


def _fields(claim: Candidate, words: Phrases) -> str:
    owner = claim.subject_of and claim.subject_of != USER
    subject = f"{claim.subject_of}'s {claim.subject}" if owner else claim.subject
    named = (words.roles["user"] if subject == USER else subject, claim.attribute)
    label = " ".join(filter(None, named)).replace("_", " ")
    value = f"{words.negation if claim.negated else ''}{claim.value or ''}"
    return f"{label}: {value}" if label else value


def _applies(claim: Candidate, state: MemoryState, setting: Setting) -> bool | None:
    condition = state.condition or claim.condition
    if not condition:
        return True
    return applies(
        condition,
        now=setting.clock.moment,
        context=setting.readings,
        hemisphere=setting.hemisphere,
        query=setting.query,
    )


def _named_time(entry: Entry, words: Phrases) -> str | None:
    """Reading a date costs more than the rest of a line, so the entry keeps it."""
    if entry.period is None:
        entry.period = (named_period(entry.claim.text, entry.turn.time, entry.claim.valid_from),)
    return written(entry.period[0], words) if entry.period[0] else None


def _notes(entry: Entry, state: MemoryState, setting: Setting, reworded: bool) -> list[str] | None:
    """What an agent must know to use the words rightly. None when they do not apply now."""
    claim, words, clock = entry.claim, setting.words, setting.clock
    notes: list[str] = []
    if state.tier == "shared":
        own = entry.turn.event.user_id == setting.user_id
        notes.append(words.shared if own else words.shared_by_other)
    if state.tier == "session":
        notes.append(words.session)
    elif state.kind in words.kinds and not entry.turn.event.speaker:
        notes.append(words.kinds[state.kind])
    if state.kind == "policy":
        verdict = _applies(claim, state, setting)
        if verdict is False:
            return None
        # The user's own sentence gives its condition. Any other wording might be a bare value.
        in_words = verdict and claim.proposer == "local" and not (state.condition or reworded)
        if (condition := state.condition or claim.condition) and not in_words:
            notes.append(words.condition.format(_WHEN.sub("", condition)))
    said, start = entry.turn.time, claim.valid_from
    if start and state.kind != "episode" and start > max(said, clock.moment):
        notes.append(words.starts.format(day(start, words)))
    elif state.kind == "fact" or (start and state.kind == "episode"):
        notes += filter(None, [_named_time(entry, words)])
    end = day(state.valid_to, words) if state.valid_to and not claim.past else None
    if _is_over(state, clock):
        notes.append(words.ended.format(end) if end else words.past)
    elif end and state.kind != "episode" and state.status == "active" and not clock.as_of:
        notes.append(words.until.format(end))
    return notes
