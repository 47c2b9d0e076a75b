"""Reads the written conversations, and the labels of the open corpora."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from memweir.language.model.labels import LABELS
from memweir.language.model.window import Said, Window, windows
from memweir.language.text.sentences import split
from memweir.schemas.base import Span
from memweir.streams.stages.extract import TURNS_KEPT

from . import lines, pool
from .lines import BORROWED, FLAGGED, Marked

T = TypeVar("T")

WRITTEN = Path(__file__).parent / "conversations"
LABELLED = Path(__file__).parent / "labels"

_ROLES = {"u": "user", "b": "user", "a": "assistant", "t": "tool"}
_PLACED = re.compile(r"(\{?)([-<]?)(\w+):(\d+)-(\d+)")
_FITTING_BYTES = 400


class Sentence(NamedTuple):
    text: str
    label: str
    spans: tuple[Marked, ...] = ()
    """Those in the sentence before have negative offsets, as the reader gives them."""
    flags: tuple[str, ...] = ()
    line: lines.Line | None = None
    """As written, if it needs no words of the sentence before."""
    every_flag: bool = False
    """Whether its file marks every flag, so that a missing one does not apply."""


class Turn(NamedTuple):
    author: str
    sentences: list[Sentence]

    @property
    def said(self) -> Said:
        return Said(_ROLES[self.author], self.author, [one.text for one in self.sentences])


def written(folder: Path = WRITTEN) -> Iterator[list[Turn]]:
    """Raises ValueError, naming the file and line, on a line that cannot be read."""
    for file in sorted(folder.glob("*.txt")):
        turns: list[Turn] = []
        for number, raw in enumerate([*file.read_text(encoding="utf-8").split("\n"), ""], 1):
            if not raw.strip():
                yield from [turns] if turns else []
                turns = []
                continue
            try:
                author, label, markup = raw.split(" ", 2)
                before = turns[-1].sentences[-1].text if turns else ""
                if label not in (*LABELS, "quoted") or author not in (*_ROLES, *"+" * bool(turns)):
                    raise ValueError("unknown author or label")
                sentence = _sentence(label, markup.strip(), before)
            except ValueError as error:
                raise ValueError(f"{file.name}:{number}: {error}") from None
            turns += [] if author == "+" else [Turn(author, [])]
            turns[-1].sentences.append(sentence._replace(every_flag=FLAGGED in file.name))


def _sentence(label: str, markup: str, before: str) -> Sentence:
    if label == "quoted":
        return Sentence(markup, label)
    line, borrowed = lines.parse(label, BORROWED.sub("", markup)), []
    for mark, tag, words in BORROWED.findall(markup):
        start = before.index(words) - len(before) - 1
        borrowed.append(Marked(start, start + len(words), tag, mark))
    spans = (*sorted(borrowed), *line.spans)
    return Sentence(line.text, label, spans, line.flags, None if borrowed else line)


def in_context(conversation: pool.Conversation, turn: int) -> dict[Span, Window]:
    """The window of each sentence of one turn, by its position."""
    said, spans = [], []
    for author, text in conversation[max(0, turn - TURNS_KEPT) : turn + 1]:
        spans = split(text, lambda words: len(words.encode()) < _FITTING_BYTES).sentences
        said.append(Said(_ROLES[author], author, [text[start:end] for start, end in spans]))
    return dict(zip(spans, windows(said[-1], said[:-1]), strict=True))


def labelled(root: Path, make: Callable[[Window, Sentence], T]) -> Iterator[T]:
    """Each labelled sentence of the open corpora under `root`."""
    given: dict[tuple[str, str], dict[str, tuple[str, str, bool]]] = defaultdict(dict)
    for file in sorted(LABELLED.glob("*.txt")):
        for row in file.read_text(encoding="utf-8").splitlines():
            source, place, span, label, rest = f"{row} ".split(" ", 4)
            given[source, place][span] = label, rest, FLAGGED in file.name
    sources = {name: list(read(root)) for name, read in pool.SOURCES.items()}
    for (source, place), labels in given.items():
        conversation, turn = map(int, place.split("."))
        for (start, end), window in in_context(sources[source][conversation], turn).items():
            if known := labels.get(f"{start}-{end}"):
                label, rest, every_flag = known
                flags, rest = lines.flagged(rest)
                spans = tuple(sorted(_placed(found, window) for found in _PLACED.findall(rest)))
                if all(span.end < 0 or span.start >= 0 for span in spans):
                    yield make(window, Sentence(window.text, label, spans, flags, None, every_flag))


def _placed(found: tuple[str, ...], window: Window) -> Marked:
    borrowed, mark, tag, start, end = found
    back = len(window.previous_text) + 1 if borrowed else 0
    return Marked(int(start) - back, int(end) - back, tag, mark)
