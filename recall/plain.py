"""Stored text as it may stand on a card: on one line, and unable to pass for the card's own."""

import re
from collections.abc import Iterable

from ..language.text.terms import folded
from ..schemas.base import Span
from .phrases import LANGUAGES

OPENING, CLOSING = "<memory_card>", "</memory_card>"
GAP = "…"

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_INVISIBLE = re.compile("[\xad\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]")
"""A model reads these and a person does not. Joiners stay: emoji and some scripts need them."""
_BRACKET = re.compile("[<>＜＞﹤﹥]")
_ROUND = str.maketrans("[]［］", "()()")
_NO_LETTER = re.compile(r"[\W_]+")
_HEADINGS = frozenset(
    folded(heading[1:-1])
    for words in LANGUAGES
    for heading in (words.topics, words.summary, words.relevant, words.recent)
)
_BRACKETED = re.compile(r"[\[［]([^\[\]［］]*)[\]］]")


def plain(text: str) -> str:
    if not text.isprintable():
        text = _CONTROLS.sub(" ", _INVISIBLE.sub("", text))
    text = " ".join(text.split())
    if _BRACKET.search(text) and "memorycard" in _letters(text):
        text = _BRACKET.sub(lambda match: "‹" if match[0] in "<＜﹤" else "›", text)
    if ("[" in text or "［" in text) and not _HEADINGS.isdisjoint(
        map(_letters, _BRACKETED.findall(text))
    ):
        # All of them, or [[Recent]] would still hold a heading.
        text = text.translate(_ROUND)
    return text


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", folded(text))


def without(text: str, span: Span, removed: Iterable[Span]) -> str:
    """The words of a span, less those of other spans. Empty when no word is left."""
    pieces: list[str] = []
    at, end = span
    for start, stop in sorted(removed):
        if start < end and stop > at:
            pieces.append(text[at : max(at, start)])
            at = stop
    if not pieces:
        return text[at:end]
    kept = (piece.strip() for piece in (*pieces, text[at:end]))
    return f" {GAP} ".join(piece for piece in kept if any(map(str.isalnum, piece)))


def clipped(text: str, most: int) -> str:
    """At most `most` characters, cut between words where there are any."""
    if len(text) <= most:
        return text
    head = text[: most - 1]
    space = head.rfind(" ")
    return (head[:space] if space > most * 0.7 else head).rstrip(" ,;:，、；") + GAP
