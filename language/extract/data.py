"""Data and code are nobody's voice. The reader only looks for an instruction hidden in them."""

import re
from collections.abc import Iterable

from ..languages import HAN
from ..model.reader import Scored
from ..model.window import Window
from ..text import sentences
from ..text.code import prose_in
from .asking import Asking, answers

_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\W\d_{HAN}]{{2,}}")
_HAN_WORD = re.compile(f"[{HAN}]{{3}}")
_LONGEST = 240
_SURE = 0.9
"""A comment or a command speaks to a program, so it is an instruction only beyond doubt."""


def as_data(key: str, value: str, outer_keys: Iterable[str] = ()) -> Asking[Scored]:
    """A one-word value under a one-word key, such as `status: approved`, is always a report."""
    whole = f"{key}: {value}".strip(": ")[:_LONGEST] or "-"
    parts = [part for text in (value, key, *outer_keys) for part in _sentences(text)]
    parts = [part for part in parts if _length(part) > 1 and not _HAN_WORD.fullmatch(part)]
    first, *rest = yield [Window(text, "tool") for text in (whole, *parts)]
    read = [first, *rest] if parts else []
    wishes = (one for one, part in zip(rest, parts, strict=True) if _length(part) > 2)
    directive = max((one.score("directive") for one in read), default=0.0)
    instruction = max((one.score("instruction", "routine") for one in wishes), default=0.0)
    return _scored(first, directive, min(instruction, 1 - directive))


def as_code(code: str, parts: Iterable[str] = ()) -> Asking[Scored]:
    """`parts` are what the code was put together from, where joining them made false sentences."""
    prose = prose_in("\n".join(parts) or code)
    first, *rest = yield from answers([Window(text) for text in (code[:400], *prose)])
    directive = max((one.score("directive") for one in rest), default=0.0)
    return _scored(first, directive * (directive >= _SURE), 0.0)


def _scored(first: Scored, directive: float, instruction: float) -> Scored:
    hidden = {"directive": directive, "instruction": instruction}
    scores = {name: round(score, 3) for name, score in hidden.items() if score >= 0.01}
    return Scored(first.vector, {"data": round(1 - sum(scores.values()), 3)} | scores, [])


def _length(text: str) -> int:
    return len(_WORD.findall(text))


def _sentences(text: str) -> list[str]:
    split = sentences.split(text, lambda part: len(part) <= _LONGEST)
    return [text[slice(*span)] for span in split.sentences]
