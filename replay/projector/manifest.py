"""What a set of the stores was built from, and how it was left."""

from pathlib import Path

from ...projections.files import DamagedError, explained, write_whole
from ...schemas.base import Model
from ...schemas.ids import derive

LAYOUT = 2
"""Raise this when the same records would give other rows or files. Stores are then rebuilt."""

_NAME = "manifest.json"


class Seal(Model):
    """A store as it was closed. While its files are the same, it need not be opened to be known."""

    files: str
    positions: dict[int, int]


class Manifest(Model):
    layout: int
    log: str
    engine: str
    commanded: str | None = None
    """The encoder that a `reembed` command named."""
    logged: str | None = None
    """Without such a command, the encoder of the first vector on the log."""
    seals: dict[str, Seal] = {}

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        with explained(folder, damage=True):
            return cls.model_validate_json((folder / _NAME).read_bytes())

    def write(self, folder: Path) -> None:
        with explained(folder):
            write_whole(folder / _NAME, self.model_dump_json())

    def require(self, log: str, engine: str) -> None:
        if self.log != log:
            raise DamagedError("The stores were built from another log.")
        if self.engine != engine:
            raise DamagedError(f"The graph was built with {self.engine}, and {engine} is in use.")
        if self.layout != LAYOUT:
            raise DamagedError("The stores were built by another release.")


def fingerprint(folder: Path) -> str:
    """Changes when a file under the folder does."""
    stats = ((path, path.stat()) for path in sorted(folder.rglob("*")) if path.is_file())
    return derive(*((path.name, stat.st_size, stat.st_mtime_ns) for path, stat in stats))
