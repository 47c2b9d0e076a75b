"""Attach a DuckDB file whatever characters its path holds.

DuckDB takes a `?` for the start of a URL's query, and so looks for the write-ahead log in a folder
that does not exist. It resolves links first, so such a file is given to it under another scheme.
"""

import io
import os
import threading
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import duckdb
from fsspec.implementations.local import LocalFileSystem

_SCHEME = "memweir"
_PREFIX = f"{_SCHEME}://"


class _File(io.FileIO):
    def flush(self) -> None:
        """DuckDB calls this where it would sync a file of its own."""
        if self.writable():
            os.fsync(self.fileno())


class _DatabaseFile(_File):
    """DuckDB seeks and then reads from several threads, so each has a position of its own."""

    def __init__(self, path: str, mode: str) -> None:
        super().__init__(path, mode)
        self._thread = threading.local()

    def tell(self) -> int:
        return getattr(self._thread, "position", 0)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        starts = 0, self.tell(), os.fstat(self.fileno()).st_size
        self._thread.position = starts[whence] + offset
        return self.tell()

    def read(self, size: Any = -1, /) -> bytes:
        data = os.pread(self.fileno(), size, self.tell())
        self._thread.position = self.tell() + len(data)
        return data

    def write(self, data: Any, /) -> int:
        left = memoryview(data)
        while left:
            written = os.pwrite(self.fileno(), left, self.tell())
            self._thread.position, left = self.tell() + written, left[written:]
        return len(data)


class _EscapedFiles(LocalFileSystem):
    """Local files, named by their percent-encoded paths."""

    protocol = _SCHEME

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return unquote(path.removeprefix(_PREFIX)) if path.startswith(_PREFIX) else path

    def _open(self, path: str, mode: str = "rb", *_: Any, **__: Any) -> Any:
        # DuckDB means "create if missing" by "rb+", and "append to the log" by "wb".
        if mode == "rb+":
            Path(path).touch()
            return _DatabaseFile(path, mode)
        return _File(path, "ab" if mode == "wb" else mode)

    def touch(self, path: str, *_: Any, **__: Any) -> None:
        """DuckDB calls this to trim a file, with no length. Obeying would empty the file."""


def attach(db: duckdb.DuckDBPyConnection, path: Path, name: str, options: str) -> None:
    location = str(path.resolve())
    if "?" not in location or os.name != "posix":
        escaped = location.replace("'", "''")
        db.execute(f"ATTACH '{escaped}' AS {name} ({options})")
        return
    if not db.filesystem_is_registered(_SCHEME):
        db.register_filesystem(_EscapedFiles())
    db.execute(f"ATTACH '{_PREFIX}{quote(location, safe='')}' AS {name} ({options})")
    # The torn end of a log cannot be trimmed, so nothing may be appended to an old one.
    db.execute(f"CHECKPOINT {name}")
