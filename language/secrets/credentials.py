"""Mask credentials before an event is kept."""

import re
from collections.abc import Callable, Iterable
from typing import Any, cast

from pydantic import ValidationError

from ...schemas.base import Span
from ...schemas.event import Event
from .spans import MASK, SHORT_MASK, is_distinctive, names_a_secret, secret_spans

__all__ = ["MASK", "mask", "mask_event"]

_MOST_REPEATS = 64
"""How many different secrets are also looked for elsewhere; it bounds the cost of the search."""
_MOST_PASSES = 4


def mask(text: str) -> str:
    """The text with each credential replaced by MASK."""
    return _Masker(MASK).text(text)


def mask_event(event: Event) -> Event:
    """The event without credentials in its text, proposals, action, signals or metadata."""
    try:
        return _Masker(MASK).event(event)
    except ValidationError:
        # MASK can be longer than a secret, and so push a field past its size limit.
        return _Masker(SHORT_MASK).event(event)


class _Masker:
    """Masks one text or event, and remembers the secrets so as to mask their repeats."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._secrets: dict[str, None] = {}

    def event(self, event: Event) -> Event:
        if event.proposals or event.signals or event.metadata or event.action:
            said = {"text", "proposals", "signals", "metadata", "action"}
            before = event.model_dump(include=said, exclude_none=True)
        else:
            before = {"text": event.text}
        after = _each_value(before, self._field)
        for proposal in after.get("proposals", ()):
            if "value" in proposal:
                proposal["value"] = self._field(proposal.get("attribute", ""), proposal["value"])
        if not self._secrets:
            return event
        distinctive = self._repeats(filter(is_distinctive, self._secrets))
        every = self._repeats(self._secrets)
        for name in after:
            after[name] = _each_text(after[name], every if name == "proposals" else distinctive)
        return Event.model_validate(event.model_dump() | after)

    def text(self, text: str) -> str:
        # Masking can bring a further value within reach of its cue.
        for _ in range(_MOST_PASSES):
            if not (spans := secret_spans(text)):
                break
            found = dict.fromkeys(text[start:end] for start, end in spans)
            self._secrets |= found
            text = self._repeats(filter(is_distinctive, found))(self._replaced(text, spans))
        return text

    def _field(self, name: str, value: Any) -> Any:
        is_value = isinstance(value, str | int) and not isinstance(value, bool)
        if is_value and names_a_secret(name) and len(str(value)) > 2 and value != MASK:
            self._secrets[str(value)] = None
            return self._mark
        return self.text(value) if isinstance(value, str) else value

    def _replaced(self, text: str, spans: list[Span]) -> str:
        pieces: list[str] = []
        reached = 0
        for start, end in sorted(spans):
            if start >= reached:
                pieces += text[reached:start], self._mark
            reached = max(reached, end)
        return "".join(pieces) + text[reached:]

    def _repeats(self, secrets: Iterable[str]) -> Callable[[str], str]:
        """A function that masks these secrets wherever they stand as whole words."""
        wanted = [secret for secret in secrets if secret not in MASK][:_MOST_REPEATS]
        if not wanted:
            return str
        choices = "|".join(map(re.escape, sorted(wanted, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{choices})(?![A-Za-z0-9])")
        return lambda text: pattern.sub(self._mark, text)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    return _each_value(value, lambda _, item: change(item) if isinstance(item, str) else item)


def _each_value(value: Any, change: Callable[[str, Any], Any], name: str = "") -> Any:
    """A copy of some JSON, with each plain value changed in the light of its field's name."""
    if isinstance(value, dict):
        fields = cast(dict[Any, Any], value)
        return {key: _each_value(item, change, str(key)) for key, item in fields.items()}
    if isinstance(value, list | tuple):
        return [_each_value(item, change, name) for item in cast(list[Any], value)]
    return change(name, value)
