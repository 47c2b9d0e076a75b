"""Stored text as it may stand on a card: on one line, and unable to pass for the card's own."""

import re
from collections.abc import Iterable

from ..language.terms import folded
from ..schemas.base import Span
from .phrases import LANGUAGES

OPENING, CLOSING = "<memory_card>", "</memory_card>"
GAP = "…"

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_BRACKET = re.compile("[<>＜＞﹤﹥]")
_NO_LETTER = re.compile(r"[\W_]+")
_HEADINGS = "|".join(
    heading[1:-1]
    for words in LANGUAGES
    for heading in (words.topics, words.summary, words.relevant, words.recent)
)
_HEADING = re.compile(rf"[\[［]\s*({_HEADINGS})\s*[\]］]", re.IGNORECASE)


def plain(text: str) -> str:
    text = " ".join((text if text.isprintable() else _CONTROLS.sub(" ", text)).split())
    if _BRACKET.search(text) and "memorycard" in _NO_LETTER.sub("", folded(text)):
        text = _BRACKET.sub(lambda match: "‹" if match[0] in "<＜﹤" else "›", text)
    return _HEADING.sub(r"(\1)", text) if "[" in text or "［" in text else text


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
