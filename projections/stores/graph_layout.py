"""The graph's tables, and how rows are written to them.

    (Entity)-[:LINK]->(Entity)        STATE.claim_id = LINK.claim_id

An entity's `id` is a 63-bit hash, which the engine indexes much faster than text. A state is a loop
on its user's own nameless node, because a second table of nodes would take 3 MB for its index.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import pyarrow as pa

from ...language.facts.attributes import entity_key
from ...schemas.findings import USER
from ...schemas.ids import derive
from ..contract import Tables
from ..packing import COLUMNS

_WRITE_ROWS = 4000
_TYPES = {
    **dict.fromkeys(("off", "seq"), "INT64"),
    **dict.fromkeys(("valid_from", "valid_to", "recorded_at"), "TIMESTAMP"),
    "by_arrival": "BOOLEAN",
}
_LINK = (*COLUMNS["edges"], "seq", "about")
"""`about` is the key of the name that a question reaches the link by."""
_STATE = (*COLUMNS["history"], "seq")
_RELATIONS = {"edges": ("LINK", _LINK), "history": ("STATE", _STATE)}


def _declared(names: Iterable[str]) -> str:
    return ", ".join(f"{name} {_TYPES.get(name, 'STRING')}" for name in names)


def _given(names: Iterable[str]) -> str:
    return "{" + ", ".join(f"{name}: {name}" for name in names) + "}"


SCHEMA = (
    "CREATE NODE TABLE Entity (id INT64 PRIMARY KEY, owner STRING, name STRING)",
    *(
        f"CREATE REL TABLE {label} (FROM Entity TO Entity, {_declared(names)}) "
        "WITH (storage_direction = 'fwd')"
        for label, names in _RELATIONS.values()
    ),
)
_KNOWN = "LOAD FROM $rows MATCH (n:Entity {id: id}) RETURN n.id"
_ADD_ENTITIES = f"LOAD FROM $rows CREATE (:Entity {_given(('id', 'owner', 'name'))})"
# Matching one end at a time makes two hash joins; both at once makes a cross product.
_ADD = {
    table: f"""LOAD FROM $rows MATCH (x:Entity {{id: a}}) WITH * MATCH (y:Entity {{id: b}})
    CREATE (x)-[:{label} {_given(names)}]->(y) RETURN count(*)"""
    for table, (label, names) in _RELATIONS.items()
}

_Ends = dict[int, tuple[int, str, str]]
"""Each node's id, owner and name, by its id."""


def tuples(table: pa.Table, names: Iterable[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def _parts(table: pa.Table) -> Iterator[pa.Table]:
    """Contiguous copies, each small enough for one statement."""
    for start in range(0, len(table), _WRITE_ROWS):
        yield table.take(list(range(start, min(start + _WRITE_ROWS, len(table)))))


def fill(run: Callable[..., list[Any]], tables: Tables) -> None:
    """Fill an empty graph. A first insert is slower, and takes 2 MB more for each table."""
    placed = {table: _PLACE[table](rows) for table, rows in tables.items()}
    ends = {id: end for _, found in placed.values() for id, end in found.items()}
    run("COPY Entity FROM $rows", rows=_entities(ends))
    for table, (rows, _) in placed.items():
        label, names = _RELATIONS[table]
        columns = ", ".join(("a", "b", *names))
        run(f"COPY {label} FROM (LOAD FROM $rows RETURN {columns})", rows=rows.combine_chunks())


def insert(run: Callable[..., list[Any]], tables: Tables) -> None:
    for table, rows in tables.items():
        for links, ends in map(_PLACE[table], _parts(rows)):
            for (known,) in run(_KNOWN, rows=_entities(ends)):
                del ends[known]
            if ends:
                run(_ADD_ENTITIES, rows=_entities(ends))
            if run(_ADD[table], rows=links) != [[len(links)]]:
                raise RuntimeError("a link's entities were not found")


def _entities(ends: _Ends) -> pa.Table:
    return pa.table(list(zip(*ends.values(), strict=True)), ["id", "owner", "name"])


def _node(*parts: str) -> int:
    return int(derive(*parts, size=8), 16) >> 1


def _as_loops(states: pa.Table) -> tuple[pa.Table, _Ends]:
    owners: list[Any] = states["owner"].to_pylist()
    nodes = {owner: _node(owner) for owner in dict.fromkeys(owners)}
    ids = pa.array([nodes[owner] for owner in owners], pa.int64())
    ends = {id: (id, owner, "") for owner, id in nodes.items()}
    return states.append_column("a", ids).append_column("b", ids), ends


def _with_ends(links: pa.Table) -> tuple[pa.Table, _Ends]:
    """The links with the ids of their ends, and each end under the first name it was given."""
    node, key, ends, added = cache(_node), cache(entity_key), _Ends(), list[Any]()
    names = "owner", "source_id", "source_name", "target_id", "target_name", "subject_of"
    for owner, source, source_name, target, target_name, whose in tuples(links, names):
        a, b = node(owner, source), node(owner, target)
        ends.setdefault(a, (a, owner, source_name))
        ends.setdefault(b, (b, owner, target_name))
        added.append((a, b, key(whose or source_name or USER)))
    for name, column in zip(("a", "b", "about"), zip(*added, strict=True), strict=True):
        links = links.append_column(name, pa.array(column))
    return links, ends


_PLACE = {"edges": _with_ends, "history": _as_loops}
