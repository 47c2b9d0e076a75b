"""The LanceDB store: each claim's vector.

LanceDB cannot search vectors of int8, and floats would take twice the room. So it searches their
signs, one bit a dimension, by Hamming distance, which follows the angle between two vectors.
"""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.expr import Expr, col, lit

from ...language.model.vectors import Vector
from ...schemas.errors import IncompatibleError
from ..contract import END, Holding, Tables, Tally
from ..packing import COLUMNS
from ..rows import Rows, VectorRow

_TABLE = "claims"
_COLUMNS = [*COLUMNS["vectors"], "seq"]
_CACHE_BYTES = 1 << 20
_PAGE_ROWS = 16_384


def _matrix(column: Any) -> Vector:
    """A column of vectors, as bytes of one length or as lists, with a row for each."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_fixed_size_list(column.type):
        return column.flatten().to_numpy().reshape(-1, column.type.list_size)
    vectors = column.to_pylist()
    if len(set(map(len, vectors))) > 1:
        raise _mixed_sizes()
    return np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1)


def _lists(matrix: Any) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def _mixed_sizes() -> IncompatibleError:
    return IncompatibleError(
        "The log holds vectors of different sizes under one encoder's name. Move recall to one "
        "encoder with `memweir replay --reembed`."
    )


class VectorStore:
    def __init__(self, folder: Path, create: bool) -> None:
        if not create:
            folder.stat()
        session = lancedb.Session(_CACHE_BYTES, _CACHE_BYTES)
        self._db = lancedb.connect(folder.absolute(), session=session)
        # The first vector settles the column's width, so the first append creates the table.
        self._table: Any = None if create else self._db.open_table(_TABLE)

    def _scan(self, where: Expr, columns: list[str]) -> Any:
        return self._table.search().where(where).select(columns).limit(None)

    def append(self, tables: Tables) -> None:
        if not len(rows := tables["vectors"]):
            return
        matrix = _matrix(rows["vector"])
        rows = rows.set_column(rows.column_names.index("vector"), "vector", _lists(matrix))
        rows = rows.append_column("signs", _lists(np.packbits(matrix > 0, axis=1)))
        if self._table is None:
            self._table = self._db.create_table(_TABLE, rows)
        elif self._table.schema.field("vector").type.list_size == matrix.shape[1]:
            self._table.add(rows)
        else:
            raise _mixed_sizes()

    def holdings(self) -> dict[str, Holding]:
        rows = self._table.search().select(["owner", "off"]).limit(None).to_arrow()
        found = rows.group_by("owner", use_threads=False)
        found = found.aggregate([("off", "count"), ("off", "max")]).to_pylist()
        return {row["owner"]: Holding(row["off_count"], row["off_max"]) for row in found}

    def offsets(self, owner: str) -> set[int]:
        return set(self._scan(col("owner") == lit(owner), ["off"]).to_arrow()["off"].to_pylist())

    def dump(self, first: str, last: str) -> Iterator[Tables]:
        scan = self._scan((col("owner") >= lit(first)) & (col("owner") <= lit(last)), _COLUMNS)
        page: list[pa.RecordBatch] = []
        # Each fragment comes as a batch of its own, and would be a fragment again.
        for batch in scan.to_batches():
            page.append(batch)
            if sum(map(len, page)) >= _PAGE_ROWS:
                yield {"vectors": pa.Table.from_batches(page).combine_chunks()}
                page = []
        if page:
            yield {"vectors": pa.Table.from_batches(page).combine_chunks()}

    def _load(self, where: Expr) -> Rows:
        found = self._scan(where, _COLUMNS).to_arrow()
        found = found.sort_by([("off", "ascending"), ("seq", "ascending")])
        owners, offsets, ids, encoders = (
            found[name].to_pylist() for name in ("owner", "off", "claim_id", "encoder")
        )
        vectors = _matrix(found["vector"]).copy()
        return Rows(vectors=list(map(VectorRow, owners, offsets, ids, vectors, encoders)))

    def load(self, owner: str, start: int = 0, end: int = END) -> Rows:
        between = (col("off") >= lit(start)) & (col("off") < lit(end))
        return self._load((col("owner") == lit(owner)) & between)

    def load_claims(self, owner: str, claim_ids: Collection[str]) -> Rows:
        if not claim_ids:
            return Rows()
        return self._load((col("owner") == lit(owner)) & col("claim_id").isin(list(claim_ids)))

    def load_records(self, owner: str, offsets: Collection[int]) -> Rows:
        """The user's rows that came from the records at these offsets."""
        if not offsets:
            return Rows()
        return self._load((col("owner") == lit(owner)) & col("off").isin(list(offsets)))

    def nearest(self, owner: str, vector: Any, most: int) -> dict[str, float]:
        """The user's claims that are closest to a vector, each with about its cosine."""
        if len(vector) != self._table.schema.field("vector").type.list_size:
            return {}  # The stores moved to another encoder while the query was being read.
        search = self._table.search(np.packbits(vector > 0), vector_column_name="signs")
        search = search.distance_type("hamming").where(col("owner") == lit(owner), prefilter=True)
        found = search.select(["claim_id", "_distance"]).limit(most).to_arrow()
        cosines = np.cos(found["_distance"].to_numpy() * np.pi / len(vector))
        return dict(zip(found["claim_id"].to_pylist(), cosines.tolist(), strict=True))

    def tally(self, exact: bool) -> Iterator[Tally]:
        names = ["owner", "claim_id", *(("off", "encoder", "vector", "signs") if exact else ())]
        for batch in self._table.search().select(names).limit(None).to_batches(batch_size=4096):
            columns = (
                map(bytes, _matrix(batch[name]))
                if name in ("vector", "signs")
                else batch[name].to_pylist()
                for name in names
            )
            yield from Tally.of(_TABLE, zip(*columns, strict=True))

    def close(self, discard: bool = False) -> None:
        """LanceDB keeps no file open."""
