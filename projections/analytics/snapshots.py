"""Copies of the analysts' tables: one kept for `sql`, and those written for users to keep."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from ...schemas.errors import InvalidInputError, UnavailableError
from ..files import explained, keep_private
from ..stores.tables import CONFIG, quoted
from . import sandbox
from .views import TABLES

_DATABASE_SUFFIXES = ".duckdb", ".db"


class Snapshots:
    """`write` makes a new DuckDB file of the tables, and `stamp` changes whenever they do.

    The copy for a tenant holds no other's rows, so no query can reach them.
    """

    def __init__(
        self, folder: Path, write: Callable[[Path, str | None], None], stamp: Callable[[], Hashable]
    ) -> None:
        self._folder, self._write, self._stamp = folder, write, stamp
        self._path = folder / "memweir.duckdb"
        self._taken: Hashable = None
        self._lock = threading.RLock()

    def _refresh(self, tenant_id: str | None) -> None:
        # Stamped first, so that a change during the copy makes it stale.
        stamp = self._stamp(), tenant_id
        if stamp != self._taken or not self._path.exists():
            self.discard()
            self._folder.mkdir()
            self._write(self._path, tenant_id)
            self._taken = stamp

    def query(
        self, sql: str, params: sandbox.Params, zone: str, tenant_id: str | None
    ) -> list[dict[str, Any]]:
        with self._lock, explained(self._folder):
            self._refresh(tenant_id)
            return sandbox.query(self._path, sql, params, zone)

    def save(self, path: Path, tenant_id: str | None) -> None:
        """Write a DuckDB file or a folder of Parquet files, which appears whole or not at all."""
        database = path.suffix.lower() in _DATABASE_SUFFIXES
        with self._lock, explained(path):
            vacant = not database and path.is_dir() and not any(path.iterdir())
            if (path.exists() or path.is_symlink()) and not vacant:
                raise InvalidInputError(f"{path} exists already. Remove it, or name a new path.")
            if not path.parent.is_dir():
                raise InvalidInputError(f"There is no folder {path.parent}. Create it first.")
            self._refresh(tenant_id)
            path = path.resolve()
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".memweir-") as scratch:
                draft = Path(scratch, "snapshot")
                if database:
                    shutil.copyfile(self._path, draft)
                else:
                    self._write_parquet(draft)
                keep_private(draft)
                if vacant:
                    path.rmdir()
                draft.rename(path)

    def _write_parquet(self, folder: Path) -> None:
        folder.mkdir()
        with duckdb.connect(self._path, read_only=True, config=CONFIG) as db:
            for table in TABLES:
                target = quoted(folder / f"{table}.parquet")
                db.execute(f"COPY {table} TO {target} (COMPRESSION zstd, ROW_GROUP_SIZE 16384)")

    def discard(self) -> None:
        with self._lock, explained(self._folder):
            self._taken = None
            if self._folder.exists():
                shutil.rmtree(self._folder)

    def expire(self) -> None:
        """Discard the copy as soon as no query is using it, without waiting for that."""
        if self._folder.exists():
            threading.Thread(target=self._discard_quietly, daemon=True).start()

    def _discard_quietly(self) -> None:
        with suppress(UnavailableError):
            self.discard()
