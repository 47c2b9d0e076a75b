"""The graph store: entities, the links between them, and each linked memory's state history.

    (Entity)-[:LINK]->(Entity)        State.claim_id = LINK.claim_id

An entity's `id` is a 63-bit hash, which the engine indexes much faster than text.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ...language.facts.attributes import entity_key
from ...schemas.findings import USER
from ...schemas.ids import derive
from ..contract import END, Holding, Tables, Tally
from ..packing import COLUMNS, to_arrow
from ..rows import EdgeRow, Rows
from .cypher import Database

_WRITE_ROWS = 4000
_PAGE_ROWS = 20_000

_TYPES = {
    **dict.fromkeys(("off", "seq"), "INT64"),
    **dict.fromkeys(("valid_from", "valid_to", "recorded_at"), "TIMESTAMP"),
    "by_arrival": "BOOLEAN",
}
_LINK = (*COLUMNS["edges"], "seq", "about")
"""`about` is the key of the name that a question reaches the link by."""
_STATE = (*COLUMNS["history"], "seq")
_PATTERNS = {"edges": "(a:Entity)-[n:LINK]->(b:Entity)", "history": "(n:State)"}


def _declared(names: Iterable[str]) -> str:
    return ", ".join(f"{name} {_TYPES.get(name, 'STRING')}" for name in names)


def _given(names: Iterable[str]) -> str:
    return "{" + ", ".join(f"{name}: {name}" for name in names) + "}"


def _returning(names: Iterable[str]) -> str:
    return "RETURN " + ", ".join(f"n.{name} AS {name}" for name in names)


def _in(column: str, parameter: str) -> str:
    """Given a bare function and no comparison, Kùzu can select the wrong row of a chunk of one."""
    return f"({column} IN ${parameter}) = true"


_SCHEMA = (
    "CREATE NODE TABLE Entity (id INT64 PRIMARY KEY, owner STRING, name STRING)",
    f"CREATE NODE TABLE State (id SERIAL PRIMARY KEY, {_declared(_STATE)})",
    f"CREATE REL TABLE LINK (FROM Entity TO Entity, {_declared(_LINK)}) "
    "WITH (storage_direction = 'fwd')",
)
_KNOWN = "LOAD FROM $rows MATCH (n:Entity {id: id}) RETURN n.id"
_ADD_ENTITIES = f"LOAD FROM $rows CREATE (:Entity {_given(('id', 'owner', 'name'))})"
_ADD_STATES = f"LOAD FROM $rows CREATE (:State {_given(_STATE)})"
# Matching one end at a time makes two hash joins; both at once makes a cross product.
_ADD_LINKS = f"""LOAD FROM $rows MATCH (x:Entity {{id: a}}) WITH * MATCH (y:Entity {{id: b}})
    CREATE (x)-[:LINK {_given(_LINK)}]->(y) RETURN count(*)"""


class Reached(NamedTuple):
    """A link that a walk came to."""

    claim_id: str
    source_id: str
    label: str
    target_name: str


def _tuples(table: pa.Table, names: Iterable[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def _parts(table: pa.Table) -> Iterator[pa.Table]:
    """Contiguous copies, each small enough for one statement."""
    for start in range(0, len(table), _WRITE_ROWS):
        yield table.take(list(range(start, min(start + _WRITE_ROWS, len(table)))))


class GraphStore:
    def __init__(self, folder: Path, create: bool, engine: str) -> None:
        path = folder / f"graph.{engine}"
        if not create:
            path.stat()
        self.db = Database(path, engine)
        if create:
            with self.db.transaction() as run:
                for statement in _SCHEMA:
                    run(statement)

    def append(self, tables: Tables) -> None:
        with self.db.transaction() as run:
            for states in _parts(tables["history"]) if "history" in tables else ():
                run(_ADD_STATES, rows=states)
            for links in _parts(tables["edges"]) if "edges" in tables else ():
                links, ends = _with_ends(links)
                ids = pa.table({"id": pa.array(list(ends), pa.int64())})
                for (known,) in run(_KNOWN, rows=ids):
                    del ends[known]
                if ends:
                    columns = list(zip(*ends.values(), strict=True))
                    run(_ADD_ENTITIES, rows=pa.table(columns, ["id", "owner", "name"]))
                if run(_ADD_LINKS, rows=links) != [[len(links)]]:
                    raise RuntimeError("a link's entities were not found")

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
        for table in _PATTERNS:
            schema = to_arrow(table, []).schema
            for page in self._pages(table, _returning(schema.names), first, last):
                # An entity keeps the name that its first link gave it.
                page = page.sort_by([("off", "ascending"), ("seq", "ascending")])
                yield {table: page.cast(schema)}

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
        yield from Tally.of("entities", _tuples(entities, names))
        names = [name for name in (*COLUMNS["edges"], "about") if exact or name != "off"]
        for links in self._pages("edges", f"{_returning(names)}, a.id AS a, b.id AS b"):
            yield from Tally.of("links", _tuples(links, (*names, "a", "b")))
        arrival = () if exact else ("off", "recorded_at")
        names = [name for name in COLUMNS["history"] if name not in arrival]
        for states in self._pages("history", _returning(names)):
            rows = (
                (*row, by_arrival, None if by_arrival and not exact else f"{since} {until}")
                for *row, since, until, by_arrival in _tuples(states, names)
            )
            yield from Tally.of("states", rows)

    def close(self, discard: bool = False) -> None:
        self.db.close(discard)


def _with_ends(links: pa.Table) -> tuple[pa.Table, dict[int, tuple[int, str, str]]]:
    """The links with the ids of their ends, and each end under the first name it was given."""
    node = cache(lambda *parts: int(derive(*parts, size=8), 16) >> 1)
    key, ends, added = cache(entity_key), dict[int, tuple[int, str, str]](), list[Any]()
    names = "owner", "source_id", "source_name", "target_id", "target_name", "subject_of"
    for owner, source, source_name, target, target_name, whose in _tuples(links, names):
        a, b = node(owner, source), node(owner, target)
        ends.setdefault(a, (a, owner, source_name))
        ends.setdefault(b, (b, owner, target_name))
        added.append((a, b, key(whose or source_name or USER)))
    for name, column in zip(("a", "b", "about"), zip(*added, strict=True), strict=True):
        links = links.append_column(name, pa.array(column))
    return links, ends
