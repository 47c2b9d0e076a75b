"""The graph store, on Kùzu or its successor Ladybug: entities, links and state history.

    (Entity)-[:SOURCE]->(Link)-[:TARGET]->(Entity)        State.claim_id = Link.claim_id

A link is a node, because these engines rewrite a relationship's properties at each checkpoint.
Keys are 63-bit hashes, which they index and scan much faster than text.
"""

import importlib
import importlib.util
import json
import sys
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from ..schemas.errors import UnavailableError
from ..schemas.ids import derive
from .contract import ClaimKey, Positions, Tally
from .files import keep_only
from .rows import EdgeRow, Rows, StateRow

_ENGINES = "kuzu", "ladybug"
_KINDS = "fact", "policy", "skill"
"""The kinds of memory that have links, and so a history here."""
_POOL_BYTES = 160 << 20
_WRITE_ROWS = 4000
_PAGE_ROWS = 20_000

_LINK = EdgeRow._fields[2:]
_STATE = "memory_id", "claim_id", "kind", "tier", "status", "reason", "superseded_by"
_TIMES = "valid_from", "valid_to", "recorded_at"
_HEAD = {"person": "INT64", "owner": "STRING", "off": "INT64", "seq": "INT64"}
_NODES = {
    "Link": _HEAD | dict.fromkeys(_LINK, "STRING"),
    "State": _HEAD
    | dict.fromkeys(_STATE, "STRING")
    | dict.fromkeys(_TIMES, "TIMESTAMP")
    | {"by_arrival": "BOOLEAN"},
}
_SCHEMA = (
    "CREATE NODE TABLE Position (id INT64 PRIMARY KEY, offsets STRING)",
    "CREATE NODE TABLE Entity (id INT64 PRIMARY KEY, person INT64, owner STRING, name STRING)",
    *(
        f"CREATE NODE TABLE {table} (id SERIAL PRIMARY KEY, "
        f"{', '.join(f'{name} {kind}' for name, kind in columns.items())})"
        for table, columns in _NODES.items()
    ),
    "CREATE REL TABLE SOURCE (FROM Entity TO Link)",
    "CREATE REL TABLE TARGET (FROM Link TO Entity)",
)

Node = dict[str, Any]


def _properties(table: str) -> str:
    """A null in a list of parameters has no type, so an absent time travels as empty text."""
    return ", ".join(
        f"{name}: CAST(nullif(r.{name}, '') AS TIMESTAMP)"
        if name in _TIMES
        else f"{name}: r.{name}"
        for name in _NODES[table]
    )


_ADD_ENTITIES = """UNWIND $rows AS r WITH r, r.id AS key MERGE (e:Entity {id: key})
    ON CREATE SET e.person = r.person, e.owner = r.owner, e.name = r.name"""
# Matching one end at a time makes two hash joins; both at once makes a cross product.
_ADD_LINKS = f"""UNWIND $rows AS r WITH r, r.a AS a, r.b AS b
    MATCH (x:Entity {{id: a}}) WITH r, b, x MATCH (y:Entity {{id: b}})
    CREATE (x)-[:SOURCE]->(:Link {{{_properties("Link")}}})-[:TARGET]->(y)"""
_ADD_STATES = f"UNWIND $rows AS r CREATE (:State {{{_properties('State')}}})"


def engine_for(setting: str) -> str:
    """The installed engine that a setting stands for."""
    for name in _ENGINES if setting == "auto" else (setting,):
        if importlib.util.find_spec(name):
            if any(other != name and other in sys.modules for other in _ENGINES):
                if setting == "auto":
                    continue
                raise UnavailableError(
                    f"This process has loaded the other graph engine, so it cannot use {name}. "
                    "Give every client in a process the same graph.engine."
                )
            return name
    wanted = "ladybug" if setting == "auto" else setting
    raise UnavailableError(f"The graph engine is not installed. Run: pip install {wanted}")


def _key(*parts: str) -> int:
    return int(derive(*parts, size=8), 16) >> 1


def _stamp(time: datetime | None) -> str:
    if time is None:
        return ""
    return (time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time).isoformat()


def _head(row: EdgeRow | StateRow, seq: int) -> Node:
    return {"person": _key(row.owner), "owner": row.owner, "off": row.offset, "seq": seq}


