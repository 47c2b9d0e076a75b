"""What each of the three stores offers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from .rows import Rows

Positions = Mapping[int, int]
"""For each partition of `decisions`, the next offset to project. An absent one is at 0."""

ClaimKey = tuple[str, str]
"""An owner and a claim id."""

Tables = Mapping[str, pa.Table]
"""Rows by table, with the columns of `packing.COLUMNS` and `seq`."""

END = 1 << 62
"""An offset beyond any record's."""


class Holding(NamedTuple):
    """How much of one user a store holds."""

    rows: int
    last: int
    """The offset of the user's latest record with a row there."""


class Tally(NamedTuple):
    """Some of one user's rows in one table. Tallies add up, so their order does not matter."""

    table: str
    owner: str
    rows: int
    checksum: int

    @classmethod
    def of(cls, table: str, rows: Iterable[tuple[Any, ...]]) -> Iterator["Tally"]:
        """Tally rows of plain values, each of which starts with its owner."""
        hashes: dict[str, list[int]] = defaultdict(list)
        for row in rows:
            digest = blake2b(ascii(row).encode(), digest_size=8).digest()
            hashes[row[0]].append(int.from_bytes(digest))
        return (cls(table, owner, len(each), sum(each)) for owner, each in hashes.items())


class Store(Protocol):
    """One shard of a store, in a folder of its own. Any threads may read while one appends.

    Rows are never deleted, because each library leaves a deleted row's bytes in its files. To
    erase, the rest are copied to a new shard.

    Opening one raises whatever its library does if the files are missing or damaged, unless it is
    asked to create them.
    """

    def append(self, tables: Tables) -> None:
        """Add all of these rows or none."""
        ...

    def holdings(self) -> dict[str, Holding]:
        """By owner."""
        ...

    def offsets(self, owner: str) -> set[int]:
        """The offsets of the records that a user's rows came from."""
        ...

    def dump(self, first: str, last: str) -> Iterator[Tables]:
        """The rows of the owners from `first` to `last`, in pages that `append` takes."""
        ...

    def load(self, owner: str, start: int = 0, end: int = END) -> Rows:
        """This store's share of one user's rows between two offsets, each list in offset order."""
        ...

    def load_claims(self, owner: str, claim_ids: Collection[str]) -> Rows:
        """The same for the rows that belong to these claims."""
        ...

    def tally(self, exact: bool) -> Iterator[Tally]:
        """Read every row. Vectors, offsets and arrival times count only if `exact`."""
        ...

    def close(self, discard: bool = False) -> None:
        """`discard` says that the files are about to be removed, so they need no checkpoint."""
        ...
