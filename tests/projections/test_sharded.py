"""A store in shards: what is rewritten, and when."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from journals import Bench, comparable, episode, erasure, fact, history, owner, said

from memweir.projections.stores import kinds, sharded
from memweir.projections.stores.shard import ShardMap

STORES = "tables", "vectors", "graph"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """What one shard of each store answers."""
    with Bench(tmp_path_factory.mktemp("whole"), history(60, users=9)) as bench:
        return answers(bench.projector)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(kinds, "TABLES", kinds.TABLES._replace(most_rows=260, most_open=2))
    monkeypatch.setattr(kinds, "VECTORS", kinds.VECTORS._replace(most_rows=50))
    monkeypatch.setattr(kinds, "GRAPH_ROWS", 90)


def answers(projector):
    queue = projector.pending("default")
    return (
        projector.digest(),
        projector.counts(),
        projector.outcomes(),
        projector.users("default"),
        queue,
        projector.pending("default", limit=4, after=queue[2].id),
        [projector.find("default", memory.id) for memory in queue[:3]],
        projector.sql("FROM memories ORDER BY id"),
    )


def entries(bench, name):
    return [entry for entry in ShardMap.read(bench.store(name)).shards if entry.folder]


def settle(bench):
    bench.projector._lifecycle.live.complete()


def test_shards_divide_as_they_grow_and_answer_as_one_store(tmp_path, whole, small_shards):
    records, done = history(60, users=9), threading.Event()

    def read():
        while not done.wait(0.02):
            rows = bench.projector.load(owner("u1"))
            assert {row.candidate.id for row in rows.claims} <= {r.claim_id for r in rows.vectors}

    with Bench(tmp_path) as bench, ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        try:
            for start in range(0, len(records), 25):
                bench.add(*records[start : start + 25])
                settle(bench)
        finally:
            done.set()
        reader.result()
        for name, most in zip(STORES, (260, 50, 90), strict=True):
            assert len(entries(bench, name)) > 1
            assert max(entry.rows for entry in entries(bench, name)) <= most
        assert answers(bench.projector) == whole
        assert whole[5] == whole[4][3:7]


def test_an_erasure_rewrites_one_shard_and_none_of_a_large_user(tmp_path, small_shards):
    large = [said("big", f"b{n}", fact("pet", f"cat {n}"), episode(f"Day {n}")) for n in range(40)]
    secret = said("u4", "s", fact("pet", "quagga"))
    with Bench(tmp_path, [*history(60, users=9), secret, *large]) as bench:
        before = {name: {entry.folder: entry for entry in entries(bench, name)} for name in STORES}
        assert bench.holding("quagga")
        bench.add(erasure("u4"))
        bench.projector.scrub()
        for name in STORES:
            [gone] = before[name].keys() - {folder.name for folder in bench.shards(name)}
            [alone] = [one for one in before[name].values() if one.start == owner("big")]
            assert gone != alone.folder and len(before[name]) > 2
        assert bench.holding("quagga") == []
        for who in map(owner, ("u3", "u4", "big")):
            assert comparable(bench.projector.load(who)) == bench.expected(who)


def test_small_writes_do_not_pile_up_even_over_many_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(sharded, "REWRITE_AFTER_APPENDS", 3)
    monkeypatch.setattr(sharded, "_BLOATED", 99)
    for n in range(8):
        with Bench(tmp_path) as bench:
            bench.add(said("a", f"e{n}", episode("a walk")))
    assert 1 < len(list(bench.store("vectors").glob("*/*/data/*"))) <= 3
    with Bench(tmp_path) as bench:
        assert comparable(bench.projector.load(owner("a"))) == bench.expected(owner("a"))


def test_the_graph_is_closed_without_the_pages_that_its_checkpoints_left(tmp_path):
    sizes = []
    for n in range(3):
        with Bench(tmp_path) as bench:
            bench.add(said("a", f"e{n}", fact("home", f"Town {n}")))
        sizes += [path.stat().st_size for path in bench.store("graph").glob("*/*")]
    assert len(sizes) == 3 and sizes[-1] <= 1.3 * sizes[0]


def test_readings_are_kept_in_duckdb_alone(tmp_path):
    readings = [said("a", f"r{n}", role="sensor", signals={"temp": n}) for n in range(3)]
    with Bench(tmp_path, readings) as bench:
        assert not any(bench.projector.lag().values())
        assert [len(bench.shards(name)) for name in STORES] == [1, 0, 0]
