"""Mask credentials before an event is kept."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, cast

from pydantic import ValidationError

from ...schemas.base import Span
from ...schemas.event import Event
from .fields import each_text, each_value
from .names import alias, alias_scope
from .replies import reply_spans
from .spans import MASK, SHORT_MASK, is_distinctive, secret_spans

__all__ = ["MASK", "mask", "mask_event", "mask_payload"]

_MOST_REPEATS = 64
"""How many different secrets are also looked for elsewhere; it bounds the cost of the search."""
_MOST_PASSES = 4
_IDS = ("id", "session_id")
_OWNER = ("tenant_id", "user_id")
_NOT_WORDS = {*_OWNER, "role", "time", "expires", "share", "scope"}


def mask(text: str, mark: str = MASK) -> str:
    """The text with each credential replaced by the mark."""
    return _Masker(mark).text(text)


def mask_event(event: Event, asked: str | None = None) -> Event:
    """The event without credentials in any field but `tenant_id` and `user_id`.

    `asked` is the kind of credential that the message before it asked for, if any.
    """
    if (scope := alias_scope(event.scope)) != event.scope:
        event = event.model_copy(update={"scope": scope})
    given = {name for name, value in event if value is not None and name not in _NOT_WORDS}
    before = event.model_dump(include=given, exclude_none=True)

    def masked(mark: str) -> Event:
        after = _Masker(mark).fields(before, asked)
        return event if after == before else Event.model_validate(event.model_dump() | after)

    try:
        return masked(MASK)
    except ValidationError:
        # MASK can be longer than a secret, and so push a field past its size limit.
        return masked(SHORT_MASK)


def mask_payload(payload: str, asked: str | None = None) -> str:
    """Input that is no valid event, without credentials. JSON is masked field by field."""
    with suppress(ValueError, RecursionError):
        before = json.loads(payload)
        masker = _Masker(MASK)
        if isinstance(before, dict):
            after = masker.fields(cast(dict[str, Any], before), asked)
        else:
            after = each_value(before, masker.value)
        if after != before:
            payload = json.dumps(after, ensure_ascii=False)
    return mask(payload)


class _Masker:
    """Masks one text or event, and remembers the secrets so as to mask their repeats."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._secrets: dict[str, None] = {}

    def fields(self, fields: dict[str, Any], asked: str | None) -> dict[str, Any]:
        """An event's fields. Ids get an alias, since one mark would make them all the same."""
        ids = {n: alias(fields[n]) for n in (*_OWNER, *_IDS) if isinstance(fields.get(n), str)}
        after = {name: value for name, value in fields.items() if name not in ids}
        if asked and isinstance(text := after.get("text"), str):
            after["text"] = self._without(text, reply_spans(text, asked))
        after = each_value(after, self.value, self._key)
        if self._secrets:
            distinctive = self._repeats(filter(is_distinctive, self._secrets))
            every = self._repeats(self._secrets)
            for name in after:
                after[name] = each_text(after[name], every if name == "proposals" else distinctive)
        return ids | after

    def text(self, text: str) -> str:
        # Masking can bring a further value within reach of its cue.
        for _ in range(_MOST_PASSES):
            if not (spans := secret_spans(text)):
                break
            text = self._without(text, spans)
        return text

    def value(self, value: Any, is_secret: bool) -> Any:
        is_value = isinstance(value, str | int) and not isinstance(value, bool)
        if is_value and is_secret and len(str(value)) > 2 and value != MASK:
            self._secrets[str(value)] = None
            return self._mark
        return self.text(value) if isinstance(value, str) else value

    def _key(self, key: str) -> str:
        return alias(key) if self._mark == MASK else alias(key)[-len(key) :]

    def _without(self, text: str, spans: list[Span]) -> str:
        found = dict.fromkeys(text[start:end] for start, end in spans)
        self._secrets |= found
        pieces: list[str] = []
        reached = 0
        for start, end in sorted(spans):
            if start >= reached:
                pieces += text[reached:start], self._mark
            reached = max(reached, end)
        return self._repeats(filter(is_distinctive, found))("".join(pieces) + text[reached:])

    def _repeats(self, secrets: Iterable[str]) -> Callable[[str], str]:
        """A function that masks these secrets wherever they stand as whole words."""
        wanted = [secret for secret in secrets if secret not in MASK][:_MOST_REPEATS]
        if not wanted:
            return str
        choices = "|".join(map(re.escape, sorted(wanted, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{choices})(?![A-Za-z0-9])")
        return lambda text: pattern.sub(self._mark, text)
