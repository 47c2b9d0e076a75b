"""Walk JSON, telling which values are credentials by the names around them."""

import re
from collections.abc import Callable
from typing import Any, cast

from ..languages import english
from .names import alias
from .spans import is_distinctive, names_a_secret

en = english.secrets

_NAMING, _VALUE, _ABOUT = (
    re.compile(source, re.IGNORECASE) for source in (en.NAMING_KEY, en.VALUE_KEY, en.ABOUT_KEY)
)

Change = Callable[[Any, bool], Any]
"""Given a plain value and whether it is a credential, returns what to keep."""


def each_value(value: Any, change: Change, rename: Callable[[str], str] = alias) -> Any:
    """A copy of some JSON, with each plain value changed and each key renamed."""

    def walk(value: Any, secret: bool, listed: bool = False) -> Any:
        if isinstance(value, dict):
            fields = {str(key): item for key, item in cast(dict[Any, Any], value).items()}
            named = any(_NAMING.fullmatch(key) and _is_name(item) for key, item in fields.items())
            return {
                rename(key): walk(item, _holds_one(key, item, secret, named), _is_headers(key))
                for key, item in fields.items()
            }
        if isinstance(value, list | tuple):
            items = cast(list[Any], value)
            return [
                walk(item, secret or _follows_name(before, item, listed), listed=True)
                for before, item in zip([None, *items], items, strict=False)
            ]
        return change(value, secret)

    return walk(value, secret=False)


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    return each_value(value, lambda item, _: change(item) if isinstance(item, str) else item, str)


def _is_name(value: object) -> bool:
    return isinstance(value, str) and names_a_secret(value)


def _is_headers(key: str) -> bool:
    return "header" in key.lower()


def _holds_one(key: str, item: object, inside: bool, named: bool) -> bool:
    """`inside`: the object is itself a credential. `named`: as in {"name": "Cookie", ...}."""
    if names_a_secret(key) or (named and _VALUE.fullmatch(key)):
        return True
    if key.lower() == "auth":  # Also the name of a method, such as "oauth".
        return not isinstance(item, str) or is_distinctive(item)
    return inside and not _ABOUT.search(key)


def _follows_name(before: object, item: object, listed: bool) -> bool:
    """As in a header list or a command line. A list of tags or field names is neither."""
    if not (isinstance(before, str) and names_a_secret(before)):
        return False
    return listed or before.startswith("--") or is_distinctive(str(item))
