"""What ChatGPT and Claude export.

Titles and the like are left out: they change between exports, and the same message must not.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ...schemas.errors import InvalidInputError
from .options import Fields
from .turns import role_named, text_in

_UNSPOKEN = ("thoughts", "reasoning_recap", "model_editable_context")
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【\\d+(?::\\d+)?†[^【】]*】")
_UNSUPPORTED = "This block is not supported on your current device yet."


def as_object(value: object, name: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise InvalidInputError(f"{name} must be an object")
    return value or {}


def as_list(value: object, name: str) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise InvalidInputError(f"{name} must be a list")
    return value or []


def chatgpt_messages(conversation: dict[str, Any]) -> list[object]:
    """The branch that was on screen, without abandoned edits and regenerations."""
    nodes = as_object(conversation.get("mapping"), "mapping")
    parents = {name: str(as_object(node, "a node").get("parent")) for name, node in nodes.items()}
    name = str(conversation.get("current_node"))
    if name not in nodes:
        inner = set(parents.values())
        leaves = [leaf for leaf in nodes if leaf not in inner]
        name = max(reversed(leaves), key=lambda leaf: _written_at(nodes[leaf]), default=name)
    branch: list[object] = []
    while name in parents:
        if message := (nodes[name] or {}).get("message"):
            branch.append(message)
        name = parents.pop(name)  # Each node once, should the parents form a loop.
    return branch[::-1]


def _written_at(node: dict[str, Any] | None) -> float:
    time = as_object((node or {}).get("message"), "a message").get("create_time")
    return time if isinstance(time, int | float) else 0


def holds_instructions(message: Any) -> bool:
    return (
        as_object(message.get("content"), "content").get("content_type") == "user_editable_context"
    )


def chatgpt_turns(message: dict[str, Any]) -> Iterator[Fields]:
    """What the two sides said to each other. Tool traffic is pages and files, not their words."""
    role = role_named(as_object(message.get("author"), "author").get("role"))
    content = as_object(message.get("content"), "content")
    kind = content.get("content_type")
    hidden = as_object(message.get("metadata"), "metadata").get(
        "is_visually_hidden_from_conversation"
    )
    if holds_instructions(message):
        for name in ("user_profile", "user_instructions"):
            # The user's words stand in a fence, inside ChatGPT's note to its model.
            fenced = text_in(content.get(name)).split("```")
            text = "```".join(fenced[1:-1]) if len(fenced) > 2 else fenced[0]
            yield {"role": "user", "text": text}
    elif role in ("user", "assistant") and not hidden and kind not in _UNSPOKEN:
        if message.get("recipient") not in (None, "", "all"):
            return
        parts = as_list(content.get("parts"), "parts") or [content.get("text")]
        texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
        text = _CITATION.sub("", "\n".join(filter(None, map(text_in, texts))))
        yield {"role": role, "text": text, "time": message.get("create_time")}


def claude_messages(conversation: dict[str, Any]) -> list[object]:
    """In an export that keeps branches, the one on screen, or else the one written last."""
    messages = as_list(conversation.get("chat_messages"), "chat_messages")
    if not all(isinstance(message, dict) and "uuid" in message for message in messages):
        return messages
    by_id = {str(message["uuid"]): message for message in messages}
    name = str(conversation.get("current_leaf_message_uuid"))
    is_linked = any(str(message.get("parent_message_uuid")) in by_id for message in messages)
    # An opening that was edited before any reply gives branches of one message each.
    are_openings = name in by_id and all(
        "parent_message_uuid" in message and message.get("sender") == "human"
        for message in messages
    )
    if not (is_linked or are_openings):
        return messages
    if name not in by_id:
        name = str(max(reversed(messages), key=lambda m: str(m.get("created_at") or ""))["uuid"])
    # A message that has no parent field follows the one before it.
    before = {later: earlier for earlier, later in pairwise(by_id)}
    branch: list[object] = []
    while message := by_id.pop(name, None):
        branch.append(message)
        name = str(message.get("parent_message_uuid", before.get(name)))
    return branch[::-1]


def claude_turns(message: dict[str, Any]) -> Iterator[Fields]:
    """Text blocks only: thinking, tool traffic and attached documents are nobody's statement."""
    blocks = [as_object(block, "a block") for block in as_list(message.get("content"), "content")]
    spoken = [block.get("text") for block in blocks if block.get("type") == "text"]
    text = "\n".join(map(text_in, spoken if blocks else [message.get("text")]))
    yield {
        "role": role_named(message.get("sender")),
        "text": text.replace(f"```\n{_UNSUPPORTED}\n```", "").replace(_UNSUPPORTED, ""),
        "time": message.get("created_at"),
    }
