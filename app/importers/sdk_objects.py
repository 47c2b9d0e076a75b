"""The OpenAI and Anthropic SDKs' objects as plain messages. Neither SDK is imported."""

from collections.abc import Iterator, Mapping
from typing import Any

_DEPTH = 6
"""Enough for a block inside a tool's result inside a message. Arguments below that are JSON."""


def plain_messages(messages: object) -> object:
    """The list with each object as a dict, and each whole response as the messages in it."""
    if hasattr(messages, "model_dump"):
        messages = [messages]
    if not isinstance(messages, list | tuple | Iterator):
        return messages  # The caller's check says what is wrong with it.
    return [one for message in messages for one in _unwrapped(_plain(message, _DEPTH))]


def _plain(value: Any, depth: int) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if depth and isinstance(value, Mapping):
        return {name: _plain(item, depth - 1) for name, item in value.items()}
    if depth and isinstance(value, list | tuple):
        return [_plain(item, depth - 1) for item in value]
    return value


def _unwrapped(given: Any) -> list[Any]:
    match given:
        case {"role": _}:
            return [given]
        case {"choices": [{"message": message}, *_]} | {"message": dict(message)}:
            return [message]
        case {"object": "response", "output": list(items)}:
            return items
        case _:
            return [given]
