"""Splits a message into sentences that the encoder can read whole, and those into segments."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...schemas.base import Span
from ..languages import english
from .grammar import GAP
from .terms import HAN

MAX_CLAUSES = 2000

_CARD_END = "</memory_card>"
_CARD = re.compile(rf"<memory_card>.*?(?:{_CARD_END}|\Z)", re.DOTALL)
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[^\W\d][\w-]{0,40}+)[^<>\n]{0,200}>")
_OWN_TAG = re.compile(r"^(?:user|human)$|message$|query|question|input|prompt|request", re.I)
_STYLED = re.compile(r"<(?:[bipu]|em|strong|mark|span|font|div|li)\b[^>]*>(?!\n)", re.I)
"""Within a line, these only say how the user's own words look."""
_ENDS_SENTENCE = re.compile(r"[.!?](?=[\s<])|[。！？\n]")
_FENCED = re.compile(r"```.*?```", re.DOTALL)
_CLOSERS = r"""["'”’）)\]」』*_]*+"""
# Code and short quotations are matched only so that the stops inside them are passed over.
_STOP = re.compile(
    r"""`[^`\n]{1,200}+`|(?<!\w)"[^"\n]{1,160}+"(?<![.!?]")|“[^“”\n]{1,160}+”(?<![.!?。！？]”)"""
    rf"|(?P<stop>[。！？]++{_CLOSERS}|[.!?…]++{_CLOSERS}(?=\s|[{HAN}])|\n)"
)
_NEXT = re.compile(r"\s{0,8}(\S?)")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEVER_ENDS = frozenset(english.grammar.ABBREVIATIONS.split())
_MAY_END = frozenset(english.grammar.ABBREVIATIONS_AT_END.split())
_PAUSE = re.compile(r"[,;:]\s|[，；：、]|\s[-–—]\s")
_LONGEST = 480
_ALWAYS_FITS = 100
_WRAPPED_LINE = 50

Fits = Callable[[str], bool]


class Split(NamedTuple):
    """Between them, the spans cover all of a text but its white space."""

    sentences: list[Span]
    echoes: list[Span]
    """Context cards said back, whole or cut short at either end."""
    overflow: Span | None
    """What is left once there are MAX_CLAUSES spans."""


