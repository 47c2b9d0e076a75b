"""Reads the corpus of single sentences. `README.md` gives the format."""

import re
from pathlib import Path
from typing import NamedTuple

from memweir.language.model.labels import FLAGS, LABELS, TAGS

from .patterns import expand

CORPUS = Path(__file__).parent / "corpus"
FLAGGED = "_flagged_"

_TAG = "|".join((*TAGS, "me"))
SPAN = re.compile(rf"\[([-<]?)({_TAG}) ([^\[\]]+)\]")
BORROWED = re.compile(rf" ?\{{([-<]?)({_TAG}) ([^{{}}]+)\}}")
"""Words of the sentence before, which a short answer needs."""
_ANY_SPAN = re.compile(r"\[[-<]?\w+ [^\[\]]+\]")
_FLAG = re.compile(rf"([~^]|!(?:{'|'.join(FLAGS)})) ")
_SHORT_FLAGS = {"~": "revises", "^": "share"}
_HAN = re.compile(r"[\u3400-\u9fff]")


class Marked(NamedTuple):
    start: int
    end: int
    tag: str
    mark: str


class Line(NamedTuple):
    label: str
    markup: str
    flags: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    pattern: str | None = None
    """The line with choices that this is one sentence of."""
    every_flag: bool = False
    """Whether its file marks every flag, so that a missing one does not apply."""

    @property
    def text(self) -> str:
        return SPAN.sub(r"\3", self.markup)

    @property
    def chinese(self) -> bool:
        return bool(_HAN.search(self.markup))

    @property
    def spans(self) -> list[Marked]:
        spans, dropped = [], 0
        for found in SPAN.finditer(self.markup):
            start = found.start() - dropped
            spans.append(Marked(start, start + len(found[3]), found[2], found[1]))
            dropped += len(found[0]) - len(found[3])
        return spans


def read(folder: Path = CORPUS) -> list[Line]:
    """Every distinct sentence. Raises ValueError, naming the file and line, on bad markup."""
    lines: dict[str, Line] = {}
    for file in sorted(folder.glob("*.txt")):
        label = ""
        for number, raw in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if raw.startswith("## "):
                label = raw[3:].strip()
            elif raw.strip():
                line = parse(label, raw.strip())._replace(every_flag=FLAGGED in file.name)
                for one in _expanded(line, file.name):
                    if label not in LABELS or _ANY_SPAN.search(one.text):
                        raise ValueError(f"{file.name}:{number}: unknown label or tag")
                    lines.setdefault(one.text, one)
    return list(lines.values())


def _expanded(line: Line, file_name: str) -> list[Line]:
    if "_patterns_" not in file_name:
        return [line]
    wordings = expand(line.markup, file_name.startswith("zh"))
    spaced = (" ".join(markup.split()) for markup in wordings)
    return [line._replace(markup=markup, pattern=line.markup) for markup in spaced]


def parse(label: str, raw: str) -> Line:
    flags, raw = flagged(raw)
    markup, _, asks = raw.partition(" => ") if label == "question" else (raw, "", "")
    return Line(label, markup, flags, tuple(asks.split()))


def flagged(raw: str) -> tuple[tuple[str, ...], str]:
    """The flags that stand before the text, and the text."""
    flags = []
    while found := _FLAG.match(raw):
        flags.append(_SHORT_FLAGS.get(found[1], found[1][1:]))
        raw = raw[found.end() :]
    return tuple(flags), raw
