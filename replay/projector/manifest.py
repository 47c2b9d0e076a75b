"""What a set of the stores was built from, and how it was left."""

import json
from pathlib import Path

from ...projections.files import DamagedError, explained, write_whole
from ...schemas.base import Model
from ...schemas.ids import derive

LAYOUT = 6
"""Raise this when the same records would give other rows or files. Stores are then rebuilt."""

_NAME = "manifest.json"


class Manifest(Model):
    layout: int
    log: str
    engine: str
    commanded: str | None = None
    """The encoder that a `reembed` command named."""
    logged: str | None = None
    """Without such a command, the encoder of the first vector on the log."""
    seals: dict[str, str] = {}
    """Each store's fingerprint as it was closed. While that holds, it need not be checked."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        with explained(folder, damage=True):
            fields = json.loads((folder / _NAME).read_bytes())
            if fields["layout"] != LAYOUT:
                raise DamagedError("The stores were built by another release.")
            return cls.model_validate(fields)

    def write(self, folder: Path) -> None:
        with explained(folder):
            write_whole(folder / _NAME, self.model_dump_json())

    def require(self, log: str, engine: str) -> None:
        if self.log != log:
            raise DamagedError("The stores were built from another log.")
        if self.engine != engine:
            raise DamagedError(f"The graph was built with {self.engine}, and {engine} is in use.")


def fingerprint(folder: Path) -> str:
    """Changes when a file under the folder does."""
    stats = ((path, path.stat()) for path in sorted(folder.rglob("*")) if path.is_file())
    return derive(*((path.name, stat.st_size, stat.st_mtime_ns) for path, stat in stats))
