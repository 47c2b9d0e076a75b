"""Each worker on a data directory locks a numbered folder for its local copies."""

import itertools
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout


class Slot(NamedTuple):
    folder: Path
    lock: FileLock

    def touch(self) -> None:
        self.folder.touch()


class Slots:
    """A restarted worker takes the first free slot, with whatever copies were left in it."""

    def __init__(self, directory: Path) -> None:
        self._root = directory / "workers"

    def _try(self, name: str) -> Slot | None:
        lock = FileLock(self._root / f"{name}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return Slot(self._root / name, lock)

    def take(self) -> Slot:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        slot = next(filter(None, map(self._try, map(str, itertools.count()))))
        slot.folder.mkdir(exist_ok=True)
        return slot

    def clear_unused(self, seconds: float) -> None:
        """Delete the copies of workers gone for this long. No erasure would ever reach them."""
        for folder in self._root.glob("*/"):
            with suppress(FileNotFoundError):
                if time.time() - folder.stat().st_mtime >= seconds:
                    self._clear(folder.name)

    def _clear(self, name: str) -> None:
        if slot := self._try(name):
            try:
                shutil.rmtree(slot.folder)
            finally:
                slot.lock.release()
