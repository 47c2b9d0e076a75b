"""The DuckDB store: events, claims, and every state that each memory has had."""

from collections.abc import Collection, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ...schemas.event import CLOCK_SLACK
from ..contract import ClaimKey, Positions, Tally
from ..files import keep_only
from ..packing import Packed, to_arrow
from ..rows import Rows
from . import table_layout
from .duckdb_files import attach

CONFIG: dict[str, Any] = {
    "threads": 1,
    "memory_limit": "96MB",
    "allocator_flush_threshold": "16MB",
    "allocator_bulk_deallocation_flush_threshold": "16MB",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
ROOMY_LIMIT = "2GB"
"""For work on whole tables. DuckDB parses JSON 2,048 rows at a time, and cannot spill that."""
# A row group is rewritten at each checkpoint until it is full, so small ones keep writes cheap.
_FILE_OPTIONS = "ROW_GROUP_SIZE 16384, STORAGE_VERSION 'latest'"
_SESSION = "SET TimeZone = 'UTC'; SET enable_progress_bar = false"

_EVENTS_TO_RECALL = f"""owner = $owner AND (readings IS NULL OR off IN (
    SELECT unnest([max(off), arg_max(off, (time, off))])
    FROM (SELECT off, time, recorded_at, unnest(readings) AS name FROM events WHERE owner = $owner)
    GROUP BY name, epoch(time) - epoch(recorded_at) > {CLOCK_SLACK.total_seconds()}))"""

_CLAIMS_EVER_SHARED = """
    WITH shared AS (
        SELECT DISTINCT owner, memory_id FROM states WHERE tier = 'shared' AND status = 'active')
    SELECT owner, claim_id FROM states SEMI JOIN shared USING (owner, memory_id)
    UNION SELECT owner, claim_id FROM supports SEMI JOIN shared USING (owner, memory_id)"""

_WANTED = "(owner, claim_id) IN (SELECT owner, claim_id FROM wanted)"
_WANTED_EVENTS = f"(SELECT owner, event_id FROM claims WHERE {_WANTED})"


def quoted(path: Path) -> str:
    """A path as an SQL literal, for the statements that take no parameter."""
    return "'" + str(path.absolute()).replace("'", "''") + "'"


class TableStore:
    def __init__(self, folder: Path, create: bool) -> None:
        self._path = folder / "tables.duckdb"
        if not create:
            self._path.stat()
        self._connect()
        if create:
            with self._transaction():
                for table in table_layout.TABLES:
                    self.db.from_arrow(to_arrow(table, [])).create(table)
                self.db.execute("CREATE TABLE positions (part INTEGER, off BIGINT)")

    def _connect(self) -> None:
        spill = str(self._path.with_name("spill").absolute())
        self.db = duckdb.connect(config={**CONFIG, "temp_directory": spill})
        self.db.execute(_SESSION)
        attach(self.db, self._path, "store", _FILE_OPTIONS)
        self.db.execute("USE store")

    @contextmanager
    def _transaction(self) -> Generator[None]:
        self.db.begin()
        try:
            yield
        except BaseException:
            self.db.rollback()
            raise
        self.db.commit()

    @contextmanager
    def lent(self, name: str, table: pa.Table | pa.RecordBatchReader) -> Generator[None]:
        """Let the statements inside read Arrow data by name."""
        self.db.register(name, table)
        try:
            yield
        finally:
            self.db.unregister(name)

    @contextmanager
    def roomy(self) -> Generator[None]:
        """Lift the memory limit for a while. At rest it is low, because the cache grows to it."""
        self.db.execute(f"SET memory_limit = '{ROOMY_LIMIT}'")
        try:
            yield
        finally:
            with suppress(duckdb.Error):  # It may be closed, or hold more than it can let go of.
                self.db.execute(f"SET memory_limit = '{CONFIG['memory_limit']}'")

    def fetch(self, sql: str, **params: object) -> list[Any]:
        with suppress(duckdb.OutOfMemoryException):
            return self.db.execute(sql, params).fetchall()
        with self.roomy():
            return self.db.execute(sql, params).fetchall()

    def positions(self) -> Positions:
        return dict(self.fetch("SELECT part, off FROM positions"))

    def write(self, packed: Packed, positions: Positions) -> None:
        with self.roomy(), self._transaction():
            for table in table_layout.TABLES:
                if share := packed.get(table):
                    self.db.from_arrow(to_arrow(table, share)).insert_into(table)
            self.db.execute("DELETE FROM positions")
            self.fetch(
                "INSERT INTO positions SELECT unnest($parts), unnest($offsets)",
                parts=list(positions),
                offsets=list(positions.values()),
            )

    def tidy(self) -> None:
        """DuckDB checkpoints by itself."""

    def _load(self, filters: Mapping[str, str], **params: object) -> Rows:
        rows = Rows()
        for table, where in filters.items():
            columns, make = table_layout.READERS[table]
            sql = f"SELECT {columns} FROM {table} WHERE {where} ORDER BY off, owner, seq"
            setattr(rows, table, [make(*row) for row in self.fetch(sql, **params)])
        return rows

    def load(self, owner: str) -> Rows:
        filters = dict.fromkeys(table_layout.READERS, "owner = $owner")
        return self._load(filters | {"events": _EVENTS_TO_RECALL}, owner=owner)

    def shared_claims(self, tenant_id: str) -> list[ClaimKey]:
        """The claims behind a tenant's memories that have ever been active in the shared tier."""
        return self.fetch(
            f"""SELECT * FROM ({_CLAIMS_EVER_SHARED})
            WHERE owner IN (SELECT owner FROM events WHERE tenant_id = $tenant)""",
            tenant=tenant_id,
        )

    def load_claims(self, claims: Collection[ClaimKey]) -> Rows:
        owners, ids = ([key[side] for key in claims] for side in (0, 1))
        schema = pa.schema({"owner": pa.string(), "claim_id": pa.string()})
        filters = dict.fromkeys(("claims", "states", "supports"), _WANTED) | {
            "events": f"(owner, event_id) IN {_WANTED_EVENTS}",
            "ends": f"what = 'event' AND (owner, id) IN {_WANTED_EVENTS}",
        }
        with self.lent("wanted", pa.table([owners, ids], schema=schema)):
            return self._load(filters)

    def offsets(self, owner: str) -> set[int]:
        selects = (f"SELECT off FROM {table} WHERE owner = $owner" for table in table_layout.TABLES)
        return {offset for (offset,) in self.fetch(" UNION ".join(selects), owner=owner)}

    def delete(self, owner: str, offsets: Collection[int]) -> None:
        gone = pa.table({"off": pa.array(list(offsets), pa.int64())})
        with self.roomy(), self.lent("gone", gone), self._transaction():
            for table in table_layout.TABLES:
                sql = f"DELETE FROM {table} WHERE owner = $owner AND off IN (FROM gone)"
                self.fetch(sql, owner=owner)

    def scrub(self) -> None:
        """Deleted rows stay in their blocks, so the rest move to a fresh file."""
        fresh = self._path.with_name("fresh.duckdb")
        for leftover in self._path.parent.glob(f"{fresh.name}*"):
            leftover.unlink()
        with self.roomy():
            self.db.execute("CHECKPOINT store")
            attach(self.db, fresh, "fresh", _FILE_OPTIONS)
            self.db.execute("COPY FROM DATABASE store TO fresh; CHECKPOINT fresh")
            self.db.close()
        fresh.replace(self._path)
        keep_only(self._path)
        self._connect()

    def tally(self, exact: bool) -> Iterator[Tally]:
        # A query runs on its caller's thread, without the interpreter.
        with self.roomy(), ExitStack() as cursors, ThreadPoolExecutor(2) as pool:
            running = {
                table: pool.submit(
                    cursors.enter_context(self.db.cursor()).execute,
                    f"{_SESSION}; USE store; {table_layout.checksums(table, exact)}",
                )
                for table in table_layout.TABLES
            }
            for table, result in running.items():
                while page := result.result().fetchmany(1000):
                    yield from (Tally(table, *row) for row in page)

    def close(self, doomed: bool = False) -> None:
        if doomed:
            with suppress(duckdb.Error):
                self.db.execute("PRAGMA disable_checkpoint_on_shutdown")
        with suppress(duckdb.ConnectionException), self.roomy():  # Closing writes a checkpoint.
            self.db.close()
