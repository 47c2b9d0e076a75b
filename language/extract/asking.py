"""Scored sentences, and how a reading asks the models for more."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

from ...schemas.base import Span
from ..model.reader import Scored
from ..model.sorts import Sorted
from ..model.verifier import Assertion
from ..model.window import Window

T = TypeVar("T")

Request = Window | tuple[Window, Assertion] | Sorted | str
"""Answered by the reader's scores, the verifier's score, doubt of a sort, or a vector."""

Asking = Generator[Sequence[Request], list[Any], T]
"""Yields requests and is sent their answers, so that many readings share each model call."""


class Sentence(NamedTuple):
    """A sentence of an event, or a part of one, with the reader's scores."""

    span: Span
    window: Window
    scored: Scored

    @property
    def text(self) -> str:
        return self.window.text

    def absolute(self, span: Span) -> Span:
        return self.span[0] + span[0], self.span[0] + span[1]

    def own(self, *labels: str) -> float:
        """The chance of these labels, in the speaker's own voice."""
        return min(1.0, self.scored.score(*labels)) * (1 - self.scored.score("quoted"))

    def parts(self, spans: Sequence[Span]) -> Asking[list["Sentence"]]:
        """Each is read in the whole sentence's place, and is as quoted as the whole."""
        windows = [self.window._replace(text=self.text[start:end]) for start, end in spans]
        found = zip(spans, windows, (yield from answers(windows)), strict=True)
        quoted = self.scored.score("quoted")
        return [Sentence(self.absolute(s), window, one).quoted(quoted) for s, window, one in found]

    def quoted(self, chance: float) -> "Sentence":
        if chance <= self.scored.score("quoted"):
            return self
        scores = self.scored.scores | {"quoted": chance}
        return self._replace(scored=self.scored._replace(scores=scores))


def answers(requests: Sequence[Request]) -> Asking[list[Any]]:
    return (yield requests) if requests else []


def together(readers: Sequence[Asking[T]]) -> Asking[list[T]]:
    """Run readers side by side. Each round asks for all that any of them wants."""
    results: dict[int, T] = {}
    wanted: dict[int, Sequence[Request]] = {}

    def advance(index: int, answer: list[Any] | None) -> None:
        try:
            wanted[index] = next(readers[index]) if answer is None else readers[index].send(answer)
        except StopIteration as finished:
            results[index] = finished.value

    for index in range(len(readers)):
        advance(index, None)
    while wanted:
        asked, wanted = wanted, {}
        given = iter((yield [request for requests in asked.values() for request in requests]))
        for index, requests in asked.items():
            advance(index, [next(given) for _ in requests])
    return [results[index] for index in range(len(readers))]


def answered(reader: Asking[T], answer: Callable[[Sequence[Request]], list[Any]]) -> T:
    try:
        requests = next(reader)
        while True:
            requests = reader.send(answer(requests))
    except StopIteration as finished:
        return finished.value
