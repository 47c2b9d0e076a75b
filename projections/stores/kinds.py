"""The three stores, and how large their shards may grow.

Erasing a user rewrites a shard of each. At these sizes that takes about as long as the rest of an
erasure. A message is about ten rows of DuckDB and two of LanceDB.
"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .graph import GraphStore
from .sharded import Kind
from .table_layout import TABLES as TABLE_NAMES
from .tables import TableStore

if TYPE_CHECKING:
    from .vectors import VectorStore


def _open_vectors(folder: Path, create: bool) -> "VectorStore":
    # Importing LanceDB takes seconds, and many commands never need it.
    from .vectors import VectorStore

    return VectorStore(folder, create)


TABLES = Kind(TableStore, TABLE_NAMES, most_rows=48_000, most_open=4)
VECTORS = Kind(_open_vectors, ("vectors",), most_rows=32_000, most_open=8)
GRAPH_ROWS = 8000


def graph(engine: str) -> Kind[GraphStore]:
    return Kind(partial(GraphStore, engine=engine), ("edges", "history"), GRAPH_ROWS, most_open=2)
