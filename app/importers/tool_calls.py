"""Tool traffic in a chat history: Responses items, and each result paired with its call."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...language.extract.actions import outcome_in
from ...schemas.event import Event
from .marks import SentTurn
from .options import Fields
from .turns import text_in

_CALLS = ("function_call", "custom_tool_call", "mcp_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "mcp_call")
_UNSAID = ("reasoning", "item_reference", "compaction", "mcp_")


def as_messages(item: Any) -> list[Any]:
    """A Responses item as chat messages. Reasoning and hosted tools other than MCP give none."""
    kind = item.get("type") if isinstance(item, Mapping) and "role" not in item else None
    if not isinstance(kind, str):
        return [item]
    call_id, messages = item.get("call_id") or item.get("id"), list[Any]()
    if kind in _CALLS:
        messages.append({"role": "assistant", "tool_calls": [{**item, "id": call_id}]})
    if kind in _RESULTS:
        output = item.get("error") or item.get("output")
        content = json.dumps(output, default=str) if isinstance(output, Mapping) else output
        result = {"role": "tool", "tool_call_id": call_id, "content": content}
        messages.append(result | {"is_error": bool(item.get("error"))})
    is_known = kind.startswith(_UNSAID) or kind.endswith(("_call", "_call_output"))
    return messages if messages or is_known else [item]


def outcomes_in(message: Mapping[str, Any]) -> dict[str, str]:
    """How each call that the message answers ended, by the call's id."""
    content = message.get("content")
    parts = [p for p in content if isinstance(p, Mapping)] if isinstance(content, list) else []
    return {
        str(call_id): "failure"
        if one.get("is_error") or one.get("status") == "error"
        else outcome_in(text_in(one.get("content")))
        for one in (message, *parts)
        if (call_id := one.get("tool_call_id") or one.get("tool_use_id"))
    }


def paired(
    turns: Sequence[SentTurn], outcomes: Mapping[str, str], earlier: Sequence[Event]
) -> list[SentTurn]:
    """Each result with its call's action and the outcome. With no output, the call has both."""
    answered = {str(turn.call_id) for turn in turns if "action" not in turn.fields}
    calls: dict[str, Fields] = {}
    found: list[SentTurn] = []
    for turn in turns:
        name, action = str(turn.call_id), turn.fields.get("action")
        if action:
            calls[name] = action
        has_outcome = name in outcomes and not (action and name in answered)
        if has_outcome and (call := calls.get(name) or _stored_call(turn, earlier)):
            action = call | {"outcome": outcomes[name]}
            turn = turn._replace(fields=turn.fields | {"action": action})
        found.append(turn)
    return found


def _stored_call(result: SentTurn, earlier: Sequence[Event]) -> Fields | None:
    """A call that was added before its result is known by the mark in its id."""
    for event in reversed(earlier):
        if event.action and not event.text:
            action = event.action.model_dump()
            if (event.id or "").endswith(result._replace(fields={"action": action}).plain_mark):
                return action
    return None
