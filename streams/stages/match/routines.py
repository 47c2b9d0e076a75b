"""The identity of policies and skills."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from ....language.languages import english
from ....language.policies.routines import LONGEST, intent_of, params_of, target_of
from ....language.policies.signal_names import meaning
from ....language.policies.situation import tests_in
from ....language.skills.procedures import goal_of
from ....language.skills.tools import introduced_tools, is_given_up
from ....language.text.terms import terms
from ....schemas.conditions import Test
from ....schemas.findings import Candidate, Match
from ....schemas.ids import derive

_SAME_WAY = 0.75
"""The share of their words that two tellings of one procedure have in common."""
_SAME_TASK = 0.6


class Earlier(NamedTuple):
    """An earlier claim of the same kind, whatever became of it."""

    candidate: Candidate
    match: Match
    terms: frozenset[str]
    vector: str | None
    project: str | None = None
    """The one that its words name."""
    speaker: str | None = None


class _Deed(NamedTuple):
    """What a stated policy does, however its proposer named it."""

    intent: str
    target: list[str]
    setting: object


def match_policy(candidate: Candidate, speaker: str | None, earlier: Sequence[Earlier]) -> Match:
    """Stated policies compete under one intent, device and condition; habits under one intent.

    Each speaker keeps their own.
    """
    if candidate.observed:
        action = json.dumps(_plain(candidate.action), sort_keys=True)
        return Match(slot=habit_slot(candidate.intent, speaker), value=derive(action))
    deed, tests = _deed(candidate), tests_in(candidate.condition or "")
    condition = sorted(_test_key(test) for test in tests)
    slot, value = derive("policy", deed.intent, deed.target, condition), derive(deed.setting)
    first = next((old for old in earlier if old.match.base_slot.startswith(slot)), None)
    if first and first.speaker != speaker and speaker:
        slot = derive(slot, speaker)
    replaced = [
        (old.match.slot, old.match.value)
        for old in (earlier if candidate.revises else ())
        if old.match.slot != slot
        and (old.speaker == speaker or None in (old.speaker, speaker))
        and _is_revised(old.candidate, deed, tests)
    ]
    ends = [*dict.fromkeys(replaced), *habits_ended_by(candidate, speaker)]
    return Match(slot=slot, value=value, ends=ends)


def habit_slot(intent: str | None, speaker: str | None) -> str:
    return derive("habit", intent, *filter(None, [speaker]))


def habits_ended_by(stated: Candidate, speaker: str | None) -> list[tuple[str, str]]:
    """The slots of the habits that a stated setting may displace. Decide compares conditions."""
    deed = _deed(stated)
    if deed.intent not in english.routines.INTENTS or deed.intent in english.routines.UNRIVALLED:
        return []
    sets = stated.kind == "policy" or (isinstance(deed.setting, list) and not stated.negated)
    names = dict.fromkeys((None, speaker)) if sets else ()
    return [(habit_slot(deed.intent, name), "") for name in names]


def displaces(stated: Candidate, habit: Candidate) -> bool:
    """Whether the two are for one device."""
    own, seen = _deed(stated).target, target_of(habit.text.replace("_", " "))
    return not (own and seen) or own == seen


def levels_apart(one: Candidate, other: Candidate) -> float | None:
    """How far apart two sightings' settings are, if they differ in one number and nothing else."""
    a, b = (dict(c.action or {}, **(c.action or {}).get("params", {})) for c in (one, other))
    differing = [name for name in a.keys() | b.keys() if a.get(name) != b.get(name)]
    pairs = [(a.get(name), b.get(name)) for name in differing if name != "params"]
    if not pairs:
        return 0.0
    if len(pairs) > 1 or not all(type(level) in (int, float) for level in pairs[0]):
        return None
    low, high = sorted(cast(tuple[float, float], pairs[0]))
    return (high - low) / max(abs(low), abs(high))


def match_skill(
    candidate: Candidate, vector: str | None, said: str | None, earlier: Sequence[Earlier]
) -> Match:
    """Ways of doing a task coexist, unless one replaces the others. A run names the way it took."""
    task, tool = _task(candidate), (candidate.tool or "").casefold()
    if candidate.observed:
        ran = _way_run(task, tool, frozenset(terms(said or "")), earlier)
        return Match(slot=ran.slot, value=ran.value) if ran else _way(sorted(task), tool)
    words = frozenset(terms(candidate.text))
    alike = [old for old in earlier if old.candidate.lesson == candidate.lesson]
    same = next((old.match for old in alike if _is_retold(old, candidate, words)), None)
    match = same or _way(terms(candidate.text), tool)
    replaced = [
        (old.match.slot, old.match.value)
        for old in (alike if candidate.revises and not candidate.lesson else ())
        if old.match.slot != match.slot and _is_replaced(old.candidate, candidate)
    ]
    return Match(slot=match.slot, value=match.value, ends=list(dict.fromkeys(replaced)))


