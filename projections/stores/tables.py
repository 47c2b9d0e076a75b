"""The DuckDB store: events, claims, and every state that each memory has had."""

import json
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ...schemas.event import CLOCK_SLACK
from ..contract import END, Holding, Tables, Tally
from ..packing import to_arrow
from ..rows import Rows
from .duckdb_files import attach
from .table_layout import READERS, TABLES, checksums

CONFIG: dict[str, Any] = {
    "threads": 1,
    "memory_limit": "2GB",
    "allocator_flush_threshold": "4MB",
    "allocator_bulk_deallocation_flush_threshold": "4MB",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
"""DuckDB parses JSON 2,048 rows at a time, and cannot spill that. A shard bounds its cache."""

# A row group is rewritten at each checkpoint until it is full, so small ones keep writes cheap.
_FILE_OPTIONS = "ROW_GROUP_SIZE 16384, BLOCK_SIZE 65536, STORAGE_VERSION 'latest'"
_PAGE_ROWS = 16_384
_MOST_READINGS = 1000

RANGE = "owner = $owner AND off >= $start AND off < $end"

LATEST_READINGS = f"""SELECT DISTINCT unnest(offsets) FROM (
    SELECT [max(off), arg_max(off, (time, off))] AS offsets FROM (
        SELECT *, unnest(readings) AS name FROM events WHERE {RANGE} AND recorded_at <= $known)
    GROUP BY name, location, scope,
        epoch(time) - epoch(recorded_at) > {CLOCK_SLACK.total_seconds()}
    ORDER BY row_number() OVER (PARTITION BY name ORDER BY max(time) DESC), max(off) DESC
    LIMIT {_MOST_READINGS})"""
"""The offsets of each signal's latest reading in each place and scope."""

_CLAIMS_EVER_SHARED = """
    WITH shared AS (
        SELECT DISTINCT owner, memory_id FROM states WHERE tier = 'shared' AND status = 'active')
    SELECT owner, claim_id FROM states SEMI JOIN shared USING (owner, memory_id)
    UNION SELECT owner, claim_id FROM supports SEMI JOIN shared USING (owner, memory_id)"""


def quoted(path: Path) -> str:
    """A path as an SQL literal, for the statements that take no parameter."""
    return "'" + str(path.absolute()).replace("'", "''") + "'"


def among(name: str) -> str:
    """SQL that follows a column: it is one of the texts that `listed` made into this parameter."""
    return f"""IN (SELECT unnest(from_json(${name}, '["VARCHAR"]')))"""


def listed(texts: Iterable[str]) -> str:
    """DuckDB binds a list one item at a time, and parses JSON much faster."""
    return json.dumps(list(texts))


class TableStore:
    def __init__(self, folder: Path | None, create: bool) -> None:
        """With no folder, the tables are in memory."""
        if folder and not create:
            (folder / "tables.duckdb").stat()
        self._db = duckdb.connect(config=CONFIG | {"temp_directory": ""})
        self._db.execute("SET GLOBAL TimeZone = 'UTC'")
        if folder:
            attach(self._db, folder / "tables.duckdb", "store", _FILE_OPTIONS)
        else:
            self._db.execute("ATTACH ':memory:' AS store")
        if create:
            with self._transaction() as db:
                for table in TABLES:
                    db.from_arrow(to_arrow(table, [])).create(table)

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """A connection for one thread. Close it after use."""
        return self._db.cursor().execute("USE store; SET enable_progress_bar = false")

    @contextmanager
    def _transaction(self) -> Generator[duckdb.DuckDBPyConnection]:
        with self.cursor() as db:
            db.begin()
            yield db
            db.commit()

    def fetch(self, sql: str, **params: object) -> list[Any]:
        """Parameters that the query does not name are ignored."""
        with self.cursor() as db:
            return db.execute(sql, _used(sql, params)).fetchall()

    def fetch_arrow(self, sql: str, **params: object) -> pa.Table:
        with self.cursor() as db:
            return db.sql(sql, params=_used(sql, params)).to_arrow_table()

    def append(self, tables: Tables) -> None:
        with self._transaction() as db:
            for table, rows in tables.items():
                db.from_arrow(rows).insert_into(table)

    def holdings(self) -> dict[str, Holding]:
        every = " UNION ALL ".join(f"SELECT owner, off FROM {table}" for table in TABLES)
        found = self.fetch(f"SELECT owner, count(*), max(off) FROM ({every}) GROUP BY owner")
        return {owner: Holding(rows, last) for owner, rows, last in found}

    def offsets(self, owner: str) -> set[int]:
        selects = (f"SELECT off FROM {table} WHERE owner = $owner" for table in TABLES)
        return {offset for (offset,) in self.fetch(" UNION ".join(selects), owner=owner)}

    def dump(self, first: str, last: str) -> Iterator[Tables]:
        with self.cursor() as db:
            for table in TABLES:
                rows = db.sql(f"FROM {table} WHERE owner BETWEEN ? AND ?", params=[first, last])
                for batch in rows.to_arrow_reader(_PAGE_ROWS):
                    yield {table: pa.Table.from_batches([batch])}

    def select(self, filters: Mapping[str, str], **params: object) -> Rows:
        """The rows of some tables, each under its own WHERE clause."""
        rows = Rows()
        for table, where in filters.items():
            columns, make = READERS[table]
            sql = f"SELECT {columns} FROM {table} WHERE {where} ORDER BY off, seq"
            setattr(rows, table, [make(*row) for row in self.fetch(sql, **params)])
        return rows

    def load(self, owner: str, start: int = 0, end: int = END) -> Rows:
        readings = LATEST_READINGS.replace(" AND recorded_at <= $known", "")
        filters = dict.fromkeys(READERS, RANGE)
        filters["events"] += f" AND (NOT bare OR off IN ({readings}))"
        return self.select(filters, owner=owner, start=start, end=end)

    def shared_claims(self, tenant_id: str) -> list[tuple[str, list[str]]]:
        """By owner, the claims behind a tenant's memories that were ever active and shared."""
        return self.fetch(
            f"""SELECT owner, list(claim_id) FROM ({_CLAIMS_EVER_SHARED})
            WHERE owner IN (SELECT owner FROM events WHERE tenant_id = $tenant)
            GROUP BY owner ORDER BY owner""",
            tenant=tenant_id,
        )

    def load_claims(self, owner: str, claim_ids: Collection[str]) -> Rows:
        wanted = f"owner = $owner AND claim_id {among('ids')}"
        events = f"IN (SELECT event_id FROM claims WHERE {wanted})"
        filters = dict.fromkeys(("claims", "states", "supports"), wanted) | {
            "events": f"owner = $owner AND event_id {events}",
            "ends": f"owner = $owner AND what = 'event' AND id {events}",
        }
        return self.select(filters, owner=owner, ids=listed(claim_ids))

    def tally(self, exact: bool) -> Iterator[Tally]:
        for table in TABLES:
            yield from (Tally(table, *row) for row in self.fetch(checksums(table, exact)))

    def close(self, discard: bool = False) -> None:
        try:
            if discard:
                with suppress(duckdb.Error):
                    self._db.execute("PRAGMA disable_checkpoint_on_shutdown")
            else:
                # Closing would swallow the error of a checkpoint that fails.
                self._db.execute("CHECKPOINT store")
        finally:
            self._db.close()


def _used(sql: str, params: Mapping[str, object]) -> dict[str, object] | None:
    return {name: value for name, value in params.items() if f"${name}" in sql} or None
