"""Bytes as text, whichever way the file was saved."""

import codecs
import io
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import IO

from ...schemas.errors import InvalidInputError

UNDECODED = "\udcff"
"""Stands for bytes that are not text in the file's encoding, so only their line is refused."""
NOT_DECODED = "holds bytes that are not valid text; name the file's encoding with --encoding"

_ERRORS = "memweir.undecoded"
codecs.register_error(_ERRORS, lambda error: (UNDECODED, getattr(error, "end", 0)))

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SAMPLE = 1 << 16
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")
_WESTERN = re.compile("[À-ÏÑ-ÖØ-Üß-ïñ-öø-üŒœŠšŽž€£¥°±²³µ·×½¼¾©®™§ªº«»¡¿‘’“”„–—…•\xa0]{1,3}")
_NOT_ASCII = re.compile("[^\x00-\x7f]+")


def encoding_of(file: IO[bytes]) -> str:
    """UTF-8, unless the bytes plainly say otherwise."""
    file.seek(0)
    chunk = file.read(_SAMPLE)
    for mark, encoding in _MARKS.items():
        if chunk.startswith(mark):
            return encoding
    even, odd = chunk[0::2].count(0), chunk[1::2].count(0)
    if max(even, odd) > max(len(chunk) // 50, 4 * min(even, odd), 3):
        return "utf-16-be" if even > odd else "utf-16-le"
    # The first byte beyond ASCII may come late.
    sample = b""
    while chunk and len(sample) < _SAMPLE:
        chunk += file.readline(_SAMPLE)
        if not chunk.isascii():
            sample += b"\n".join(_BEYOND_ASCII.findall(chunk)) + b"\n"
        chunk = file.read(_SAMPLE)
    return _eight_bit(sample)


def _eight_bit(sample: bytes) -> str:
    wide = "".join(_NOT_ASCII.findall(sample.decode("utf-8", _ERRORS)))
    if wide.count(UNDECODED) * 3 <= len(wide):
        return "utf-8"
    chinese = "".join(_NOT_ASCII.findall(sample.decode("gb18030", _ERRORS)))
    # GB2312's punctuation and its first level, the characters in everyday use.
    common = sum(b"\xa1" <= char.encode("gb2312", "ignore") < b"\xd8" for char in chinese)
    if common >= 0.7 * len(chinese):
        return "gb18030"
    runs = _NOT_ASCII.findall(sample.decode("cp1252", _ERRORS))
    never_utf8 = not wide.strip(UNDECODED)
    return "cp1252" if never_utf8 and all(map(_WESTERN.fullmatch, runs)) else "utf-8"


@contextmanager
def decoded(file: IO[bytes], encoding: str) -> Generator[IO[str]]:
    """The file from its start, with every kind of line end as a line feed."""
    file.seek(0)
    try:
        text = io.TextIOWrapper(file, encoding, _ERRORS)  # pyright: ignore[reportArgumentType]
    except LookupError:
        raise InvalidInputError(f"--encoding {encoding} is not a known encoding") from None
    try:
        yield text
    except UnicodeError:
        raise InvalidInputError(f"is not {encoding} text; check --encoding") from None
    finally:
        text.detach()


def lines_in(text: IO[str], most: int) -> Iterator[tuple[int, str]]:
    """Numbered lines. One of more than `most` characters is cut just past that length."""
    number = 0
    while line := text.readline(most + 1):
        number += 1
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(_SAMPLE)
        # Files joined end to end have a byte-order mark at each join.
        yield number, line if len(line) > most else line.lstrip("\ufeff")


def too_long(most: int) -> InvalidInputError:
    return InvalidInputError(f"the record is larger than limits.event_bytes, which is {most}")
