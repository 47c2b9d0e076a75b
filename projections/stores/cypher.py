"""One database file of Kùzu, or of its successor Ladybug, which has the same API."""

import importlib
import importlib.util
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager, suppress
from functools import partial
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
    """Safe across threads. Reads run side by side, each on a connection of its own."""

    def __init__(self, path: Path, engine: str) -> None:
        self._path = path
        self._library = importlib.import_module(engine)
        self._db = self._library.Database(
            str(path.absolute()),
            buffer_pool_size=_POOL_BYTES,
            max_db_size=1 << 34,
            max_num_threads=1,
            checkpoint_threshold=4 << 20,
        )
        self._readers = 0
        self._changed = threading.Condition()

    @contextmanager
    def _connected(self) -> Generator[Any]:
        """A connection keeps every statement that it has prepared, and their data."""
        with closing(self._library.Connection(self._db)) as connection:
            if self._library.__name__ == "ladybug":
                # Its plan cache has been reported to run stale plans.
                _run(connection, "CALL enable_cached_prepared_statement='NONE'")
            yield connection

    @contextmanager
    def _reading(self) -> Generator[Any]:
        with self._changed:
            self._readers += 1
        try:
            with self._connected() as connection:
                yield connection
        finally:
            with self._changed:
                self._readers -= 1
                self._changed.notify_all()

    def run(self, cypher: str, **params: object) -> list[Any]:
        with self._reading() as connection:
            return _run(connection, cypher, **params)

    def arrow(self, cypher: str, **params: object) -> pa.Table:
        with self._reading() as connection, closing(connection.execute(cypher, params)) as result:
            return result.get_as_arrow(chunk_size=-1)

    @contextmanager
    def transaction(self) -> Generator[Callable[..., list[Any]]]:
        """Gives the function that runs statements in it."""
        # The engine aborts the whole process if it cannot write its log.
        require_room(self._path, _ROOM_BYTES)
        with self._changed, self._connected() as connection:
            # A commit may checkpoint, which fails while a read is under way.
            self._changed.wait_for(lambda: not self._readers)
            _run(connection, "BEGIN TRANSACTION")
            try:
                yield partial(_run, connection)
            except BaseException:
                # A statement that fails has rolled the transaction back already.
                with suppress(RuntimeError):
                    _run(connection, "ROLLBACK")
                raise
            _run(connection, "COMMIT")

    def close(self, discard: bool) -> None:
        if discard:
            with suppress(RuntimeError):
                self.run("CALL force_checkpoint_on_close=false")
        self._db.close()


def _run(connection: Any, cypher: str, **params: object) -> list[Any]:
    with closing(connection.execute(cypher, params)) as result:
        return result.get_all()