def _plain(value: Any) -> Any:
    """16, 16.0 and "16" are one setting."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).casefold()


def _deed(candidate: Candidate) -> _Deed:
    action = candidate.action or {}
    words = str(action.get("text") or (action and json.dumps(action, ensure_ascii=False)) or "")
    words = (words or candidate.text)[:LONGEST]
    intent = candidate.intent if candidate.intent in english.routines.INTENTS else None
    intent = intent or intent_of(f"{words} {candidate.intent or ''}".replace("_", " "))
    params = params_of(words, intent)
    levels = [_plain(level) for name, level in params.items() if name != "state"]
    said = sorted(set(terms(words)))
    competes = intent not in english.routines.UNRIVALLED and (
        intent in english.routines.INTENTS or levels
    )
    return _Deed(intent, target_of(words) if competes else said, levels or (said, params))


def _test_key(test: Test) -> str:
    if test.op == "when":
        return derive(sorted(set(terms(str(test.value)))))
    values = test.value if isinstance(test.value, tuple) else (test.value,)
    settings = [_plain(value) for value in values]
    op = {"=": "in", "!=": "not in", ">=": ">", "<=": "<"}.get(test.op, test.op)
    return derive(meaning(test.name), op, settings if op == "between" else sorted(settings))


def _is_revised(old: Candidate, deed: _Deed, tests: Sequence[Test]) -> bool:
    """Whether a revision is about this policy, though it words the condition or the device anew."""
    before, was = _deed(old), tests_in(old.condition or "")
    keys, old_keys = {_test_key(test) for test in tests}, {_test_key(test) for test in was}
    if before.intent != deed.intent:
        # "Make it 18 in summer instead" names no device.
        return (
            deed.intent not in english.routines.INTENTS
            and before.intent not in english.routines.UNRIVALLED
            and keys == old_keys
        )
    if deed.target and before.target != deed.target:
        return False
    bounds = {(test.name, test.op[0]) for test in tests if test.op[0] in "<>"}
    moves_bound = any((test.name, test.op[0]) in bounds for test in was)
    return before.setting == deed.setting or moves_bound or (bool(keys) and keys <= old_keys)


def _way(words: Sequence[str], tool: str) -> Match:
    value = derive(words)
    return Match(slot=derive("skill", tool, value), value=value)


def _task(candidate: Candidate) -> frozenset[str]:
    return frozenset(terms(candidate.intent or ""))


def _is_same_task(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= _SAME_TASK * min(len(one), len(other)) > 0


def _is_retold(old: Earlier, new: Candidate, words: frozenset[str]) -> bool:
    """Words with digits are settings: a procedure that differs in one is another procedure."""
    differing = old.terms ^ words
    return (
        len(differing) <= (1 - _SAME_WAY) * len(old.terms | words)
        and (old.candidate.tool or "").casefold() == (new.tool or "").casefold()
        and not (differing and new.revises)
        and not any(character.isdigit() for term in differing for character in term)
        and (_task(old.candidate) <= words or not _task(old.candidate) <= old.terms)
    )


def _is_replaced(old: Candidate, new: Candidate) -> bool:
    """The way to do it in another tool stays, unless the new one gives that tool up."""
    gives_up = bool(old.tool and is_given_up(old.tool, new.text))
    before, task = _task(old), _task(new)
    if gives_up:
        return not (before and task) or not before.isdisjoint(terms(new.text))
    if _setting(old) and _setting(new) and _setting(old) != _setting(new):
        return False
    if not task:
        return len(before & {*terms(new.text)}) >= _SAME_WAY * len(before) > 0
    return _is_same_task(before, task) and len(before & task) * 2 >= len(before | task)


def _setting(skill: Candidate) -> set[str]:
    """The tool that the task itself names, as in "To merge in SVN, ..."."""
    return {name.casefold() for name in introduced_tools(goal_of(skill.text)[0])}


def _way_run(
    task: frozenset[str], tool: str, words: frozenset[str], earlier: Sequence[Earlier]
) -> Match | None:
    """The stated way that the run's own words fit best; with none, the first not since replaced."""
    ways: dict[tuple[str, str], Earlier] = {}
    for old in earlier:
        for ended in old.match.ends:
            ways.pop(ended, None)
        old_tool = (old.candidate.tool or "").casefold()
        has_tool = not (tool and old_tool) or tool == old_tool or set(terms(tool)) <= old.terms
        has_task = _is_same_task(task, _task(old.candidate)) or (task and task <= old.terms)
        if has_tool and has_task and not old.candidate.lesson:
            ways[old.match.slot, old.match.value] = old
    best = max(ways.values(), key=lambda way: len(way.terms & words - task), default=None)
    return best.match if best else None
