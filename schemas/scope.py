"""A scope divides one user's memory, as in {"project": "atlas", "agent": "coder"}."""

import re
from collections.abc import Mapping
from typing import Annotated, cast

from pydantic import BeforeValidator

MAX_SCOPE_KEYS = 16
MAX_SCOPE_CHARS = 256
_HALF_A_PAIR = re.compile(r"[\ud800-\udfff]")


def checked_scope(scope: object) -> dict[str, str] | None:
    """Sort the keys, turn numbers into text and drop empty values. An empty scope is none."""
    if scope is None or scope == "":
        return None
    if not isinstance(scope, Mapping):
        raise ValueError('must be a flat map of strings, such as {"project": "atlas"}')
    given = cast(Mapping[object, object], scope)
    if len(given) > MAX_SCOPE_KEYS:
        raise ValueError(f"has {len(given)} keys, and the limit is {MAX_SCOPE_KEYS}")
    flat: dict[str, str] = {}
    for key, value in given.items():
        if not isinstance(key, str) or not key.strip():
            raise ValueError("has a key that is empty or not a string")
        if value is None or value == "":
            continue
        if isinstance(value, Mapping | list | tuple | set):
            raise ValueError(f"{key!r:.60} must be a string, not nested")
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError(f"{key!r:.60} must be a string, not {type(value).__name__}")
        if max(len(key), len(text := str(value))) > MAX_SCOPE_CHARS:
            raise ValueError(f"{key!r:.60} has a key or value over {MAX_SCOPE_CHARS} characters")
        if _HALF_A_PAIR.search(key + text):
            raise ValueError(f"{key!a:.60} is not valid Unicode")
        flat[key] = text
    return dict(sorted(flat.items())) or None


Scope = Annotated[dict[str, str] | None, BeforeValidator(checked_scope)]


def applies(own: Mapping[str, str] | None, asked: Mapping[str, str] | None) -> bool:
    """Whether something scoped `own` may be used in `asked`: no key has two different values."""
    return not own or not asked or all(asked.get(key, value) == value for key, value in own.items())


def within(inner: Mapping[str, str] | None, outer: Mapping[str, str] | None) -> bool:
    """Whether `inner` has every key and value of `outer`, and so is the same or narrower."""
    return not outer or outer.items() <= (inner or {}).items()
