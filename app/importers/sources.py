"""A path or a stream as the files inside it, each of which can be read more than once."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, cast

from ...schemas.errors import InvalidInputError

MAX_MEMBERS = 100_000
READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)

_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json", re.IGNORECASE)
_DATA = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".md")
_CHUNK = 1 << 20


def name_of(source: Path | IO[bytes]) -> str:
    return str(source) if isinstance(source, Path) else "stdin"


def files_in(source: Path | IO[bytes], most: int) -> Generator[tuple[str, IO[bytes]]]:
    """Each file's name and seekable content. No more than `most` bytes are unpacked."""
    name = name_of(source)
    if isinstance(source, Path) and source.is_dir():
        paths = sorted(path for path in source.iterdir() if _CONVERSATIONS.fullmatch(path.name))
        if not paths:
            raise InvalidInputError("is a folder with no conversations.json; name its files")
        for path in paths:
            yield from files_in(path, most)
        return
    with ExitStack() as stack:
        file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
        if not file.seekable() or file.tell():
            # The encoding and the order of dates are settled by the whole input.
            copy = stack.enter_context(TemporaryFile())
            for chunk in _chunks(file, most):
                copy.write(chunk)
            file = copy
        file.seek(0)
        magic = file.read(4)
        file.seek(0)
        if magic in (b"PK\x03\x04", b"PK\x05\x06"):
            yield from _members(name, file, most)
        elif magic.startswith(b"\x1f\x8b"):
            unpacked = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb")))
            for _ in _chunks(unpacked, most):
                pass
            yield name, unpacked
        else:
            yield name, file


def _chunks(file: IO[bytes], most: int) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK):
        if (size := size + len(chunk)) > most:
            raise _too_large(most)
        yield chunk


def _too_large(most: int) -> InvalidInputError:
    return InvalidInputError(f"unpacks to more than {most} bytes; raise limits.archive_bytes")


def _members(name: str, file: IO[bytes], most: int) -> Iterator[tuple[str, IO[bytes]]]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError):
        raise InvalidInputError("is a damaged or incomplete ZIP; download it again") from None
    with archive:
        members = _wanted(archive)
        # zipfile stops at a member's declared size, so a false one gains nothing.
        if sum(member.file_size for member in members) > most:
            raise _too_large(most)
        for member in members:
            if member.flag_bits & 0x41:
                raise InvalidInputError("is an encrypted ZIP; unpack it first")
            # zipfile puts no bound on one read of the other methods.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InvalidInputError("is not compressed with Deflate; unpack it first")
        for member in members:
            try:
                content = archive.open(member)
            except (ValueError, OverflowError):
                raise InvalidInputError("is a damaged ZIP; download it again") from None
            with content:
                yield f"{name}/{member.filename}", content


def _wanted(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """An export's conversations and nothing else of it: its other files hold account details."""
    if len(archive.infolist()) > MAX_MEMBERS:
        raise InvalidInputError(f"holds more than {MAX_MEMBERS} files; unpack it first")
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InvalidInputError("is an office document; save it as CSV or plain text")
    paths = {
        member: PurePosixPath(member.filename)
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
    }
    data = [m for m, path in paths.items() if path.suffix.lower() in _DATA and path.name[0] != "."]
    if not data:
        raise InvalidInputError(f"holds no file that ends in {', '.join(_DATA)}")
    return [member for member in data if _CONVERSATIONS.fullmatch(paths[member].name)] or data
