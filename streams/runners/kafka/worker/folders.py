"""Each worker on a data directory locks a numbered folder for its local replicas."""

import itertools
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout


class WorkerFolder(NamedTuple):
    path: Path
    lock: FileLock

    def touch(self) -> None:
        self.path.touch()


class WorkerFolders:
    """A restarted worker takes the first free folder, with whatever replicas were left in it."""

    def __init__(self, directory: Path) -> None:
        self._root = directory / "workers"

    def _try(self, name: str) -> WorkerFolder | None:
        lock = FileLock(self._root / f"{name}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return WorkerFolder(self._root / name, lock)

    def take(self) -> WorkerFolder:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = next(filter(None, map(self._try, map(str, itertools.count()))))
        folder.path.mkdir(exist_ok=True)
        return folder

    def clear_unused(self, seconds: float) -> None:
        """Delete the replicas of workers gone for this long. No erasure would ever reach them."""
        for folder in self._root.glob("*/"):
            with suppress(FileNotFoundError):
                if time.time() - folder.stat().st_mtime >= seconds:
                    self._clear(folder.name)

    def _clear(self, name: str) -> None:
        if folder := self._try(name):
            try:
                shutil.rmtree(folder.path)
            finally:
                folder.lock.release()
