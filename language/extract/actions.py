"""What an event's `action` is evidence of: a habit, and how well a skill works."""

import json
import re
from typing import Any, cast

from ...schemas.event import Action, Event
from ...schemas.findings import Candidate
from ..languages import chinese, english
from ..skills.tools import family_of
from ..text.lexicon import Lexicon

en, zh = english.skills, chinese.skills

_OUTCOMES = Lexicon(
    {"success": en.SUCCESSES, "failure": en.FAILURES},
    {"success": zh.SUCCESSES, "failure": zh.FAILURES},
)
_REPORTS_FAILURE = re.compile(f"{en.REPORTS_FAILURE}|{zh.REPORTS_FAILURE}", re.I | re.MULTILINE)
_EXIT_CODE = re.compile(en.EXIT_CODE, re.IGNORECASE)
_COMMANDS = ("command", "cmd", "script")
_LONGEST_TEXT = 500


def observed_candidates(event: Event) -> list[Candidate]:
    """One sighting of a policy, and one run of a skill if the action has an outcome."""
    action = event.action
    if action is None or (is_turn(event) and event.role == "tool"):
        return []  # A call's result repeats the call, which was counted.
    outcome, task, command = outcome_of(action), task_of(action), command_of(action)
    seen = Candidate(kind="skill", text=task, intent=action.intent, tool=action.tool, observed=True)
    candidates: list[Candidate] = []
    if outcome != "failure" and (outcome is None or action.params or event.signals):
        sighting = {
            "kind": "policy",
            "text": (f"{task}: {settings_of(action)}" if action.params else task)[:_LONGEST_TEXT],
            "action": action.model_dump(include={"tool", "params"}, exclude_none=True),
        }
        candidates.append(seen.model_copy(update=sighting))
    if outcome is not None and not is_turn(event):
        if command and outcome == "success":
            seen = seen.having(text=f"{task}: `{command}`"[:_LONGEST_TEXT], steps=[command])
        candidates.append(seen.having(outcome=outcome))
    return candidates


def is_turn(event: Event) -> bool:
    """Whether it came in a chat history."""
    return (event.id or "").startswith("turn-")


def is_development(action: Action) -> bool:
    """Whether it runs a command or a developer's tool, and so reads as code, not as a rule."""
    names = f"{action.tool} {action.intent}".replace("_", " ")
    return bool(command_of(action) or family_of(names) or re.search(en.DEVELOPMENT, names, re.I))


def parts_of(candidate: Candidate, event: Event) -> list[str]:
    """Each name and value that went into an action's or a lesson's text."""
    if not (candidate.observed and event.action):
        return candidate.text.replace("_", " ").split(": ", 1)
    action = event.action
    names = (action.intent, action.tool or "", *(action.params or {}))
    values = (str(value)[:_LONGEST_TEXT] for value in (action.params or {}).values())
    return [part.replace("_", " ") for part in (*names, *values)]


def task_of(action: Action) -> str:
    task = action.intent.replace("_", " ")
    return f"{task} with {action.tool}" if action.tool else task


def command_of(action: Action) -> str | None:
    given: Any = next(filter(None, map((action.params or {}).get, _COMMANDS)), None)
    command = " ".join(map(str, cast(list[Any], given))) if isinstance(given, list) else given
    return (command.strip()[:_LONGEST_TEXT] or None) if isinstance(command, str) else None


def settings_of(action: Action) -> str:
    return ", ".join(
        f"{name} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in sorted((action.params or {}).items())
    )


def outcome_of(action: Action) -> str | None:
    """`success` or `failure` for their usual spellings; any other outcome as it was given."""
    if action.outcome is None:
        return None
    named = _OUTCOMES.concepts(action.outcome)
    return "failure" if "failure" in named else "success" if named else action.outcome


def outcome_in(output: str) -> str:
    """How a call ended, going by its exit code, or else by the two ends of its output."""
    ends = output if len(output) < 800 else f"{output[:400]}\n{output[-400:]}"
    code = _EXIT_CODE.search(ends)
    failed = int(code[1]) if code else _REPORTS_FAILURE.search(ends)
    return "failure" if failed else "success"
