"""The LanceDB store: each claim's vector and search terms."""

import json
import warnings
from collections.abc import Collection, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.expr import Expr, col, lit
from lancedb.index import BTree

from ...language.model.vectors import Vector
from ...schemas.errors import IncompatibleError
from ..contract import ClaimKey, Positions, Tally
from ..packing import Packed, to_arrow
from ..rows import Rows, VectorRow

_TABLE = "claims"
_CACHE_BYTES = 8 << 20
_FRAGMENT_ROWS = 32_768
"""A fragment of this size is left alone, so upkeep does not grow with the table."""
_TIDY_AFTER_WRITES = 24
_TIDY_AFTER_ROWS = 20_000

_MARK = ""
"""The owner of the row that carries a write's positions. A commit covers one table only."""


def _to_arrow(tuples: list[tuple[Any, ...]], positions: Positions, dimensions: int) -> pa.Table:
    # Positions only move forward, so the mark with the largest sum is the latest.
    offsets = json.dumps(list(positions.items()))
    mark = _MARK, sum(positions.values()), offsets, "", bytes(dimensions), ""
    table = to_arrow("vectors", [*tuples, mark])
    values = np.frombuffer(table["vector"].chunk(0).buffers()[2], np.int8, len(table) * dimensions)
    vectors = pa.FixedSizeListArray.from_arrays(values, dimensions)
    return table.set_column(table.column_names.index("vector"), "vector", vectors)


def _matrix(batch: pa.RecordBatch) -> Vector:
    return batch["vector"].flatten().to_numpy().reshape(-1, batch["vector"].type.list_size)


def _from_arrow(batch: pa.RecordBatch) -> list[VectorRow]:
    owners, offsets, ids, texts, encoders = (
        batch[name].to_pylist() for name in ("owner", "off", "claim_id", "terms", "encoder")
    )
    terms = (text.split(" ") if text else [] for text in texts)
    return list(map(VectorRow, owners, offsets, ids, terms, _matrix(batch).copy(), encoders))


class VectorStore:
    def __init__(self, folder: Path, create: bool) -> None:
        if not create:
            folder.stat()
        session = lancedb.Session(_CACHE_BYTES, _CACHE_BYTES)
        self._db = lancedb.connect(folder.absolute(), session=session)
        if create:
            self._db.create_table(_TABLE, _to_arrow([], {}, 1))
        self._table: Any = self._db.open_table(_TABLE)
        self._dimensions: int = self._table.schema.field("vector").type.list_size
        # Counted from the files, so that many short runs add up as one long run does.
        stats = self._table.stats()
        self._writes: int = len(self._table.list_versions())
        indexes = self._table.list_indices()
        indexed = self._table.index_stats(indexes[0].name).num_indexed_rows if indexes else 0
        self._unindexed: int = stats["num_rows"] - indexed

    def _select(self, where: Expr, columns: list[str] | None = None) -> pa.Table:
        query = self._table.search().where(where).limit(None)
        return (query.select(columns) if columns else query).to_arrow()

    def positions(self) -> Positions:
        marks = self._select(col("owner") == lit(_MARK), ["off", "claim_id"]).sort_by("off")
        return dict(json.loads(marks["claim_id"][-1].as_py()))

    def write(self, packed: Packed, positions: Positions) -> None:
        tuples = packed.get("vectors", [])
        widths = {len(vector) for *_, vector, _ in tuples} or {self._dimensions}
        dimensions = widths.pop()
        resized = dimensions != self._dimensions
        if widths or (resized and self._table.count_rows(f"owner != '{_MARK}'")):
            raise IncompatibleError(
                "The log holds vectors of different sizes under one encoder's name. Move recall "
                "to one encoder with `memweir replay --reembed`."
            )
        data = _to_arrow(tuples, positions, dimensions)
        if resized:
            # The first vector settles the column's width.
            self._table = self._db.create_table(_TABLE, data, mode="overwrite")
            self._dimensions = dimensions
        else:
            self._table.add(data)
        self._writes += 1
        self._unindexed += len(data)

    def tidy(self) -> None:
        if self._writes >= _TIDY_AFTER_WRITES or self._unindexed >= _TIDY_AFTER_ROWS:
            self._optimize(deleted_share=0.1)

    def _optimize(self, deleted_share: float) -> None:
        latest = sum(self.positions().values())
        self._table.delete((col("owner") == lit(_MARK)) & (col("off") < lit(latest)))
        if not self._table.list_indices():
            self._table.create_index("owner", config=BTree())
        # It warns of other processes on the table. The directory's lock means there are none.
        warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than", module=__name__)
        self._table.optimize(
            cleanup_older_than=timedelta(0),
            delete_unverified=True,
            compaction_options={
                "target_rows_per_fragment": _FRAGMENT_ROWS,
                "materialize_deletions_threshold": deleted_share,
                "num_threads": 1,
                "batch_size": 1024,
                "io_buffer_size": _CACHE_BYTES,
            },
        )
        self._writes = self._unindexed = 0

    def _load(self, where: Expr) -> list[VectorRow]:
        found = self._select(where).sort_by([(key, "ascending") for key in ("off", "owner", "seq")])
        return [row for batch in found.to_batches() for row in _from_arrow(batch)]

    def load(self, owner: str) -> Rows:
        return Rows(vectors=self._load(col("owner") == lit(owner)))

    def load_claims(self, claims: Collection[ClaimKey]) -> Rows:
        if not (wanted := set(claims)):
            return Rows()
        owners, ids = (list({key[side] for key in wanted}) for side in (0, 1))
        found = self._load(col("owner").isin(owners) & col("claim_id").isin(ids))
        return Rows(vectors=[row for row in found if (row.owner, row.claim_id) in wanted])

    def offsets(self, owner: str) -> set[int]:
        return set(self._select(col("owner") == lit(owner), ["off"])["off"].to_pylist())

    def delete(self, owner: str, offsets: Collection[int]) -> None:
        self._table.delete((col("owner") == lit(owner)) & col("off").isin(list(offsets)))

    def scrub(self) -> None:
        self._optimize(deleted_share=0.0)

    def tally(self, exact: bool) -> Iterator[Tally]:
        names = ["owner", "claim_id", "terms", *(("off", "encoder", "vector") if exact else ())]
        for batch in self._table.search().select(names).limit(None).to_batches(batch_size=4096):
            columns = (
                map(bytes, _matrix(batch)) if name == "vector" else batch[name].to_pylist()
                for name in names
            )
            rows = zip(*columns, strict=True)
            yield from Tally.of(_TABLE, (row for row in rows if row[0] != _MARK))

    def close(self, doomed: bool = False) -> None:
        """LanceDB keeps no file open."""
