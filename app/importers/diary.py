"""A diary: one dated entry a line, or a date as a heading with its entries below."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import IO

from ...schemas.errors import InvalidInputError
from .conventions import Conventions
from .decoding import NOT_DECODED, UNDECODED, lines_in, too_long
from .options import Piece
from .times import leading_stamp, time_in
from .vocabulary import MONTHS

_OPENING = re.compile(r"[\s#*>•\[【(（-]*")
_AFTER_STAMP = re.compile(r"[\s*\]】)）]*(?:[,，:：;；|、。—–]+|[-.](?!\S))?\s*")
_BULLET = re.compile(r"[-*•]\s+")
_SPEAKER = re.compile(r"([^\W\d][\w .]{0,30})(?:: |：)")
_PART_OF_A_DATE = re.compile(r"\d+[-/.月]\d")
_MONTH = f"(?:{'|'.join(f'{name}|{name[:3]}' for name in MONTHS)})"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEARLESS = re.compile(
    rf"(?:\w+day,? )?(?:{_MONTH}\.? {_DAY}|{_DAY} {_MONTH}|\d\d?[-/]\d\d?|\d\d?月\d\d?[日号]?)",
    re.IGNORECASE,
)
_TITLE_LINES = 3
_CELL = re.compile(r"[,;\t|](?! )")


def entry_in(line: str) -> tuple[re.Match[str], str] | None:
    """The line's date, and all that follows it."""
    line = _OPENING.sub("", line, count=1)
    stamp = leading_stamp(line)
    return (stamp, line[stamp.end() :].rstrip()) if stamp else None


def has_cells(lines: Sequence[str]) -> bool:
    """Whether the dated lines look like the rows of a table whose header is missing."""
    rests = [entry[1] for entry in map(entry_in, lines) if entry]
    return all(
        _CELL.match(rest) and (rest.count(rest[0]) > 1 or not re.search(r"[^\W\d]", rest))
        for rest in rests
    )


def has_speakers(lines: Sequence[str]) -> bool:
    """Whether the dated lines look like several people's, whose "I" is not always the user."""
    entries = [_AFTER_STAMP.sub("", e[1], count=1) for e in map(entry_in, lines) if e and e[1]]
    speakers = {found and found[1] for found in map(_SPEAKER.match, entries)}
    return len(speakers) > 1 and None not in speakers


def is_title(lines: Sequence[str]) -> bool:
    """Whether the lines above the first entry are a title, and not entries with bad dates."""
    written = [line.strip() for line in lines if line.strip()]
    return len(written) <= _TITLE_LINES and not any(map(_PART_OF_A_DATE.match, written))


def diary_pieces(text: IO[str], first: int, conventions: Conventions, most: int) -> Iterator[Piece]:
    """The entries from line `first` on."""
    heading: datetime | None = None
    for number, line in lines_in(text, most):
        if number < first or not line.strip(" \t\n\u3000\xa0`-=*_"):
            continue
        try:
            if len(line) > most:
                raise too_long(most)
            if UNDECODED in line:
                raise InvalidInputError(NOT_DECODED)
            if entry := entry_in(line):
                heading = None
                time, words = (
                    time_in(entry[0], conventions),
                    _AFTER_STAMP.sub("", entry[1], count=1),
                )
                if not words:
                    heading = time
                    continue
            elif _YEARLESS.fullmatch(_OPENING.sub("", line, count=1).strip(" \t\n*:：]】)）")):
                heading = None
                raise InvalidInputError("the date has no year; write it like 2025-3-2")
            elif heading:
                time, words = heading, line.strip()
                words = _BULLET.sub("", words, count=1) if _BULLET.match(words) else words
            else:
                raise InvalidInputError("the line does not begin with a date, such as 2025-3-2")
            fields = {"time": time, "text": words}
        except InvalidInputError as error:
            fields = error
        yield Piece(str(number), line.rstrip("\n"), fields, "diary")
