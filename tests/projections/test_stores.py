"""One contract, three stores."""

import itertools
import random
from collections import Counter
from datetime import datetime, timedelta, timezone
from functools import partial
from pathlib import Path

import pytest
from journals import changed, comparable, fact, history, owner, said

from memweir.projections.packing import pack, to_arrow
from memweir.projections.rows import EdgeRow, Rows
from memweir.projections.stores import graph, graph_layout
from memweir.projections.stores.cypher import engine_for
from memweir.projections.stores.graph import GraphStore
from memweir.projections.stores.table_layout import TABLES
from memweir.projections.stores.tables import TableStore
from memweir.projections.stores.vectors import VectorStore

STORES = {
    "tables": (TableStore, ["events", "claims", "states", "supports", "ends"]),
    "vectors": (VectorStore, ["vectors"]),
    "graph": (partial(GraphStore, engine=engine_for("auto", Path())), ["edges"]),
}
AWKWARD = ['it\'s "x"; DROP TABLE a --', '{"a": [1]}', "nul\x00byte 🙂\n\\", "$rows", "NULL", "7"]


def rows_of(records, keep=lambda offset, record: True):
    rows = Rows()
    for offset, record in enumerate(records):
        if keep(offset, record):
            rows.add(offset, record)
    return rows


def totals(store, exact=True):
    found = Counter()
    for tally in store.tally(exact):
        found[tally.table, tally.owner, "rows"] += tally.rows
        found[tally.table, tally.owner, "sum"] += tally.checksum
    return found


class Opener:
    def __init__(self, name, root):
        self.kind, self.lists = STORES[name]
        self.tables = {"tables": TABLES, "vectors": ["vectors"], "graph": ["edges", "history"]}[
            name
        ]
        self.root, self.opened = root, {}

    def __call__(self, name="a", create=True):
        if name in self.opened:
            self.opened.pop(name).close()
        (self.root / name).mkdir(exist_ok=True)
        self.opened[name] = self.kind(self.root / name, create)
        return self.opened[name]

    def share(self, rows):
        return comparable(Rows(**{name: getattr(rows, name) for name in self.lists}))

    def arrow(self, rows):
        packed = pack(rows)
        return {table: to_arrow(table, packed[table]) for table in self.tables}

    def copy(self, store, first="", last="~"):
        copy = self("copy")
        for page in store.dump(first, last):
            copy.append(page)
        return copy


@pytest.fixture(params=STORES)
def opener(request, tmp_path):
    opener = Opener(request.param, tmp_path)
    yield opener
    for store in opener.opened.values():
        store.close()


def test_rows_come_back_after_reopening(opener):
    records = history(20)
    store = opener()
    store.append(opener.arrow(rows_of(records, lambda offset, _: offset < 9)))
    store.append(opener.arrow(rows_of(records, lambda offset, _: offset >= 9)))
    store = opener(create=False)
    mine = rows_of(records, lambda _, record: record.owner == owner("u1"))
    assert comparable(store.load(owner("u1"))) == opener.share(mine)
    assert store.load(owner("nobody")) == Rows()
    some = rows_of(records, lambda offset, record: 5 <= offset < 15 and record.owner == owner("u1"))
    assert comparable(store.load(owner("u1"), 5, 15)) == opener.share(some)
    held, tables = store.holdings()[owner("u1")], opener.arrow(mine).values()
    offsets = [offset for table in tables for offset in table["off"].to_pylist()]
    assert (held, store.offsets(owner("u1"))) == ((len(offsets), max(offsets)), set(offsets))


def test_any_text_and_time_is_kept_as_it_is(opener):
    early = datetime(1000, 1, 1, 0, 0, 0, 1, timezone(timedelta(hours=14)))
    records = [said("a", text, fact(text, text), time=early) for text in AWKWARD]
    records.append(said("a", "late", fact("a", "b"), time=early.replace(year=8999)))
    store = opener()
    store.append(opener.arrow(rows_of(records)))
    copy = opener.copy(store)
    assert comparable(copy.load(owner("a"))) == opener.share(rows_of(records))
    assert totals(copy) == totals(store)


def test_only_the_claims_asked_for_are_loaded(opener):
    records = [said(user, id, fact("home", user + id)) for user in "ab" for id in "xy"]
    store = opener()
    store.append(opener.arrow(rows_of(records)))
    wanted = [records[n].states[0].claim_id for n in (1, 2)]
    expected = rows_of(records, lambda offset, _: offset == 1)
    assert comparable(store.load_claims(owner("a"), wanted)) == opener.share(expected)
    assert store.load_claims(owner("a"), []) == Rows()


def test_a_copy_of_some_users_is_what_writing_only_them_gives(opener, monkeypatch):
    monkeypatch.setattr(graph_layout, "_WRITE_ROWS", 7)
    monkeypatch.setattr(graph, "_PAGE_ROWS", 12)
    records = history(30)
    _, first, last = sorted({record.owner for record in records})
    store, only = opener(), opener("b")
    store.append(opener.arrow(rows_of(records)))
    only.append(opener.arrow(rows_of(records, lambda _, record: record.owner >= first)))
    assert totals(opener.copy(store, first, last)) == totals(only) != totals(store)


def test_a_missing_store_is_not_made_anew(opener):
    with pytest.raises((FileNotFoundError, ValueError)):
        opener(create=False)


def test_history_can_be_read_in_the_graph(tmp_path):
    paris = said("a", "x", fact("home", "Paris"))
    records = [paris, said("a", "y", fact("home", "北京")), changed(paris, status="superseded")]
    opener = Opener("graph", tmp_path)
    (store := opener()).append(opener.arrow(rows_of(records)))
    assert store.db.run(
        """MATCH (who:Entity)-[l:LINK]->(what:Entity), (:Entity)-[s:STATE]->(:Entity)
        WHERE s.claim_id = l.claim_id
        RETURN who.name, l.label, what.name, s.status ORDER BY s.off"""
    ) == [
        ["user", "home", "Paris", "active"],
        ["user", "home", "北京", "active"],
        ["user", "home", "Paris", "superseded"],
    ]
    store.close()


@pytest.mark.parametrize("seed", [0, 1])
def test_the_graph_loses_no_link_to_tiny_writes_and_restarts(tmp_path, seed):
    rng, opener = random.Random(seed), Opener("graph", tmp_path)
    store, held, offsets = opener(), [], itertools.count()
    for _ in range(24):
        who = rng.choice("ab")
        if rng.random() < 0.25:
            store = opener(create=False)
        else:
            size = rng.choice([1, 1, 2])
            ends = [(f"n{rng.randrange(3)}", f"n{rng.randrange(14)}") for _ in range(size)]
            new = [EdgeRow(who, next(offsets), "c", a, a, "knows", b, b) for a, b in ends]
            store.append(opener.arrow(Rows(edges=new)))
            held += new
        path = "MATCH (a:Entity)-[l:LINK]->(b:Entity)"
        assert sorted(store.db.run(f"{path} RETURN l.off, a.name, b.name")) == [
            [edge.offset, edge.source_name, edge.target_name] for edge in held
        ]
        mine = [edge for edge in held if edge.owner == who]
        assert store.load(who).edges == store.load_claims(who, ["c"]).edges == mine
        reached = {edge.target_id for edge in mine if edge.source_id == "n0"}
        onward = {(edge.source_id, edge.target_name) for edge in mine if edge.source_id in reached}
        walked = store.walk(who, ["n0"], ["knows"], 999, onward=True)
        assert {(link.source_id, link.target_name) for link in walked} == onward
    store.close()
