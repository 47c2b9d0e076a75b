"""The graph store: entities, the links between them, and each linked memory's state history.

    (Entity)-[:SOURCE]->(Link)-[:TARGET]->(Entity)        State.claim_id = Link.claim_id

A link is a node, because the engine rewrites a relationship's properties at each checkpoint.
`id`, `person` and `claim` are 63-bit hashes, which it indexes and scans much faster than text.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...schemas.ids import derive
from ..contract import ClaimKey, Positions, Tally
from ..files import keep_only
from ..packing import COLUMNS, Packed, to_arrow
from ..rows import EdgeRow, Rows
from .cypher import Database

_WRITE_ROWS = 4000
_PAGE_ROWS = 10_000

_TIMES = "valid_from", "valid_to", "recorded_at"
_TYPES = {
    **dict.fromkeys(("off", "seq", "person", "claim"), "INT64"),
    **dict.fromkeys(_TIMES, "TIMESTAMP"),
    "by_arrival": "BOOLEAN",
}
_NODES = {
    "Link": (*COLUMNS["edges"], "seq", "person", "claim"),
    "State": (*COLUMNS["history"], "seq", "person"),
}
_SCHEMA = (
    "CREATE NODE TABLE Position (id INT64 PRIMARY KEY, offsets STRING)",
    "CREATE NODE TABLE Entity (id INT64 PRIMARY KEY, person INT64, owner STRING, name STRING)",
    *(
        f"CREATE NODE TABLE {table} (id SERIAL PRIMARY KEY, "
        + ", ".join(f"{name} {_TYPES.get(name, 'STRING')}" for name in names)
        + ")"
        for table, names in _NODES.items()
    ),
    "CREATE REL TABLE SOURCE (FROM Entity TO Link)",
    "CREATE REL TABLE TARGET (FROM Link TO Entity)",
)


def _node(table: str, names: Iterable[str]) -> str:
    return f"(:{table} {{{', '.join(f'{name}: {name}' for name in names)}}})"


def _sifted(key: str) -> str:
    """Cypher for "this key may be among those of `$sieve`".

    Always filter on a comparison: given a bare function, Kùzu can select the wrong row when a
    chunk holds just one.
    """
    return f"list_extract($sieve, {key} % size($sieve) + 1) = true"


def _sieve(keys: Collection[int]) -> list[bool]:
    """A filter that passes these keys and few others.

    The engine joins a batch to a table by hashing the whole table, which exhausts its pool at
    about a million nodes, and `IN` takes the product of the two sizes.
    """
    passes = [False] * (8 * len(keys) + 509)
    for key in keys:
        passes[key % len(passes)] = True
    return passes


_ADD_ENTITIES = f"LOAD FROM $rows CREATE {_node('Entity', ('id', 'person', 'owner', 'name'))}"
_ADD_STATES = f"LOAD FROM $rows CREATE {_node('State', _NODES['State'])}"
# Matching one end at a time makes two hash joins; both at once makes a cross product.
_ADD_LINKS = f"""LOAD FROM $rows
    MATCH (x:Entity {{id: a}}) WHERE {_sifted("x.id")} WITH *
    MATCH (y:Entity {{id: b}}) WHERE {_sifted("y.id")}
    CREATE (x)-[:SOURCE]->{_node("Link", _NODES["Link"])}-[:TARGET]->(y) RETURN count(*)"""


def _key(*parts: str) -> int:
    return int(derive(*parts, size=8), 16) >> 1


def _keyed(table: pa.Table, name: str, *columns: str) -> pa.Table:
    keys = map(cache(_key), *(table[column].to_pylist() for column in columns))
    return table.append_column(name, pa.array(list(keys), pa.int64()))


def _entities(links: pa.Table) -> dict[int, tuple[int, int, str, str]]:
    """The ends of these links, each under the first name it was given."""
    found: dict[int, tuple[int, int, str, str]] = {}
    names = "person", "owner", "a", "source_name", "b", "target_name"
    for person, owner, a, source, b, target in _tuples(links, names):
        found.setdefault(a, (a, person, owner, source))
        found.setdefault(b, (b, person, owner, target))
    return found


def _with_ends(links: pa.Table) -> pa.Table:
    return _keyed(_keyed(links, "a", "owner", "source_id"), "b", "owner", "target_id")


def _tuples(table: pa.Table, names: Iterable[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def _parts(table: pa.Table) -> Iterator[pa.Table]:
    """Contiguous copies, each small enough for one statement."""
    for start in range(0, len(table), _WRITE_ROWS):
        yield table.take(list(range(start, min(start + _WRITE_ROWS, len(table)))))


def _returning(names: Iterable[str]) -> str:
    return "RETURN " + ", ".join(f"n.{name} AS {name}" for name in names)


class GraphStore:
    def __init__(self, folder: Path, create: bool, engine: str, name: str = "graph") -> None:
        self._path, self._engine = folder / f"{name}.{engine}", engine
        if not create:
            self._path.stat()
        self.db = Database(self._path, engine)
        if create:
            with self.db.transaction():
                for statement in _SCHEMA:
                    self.db.run(statement)

    def positions(self) -> Positions:
        found = self.db.run("MATCH (p:Position) RETURN p.offsets")
        return dict(json.loads(found[0][0])) if found else {}

    def write(self, packed: Packed, positions: Positions) -> None:
        with self.db.transaction():
            if edges := packed.get("edges"):
                links = _keyed(to_arrow("edges", edges), "person", "owner")
                self._add("Link", _keyed(links, "claim", "owner", "claim_id"))
            if history := packed.get("history"):
                self._add("State", _keyed(to_arrow("history", history), "person", "owner"))
            offsets = json.dumps(list(positions.items()))
            self.db.run("MERGE (p:Position {id: 0}) SET p.offsets = $offsets", offsets=offsets)

    def _add(self, table: str, nodes: pa.Table) -> None:
        for part in _parts(nodes):
            if table == "State":
                self.db.run(_ADD_STATES, rows=part)
            else:
                self._add_links(_with_ends(part))

    def _add_links(self, links: pa.Table) -> None:
        new = _entities(links)
        sieve = _sieve(new)
        known = f"MATCH (n:Entity) WHERE {_sifted('n.id')} RETURN n.id"
        for (id,) in self.db.run(known, sieve=sieve):
            new.pop(id, None)
        if new:
            columns = list(zip(*new.values(), strict=True))
            self.db.run(_ADD_ENTITIES, rows=pa.table(columns, ["id", "person", "owner", "name"]))
        if self.db.run(_ADD_LINKS, rows=links, sieve=sieve) != [[len(links)]]:
            raise RuntimeError("a link's entities were not found")

    def tidy(self) -> None:
        """The engine checkpoints by itself."""

    def _edges(self, where: str, **params: object) -> list[EdgeRow]:
        cypher = f"MATCH (n:Link) WHERE {where} {_returning((*COLUMNS['edges'], 'seq'))}"
        found = sorted(self.db.run(cypher, **params), key=lambda row: (row[1], row[0], row[-1]))
        return [EdgeRow(*row[:-1]) for row in found]

    def load(self, owner: str) -> Rows:
        edges = self._edges(f"n.person = {_key(owner)}")
        return Rows(edges=[edge for edge in edges if edge.owner == owner])

    def load_claims(self, claims: Collection[ClaimKey]) -> Rows:
        wanted = set(claims)
        edges = self._edges(_sifted("n.claim"), sieve=_sieve([_key(*key) for key in wanted]))
        return Rows(edges=[edge for edge in edges if (edge.owner, edge.claim_id) in wanted])

    def _owned(self, table: str, owner: str, then: str, **params: object) -> list[Any]:
        mine = f"n.person = {_key(owner)} AND n.owner = $owner"
        return self.db.run(f"MATCH (n:{table}) WHERE {mine} {then}", owner=owner, **params)

    def offsets(self, owner: str) -> set[int]:
        return {off for table in _NODES for (off,) in self._owned(table, owner, "RETURN n.off")}

    def delete(self, owner: str, offsets: Collection[int]) -> None:
        gone = set(offsets)
        kept = [edge for edge in self.load(owner).edges if edge.offset not in gone]
        # An entity goes with its last link, and its name with the link that gave it.
        ends = _entities(_with_ends(_keyed(to_arrow("edges", kept), "person", "owner")))
        held = self._owned("Entity", owner, "RETURN n.id, n.name")
        with self.db.transaction():
            for table in _NODES:
                self._remove(table, owner, "off", gone)
            self._remove("Entity", owner, "id", [id for id, _ in held if id not in ends])
            for id, name in held:
                if id in ends and ends[id][-1] != name:
                    rename = "MATCH (n:Entity {id: $id}) SET n.name = $name"
                    self.db.run(rename, id=id, name=ends[id][-1])

    def _remove(self, table: str, owner: str, column: str, values: Collection[int]) -> None:
        if values:
            then = f"AND (n.{column} IN $gone) = true DETACH DELETE n"
            self._owned(table, owner, then, gone=list(values))

    def _pages(self, table: str) -> Iterator[str]:
        """Conditions on a `person` that cut a table into pages of whole users."""
        [[count]] = self.db.run(f"MATCH (n:{table}) RETURN count(*)")
        pages = count // _PAGE_ROWS + 1
        return (f"person % {pages} = {page}" for page in range(pages))

    def _read(self, table: str, names: Sequence[str]) -> Iterator[pa.Table]:
        for page in self._pages(table):
            yield self.db.arrow(f"MATCH (n:{table}) WHERE n.{page} {_returning(names)}")

    def scrub(self) -> None:
        """Deleted nodes stay in their pages, so the rest move to a fresh file."""
        self.db.run("CHECKPOINT")
        for leftover in self._path.parent.glob("fresh.*"):
            leftover.unlink()
        fresh = GraphStore(self._path.parent, True, self._engine, "fresh")
        try:
            for table, names in _NODES.items():
                for nodes in self._read(table, names):
                    for part in _parts(nodes.sort_by([("off", "ascending"), ("seq", "ascending")])):
                        with fresh.db.transaction():
                            fresh._add(table, part)
            fresh.write({}, self.positions())
            fresh.db.run("CHECKPOINT")
        finally:
            fresh.close()
        self.close()
        fresh._path.replace(self._path)
        keep_only(self._path)
        self.db = Database(self._path, self._engine)

    def tally(self, exact: bool) -> Iterator[Tally]:
        for entities in self._read("Entity", names := ("owner", "id", "name")):
            yield from Tally.of("entities", _tuples(entities, names))
        names = [name for name in COLUMNS["edges"] if exact or name != "off"]
        for page in self._pages("Link"):
            links = self.db.arrow(
                f"""MATCH (a:Entity)-[:SOURCE]->(n:Link)-[:TARGET]->(b:Entity)
                WHERE n.{page} AND a.{page} AND b.{page}
                {_returning(names)}, a.id AS a, b.id AS b"""
            )
            yield from Tally.of("links", _tuples(links, (*names, "a", "b")))
        arrival = () if exact else ("off", "recorded_at")
        names = [name for name in COLUMNS["history"] if name not in arrival]
        for states in self._read("State", names):
            rows = (
                (*row, by_arrival, None if by_arrival and not exact else f"{since} {until}")
                for *row, since, until, by_arrival in _tuples(states, names)
            )
            yield from Tally.of("states", rows)

    def close(self, doomed: bool = False) -> None:
        if doomed:
            with suppress(RuntimeError):
                self.db.run("CALL force_checkpoint_on_close=false")
        self.db.close()
