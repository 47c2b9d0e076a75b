"""One OpenAI-style message as the events that it holds."""

import json
from collections.abc import Mapping

from ...schemas.errors import InvalidInputError
from ...schemas.event import MAX_PROPOSAL_CHARS, checked_json
from .options import Fields
from .spelling import normal, refuse_slips
from .vocabulary import ROLES

_FIELDS = ("role", "content", "name", "tool_calls", "tool_call_id", "function_call", "refusal")
_SPOKEN_PARTS = ("text", "input_text", "output_text", "refusal", "audio_transcription")
"""Other parts have a `text` too, such as an attached file or a model's reasoning."""
_WORD_FIELDS = ("text", "value", "refusal")


def turns_in(message: object) -> list[tuple[object, Fields]]:
    """The message's words and each tool call, every one after the id of its call, if any."""
    if not isinstance(message, Mapping):
        raise InvalidInputError("a message must be an object with a role and content")
    refuse_slips(message, _FIELDS)
    role = role_named(message.get("role"))
    calls = message.get("tool_calls") or []
    if not isinstance(calls, list | tuple):
        raise InvalidInputError("tool_calls must be a list")
    if older := message.get("function_call"):
        calls = [*calls, older]
    if not calls and "content" not in message and role != "assistant":
        raise InvalidInputError("the message has no content")

    turns: list[tuple[object, Fields]] = []
    refusal = text_in(message.get("refusal"))
    text = refusal if refusal.strip() else text_in(message.get("content"))
    if text.strip():
        speaker = None if role == "tool" else message.get("name") or None
        turns.append(
            (message.get("tool_call_id"), {"role": role, "speaker": speaker, "text": text})
        )
    # Anthropic's messages, which LangChain passes on, hold tool traffic among the content parts.
    content = message.get("content")
    parts = [p for p in content if isinstance(p, Mapping)] if isinstance(content, list) else []
    for part in parts:
        if part.get("type") == "tool_result" and (reply := text_in(part.get("content"))).strip():
            turns.append((part.get("tool_use_id"), {"role": "tool", "text": reply}))
    for call in [*calls, *(part for part in parts if part.get("type") == "tool_use" and not calls)]:
        action = action_in(call)
        turns.append((call.get("id"), {"role": role, "action": action}))
    return turns


def role_named(name: object) -> str:
    if name is None:
        raise InvalidInputError("the message has no role")
    if role := isinstance(name, str) and ROLES.get(normal(name).rstrip(".:")):
        return role
    raise InvalidInputError(f"the role {name!r:.60} is not user, assistant, system or tool")


def text_in(content: object) -> str:
    """The words of a string or a list of typed parts. Attachments and reasoning have none."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, int | float) and not isinstance(content, bool):
        return str(content)
    if not isinstance(content, list | tuple):
        raise InvalidInputError("content must be text or a list of parts")
    return "\n".join(filter(None, map(_words_in, content)))


def _words_in(part: object) -> str:
    if isinstance(part, Mapping):
        if not part.keys() & {"type", *_WORD_FIELDS}:
            raise InvalidInputError("a content part needs a type")
        if (part.get("type") or "text") not in _SPOKEN_PARTS or part.get("thought"):
            return ""
        part = next((part[name] for name in _WORD_FIELDS if part.get(name) is not None), None)
        if isinstance(part, Mapping):  # The Assistants API wraps the text with its annotations.
            part = part.get("value")
    if not isinstance(part, str):
        raise InvalidInputError("a text part needs a string in its text field")
    return part


def action_in(call: object) -> Fields:
    """A tool call as an action. Arguments that are not a small JSON object are kept as text."""
    function = isinstance(call, Mapping) and (call.get("function") or call.get("custom") or call)
    if not isinstance(function, Mapping) or not function.get("name"):
        raise InvalidInputError("a tool call needs the name of its function")
    arguments = function.get("arguments", function.get("input")) or {}
    try:
        params = json.loads(arguments) if isinstance(arguments, str) else arguments
        checked_json(params)
    except (ValueError, RecursionError):
        params = None
    if not isinstance(params, dict):
        try:
            params = {"arguments": str(arguments)[:MAX_PROPOSAL_CHARS]}
        except RecursionError:
            raise InvalidInputError("a tool call's arguments are nested too deeply") from None
    return {"intent": function["name"], "tool": function["name"], "params": params or None}
