"""One database file of Kùzu, or of its successor Ladybug, which has the same API."""

import importlib
import importlib.util
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...schemas.errors import UnavailableError
from ..files import require_room

_ENGINES = "kuzu", "ladybug"
_ON_WINDOWS = sys.platform == "win32"
_POOL_BYTES = 96 << 20
_ROOM_BYTES = 32 << 20


def engine_for(setting: str, directory: Path) -> str:
    """The installed engine that a setting stands for. The two cannot share a process."""
    wanted = _ENGINES if setting == "auto" else (setting,)
    # On Windows, Kùzu opens a file by its name in the ANSI code page, but is given it in UTF-8.
    if _ON_WINDOWS and not str(directory.absolute()).isascii():
        if setting == "kuzu" or sys.modules.get("kuzu"):
            raise UnavailableError(
                f"On Windows, Kùzu opens only ASCII paths, and not {directory}. Move the data "
                'directory, or set graph.engine to "ladybug" for every client in this process.'
            )
        wanted = ("ladybug",)
    loaded = next((name for name in _ENGINES if sys.modules.get(name)), None)
    if loaded and loaded not in wanted:
        raise UnavailableError(
            f"This process has loaded {loaded}, so it cannot use {setting}. "
            "Give every client in a process the same graph.engine."
        )
    if found := loaded or next(filter(importlib.util.find_spec, wanted), None):
        return found
    raise UnavailableError(f"The graph engine is not installed. Run: pip install {wanted[-1]}")


class Database:
    def __init__(self, path: Path, engine: str) -> None:
        self._path = path
        self._library = importlib.import_module(engine)
        self._db = self._library.Database(
            str(path.absolute()),
            buffer_pool_size=_POOL_BYTES,
            max_db_size=1 << 37,
            max_num_threads=1,
            checkpoint_threshold=4 << 20,
        )
        self._connection = self._connect()

    def _connect(self) -> Any:
        connection = self._library.Connection(self._db)
        if self._library.__name__ == "ladybug":
            # Its plan cache has been reported to run stale plans.
            connection.execute("CALL enable_cached_prepared_statement='NONE'").close()
        return connection

    def run(self, cypher: str, **params: object) -> list[Any]:
        result = self._connection.execute(cypher, params)
        try:
            return result.get_all()
        finally:
            result.close()

    def arrow(self, cypher: str) -> pa.Table:
        result = self._connection.execute(cypher)
        try:
            return result.get_as_arrow(chunk_size=-1)
        finally:
            result.close()

    @contextmanager
    def transaction(self) -> Generator[None]:
        # The engine aborts the whole process if it cannot write its log.
        require_room(self._path, _ROOM_BYTES)
        self.run("BEGIN TRANSACTION")
        try:
            yield
        except BaseException:
            # A statement that fails has rolled the transaction back already.
            with suppress(RuntimeError):
                self.run("ROLLBACK")
            raise
        self.run("COMMIT")
        # A connection keeps every statement that it has prepared, and their data.
        self._connection.close()
        self._connection = self._connect()

    def close(self) -> None:
        self._connection.close()
        self._db.close()
