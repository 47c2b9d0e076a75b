"""One shard of a store: its entry in the shard map, and its files, opened when they are needed."""

import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from ...schemas.errors import InvalidInputError, NotFoundError
from ..contract import Holding, Store
from ..files import DamagedError, explained, write_whole

S = TypeVar("S", bound=Store)

Opener = Callable[[Path, bool], S]
"""Takes a folder, and whether to create the store there."""

_MAP = "shards.json"


class Entry(BaseModel):
    """A shard holds the owners from its `start` up to the next shard's."""

    start: str = ""
    folder: str | None = None
    """None while it has no rows."""
    rows: int = 0
    marks: set[str] = set()
    """See `packing.marks`. A search for rare rows passes over the shards without their mark."""
    appends: int = 0
    fresh_bytes: int = 0
    """The size of its files when they were first written."""


class ShardMap(BaseModel):
    positions: dict[int, int] = {}
    """Every row before these offsets is in its shard. A shard may also hold later ones."""
    shards: list[Entry] = [Entry()]

    @classmethod
    def read(cls, folder: Path) -> "ShardMap":
        with explained(folder, damage=True):
            return cls.model_validate_json((folder / _MAP).read_bytes())

    def write(self, folder: Path) -> None:
        with explained(folder):
            write_whole(folder / _MAP, self.model_dump_json(exclude_defaults=True))


class RetiredError(Exception):
    """The shard was replaced or closed. Look it up again."""


class Shard(Generic[S]):
    """Readers share the open store, and wait for nothing but its opening."""

    def __init__(self, root: Path, entry: Entry, opener: Opener[S]) -> None:
        self.entry = entry
        self.folder = root / entry.folder if entry.folder else None
        self.writing = threading.RLock()
        """Held to append to the shard or to replace it."""
        self.retired = False
        self.answers: dict[Any, Any] = {}
        """What summaries of the whole shard came to. An append empties it."""
        self._root, self._opener = root, opener
        self._store: S | None = None
        self._holdings: dict[str, Holding] | None = None
        self._users = 0
        self._failed = False
        self._changed = threading.Condition()

    @property
    def is_open(self) -> bool:
        return self._store is not None

    @contextmanager
    def use(self) -> Generator[S | None]:
        """The open store, or None if the shard has no rows."""
        with explained(self._root, damage=True), self._changed:
            self._changed.wait_for(lambda: not self._failed)
            if not (retired := self.retired):
                if self._store is None and self.folder:
                    self._store = self._opener(self.folder, False)
                self._users += 1
        if retired:
            raise RetiredError
        try:
            with explained(self._root, damage=True):
                yield self._store
        except (NotFoundError, InvalidInputError, GeneratorExit):
            raise
        except BaseException:
            # A failed append may or may not have landed. Reopening reads the truth.
            self._failed, self._holdings = True, None
            raise
        finally:
            with self._changed:
                self._users -= 1
                if self._failed and not self._users:
                    self._release(discard=False)
                self._changed.notify_all()

    def holdings(self) -> dict[str, Holding]:
        """What the store holds of each user. Call it with `writing` held."""
        if self._holdings is None:
            with self.use() as store:
                held = store.holdings() if store else {}
            if (rows := sum(one.rows for one in held.values())) < self.entry.rows:
                raise DamagedError(f"{self._root} has lost writes. `memweir replay` rebuilds it.")
            self._holdings, self.entry.rows = held, rows
        return self._holdings

    def size(self) -> int:
        """The bytes of its files."""
        files = self.folder.rglob("*") if self.folder else ()
        return sum(path.stat().st_size for path in files if path.is_file())

    def rest(self) -> None:
        """Close the store unless it is in use. The next use opens it again."""
        with self._changed:
            if not self._users:
                self._release(discard=False)

    def close(self, discard: bool) -> None:
        """Wait for its readers, and close it for good."""
        with self._changed:
            self.retired = True
            self._changed.wait_for(lambda: not self._users)
            self._release(discard)

    def _release(self, discard: bool) -> None:
        store, self._store, self._failed = self._store, None, False
        if store:
            with suppress(Exception):
                store.close(discard)
