"""Reads the corpus. `corpus/README.md` gives the format."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memweir.language.model.network import FLAGS, LABELS, TAGS

from .patterns import expand, values

CORPUS = Path(__file__).parent / "corpus"

SPAN = re.compile(r"\[([-<]?)(\w+) ([^\[\]]+)\]")
_HAN = re.compile(r"[\u3400-\u9fff]")


class Marked(NamedTuple):
    start: int
    end: int
    tag: str
    mark: str


class Line(NamedTuple):
    label: str
    markup: str
    revises: bool = False
    share: bool = False
    asks: tuple[str, ...] = ()
    pattern: str | None = None
    """The line with choices that this is one sentence of."""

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

    @property
    def held_back(self) -> bool:
        """A tenth of the lines, the same ones however the corpus grows. Never a pattern's."""
        return not self.pattern and crc32(self.text.encode()) % 10 == 0


def read(folder: Path = CORPUS) -> list[Line]:
    """Every distinct sentence. Raises ValueError, naming the file and line, on bad markup."""
    lines: dict[str, Line] = {}
    for file in sorted(folder.glob("*.txt")):
        label = ""
        for number, raw in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if raw.startswith("## "):
                label = raw[3:].strip()
            elif raw.strip():
                line = _parse(label, raw.strip())
                for one in _expanded(line, file.name):
                    if label not in LABELS or any(span.tag not in TAGS for span in one.spans):
                        raise ValueError(f"{file.name}:{number}: unknown label or tag")
                    lines.setdefault(one.text, one)
    return list(lines.values())


def digest(lines: Sequence[Line]) -> bytes:
    """Names all that is taught. It is stored with the weights, so that a test finds stale ones."""
    taught = LABELS, FLAGS, TAGS, list(values().items()), [tuple(line) for line in lines]
    return hashlib.sha256(json.dumps(taught).encode()).digest()


def _expanded(line: Line, file_name: str) -> list[Line]:
    if "_patterns_" not in file_name:
        return [line]
    wordings = expand(line.markup, file_name.startswith("zh"))
    return [line._replace(markup=markup, pattern=line.markup) for markup in wordings]


def _parse(label: str, raw: str) -> Line:
    marks = ""
    while raw[:2] in ("~ ", "^ "):
        marks, raw = marks + raw[0], raw[2:]
    markup, _, asks = raw.partition(" => ") if label == "question" else (raw, "", "")
    return Line(label, markup, "~" in marks, "^" in marks, tuple(asks.split()))
