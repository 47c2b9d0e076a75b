"""A failure that a success at the same task follows is a lesson: the error, and the fix."""

import re
from collections.abc import Iterator, Sequence

from ...schemas.event import Action, Event
from ...schemas.findings import Candidate
from ..languages import HAN, chinese, english
from ..text.lexicon import any_of
from .actions import command_of, outcome_of, settings_of, task_of

en, zh = english.skills, chinese.skills

_NAMES_ERROR = any_of(en.ERROR, zh.ERROR)
_LOOKS = any_of(en.ONLY_LOOKS)
_HAN = re.compile(f"[{HAN}]")
_LONGEST = 240
_MOST = 3
"""Errors for one success, and steps for one fix."""


def run_of(event: Event) -> Event | None:
    """As much of an event as a later lesson needs, if it tells how an action ended."""
    if not (event.action and event.action.outcome):
        return None
    kept = {name: getattr(event, name) for name in ("user_id", "id", "session_id", "scope")}
    return Event(**kept, action=event.action, text=_gist(event.text or ""))


def tried_before(event: Event, runs: Sequence[Event]) -> list[Event]:
    """The failures that this success ends, and what was done since, oldest first."""
    if not event.action or outcome_of(event.action) != "success":
        return []
    tried: list[Event] = []
    steps: list[Event] = []
    for run in reversed(runs):
        if not run.action or run.scope != event.scope:
            continue
        outcome, is_same = outcome_of(run.action), _is_same_task(run, event.action)
        if is_same and outcome == "failure":
            tried.append(run)
        elif is_same and (tried or run.action.params == event.action.params):
            break
        elif outcome == "success" and run.session_id == event.session_id and not tried:
            if is_same and not command_of(run.action):
                break
            steps += [run] * (not _LOOKS.match(command_of(run.action) or task_of(run.action)))
    return [*steps[:_MOST], *tried[:_MOST]][::-1] if tried else []


def lessons(event: Event, tried: Sequence[Event]) -> Iterator[Candidate]:
    """One for each error among what was `tried`."""
    if not (action := event.action):
        return
    runs = [(run, run.action) for run in tried if run.action]
    failed = {run.text: (run, one) for run, one in runs if outcome_of(one) == "failure"}
    steps = [(run, one) for run, one in runs if outcome_of(one) == "success"]
    for error, (failure, attempt) in failed.items():
        fix = [_deed(one) for _, one in steps]
        said = _gist(event.text or "")
        words = zh if _HAN.search(f"{error} {action.intent} {said}") else en
        if fix or _deed(attempt) != _deed(action):
            fix.append(_deed(action))
        else:
            fix = [said if said and not action.params else words.RETRIED]
        task, command = task_of(action), command_of(action)
        is_named = action.intent != action.tool and _deed(attempt) != task
        text = words.LESSON_TEXT.format(
            attempt=f"{task}: " * is_named + _deed(attempt),
            error=f" ({error})" if error else "",
            fix=words.THEN.join(fix),
        )
        yield Candidate(
            kind="skill",
            text=text,
            span=(0, 0),
            intent=action.intent,
            tool=command.split()[0][:40] if command and not is_named else action.tool,
            steps=fix,
            lesson=True,
            draws_on=[run.id or "" for run in (failure, *(run for run, _ in steps))],
        )


def _is_same_task(run: Event, later: Action) -> bool:
    """An intent names a task. A function's name alone does not, so its arguments must agree."""
    if not (earlier := run.action) or earlier.intent != later.intent:
        return False
    commands = [set((command_of(one) or "").split()) for one in (earlier, later)]
    is_bare = later.intent == later.tool or re.fullmatch(en.ANY_COMMAND, later.intent)
    if all(commands) and is_bare:
        shared, least = commands[0] & commands[1], min(map(len, commands))
        before, after = (_aims(one) for one in (earlier, later))
        return 2 * len(shared) > least or bool(before and before == after)
    old, new = earlier.params or {}, later.params or {}
    changed = [name for name in old if old[name] != new.get(name)]
    blamed = any(len(name) > 2 and name.lower() in (run.text or "").lower() for name in changed)
    is_mended = blamed and not re.search(en.NOT_FOUND, run.text or "", re.IGNORECASE)
    return not is_bare or not changed or len(changed) < len(old) or is_mended


def _aims(action: Action) -> list[str]:
    """What a command is run on, whichever program runs it: `yarn install` and `npm install`."""
    return [word for word in (command_of(action) or "").split()[1:] if word[0] != "-"]


def _deed(action: Action) -> str:
    if command := command_of(action):
        return f"`{command[:_LONGEST]}`"
    name = action.intent if action.intent == action.tool else task_of(action)
    return f"{name} ({settings_of(action)[:_LONGEST]})" if action.params else name


def _gist(output: str) -> str | None:
    """The lines that name the error: a traceback's last, or else the first."""
    lines = [" ".join(line.split()) for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if _NAMES_ERROR.search(line[:_LONGEST])]
    chosen = errors[-1:] if "Traceback (" in output else errors[:3]
    return " ".join(chosen or lines[:3])[:_LONGEST] or None
