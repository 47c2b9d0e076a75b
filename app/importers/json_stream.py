"""The records of a JSON file, one at a time: JSON Lines, an array, or an array in a wrapper.

Streaming parsers stop at the first error and know no line numbers. This one reports a bad
record with its line and goes on, and leaves the parsing of each record to `json`.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from ...schemas.errors import InvalidInputError
from .decoding import NOT_DECODED, UNDECODED
from .vocabulary import LISTS_OF_RECORDS

MAX_RECORD_CHARS = 32 * 1024**2
MAX_RECORD_VALUES = 2_000_000
"""Parsed, a value costs some 70 bytes however short it is, so length alone bounds nothing."""

_WINDOW = 4096
_CHUNK = 1 << 18
_BETWEEN = re.compile(r"[\s,\ufeff\x00\x1a]*")
_ARRAY = re.compile(r"\[\s*(?=\[\s*\{|\{|\]|//|\Z)")
_SCALAR_FIELD = r'"\w+"\s*:\s*(?:"[^"\\]*"|[\w.+-]+|\[\s*\])\s*,\s*'
_WRAPPER = re.compile(
    rf'\{{\s*(?:{_SCALAR_FIELD})*+"(?:{"|".join(LISTS_OF_RECORDS)})"\s*:\s*\[\s*(?=\{{)'
)
_OPENS_BLOCK = re.compile(r"[{\[][ \t]*\n[ \t]+\S")
_STRUCTURE = re.compile(r'\\.|["\n]|[\[{]+|[\]}]')
_DECODER = json.JSONDecoder()


class Value(NamedTuple):
    line: int
    item: int | None
    """Its place in the array that holds it, from 1."""
    raw: str
    value: object
    """An InvalidInputError if it could not be parsed."""


class _Cursor:
    def __init__(self, text: IO[str]) -> None:
        self._text, self._held, self._at = text, "", 0
        self.line = 1

    def peek(self, size: int) -> str:
        if len(self._held) - self._at < size:
            held = self._held[self._at :]
            more = self._text.read(max(size - len(held), _CHUNK))
            if more:
                self._held, self._at = held + more, 0
        return self._held[self._at : self._at + size]

    def skip(self, size: int) -> None:
        self.line += self._held.count("\n", self._at, self._at + size)
        self._at += size

    def skip_between(self) -> bool:
        """Pass white space and commas. True if a line ended among them."""
        line = self.line
        while (gap := _BETWEEN.match(self.peek(_WINDOW))) and gap.end():
            self.skip(gap.end())
        return self.line > line

    def rest_of_line(self) -> Iterator[str]:
        while part := self.peek(_WINDOW):
            part, ended, _ = part.partition("\n")
            self.skip(len(part))
            yield part
            if ended:
                return

    def rest_of_block(self, depth: int) -> Iterator[str]:
        """Up to the bracket that closes the block. No string runs past its line."""
        quoted = False
        while part := self.peek(_WINDOW):
            end = len(part) - (len(part) > 1 and (len(part) - len(part.rstrip("\\"))) % 2)
            for mark in _STRUCTURE.finditer(part, 0, end):
                if mark[0] in '"\n':
                    quoted = mark[0] == '"' and not quoted
                elif not quoted and mark[0][0] != "\\":
                    depth += -1 if mark[0] in "]}" else len(mark[0])
                    if depth <= 0:
                        self.skip(mark.end())
                        yield part[: mark.end()]
                        return
            self.skip(end)
            yield part[:end]


def values_in(text: IO[str], kept: int) -> Iterator[Value]:
    """Of a record that cannot be parsed, the first `kept` characters are given."""
    cursor = _Cursor(text)
    item: int | None = None
    wrapped, size = False, _WINDOW
    while True:
        starts_line = cursor.skip_between()
        if not (ahead := cursor.peek(_WINDOW)):
            break
        if ahead.startswith(("//", "#", "```")):
            _first(cursor.rest_of_line(), 0)
        elif item is None and (opening := _ARRAY.match(ahead) or _WRAPPER.match(ahead)):
            cursor.skip(len(opening[0].rstrip()))
            item, wrapped = 0, ahead[0] == "{"
        elif item is not None and ahead[0] == "]":
            cursor.skip(1)
            item = None
            if wrapped:
                _first(cursor.rest_of_block(depth=1), 0)
        else:
            line, item = cursor.line, None if item is None else item + 1
            try:
                raw, value = _parse(cursor, size)
                size = max(_WINDOW, min(2 * len(raw), _CHUNK))
            except InvalidInputError as error:
                shares_line = item is not None and not starts_line and ahead[0] in "{["
                whole = shares_line or _OPENS_BLOCK.match(ahead)
                rest = cursor.rest_of_block(depth=0) if whole else cursor.rest_of_line()
                raw, value = _first(rest, kept), error
            yield Value(
                line, item, raw, InvalidInputError(NOT_DECODED) if UNDECODED in raw else value
            )
    if item is not None:
        cause = "the file ends before its list does, so it may be cut short"
        yield Value(cursor.line, None, "", InvalidInputError(cause))


def _first(parts: Iterator[str], most: int) -> str:
    """Use up the parts, and keep their beginning."""
    kept = ""
    for part in parts:
        if len(kept) < most:
            kept += part
    return kept[:most]


def _parse(cursor: _Cursor, size: int) -> tuple[str, object]:
    """The next record, from a window that grows until it holds the whole of it."""
    while True:
        window = cursor.peek(size)
        if window[0] not in "{[":
            raise InvalidInputError("not a JSON object")
        if size > MAX_RECORD_VALUES and sum(map(window.count, ",[{")) > MAX_RECORD_VALUES:
            raise InvalidInputError(f"the record holds more than {MAX_RECORD_VALUES} values")
        try:
            value, end = _DECODER.raw_decode(window)
        except json.JSONDecodeError as error:
            # The window may end inside a string, or a token such as -Infinity.
            cut = error.msg.startswith("Unterminated") or error.pos > len(window) - 12
            if not cut or len(window) < size:
                raise _not_json(error, cursor.line) from None
        except RecursionError:
            raise InvalidInputError("the record is nested too deeply") from None
        except ValueError:
            raise InvalidInputError("the record holds a number with too many digits") from None
        else:
            cursor.skip(end)
            return window[:end], value
        if size >= MAX_RECORD_CHARS:
            raise InvalidInputError(f"the record is longer than {MAX_RECORD_CHARS} characters")
        size = min(2 * size, MAX_RECORD_CHARS)


def _not_json(error: json.JSONDecodeError, line: int) -> InvalidInputError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 1]
    if before.endswith(",") and after in ("}", "]"):
        cause = "a comma before a closing bracket"
    elif after in ("", "\n") or (error.lineno > 1 and not _OPENS_BLOCK.match(error.doc)):
        return InvalidInputError("not valid JSON: the line ends before the record does")
    else:
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    place = f"line {line + error.lineno - 1}, " if error.lineno > 1 else ""
    return InvalidInputError(f"not valid JSON: {cause} at {place}column {error.colno}")
