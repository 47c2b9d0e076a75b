"""The graph store: entities, the links between them, and each linked memory's state history."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ..contract import END, Holding, Tables, Tally
from ..packing import COLUMNS, to_arrow
from ..rows import EdgeRow, Rows
from .cypher import Database
from .graph_layout import SCHEMA, fill, insert, tuples

_PAGE_ROWS = 20_000

_PATTERNS = {
    "edges": "(a:Entity)-[n:LINK]->(b:Entity)",
    "history": "(:Entity)-[n:STATE]->(:Entity)",
}


def _returning(names: Iterable[str]) -> str:
    return "RETURN " + ", ".join(f"n.{name} AS {name}" for name in names)


def _in(column: str, parameter: str) -> str:
    """Given a bare function and no comparison, Kùzu can select the wrong row of a chunk of one."""
    return f"({column} IN ${parameter}) = true"


class Reached(NamedTuple):
    """A link that a walk came to."""

    claim_id: str
    source_id: str
    label: str
    target_name: str


class GraphStore:
    def __init__(self, folder: Path, create: bool, engine: str) -> None:
        path = folder / f"graph.{engine}"
        if not create:
            path.stat()
        self.db, self._empty = Database(path, engine), create
        if create:
            with self.db.transaction() as run:
                for statement in SCHEMA:
                    run(statement)

    def append(self, tables: Tables) -> None:
        given = {table: rows for table, rows in tables.items() if len(rows)}
        empty, self._empty = self._empty and bool(given), self._empty and not given
        with self.db.transaction() as run:
            (fill if empty else insert)(run, given)

    def holdings(self) -> dict[str, Holding]:
        found: dict[str, Holding] = {}
        for pattern in _PATTERNS.values():
            counted = self.db.run(f"MATCH {pattern} RETURN n.owner, count(*), max(n.off)")
            for owner, rows, last in counted:
                before = found.get(owner, Holding(0, last))
                found[owner] = Holding(before.rows + rows, max(before.last, last))
        return found

    def offsets(self, owner: str) -> set[int]:
        queries = (f"MATCH {one} WHERE n.owner = $owner RETURN n.off" for one in _PATTERNS.values())
        return {off for query in queries for (off,) in self.db.run(query, owner=owner)}

    def _pages(self, table: str, then: str, first: str = "", last: str = "~") -> Iterator[pa.Table]:
        """What `then` returns for the links or states of some owners, in order of offset."""
        match = f"MATCH {_PATTERNS[table]} WHERE n.owner >= $first AND n.owner <= $last"
        offsets = self.db.arrow(f"{match} RETURN n.off AS off", first=first, last=last)["off"]
        cuts = sorted(offsets.to_pylist())[::_PAGE_ROWS]
        for start, stop in zip(cuts, [*cuts[1:], END], strict=False):
            query = f"{match} AND n.off >= {start} AND n.off < {stop} {then}"
            yield self.db.arrow(query, first=first, last=last)

    def dump(self, first: str, last: str) -> Iterator[Tables]:
        def pages(table: str) -> Iterator[pa.Table]:
            schema = to_arrow(table, []).schema
            for page in self._pages(table, _returning(schema.names), first, last):
                # An entity keeps the name that its first link gave it.
                yield page.sort_by([("off", "ascending"), ("seq", "ascending")]).cast(schema)

        for pair in zip_longest(*map(pages, _PATTERNS)):
            yield {table: page for table, page in zip(_PATTERNS, pair, strict=True) if page}

    def _edges(self, owner: str, where: str, **params: object) -> list[EdgeRow]:
        found = self.db.run(
            f"""MATCH {_PATTERNS["edges"]} WHERE n.owner = $owner AND {where}
            {_returning((*COLUMNS["edges"], "seq"))}""",
            owner=owner,
            **params,
        )
        return [EdgeRow(*row[:-1]) for row in sorted(found, key=lambda row: (row[1], row[-1]))]

    def load(self, owner: str, start: int = 0, end: int = END) -> Rows:
        return Rows(edges=self._edges(owner, f"n.off >= {start:d} AND n.off < {end:d}"))

    def load_claims(self, owner: str, claim_ids: Collection[str]) -> Rows:
        if not claim_ids:
            return Rows()
        return Rows(edges=self._edges(owner, _in("n.claim_id", "ids"), ids=list(claim_ids)))

    def vocabulary(self, owner: str) -> tuple[list[str], list[str]]:
        """The keys of the names that a user's links are about, and the links' labels."""
        match = f"MATCH {_PATTERNS['edges']} WHERE n.owner = $owner RETURN DISTINCT"
        about, labels = (self.db.run(f"{match} n.{one}", owner=owner) for one in ("about", "label"))
        return [key for (key,) in about], [label for (label,) in labels]

    def walk(
        self,
        owner: str,
        about: Sequence[str] | None,
        labels: Sequence[str] | None,
        most: int,
        onward: bool = False,
    ) -> list[Reached]:
        """The latest links about these names that have these labels. None stands for any.

        With `onward`, the links that lead on from the targets of those.
        """
        first, given = "m" if onward else "n", {"about": about, "label": labels}
        if any(values is not None and not values for values in given.values()):
            return []
        params = {name: list(values) for name, values in given.items() if values}
        where = "".join(f" AND {_in(f'{first}.{name}', name)}" for name in params)
        found = self.db.run(
            f"""MATCH {"(:Entity)-[m:LINK]->" * onward}{_PATTERNS["edges"]}
            WHERE {first}.owner = $owner{where} {_returning((*Reached._fields, "off"))}
            ORDER BY off DESC LIMIT {most:d}""",
            owner=owner,
            **params,
        )
        return [Reached(*row[:-1]) for row in found]

    def tally(self, exact: bool) -> Iterator[Tally]:
        entities = self.db.arrow(f"MATCH (n:Entity) {_returning(names := ('owner', 'id', 'name'))}")
        yield from Tally.of("entities", tuples(entities, names))
        names = [name for name in (*COLUMNS["edges"], "about") if exact or name != "off"]
        for links in self._pages("edges", f"{_returning(names)}, a.id AS a, b.id AS b"):
            yield from Tally.of("links", tuples(links, (*names, "a", "b")))
        arrival = () if exact else ("off", "recorded_at")
        names = [name for name in COLUMNS["history"] if name not in arrival]
        for states in self._pages("history", _returning(names)):
            rows = (
                (*row, by_arrival, None if by_arrival and not exact else f"{since} {until}")
                for *row, since, until, by_arrival in tuples(states, names)
            )
            yield from Tally.of("states", rows)

    def close(self, discard: bool = False) -> None:
        self.db.close(discard)
