"""What the scores alone get wrong: other times and records, repeats, and tools given up."""

import re
from datetime import timedelta

import numpy as np

from ..language.skills.tools import is_given_up, is_taken_up, names_of, rivals_of, tools_run
from ..language.text.terms import HAN, terms
from ..language.time.words import mentions
from .index import Mask
from .question import Question
from .ranking import Found
from .view import Entry

_DEMOTED = 0.3
_MOST_MENTIONS, _MOST_TOOLS = 200, 3
_COMPARED, _SAME_SENSE = 32, 0.85
_WORD = re.compile(rf"[{HAN}]|[^\s{HAN}]+")
_MARKED = re.compile(r"(?<= )[A-Z]\w+|\w*\d\w*", re.ASCII)
_NARROWS = timedelta(days=28)
"""Of a shorter period people often tell a few days late, so nearness counts instead."""


def reordered(finds: list[Found], question: Question, holds: Mask) -> list[Found]:
    """`holds` marks the claims of the finds' view that may be shown."""
    kept: list[Found] = []
    finds = _without_wrappers(finds, question)
    for found in _with_lessons(_of_named_records(_of_period(finds, question), question), holds):
        switch = _switch(found, holds)
        kept += [*switch, found._replace(score=found.score - _DEMOTED) if switch else found]
    return _restatements_last(sorted(kept, key=lambda one: -one.score))


def _restatements_last(finds: list[Found]) -> list[Found]:
    """One thing said in four ways takes one line, until everything else has had its turn."""
    told = [one for one in finds[:_COMPARED] if one.entry.claim.kind == "episode"]
    if len(told) < 2:
        return finds
    likeness = told[0].view.meanings.likeness(np.array([one.entry.row for one in told]))
    pairs = np.argwhere(np.tril(likeness, -1) >= _SAME_SENSE).tolist()
    again = {told[at].entry for at, first in pairs if _restates(told[at].entry, told[first].entry)}
    last = [one._replace(score=finds[-1].score - 1e-3) for one in finds if one.entry in again]
    return [one for one in finds if one.entry not in again] + last


def _restates(one: Entry, other: Entry) -> bool:
    """Few of its words are new, and none of those is a name or a number."""
    own, known = (set(_WORD.findall(" ".join(terms(e.claim.text)))) for e in (one, other))
    marked = set(terms(" ".join(_MARKED.findall(one.claim.text))))
    same_voice = one.turn.event.speaker == other.turn.event.speaker
    return same_voice and 3 * len(own - known) <= len(own) and marked.isdisjoint(own - known)


def _without_wrappers(finds: list[Found], question: Question) -> list[Found]:
    """Where a fact answers, a block that only came in the same message adds nothing."""

    def is_wrapper(found: Found) -> bool:
        text = found.entry.claim.text
        return text.startswith("```") and question.words.keys().isdisjoint(terms(text))

    answered = any(one.answers for one in finds)
    return [one for one in finds if not (answered and is_wrapper(one))]


def _of_period(finds: list[Found], question: Question) -> list[Found]:
    """Once the best answer lies in the period asked about, episodes from other times are none."""
    period = question.period
    if not (finds and period) or question.speakers:
        return finds
    if period.grain != "month" and period.end - period.start < _NARROWS:
        return finds

    def is_within(found: Found) -> bool:
        times = found.entry.turn.time, found.entry.claim.valid_from
        return any(time and period.start <= time < period.end for time in times)

    compares = mentions(f"{question.text[: period.span[0]]} {question.text[period.span[1] :]}")
    if compares or question.seeks_advice or not is_within(finds[0]):
        return finds
    return [one for one in finds if one.entry.claim.kind != "episode" or is_within(one)]


def _of_named_records(finds: list[Found], question: Question) -> list[Found]:
    """Asked about order 7001, the status of order 7002 is no answer, however alike they read.

    A question that names none of a record's fields asks where it stands.
    """
    fields = {one.entry: one.entry.claim for one in finds if one.entry.claim.data}
    ids = (terms((claim.subject or "").rpartition(" ")[2])[:1] for claim in fields.values())
    if not (named := {id for own in ids for id in own if id in question.words}):
        return finds
    own = {entry for entry, claim in fields.items() if named.intersection(terms(claim.text))}
    asked = any(question.words.keys() & terms(fields[entry].attribute or "") for entry in own)
    leads = {entry for entry in own if not asked and fields[entry].attribute == "status"}
    return [
        one._replace(score=one.score + _DEMOTED) if one.entry in leads else one
        for one in finds
        if one.entry in own or one.entry not in fields
    ]


def _with_lessons(finds: list[Found], holds: Mask) -> list[Found]:
    """Where a run's output is an answer, the lesson that its task taught is a better one."""
    seen = {found.entry for found in finds}
    added: list[Found] = []
    for found in (one for one in finds if one.entry.turn.event.action):
        for entry in found.entry.turn.entries:
            if entry.claim.lesson and entry not in seen and holds[entry.row]:
                seen.add(entry)
                added.append(Found(found.score, entry, found.view))
    runs: dict[str, float] = {}
    for found in finds:
        if action := found.entry.turn.event.action:
            runs[action.intent] = max(found.score, runs.get(action.intent, 0.0))

    def raised(found: Found) -> Found:
        action = found.entry.claim.lesson and found.entry.turn.event.action
        return found._replace(score=runs[action.intent] + 1e-3) if action else found

    return [*map(raised, (*added, *finds))]


def _switch(found: Found, holds: Mask) -> list[Found]:
    """A switch names no task ("We moved from pip to uv"), so it is found by way of pip's skills."""
    claim = found.entry.claim
    named = [claim.tool] if claim.tool and claim.kind == "skill" else []
    tools = list(dict.fromkeys([*named, *tools_run(claim.text)]))[:_MOST_TOOLS]
    return next(filter(None, (_switch_from(tool, found, holds) for tool in tools)), [])


def _switch_from(tool: str, found: Found, holds: Mask) -> list[Found]:
    view, names, rivals = found.view, names_of(tool), rivals_of(tool)

    def gives_up(entry: Entry) -> bool:
        return any(is_given_up(name, entry.claim.text) for name in names)

    naming = view.index.having(word for name in (*names, *rivals) for word in terms(name)[:1])
    for row in (naming & holds).nonzero()[0][::-1][:_MOST_MENTIONS].tolist():
        entry = view.entries[row]
        if entry.turn.time <= found.entry.turn.time or entry.turn.event.role != "user":
            continue
        if any(is_taken_up(name, entry.claim.text) for name in names):
            return []
        if gives_up(entry) or any(is_taken_up(rival, entry.claim.text) for rival in rivals):
            # The sentence beside it may name the new tool.
            shown = [e for e in entry.turn.entries if holds[e.row]]
            near = shown[max(0, shown.index(entry) - 1) : shown.index(entry) + 2]
            near.sort(key=lambda e: (gives_up(e), e is not entry))
            return [Found(found.score, one, view) for one in near]
    return []
