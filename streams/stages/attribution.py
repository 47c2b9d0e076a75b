"""Whose a bad message is, so that erasure finds its dead letter. It need not even be JSON."""

import json
import re
from contextlib import suppress
from typing import NamedTuple, cast

from ...schemas.event import MAX_NAME_CHARS

# Each is tried in turn, in any letter case, with or without a separator between its words.
_USER = ("user id", "uid|customer id|用户 id", "user name|user|用户名|用户")
_TENANT = ("tenant id", "tenant|租户")
_EVENT = ("event id", "id")
_VALUE = r"""(?:"((?:[^"\\]|\\.){1,4096}+)"|'([^'\\]{1,4096}+)'|(-?\d++)(?=\s*+[,}]))"""
_NESTED_ID = r"""(?:\{(?:[^{}]{0,1000}?[\s,])?["']id["']\s*+:\s*+)?"""
_ESCAPE = re.compile(r'\\(["\\])')


def _patterns(names: tuple[str, ...]) -> list[re.Pattern[str]]:
    keys = (name.replace(" ", "[ _-]?") for name in names)
    return [
        re.compile(rf"""(?:["']|[{{,]\s?)(?:{key})["']?\s*+:\s*+{_NESTED_ID}{_VALUE}""", re.I)
        for key in keys
    ]


_PATTERNS = [_patterns(names) for names in (_TENANT, _USER, _EVENT)]


class Named(NamedTuple):
    tenant_id: str | None
    user_id: str | None
    event_id: str | None


def named_in(payload: str, *, strict: bool = False) -> Named:
    """The ids that a message gives, under our field names or other programs', at any depth.

    `strict` leaves out the names that may hold something else, such as `user`.
    """
    texts = [payload]
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(payload), dict):
            # The outermost fields come first, and their names lose any escapes.
            fields = cast(dict[str, object], parsed)
            flat = {name: one for name, one in fields.items() if isinstance(one, str | int)}
            texts = [json.dumps(one, ensure_ascii=False) for one in (flat, fields)]
    texts.append(_ESCAPE.sub(r"\1", texts[-1]))  # JSON that was encoded twice.
    return Named(*(_first(patterns[:1] if strict else patterns, texts) for patterns in _PATTERNS))


def _first(patterns: list[re.Pattern[str]], texts: list[str]) -> str | None:
    for pattern in patterns:
        for text in texts:
            if (found := pattern.search(text)) and (name := _unquoted(found)):
                return name
    return None


def _unquoted(found: re.Match[str]) -> str | None:
    try:
        return as_name(found[2] or found[3] or json.loads(f'"{found[1]}"'))
    except ValueError:
        return None


def as_name(value: object) -> str | None:
    """The value as an id that any store can hold, if it can be one."""
    usable = isinstance(value, str | int) and 0 < len(str(value)) <= MAX_NAME_CHARS
    return str(value).encode(errors="replace").decode() if usable else None
