"""What each of the three stores offers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol

from .packing import Packed
from .rows import Rows

Positions = Mapping[int, int]
"""For each partition of `decisions`, the next offset to project. An absent one is at 0."""

ClaimKey = tuple[str, str]
"""An owner and a claim id."""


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
    """Lives in a folder of its own, and serves one thread at a time.

    Opening one raises whatever its library does if the files are missing or damaged, unless it is
    asked to create them.
    """

    def positions(self) -> Positions: ...

    def write(self, packed: Packed, positions: Positions) -> None:
        """Append this store's share of the rows and move its positions, both or neither."""
        ...

    def tidy(self) -> None:
        """Do any upkeep that the writes so far have made due."""
        ...

    def load(self, owner: str) -> Rows:
        """This store's share of one user's rows, each list in offset order."""
        ...

    def load_claims(self, claims: Collection[ClaimKey]) -> Rows:
        """The same for the rows that belong to these claims."""
        ...

    def offsets(self, owner: str) -> set[int]:
        """The offsets of the records that a user's rows came from."""
        ...

    def delete(self, owner: str, offsets: Collection[int]) -> None:
        """Leave the store as if these records had never been projected."""
        ...

    def scrub(self) -> None:
        """Leave no byte of a deleted row in any file."""
        ...

    def tally(self, exact: bool) -> Iterator[Tally]:
        """Read every row. Vectors, offsets and arrival times count only if `exact`."""
        ...

    def close(self, doomed: bool = False) -> None:
        """`doomed` says that the files are about to be removed, so they need no checkpoint."""
        ...
