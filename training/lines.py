"""Reads the corpus. `corpus/README.md` gives the format."""

import re
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memweir.language.network import LABELS, TAGS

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
        """A tenth of the lines, the same ones however the corpus grows."""
        return crc32(self.text.encode()) % 10 == 0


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
                if label not in LABELS or any(span.tag not in TAGS for span in line.spans):
                    raise ValueError(f"{file.name}:{number}: unknown label or tag")
                lines.setdefault(line.text, line)
    return list(lines.values())


def _parse(label: str, raw: str) -> Line:
    marks = ""
    while raw[:2] in ("~ ", "^ "):
        marks, raw = marks + raw[0], raw[2:]
    markup, _, asks = raw.partition(" => ") if label == "question" else (raw, "", "")
    return Line(label, markup, "~" in marks, "^" in marks, tuple(asks.split()))
