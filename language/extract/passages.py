"""Scored stretches of an event's text, and how a reader asks for more of them."""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple, TypeVar

from ...schemas.base import Span
from ..model.heads import Scored

T = TypeVar("T")

Asking = Generator[list[str], list[Scored], T]
"""A reader yields texts and is sent their scores, so that many readers share each model call."""


class Passage(NamedTuple):
    span: Span
    text: str
    scored: Scored

    def absolute(self, span: Span) -> Span:
        return self.span[0] + span[0], self.span[0] + span[1]


def passages(text: str, spans: Sequence[Span], offset: int = 0) -> Asking[list[Passage]]:
    texts = [text[start:end] for start, end in spans]
    scored = (yield texts) if texts else []
    moved = [(start + offset, end + offset) for start, end in spans]
    return [Passage(*parts) for parts in zip(moved, texts, scored, strict=True)]


def together(readers: Sequence[Asking[T]]) -> Asking[list[T]]:
    """Run readers side by side. Each round asks for all that any of them wants."""
    results: dict[int, T] = {}
    wanted: dict[int, list[str]] = {}

    def advance(index: int, answer: list[Scored] | None) -> None:
        try:
            wanted[index] = next(readers[index]) if answer is None else readers[index].send(answer)
        except StopIteration as finished:
            results[index] = finished.value

    for index in range(len(readers)):
        advance(index, None)
    while wanted:
        asked, wanted = wanted, {}
        answers = iter((yield [text for texts in asked.values() for text in texts]))
        for index, texts in asked.items():
            advance(index, [next(answers) for _ in texts])
    return [results[index] for index in range(len(readers))]


def answered(reader: Asking[T], score: Callable[[list[str]], list[Scored]]) -> T:
    try:
        texts = next(reader)
        while True:
            texts = reader.send(score(texts))
    except StopIteration as finished:
        return finished.value
