"""A path or a stream as the files inside it, each of which can be read more than once."""

import gzip
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, cast

from ...schemas.errors import InvalidInputError
from .archives import CONVERSATIONS, CONVERSATIONS_ZIP, PORTAL_FOLDER, files_in_zip, too_large

READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)

_CHUNK = 1 << 20


def name_of(source: Path | IO[bytes]) -> str:
    return str(source) if isinstance(source, Path) else "stdin"


def files_in(source: Path | IO[bytes], most: int) -> Generator[tuple[str, IO[bytes]]]:
    """Each file's name and seekable content. No more than `most` bytes are unpacked."""
    name = name_of(source)
    if isinstance(source, Path) and source.is_dir():
        paths = sorted(path for path in source.iterdir() if CONVERSATIONS.fullmatch(path.name))
        zips = [*source.iterdir(), *source.glob(f"{PORTAL_FOLDER}/*")]
        paths = paths or sorted(path for path in zips if CONVERSATIONS_ZIP.fullmatch(path.name))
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
            yield from files_in_zip(name, file, most)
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
            raise too_large(most)
        yield chunk
