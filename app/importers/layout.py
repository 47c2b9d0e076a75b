"""Recognise JSON, a table or a diary from a file's first lines."""

import re
from collections.abc import Sequence
from typing import IO, NamedTuple

from ...schemas.errors import InvalidInputError
from . import TABLE_FORMATS
from .decoding import NOT_DECODED, NOT_TEXT, UNDECODED
from .diary import entry_in, has_cells, has_speakers, is_title
from .table_rows import Header, header_in

_HEAD_CHARS = 1 << 18
_HEAD_LINES = 30
_JSON_LINE = re.compile(r"""[\s\[]*+\{\s*(?:["'}]|$)|\s*\[[\s\]]*$""")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NO_HEADER = "has no header that we know; name the columns, such as time,user_id,role,text"


class Layout(NamedTuple):
    kind: str
    title: Sequence[str] = ()
    """The lines above the header or the first entry."""
    header: Header | None = None


def layout_of(text: IO[str], given: str | None) -> Layout:
    """Whichever comes first decides: a JSON record, a header, or a dated entry."""
    head = text.read(_HEAD_CHARS).lstrip("\ufeff")
    if not head.strip() or given not in (None, "diary", *TABLE_FORMATS):
        return Layout("json")
    blank = head.count("\n", 0, len(head) - len(head.lstrip()))
    lines = head.split("\n")[: blank + _HEAD_LINES]
    entries = {at: entry[1] for at, line in enumerate(lines) if (entry := entry_in(line))}
    above = lines[: min(entries, default=0)]
    diary = Layout("diary", above if is_title(above) else ())
    if given == "diary":
        return diary
    braced = next((at for at, line in enumerate(lines) if _JSON_LINE.match(line)), len(lines))
    # A header comes before any record. One line that begins with a date may still be a title.
    worded = [at for at, words in entries.items() if words]
    header = header_in(lines[: None if given else min([braced, *worded[1:2]])])
    if header and (
        given or len(header.names) > 2 or min(entries, default=header.line) >= header.line
    ):
        return Layout("table", lines[: header.line - 1], header)
    if given:
        raise InvalidInputError(_NO_HEADER)
    if braced < min(entries, default=len(lines)):
        return Layout("json")
    if has_speakers(lines):
        raise InvalidInputError(
            "looks like a chat between several people; save it as a table with time, speaker and "
            "text columns, or pass --format diary if one person wrote it all"
        )
    if entries and not has_cells(lines):
        return diary
    if entries:
        raise InvalidInputError(f"{_NO_HEADER}; if it is a diary, pass --format diary")
    if len(_CONTROL.findall(head)) > len(head) / 100:
        raise InvalidInputError(NOT_TEXT)
    if UNDECODED in head:
        raise InvalidInputError(NOT_DECODED)
    raise InvalidInputError(
        "is not JSON, a table with a text or time column, or a diary whose lines begin with a "
        "date such as 2025-3-2; name the format with --format to see each line's fault"
    )
