"""Ids and keys that hold a credential."""

import re
from collections.abc import Mapping

from ...schemas.ids import derive
from .spans import marked_spans, names_a_secret, secret_spans

_PLAIN = re.compile(r"[a-z_]{1,18}|[\da-f-]+")
"""A word, a number or a UUID, which need no closer look."""
_DIGITS = re.compile(r"(?<![A-Za-z\d])\d{13,19}(?![A-Za-z\d])")
"""One in ten of these would pass for a card number, so they are cut short."""
_ALIAS = re.compile(r"masked-[\da-f]{20}")
_RANDOM = re.compile(r"(?=.*\d)(?:(?=.*[a-z])(?=.*[A-Z]).{20}|.{32}|AKIA.{16})", re.DOTALL)


def alias(name: str) -> str:
    """The name, or if it holds a credential a stand-in that is the same every time."""
    return (
        name
        if _PLAIN.fullmatch(name) or not secret_spans(_DIGITS.sub("0" * 12, name))
        else f"masked-{derive(name)}"
    )


def alias_scope(scope: Mapping[str, str] | None) -> dict[str, str] | None:
    """A scope as it is stored. One mark for every credential would join different scopes."""

    def stored(key: str, value: str) -> str:
        if _ALIAS.fullmatch(value):
            return value
        return f"masked-{derive(value)}" if names_a_secret(key) else alias(value)

    return {alias(key): stored(key, value) for key, value in scope.items()} if scope else None


def is_credential(name: str) -> bool:
    """Whether a name unmistakably is one: a key or token, or a URL or field with a password."""
    return any(
        _RANDOM.match(name[start:end]) or name[start - 1 : start] in (":", "=", " ")
        for start, end in marked_spans(name)
    )
