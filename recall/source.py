"""What recall needs of the three stores."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

from ..projections.rows import Rows

if TYPE_CHECKING:
    from ..projections.stores.graph import GraphStore
    from ..projections.stores.tables import TableStore
    from ..projections.stores.vectors import VectorStore

T = TypeVar("T")


class Listener(Protocol):
    def applied(self, rows: Rows) -> None:
        """These rows were added. They are shared, so leave them as they are."""
        ...

    def dropped(self, owner: str | None) -> None:
        """What was loaded for this user, or with None for anyone, no longer holds."""
        ...


class Source(Protocol):
    """Any number of threads may read at once."""

    @property
    def encoder(self) -> str: ...

    def subscribe(self, listener: Listener) -> None: ...

    def position(self, owner: str) -> int:
        """An offset: the stores have the user's rows before it, and listeners will get the rest."""
        ...

    def extent(self, owner: str, start: int, most: int) -> tuple[int, int | None]:
        """As `projections.search.extent`."""
        ...

    def load(self, owner: str, start: int, end: int) -> Rows: ...

    def load_shared(self, tenant_id: str) -> Rows: ...

    def in_tables(self, owner: str, work: "Callable[[TableStore], T]") -> T:
        """Ask the shard of DuckDB that has this user."""
        ...

    def in_vectors(self, owner: str, work: "Callable[[VectorStore], T]") -> T | None:
        """The same for LanceDB. None if that shard is empty."""
        ...

    def in_graph(self, owner: str, work: "Callable[[GraphStore], T]") -> T | None: ...
