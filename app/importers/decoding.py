"""Bytes as text, whichever way the file was saved."""

import codecs
import io
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import IO

import chardet

from ...schemas.errors import InvalidInputError

UNDECODED = "\udcff"
"""Stands for bytes that are not text in the file's encoding, so only their line is refused."""
NOT_DECODED = "holds bytes that are not valid text; name the file's encoding with --encoding"
NOT_TEXT = "is not a text file; save it as JSON, CSV or plain text"

_ERRORS = "memweir.undecoded"
codecs.register_error(_ERRORS, lambda error: (UNDECODED, getattr(error, "end", 0)))

_SAMPLE = 1 << 16
_LEAST_CONFIDENCE = 0.012
"""Damaged Chinese UTF-8 scores under this, and a short sentence in a Windows code page over."""
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


def encoding_of(file: IO[bytes]) -> str:
    found = chardet.detect(
        _sample_of(file),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=_SAMPLE // 8,
        prefer_superset=False,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise InvalidInputError(f"{NOT_TEXT}, or name its encoding with --encoding")
    if found["confidence"] < _LEAST_CONFIDENCE:
        raise InvalidInputError(
            "is not a text file, has an encoding that cannot be told, or is UTF-8 with damaged "
            "bytes; name it with --encoding, such as --encoding utf-8, which refuses only the "
            "damaged lines"
        )
    return found["encoding"]


def _sample_of(file: IO[bytes]) -> bytes:
    """The bytes from where plain ASCII ends, however late that is, or else from the start."""
    file.seek(0)
    while chunk := file.read(_SAMPLE):
        if not chunk.isascii() and (found := _BEYOND_ASCII.search(chunk)):
            # A multiple of four never splits a unit of UTF-16 or UTF-32.
            return chunk[max(0, found.start() // 4 * 4 - 8) :] + file.read(_SAMPLE)
    file.seek(0)
    return file.read(_SAMPLE)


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