def _link(row: EdgeRow, seq: int) -> Node:
    return _head(row, seq) | dict(zip(_LINK, row[2:], strict=True))


def _state(row: StateRow, seq: int) -> Node:
    state = row.state
    words = {name: getattr(state, name) or "" for name in _STATE[1:]}
    times = {"valid_from": state.valid_from, "valid_to": state.valid_to}
    known = {"memory_id": state.id, "recorded_at": row.recorded_at, "by_arrival": state.by_arrival}
    return _head(row, seq) | words | times | known


def _entities(links: Iterable[Node]) -> dict[tuple[str, str], Node]:
    """The ends of these links, each under the first name it was given."""
    found: dict[tuple[str, str], Node] = {}
    for link in links:
        for end in ("source", "target"):
            if (key := (link["owner"], link[f"{end}_id"])) not in found:
                name, person = link[f"{end}_name"], link["person"]
                found[key] = {"id": _key(*key), "person": person, "owner": key[0], "name": name}
    return found


def _in_order(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: (node["off"], node["owner"], node["seq"]))


class GraphStore:
    def __init__(self, folder: Path, create: bool, engine: str, name: str = "graph") -> None:
        self._path, self._engine = folder / f"{name}.{engine}", engine
        if not create:
            self._path.stat()
        self._connect()
        if create:
            with self._transaction():
                for statement in _SCHEMA:
                    self.run(statement)

    def _connect(self) -> None:
        library = importlib.import_module(self._engine)
        self._db = library.Database(
            str(self._path.absolute()),
            buffer_pool_size=_POOL_BYTES,
            max_db_size=1 << 38,
            max_num_threads=1,
            checkpoint_threshold=4 << 20,
        )
        self._connection = library.Connection(self._db)
        if self._engine == "ladybug":
            self.run("CALL enable_cached_prepared_statement='NONE'")

    def run(self, cypher: str, **params: object) -> list[Any]:
        result = self._connection.execute(cypher, params)
        try:
            return result.get_all()
        finally:
            result.close()

    @contextmanager
    def _transaction(self) -> Generator[None]:
        self.run("BEGIN TRANSACTION")
        try:
            yield
        except BaseException:
            # A statement that fails has rolled the transaction back already.
            with suppress(RuntimeError):
                self.run("ROLLBACK")
            raise
        self.run("COMMIT")

    def positions(self) -> Positions:
        found = self.run("MATCH (p:Position) RETURN p.offsets")
        return dict(json.loads(found[0][0])) if found else {}

    def write(self, rows: Rows, positions: Positions) -> None:
        links = [_link(row, seq) for seq, row in enumerate(rows.edges)]
        states = [_state(r, seq) for seq, r in enumerate(rows.states) if r.state.kind in _KINDS]
        with self._transaction():
            self._add_links(links)
            self._add_states(states)
            offsets = json.dumps(list(positions.items()))
            self.run("MERGE (p:Position {id: 0}) SET p.offsets = $offsets", offsets=offsets)

    def _unwind(self, cypher: str, nodes: Iterable[Node]) -> None:
        nodes = iter(nodes)
        while part := list(islice(nodes, _WRITE_ROWS)):
            self.run(cypher, rows=part)

    def _add_links(self, links: list[Node]) -> None:
        ends = _entities(links)
        self._unwind(_ADD_ENTITIES, ends.values())
        for link in links:
            link["a"] = ends[link["owner"], link["source_id"]]["id"]
            link["b"] = ends[link["owner"], link["target_id"]]["id"]
        self._unwind(_ADD_LINKS, links)

    def _add_states(self, states: list[Node]) -> None:
        self._unwind(_ADD_STATES, (s | {name: _stamp(s[name]) for name in _TIMES} for s in states))

    def tidy(self) -> None:
        """The engine checkpoints by itself."""

    def _nodes(self, table: str, where: str, **params: object) -> list[Node]:
        names = _NODES[table]
        columns = ", ".join(f"n.{name}" for name in names)
        found = self.run(f"MATCH (n:{table}) WHERE {where} RETURN {columns}", **params)
        return _in_order(dict(zip(names, values, strict=True)) for values in found)

    def _owned(self, table: str, owner: str) -> list[Node]:
        found = self._nodes(table, "n.person = $person", person=_key(owner))
        return [node for node in found if node["owner"] == owner]

    @staticmethod
    def _rows(links: Iterable[Node]) -> Rows:
        fields = "owner", "off", *_LINK
        return Rows(edges=[EdgeRow(*(link[name] for name in fields)) for link in links])

    def load(self, owner: str) -> Rows:
        return self._rows(self._owned("Link", owner))

    def load_claims(self, claims: Collection[ClaimKey]) -> Rows:
        if not (wanted := set(claims)):
            return Rows()
        ids = list({claim_id for _, claim_id in wanted})
        join = "UNWIND $ids AS id MATCH (n:Link) WHERE n.claim_id = id RETURN n"
        links = _in_order(link for (link,) in self.run(join, ids=ids))
        return self._rows(link for link in links if (link["owner"], link["claim_id"]) in wanted)

    def offsets(self, owner: str) -> set[int]:
        return {node["off"] for table in _NODES for node in self._owned(table, owner)}

    def delete(self, owner: str, offsets: Collection[int]) -> None:
        mine, key = "n.person = $person AND n.owner = $owner", _key(owner)
        with self._transaction():
            for table in _NODES:
                cypher = f"MATCH (n:{table}) WHERE {mine} AND n.off IN $gone DETACH DELETE n"
                self.run(cypher, person=key, owner=owner, gone=list(offsets))
            # An entity goes with its last link, and its name with the link that gave it.
            names = {e["id"]: e["name"] for e in _entities(self._owned("Link", owner)).values()}
            cypher = f"MATCH (n:Entity) WHERE {mine} RETURN n.id, n.name"
            for id, name in self.run(cypher, person=key, owner=owner):
                if id not in names:
                    self.run("MATCH (n:Entity {id: $id}) DETACH DELETE n", id=id)
                elif names[id] != name:
                    self.run("MATCH (n:Entity {id: $id}) SET n.name = $name", id=id, name=names[id])

    def _slices(self, table: str) -> Iterator[str]:
        """Conditions on `n` that cut a table into pages of whole users."""
        [[count]] = self.run(f"MATCH (n:{table}) RETURN count(*)")
        pages = count // _PAGE_ROWS + 1
        return (f"n.person % {pages} = {page}" for page in range(pages))

    def scrub(self) -> None:
        """Deleted nodes stay in their pages, so the rest move to a fresh file."""
        self.run("CHECKPOINT")
        for leftover in self._path.parent.glob("fresh.*"):
            leftover.unlink()
        fresh = GraphStore(self._path.parent, True, self._engine, "fresh")
        try:
            for where in self._slices("Link"):
                fresh._add_links(self._nodes("Link", where))
            for where in self._slices("State"):
                fresh._add_states(self._nodes("State", where))
            fresh.write(Rows(), self.positions())
            fresh.run("CHECKPOINT")
        finally:
            fresh.close()
        self.close()
        fresh._path.replace(self._path)
        keep_only(self._path)
        self._connect()

    def tally(self, exact: bool) -> Iterator[Tally]:
        for where in self._slices("Entity"):
            for found in self.run(f"MATCH (n:Entity) WHERE {where} RETURN n.owner, n.id, n.name"):
                yield Tally.of("entities", *found)
        for where in self._slices("Link"):
            columns = ", ".join(f"n.{name}" for name in (*_LINK, *(["off"] if exact else ())))
            path = "(a:Entity)-[:SOURCE]->(n:Link)-[:TARGET]->(b:Entity)"
            cypher = f"MATCH {path} WHERE {where} RETURN n.owner, a.id, b.id, {columns}"
            yield from (Tally.of("links", *found) for found in self.run(cypher))
        for where in self._slices("State"):
            for state in self._nodes("State", where):
                dated = () if state["by_arrival"] else _TIMES[:2]
                names = *_STATE, *(("off", "by_arrival", *_TIMES) if exact else dated)
                yield Tally.of("states", state["owner"], *(str(state[name]) for name in names))

    def close(self) -> None:
        self._connection.close()
        self._db.close()