def split(text: str, fits: Fits) -> Split:
    echoes = cards(text)
    edges = [0, *(edge for span in echoes for edge in span), len(text)]
    found: list[Span] = []
    cuts = [edge for block in wrapped(text) for edge in block]
    stretches = [
        [one for part in _cut(span, cuts) for one in _stopped(text, part)]
        for span in zip(edges[::2], edges[1::2], strict=True)
    ]
    crowded = sum(map(len, stretches)) > MAX_CLAUSES * 3 // 4
    for spans in stretches:
        for span in _merged(spans, 3 * len(text) // MAX_CLAUSES) if crowded else spans:
            found += _fitted(text, span, fits)
    if len(found) + len(echoes) <= MAX_CLAUSES:
        return Split(found, echoes, None)
    start = sorted(found + echoes)[MAX_CLAUSES - 1][0]
    found, echoes = ([span for span in spans if span[0] < start] for spans in (found, echoes))
    return Split(found, echoes, (start, len(text)))


def fenced(text: str) -> list[Span]:
    """Markdown's blocks of code."""
    return [block.span() for block in _FENCED.finditer(text)]


def wrapped(text: str) -> list[Span]:
    """Tagged blocks beside a message's own words, such as context that a gateway put in."""
    opened: dict[str, int] = {}
    found: list[Span] = []
    for tag in _TAG.finditer(text):
        if not tag["closes"]:
            opened.setdefault(tag["name"], tag.start())
        elif (start := opened.pop(tag["name"], None)) is not None:
            # A tag around some words of a sentence marks them, and wraps no other voice.
            inside = text[start : min(tag.end(), start + _LONGEST)]
            apart = text[start - 1 : start] in "\n" or _ENDS_SENTENCE.search(inside)
            if apart and not (_OWN_TAG.search(tag["name"]) or _STYLED.match(inside)):
                while found and found[-1][1] > start:
                    start = min(start, found.pop()[0])
                found.append((start, tag.end()))
    rest = len(text.strip()) - sum(end - start for start, end in found)
    return found if rest > len(found) else []


def cards(text: str) -> list[Span]:
    found = [card.span() for card in _CARD.finditer(text)]
    closed = text.find(_CARD_END, 0, found[0][0] if found else len(text))
    return [(0, closed + len(_CARD_END)), *found] if closed >= 0 else found


def segments(text: str, keep_whole: Sequence[Span] = ()) -> list[Span]:
    """A sentence's parts, without the commas and conjunctions between them."""
    found: list[Span] = []
    start = 0
    for gap in GAP.finditer(text):
        inside = any(low < gap.end() and gap.start() < high for low, high in keep_whole)
        if not inside and text.count("`", 0, gap.start()) % 2 == 0:
            found += _trimmed(text, start, gap.start())
            start = gap.end()
    return found + _trimmed(text, start, len(text))


def _cut(span: Span, cuts: Sequence[int]) -> Iterator[Span]:
    return pairwise([span[0], *cuts[bisect(cuts, span[0]) : bisect(cuts, span[1])], span[1]])


def _trimmed(text: str, start: int, end: int) -> list[Span]:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return [(start, start + len(piece.strip()))] if piece.strip() else []


def _stopped(text: str, within: Span) -> Iterator[Span]:
    start, end = within
    for found in _STOP.finditer(text, start, end):
        if found["stop"] and _ends(text, start, found):
            yield from _trimmed(text, start, found.end())
            start = found.end()
    yield from _trimmed(text, start, end)


def _ends(text: str, start: int, stop: re.Match[str]) -> bool:
    following = found[1] if (found := _NEXT.match(text, stop.end())) else ""
    if stop[0] == "\n":
        wrapped = stop.start() - start >= _WRAPPED_LINE and text[stop.start() - 1].isalpha()
        return not (wrapped and text[stop.end() : stop.end() + 1].islower())
    if stop[0].startswith(("..", "…")):
        return following.isupper()
    if stop[0] != ".":
        return True
    before = text[max(start, stop.start() - 12) : stop.start()]
    word = found[0] if (found := _LAST_WORD.search(before)) else ""
    numbers_item = word.isdecimal() and len(word) < 3 and _is_item(text, start, stop.start(), word)
    initial = len(word) == 1 and word.isupper() and word != "I" and following.isupper()
    if word.lower() in _NEVER_ENDS or numbers_item or (initial and _is_initial(before)):
        return False
    return following.isupper() or word.lower() not in _MAY_END


def _is_item(text: str, start: int, end: int, number: str) -> bool:
    """Whether the number opens a list's item, or counts on from one in the same sentence."""
    before = text[max(start, end - _LONGEST) : end - len(number)]
    if not before[-10:].strip() or before.endswith((": ", "; ", "：", "；")):
        return True
    previous = rf"(?:^|[\s：；]){int(number) - 1}\. "
    return before.endswith(" ") and re.search(previous, before) is not None


def _is_initial(before: str) -> bool:
    """In "J. K. Rowling" and "Anna B. Ray", but not in "vitamin D. It helps"."""
    words = before.split()
    return len(words) < 2 or words[-2][0].isupper() or words[-2] in ("is", "by", "with", "to")


def _merged(spans: list[Span], size: int) -> list[Span]:
    merged = spans[:1]
    for start, end in spans[1:]:
        if end - merged[-1][0] <= size:
            merged[-1] = merged[-1][0], end
        else:
            merged.append((start, end))
    return merged


def _fitted(text: str, span: Span, fits: Fits) -> Iterator[Span]:
    start, end = span
    while start < end:
        cut = end if end - start <= _LONGEST else _pause(text, start, start + _LONGEST)
        while cut - start > _ALWAYS_FITS and not fits(text[start:cut]):
            cut = _pause(text, start, start + (cut - start) * 3 // 4)
        yield from _trimmed(text, start, cut)
        start = cut


def _pause(text: str, start: int, limit: int) -> int:
    """The last comma in the second half of the stretch, or else its last space."""
    middle = (start + limit) // 2
    pauses = [pause.end() for pause in _PAUSE.finditer(text, middle, limit)]
    return pauses[-1] if pauses else text.rfind(" ", middle, limit) + 1 or limit
