"""Rebuilding beside the live stores, verifying them, and moving to another encoder."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from journals import Bench, comparable, episode, history, owner, reembedding, said

from memweir.replay.projector import reembed, store_set
from memweir.schemas.errors import IncompatibleError, UnavailableError


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr(store_set, "BATCH_RECORDS", 5)
    with Bench(tmp_path, history(12), partitions=2) as bench:
        yield bench


@pytest.fixture
def embedded(monkeypatch):
    """The texts given to any encoder. Its vectors have as many dimensions as its name letters."""
    texts = []

    class Encoder:
        def __init__(self, settings, name):
            if name == "absent":
                raise UnavailableError("No such model.")
            self.name = name

        def embed(self, batch):
            texts.extend(batch)
            return np.array([np.cos(np.arange(len(self.name)) + len(text)) for text in batch])

    monkeypatch.setattr(reembed, "load_encoder", Encoder)
    return texts


def store_sets(bench):
    return list(bench.folder.glob("stores-*"))


def test_other_threads_write_and_read_during_a_rebuild(bench, embedded):
    [old], seen, dropped = store_sets(bench), [], []

    class Listener:
        applied = staticmethod(lambda rows: None)
        dropped = staticmethod(lambda who: dropped.append(who))

    def add_and_load(n):
        bench.add(said("new", f"e{n}", episode("meanwhile")))
        return len(bench.projector.load(owner("new")).events)

    def progress(done, total):
        seen.append((done, total))
        assert pool.submit(add_and_load, len(seen)).result(30) == len(seen)

    bench.projector.subscribe(Listener)
    with ThreadPoolExecutor(1) as pool:
        bench.projector.rebuild(progress)
    assert seen == sorted(seen) and seen[-1] == (15, 15)
    assert len(store_sets(bench)) == 1 and not old.exists()
    assert comparable(bench.projector.load(owner("new"))) == bench.expected(owner("new"))
    assert (dropped, embedded) == ([None], [])


def test_readers_never_notice_a_swap(bench):
    digest, done = bench.projector.digest(), threading.Event()

    def read():
        digests = set()
        while not done.is_set():
            digests.add(bench.projector.digest())
        return digests

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        try:
            bench.projector.rebuild()
            bench.projector.rebuild()
        finally:
            done.set()
        assert reader.result() == {digest}


def test_an_interrupted_rebuild_leaves_the_old_stores_serving(bench):
    before, digest = store_sets(bench), bench.projector.digest()

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench.projector.rebuild(interrupt)
    assert (store_sets(bench), bench.projector.digest()) == (before, digest)


def test_verify_names_the_store_table_and_user_that_differ(bench):
    assert bench.projector.verify() == []
    digest, live = bench.projector.digest(), bench.projector._lifecycle.live
    u0, u1, u2 = (owner(f"u{n}") for n in range(3))
    unshow = "UPDATE supports SET shown = false WHERE owner = $who"
    live.tables.read(u0, lambda tables: tables.fetch(unshow, who=u0))
    live.vectors.purge({u1: set()})
    rename = "MATCH (e:Entity) WHERE e.owner = $who SET e.name = 'x'"
    live.graph.read(u2, lambda graph: graph.db.run(rename, who=u2))

    lost = len(bench.expected(owner("u1"))["vectors"])
    assert bench.projector.verify() == [
        "tables.supports: user 'u0' of tenant 'default': rows differ from the log's",
        f"vectors.claims: user 'u1' of tenant 'default': has 0 rows, and the log gives {lost}",
        "graph.entities: user 'u2' of tenant 'default': rows differ from the log's",
    ]
    assert bench.projector.digest() != digest
    bench.projector.rebuild()
    assert (bench.projector.digest(), len(store_sets(bench))) == (digest, 1)


def test_reembedding_lasts_and_a_later_replay_loads_no_model(bench, embedded):
    def vectors():
        return comparable(bench.projector.load(owner("u1")))["vectors"]

    digest = bench.projector.digest()
    assert bench.projector.encoder == "stand-in"
    bench.add(reembedding("wider-encoder"))
    assert (bench.projector.encoder, bench.projector.digest()) == ("wider-encoder", digest)
    bench.add(said("u1", "later", episode("said later")))
    assert embedded[-1] == "said later"
    moved = vectors()
    assert {(row.encoder, len(row.vector)) for row in moved} == {("wider-encoder", 13)}

    bench.projector.close()
    embedded.clear()
    bench.open().rebuild()
    assert (bench.projector.encoder, vectors(), embedded) == ("wider-encoder", moved, [])

    bench.add(reembedding("stand-in"))
    assert (vectors(), embedded) == (bench.expected(owner("u1"))["vectors"], [])


def test_an_encoder_that_cannot_be_loaded_leaves_the_old_vectors_serving(bench, embedded, caplog):
    with pytest.raises(UnavailableError, match="No such model"):
        bench.add(reembedding("absent"))
    bench.add(said("u1", "later", episode("said later")))
    bench.projector.close()
    assert bench.open().encoder == "stand-in" and "No such model" in caplog.text
    assert comparable(bench.projector.load(owner("u1"))) == bench.expected(owner("u1"))


def test_another_encoders_vector_halts_until_one_encoder_is_chosen(bench, embedded):
    with pytest.raises(IncompatibleError, match=r"from other.*reembed"):
        bench.add(said("u1", "odd", episode("odd one"), encoder="other", dimensions=4))
    assert all(bench.projector.lag().values())
    bench.add(reembedding("stand-in"))
    assert embedded == ["odd one"]
    assert not any(bench.projector.lag().values())


def test_users_at_one_offset_of_different_partitions_keep_their_own_times(tmp_path):
    with Bench(tmp_path, partitions=3) as bench:
        bench.add(*history(24, users=24))
        assert bench.projector.verify() == []
