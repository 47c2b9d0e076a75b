"""File handling that a crash cannot leave half done, and what a store's failure means."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ..schemas.errors import MemweirError, UnavailableError

# The libraries raise their own classes, but all pass on the system's wording.
_NOT_DAMAGE = (
    "no space left",
    "not enough space",
    "quota exceeded",
    "file too large",
    "read-only file system",
    "permission denied",
    "access is denied",
    "operation not permitted",
    "too many open files",
    "cannot write to file",
    "set lock",
    "out of memory",
    "allocate memory",
    "interpreter shutdown",
)


class DamagedError(UnavailableError):
    """A store's files are missing or cannot be read. The log can rebuild them."""


@contextmanager
def explained(folder: Path, *, damage: bool = False) -> Generator[None]:
    """Turn a failure into ours. With `damage`, one that the machine did not cause is the files'."""
    try:
        yield
    except MemweirError:
        raise
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:300].rstrip(".")
        # A garbled length in a graph file shows as a failed allocation.
        starved = isinstance(error, MemoryError | ImportError) and "bad_alloc" not in cause
        if damage and not starved and not any(sign in str(error).lower() for sign in _NOT_DAMAGE):
            raise DamagedError(
                f"{folder} is missing or damaged ({cause}). `memweir replay` rebuilds it."
            ) from error
        raise UnavailableError(
            f"Cannot use {folder}: {cause}. Check free space, memory and permissions, then retry; "
            "the log has lost nothing."
        ) from error


def write_whole(path: Path, text: str) -> None:
    """Replace a small file, so that a reader finds the old text or the new."""
    draft = path.with_name(f"{path.name}.new")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def require_room(path: Path, size: int) -> None:
    """Raise OSError unless the file could grow by this many bytes."""
    if shutil.disk_usage(path.parent).free < size:
        raise OSError(errno.ENOSPC, f"No space left for {size >> 20} MB more")
    if sys.platform == "linux":
        # Only trying shows a quota, or a limit on the size of a file.
        with tempfile.TemporaryFile(dir=path.parent) as trial:
            os.posix_fallocate(trial.fileno(), path.stat().st_size, size)


def keep_private(path: Path) -> None:
    """Let only its owner read a file, or a folder of files."""
    for one in (path, *path.glob("*")):
        one.chmod(0o700 if one.is_dir() else 0o600)
