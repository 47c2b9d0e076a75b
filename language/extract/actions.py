"""What an event's `action` is evidence of: a habit, and how well a skill works."""

import json

from ...schemas.event import Action, Event
from ...schemas.findings import Candidate
from ..languages import chinese, english
from ..text.lexicon import Lexicon

en, zh = english.skills, chinese.skills

_OUTCOMES = Lexicon(
    {"success": en.SUCCESSES, "failure": en.FAILURES},
    {"success": zh.SUCCESSES, "failure": zh.FAILURES},
)
_LONGEST_TEXT = 500


def observed_candidates(event: Event) -> list[Candidate]:
    """One sighting of a policy, and one run of a skill if the action has an outcome."""
    action = event.action
    if action is None:
        return []
    outcome = outcome_of(action)
    task = action.intent.replace("_", " ") + (f" with {action.tool}" if action.tool else "")
    seen = Candidate(kind="skill", text=task, intent=action.intent, tool=action.tool, observed=True)
    candidates: list[Candidate] = []
    if outcome != "failure" and (outcome is None or action.params or event.signals):
        settings = ", ".join(
            f"{name} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for name, value in sorted((action.params or {}).items())
        )
        sighting = {
            "kind": "policy",
            "text": (f"{task}: {settings}" if settings else task)[:_LONGEST_TEXT],
            "action": action.model_dump(include={"tool", "params"}, exclude_none=True),
        }
        candidates.append(seen.model_copy(update=sighting))
    if outcome is not None:
        candidates.append(seen.model_copy(update={"outcome": outcome}))
    return candidates


def outcome_of(action: Action) -> str | None:
    """`success` or `failure` for their usual spellings; any other outcome as it was given."""
    if action.outcome is None:
        return None
    named = _OUTCOMES.concepts(action.outcome)
    return "failure" if "failure" in named else "success" if named else action.outcome
