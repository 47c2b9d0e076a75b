"""Run a directory's owner in a new interpreter, for a forked child that cannot be the owner.

SQLite, DuckDB, LanceDB and Kùzu keep locks, open files and threads for the whole process. A fork
copies their records of those but not the things themselves, so the child must not use them.
"""

import os
import pickle
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from ...schemas.errors import MemweirError, UnavailableError, error_named
from ...schemas.settings import Settings
from .owner import own, take_lock

_READY, _TAKEN = "ready", "taken"


class OwnerProcess:
    """Runs until it is closed, or until the process that started it is gone."""

    def __init__(self) -> None:
        # A frozen program or an embedding server gives its own path as `sys.executable`.
        is_python = Path(sys.executable or "").name.lower().startswith(("python", "pypy"))
        if getattr(sys, "frozen", False) or not is_python:
            raise _cannot_start(f"{sys.executable!r} is not a Python interpreter")
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                start_new_session=True,  # Ctrl-C is for the program, which then closes us.
            )
        except OSError as error:
            raise _cannot_start(str(error)) from error

    def open(self, directory: Path, settings: Settings) -> bool:
        """Have it own the directory. False if another client took the lock first."""
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps((directory, settings)))
        answer, _, detail = self._process.stdout.readline().decode().strip().partition(" ")
        if not answer:
            raise _cannot_start(f"it exited with status {self._process.wait()}")
        if answer not in (_READY, _TAKEN):
            raise error_named(answer)(detail)
        return answer == _READY

    def close(self) -> None:
        # Closing the pipe alone would not do: a later fork holds a copy of it.
        self._process.communicate(b"\n")


def start_owner_process(directory: Path, settings: Settings) -> OwnerProcess | None:
    """None if another client owns the directory."""
    if (lock := take_lock(directory)) is None:
        return None
    lock.release()
    process, opened = OwnerProcess(), False
    try:
        opened = process.open(directory, settings)
    finally:
        if not opened:
            process.close()
    return process if opened else None


def _cannot_start(cause: str) -> UnavailableError:
    return UnavailableError(
        f"This process was forked after memweir was opened, so the stores need a new process, "
        f"which did not start: {cause}. Open memweir after the fork, not before it."
    )


def _main() -> None:
    directory, settings = pickle.load(sys.stdin.buffer)
    try:
        owner = own(directory, settings)
    except MemweirError as error:
        return _answer(f"{type(error).__name__} {error}")
    if owner is None:
        return _answer(_TAKEN)
    with closing(owner):
        _answer(_READY)
        sys.stdin.buffer.read(1)
    return None


def _answer(line: str) -> None:
    os.write(sys.stdout.fileno(), line.replace("\n", " ").encode(errors="replace") + b"\n")


if __name__ == "__main__":
    _main()
