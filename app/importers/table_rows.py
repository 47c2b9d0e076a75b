"""A CSV or TSV file's header and rows, whatever stands above them and separates their cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...schemas.errors import InvalidInputError
from .decoding import NOT_DECODED, UNDECODED, too_long
from .spelling import meant, normal
from .times import leading_stamp
from .vocabulary import COLUMNS

SEPARATORS = ",;\t|，"

_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]")
_LONGEST_HEADER = 100_000
_SPELT_OUT = tuple(name for name in COLUMNS if len(name) > 3 and name.isascii())


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def column_name(cell: str) -> str:
    """`Outside Temp (°C)` gives `outside_temp`."""
    return _UNIT.sub("", normal(cell)).strip("_:#") or normal(cell)


def column_meant(name: str) -> str | None:
    return meant(name, _SPELT_OUT)


def header_in(lines: Sequence[str]) -> Header | None:
    """Of a file's first lines, the one that names the most columns that we know."""
    best, found = (0, False, 0), None
    first = next((line for line in lines if line.strip()), None)
    for number, line in enumerate(lines, start=1):
        if len(line) > _LONGEST_HEADER or not line.strip():
            continue
        for separator in SEPARATORS:
            cells = [cell.strip() for cell in _split(line, separator)]
            named = [column_name(cell) for cell in cells if cell]
            if any(leading_stamp(name.replace("_", "-")) or name.isdigit() for name in named[:2]):
                continue
            fields = {
                COLUMNS.get(name) or COLUMNS.get(column_meant(name) or "") for name in named[:50]
            }
            fields.discard(None)
            if len(named) < 2 and (fields != {"text"} or line is not first):
                continue
            score = len(fields), bool(fields & {"time", "date"}), len(named)
            if fields and score > best:
                best, found = score, Header(number, separator, cells)
        if leading_stamp(line) and best[0] > 1:
            break
    return found


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def rows_in(
    lines: Iterator[tuple[int, str]], header: Header, most: int
) -> Iterator[tuple[int, str, list[str] | InvalidInputError]]:
    """Each row below the header: its line, its text, and its cells or what is wrong with it."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * most))
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, None):
            if line[0] > header.line and (taken or not line[1].startswith("```")):
                taken.append(line)
                if (size := size + len(line[1])) > most:
                    raise csv.Error
                yield line[1]
                if again:
                    return  # It was searched for a closing quote before; again would be quadratic.

    while True:
        taken.clear()
        cells: list[str] | InvalidInputError | None
        try:
            reader = csv.reader(
                feed(), delimiter=header.separator, skipinitialspace=True, strict=True
            )
            cells = next(reader, None)
        except csv.Error:
            # A stray quote must not swallow the rows after it.
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            line = taken[0][1]
            cells = too_long(most) if len(line) > most else _unquoted(line, header)
        if cells is None:
            return
        raw = "".join(line for _, line in taken).rstrip("\n")
        yield taken[0][0], raw, InvalidInputError(NOT_DECODED) if UNDECODED in raw else cells


def _unquoted(line: str, header: Header) -> list[str] | InvalidInputError:
    """A row from a writer that escapes nothing, in which quotes are part of the text."""
    cells = [cell.strip() for cell in line.split(header.separator)]
    closed = header.separator == "\t" or not any(cell.count('"') % 2 for cell in cells)
    if len(cells) != len(header.names) or not closed:
        return InvalidInputError('a quote is not closed; inside a quoted cell, write " as ""')
    wrapped = (cell.count('"') == 2 and cell[0] == cell[-1] == '"' for cell in cells)
    return [cell[1:-1] if both else cell for cell, both in zip(cells, wrapped, strict=True)]
