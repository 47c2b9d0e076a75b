"""One contract, three stores."""

import itertools
import random
from collections import Counter
from datetime import datetime, timedelta, timezone
from functools import partial
from pathlib import Path

import pytest
from journals import changed, comparable, episode, fact, history, owner, said

from memweir.projections.packing import pack
from memweir.projections.rows import EdgeRow, Rows
from memweir.projections.stores import graph, vectors
from memweir.projections.stores.cypher import engine_for
from memweir.projections.stores.graph import GraphStore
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
        self.root, self.opened = root, {}

    def __call__(self, name="a", create=True):
        if name in self.opened:
            self.opened.pop(name).close()
        (self.root / name).mkdir(exist_ok=True)
        self.opened[name] = self.kind(self.root / name, create)
        return self.opened[name]

    def share(self, rows):
        return comparable(Rows(**{name: getattr(rows, name) for name in self.lists}))

    def holds(self, word):
        files = (path for path in (self.root / "a").rglob("*") if path.is_file())
        return any(word.encode() in path.read_bytes() for path in files)


@pytest.fixture(params=STORES)
def opener(request, tmp_path):
    opener = Opener(request.param, tmp_path)
    yield opener
    for store in opener.opened.values():
        store.close()


def test_rows_and_positions_come_back_after_reopening(opener):
    records = history(20)
    store = opener()
    assert store.positions() == {}
    store.write({}, {1: 3})
    store.write(pack(rows_of(records, lambda offset, _: offset < 9)), {0: 9, 1: 3})
    store.write(pack(rows_of(records, lambda offset, _: offset >= 9)), {0: 99, 1: 3})
    store = opener(create=False)
    assert store.positions() == {0: 99, 1: 3}
    mine = rows_of(records, lambda _, record: record.owner == owner("u1"))
    assert comparable(store.load(owner("u1"))) == opener.share(mine)
    assert store.load(owner("nobody")) == Rows()


def test_any_text_and_time_is_kept_as_it_is(opener):
    early = datetime(1000, 1, 1, 0, 0, 0, 1, timezone(timedelta(hours=14)))
    records = [said("a", text, fact(text, text), time=early) for text in AWKWARD]
    records.append(said("a", "late", fact("a", "b"), time=early.replace(year=8999)))
    store = opener()
    store.write(pack(rows_of(records)), {0: 9})
    before = totals(store)
    store.scrub()
    assert comparable(store.load(owner("a"))) == opener.share(rows_of(records))
    assert totals(store) == before


def test_only_the_claims_asked_for_are_loaded(opener):
    records = [said(user, id, fact("home", user + id)) for user in "ab" for id in "xy"]
    store = opener()
    store.write(pack(rows_of(records)), {0: 4})
    wanted = [(records[n].owner, records[n].states[0].claim_id) for n in (0, 3)]
    wanted.append((owner("a"), records[2].states[0].claim_id))
    expected = rows_of(records, lambda offset, _: offset in (0, 3))
    assert comparable(store.load_claims(wanted)) == opener.share(expected)
    assert store.load_claims([]) == Rows()


def test_deleting_leaves_what_never_writing_would(opener, monkeypatch):
    monkeypatch.setattr(graph, "_WRITE_ROWS", 7)
    monkeypatch.setattr(graph, "_PAGE_ROWS", 12)
    records = [said("u0", "x", fact("home", "PARIS"), fact("pet", "quagga")), *history(20)]
    store, never = opener(), opener("b")
    store.write(pack(rows_of(records)), {0: 99})
    assert 0 in store.offsets(owner("u0")) - store.offsets(owner("u1"))
    store.delete(owner("u0"), [0])
    store.delete(owner("u1"), store.offsets(owner("u1")))
    kept = rows_of(records, lambda offset, record: offset and record.owner != owner("u1"))
    never.write(pack(kept), {0: 99})
    assert totals(store) == totals(never)

    assert opener.holds("quagga")
    store.scrub()
    assert not opener.holds("quagga")
    store = opener(create=False)
    assert (totals(store), store.positions()) == (totals(never), {0: 99})


def test_a_deleted_entity_can_come_back(opener):
    first = said("a", "x", fact("home", "Paris"))
    store = opener()
    store.write(pack(rows_of([first])), {0: 1})
    store.delete(owner("a"), [0])
    again = rows_of([first, first], lambda offset, _: offset)
    store.write(pack(again), {0: 2})
    assert comparable(opener(create=False).load(owner("a"))) == opener.share(again)


def test_a_missing_store_is_not_made_anew(opener):
    with pytest.raises((FileNotFoundError, ValueError)):
        opener(create=False)


def test_history_can_be_read_in_the_graph(tmp_path):
    paris = said("a", "x", fact("home", "Paris"))
    records = [paris, said("a", "y", fact("home", "北京")), changed(paris, status="superseded")]
    store = GraphStore(tmp_path, True, engine_for("auto", tmp_path))
    store.write(pack(rows_of(records)), {0: 3})
    assert store.db.run(
        """MATCH (who:Entity)-[:SOURCE]->(l:Link)-[:TARGET]->(what:Entity), (s:State)
        WHERE s.claim_id = l.claim_id
        RETURN who.name, l.label, what.name, s.status ORDER BY s.off"""
    ) == [
        ["user", "home", "Paris", "active"],
        ["user", "home", "北京", "active"],
        ["user", "home", "Paris", "superseded"],
    ]
    store.close()


@pytest.mark.parametrize("seed", [0, 1])
def test_the_graph_loses_no_link_to_tiny_writes_deletions_and_restarts(tmp_path, seed):
    rng, opener = random.Random(seed), Opener("graph", tmp_path)
    store, held, offsets = opener(), [], itertools.count()
    for _ in range(24):
        who, roll = rng.choice("ab"), rng.random()
        if roll < 0.1:
            store = opener(create=False)
        elif roll < 0.25:
            gone = {edge.offset for edge in held if edge.owner == who and rng.random() < 0.4}
            held = [edge for edge in held if edge.offset not in gone]
            store.delete(who, gone)
        else:
            size = rng.choice([1, 1, 2])
            ends = [(f"n{rng.randrange(3)}", f"n{rng.randrange(14)}") for _ in range(size)]
            new = [EdgeRow(who, next(offsets), "c", a, a, "knows", b, b) for a, b in ends]
            store.write(pack(Rows(edges=new)), {0: new[-1].offset + 1})
            held += new
        path = "MATCH (a:Entity)-[:SOURCE]->(l:Link)-[:TARGET]->(b:Entity)"
        assert sorted(store.db.run(f"{path} RETURN l.off, a.name, b.name")) == [
            [edge.offset, edge.source_name, edge.target_name] for edge in held
        ]
        mine = [edge for edge in held if edge.owner == who]
        assert store.load(who).edges == store.load_claims([(who, "c")]).edges == mine
    store.close()


def test_small_writes_do_not_pile_up_in_lancedb_even_over_many_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "_TIDY_AFTER_WRITES", 6)
    for n in range(20):
        store = VectorStore(tmp_path, n == 0)
        rows = Rows()
        rows.add(n, said("a", f"e{n}", episode("a walk")))
        store.write(pack(rows), {0: n + 1})
        store.tidy()
    assert len(list(tmp_path.glob("*/data/*"))) <= 7
    assert len(list(tmp_path.glob("*/_indices/*/*"))) > 0
    assert [row.offset for row in store.load(owner("a")).vectors] == list(range(20))
    assert store.positions() == {0: 20}
