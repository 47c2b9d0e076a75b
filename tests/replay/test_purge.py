"""An erase marker leaves the stores as a replay would, and then no erased byte in any file."""

import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from journals import Bench, changed, comparable, episode, erasure, fact, history, owner, said

from memweir.projections.stores.sharded import Sharded
from memweir.replay.projector import store_set

SECRET = said("ann", "s", fact("pet", "quagga"), episode("I fed the quagga"))


@pytest.fixture
def bench(tmp_path):
    with Bench(tmp_path, [*history(8), SECRET, said("ann", "k", fact("home", "Leeds"))]) as bench:
        bench.projector.sql("SELECT 1")
        bench.projector.lag()
        yield bench


def places(bench, word):
    stores = "tables", "vectors", "graph", "snapshot"
    return {name for path in bench.holding(word) for name in stores if name in path.parts}


def test_an_erased_user_is_in_no_file_and_others_are_untouched(bench, tmp_path):
    before = comparable(bench.projector.load(owner("u1")))
    bench.projector.close()
    # Compression can hide a word, so the files that hold rows are also followed by identity.
    held = [*bench.folder.rglob("*.duckdb"), *bench.store("graph").glob("*/*")]
    held += bench.store("vectors").glob("*/*/data/*")
    links = [tmp_path / f"link{n}" for n in range(len(held))]
    for path, link in zip(held, links, strict=True):
        os.link(path, link)
    bench.open().sql("SELECT 1")
    assert places(bench, "quagga") >= {"graph"}

    bench.add(erasure("ann"))
    assert bench.projector.memories(owner("ann"), status=None) == []
    assert bench.projector.sql("SELECT * FROM events WHERE user_id = 'ann'") == []
    bench.projector.scrub()
    assert bench.holding("quagga") == bench.holding("Leeds") == []
    assert [link.stat().st_nlink for link in links] == [1] * len(links)
    assert comparable(bench.projector.load(owner("u1"))) == before


def test_one_event_goes_and_the_markers_own_states_apply(bench):
    claim_id = SECRET.states[0].claim_id
    assert "graph" in places(bench, "quagga") and "vectors" in places(bench, claim_id)
    before = bench.shards("tables")
    kept = changed(said("ann", "k", fact("home", "Leeds")), reason="reinforced")
    gone = changed(SECRET, status="retracted")
    bench.add(gone, erasure("ann", "s", states=kept.states + gone.states))
    [memory] = bench.projector.memories(owner("ann"), status=None)
    assert (memory.text, memory.reason) == ("home: Leeds", "reinforced")
    assert bench.projector.find("default", SECRET.states[0].id) is None
    assert bench.projector.counts()["retracted"] == 0
    bench.projector.scrub()
    assert bench.holding("quagga") == [] and "vectors" not in places(bench, claim_id)
    assert not any(shard.exists() for shard in before)
    assert bench.projector.verify() == []


def test_listeners_hear_of_it_after_the_rows_of_the_same_batch(bench):
    heard = []

    class Listener:
        def applied(self, rows):
            heard.append([row.event.id for row in rows.events])

        def dropped(self, who):
            heard.append(who)

    bench.projector.subscribe(Listener())
    bench.add(
        said("ann", "before", episode("x")), erasure("ann"), said("ann", "after", episode("y"))
    )
    assert heard == [["after"], owner("ann")]
    assert [memory.text for memory in bench.projector.memories(owner("ann"))] == ["y"]


def test_an_erasure_that_nobody_scrubs_is_finished_when_things_go_quiet(bench, monkeypatch):
    monkeypatch.setattr(store_set, "IDLE_SECONDS", 0.01)
    old = [shard for name in ("tables", "vectors", "graph") for shard in bench.shards(name)]
    bench.add(erasure("ann"))
    deadline = time.monotonic() + 30

    def under_way():
        return any(folder.exists() for folder in (*old, bench.folder / "snapshot"))

    while under_way() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert bench.holding("quagga") == []


def test_an_erasure_during_a_rebuild_reaches_both_store_sets_at_once(bench, monkeypatch):
    monkeypatch.setattr(store_set, "FLUSH_BYTES", 1)
    bench.add(*(said("u0", f"later{n}", episode("more")) for n in range(12)))
    found = []

    def progress(done, total):
        if done > total - 4 and not found:
            found.append({path.relative_to(bench.folder).parts[0] for path in holding()})
            bench.add(erasure("ann"))
            bench.projector.scrub()
            found.append(holding())

    def holding():
        return [path for path in bench.holding("quagga") if "snapshot" not in path.parts]

    bench.projector.rebuild(progress)
    assert (len(found[0]), found[1]) == (2, [])
    assert bench.holding("quagga") == []
    assert bench.projector.memories(owner("ann"), status=None) == []


def test_replay_neither_purges_nor_scrubs_for_old_markers(bench, monkeypatch):
    bench.add(erasure("ann"), erasure("u0"))
    bench.projector.scrub()
    digest, calls = bench.projector.digest(), []
    for name in ("purge", "_rewrite"):
        monkeypatch.setattr(Sharded, name, lambda *_, name=name: calls.append(name))
    bench.projector.rebuild()
    assert (calls, bench.projector.digest()) == ([], digest)


USERS, IDS = st.sampled_from("ab"), st.sampled_from("123")
STEPS = st.one_of(
    st.tuples(st.just("say"), USERS, IDS, st.sampled_from(["Paris", "PARIS", "北京"])),
    st.tuples(st.just("say"), USERS, IDS, st.sampled_from(["paris", "Oslo"])),
    st.tuples(st.just("erase"), USERS, st.none() | IDS),
    st.tuples(st.sampled_from(["catch_up", "lag", "scrub", "reopen"])),
)


@settings(derandomize=True, max_examples=6, deadline=None)
@given(st.lists(STEPS, min_size=12, max_size=20))
def test_any_mix_of_writes_erasures_and_restarts_equals_a_replay(tmp_path_factory, steps):
    with Bench(tmp_path_factory.mktemp("mix"), partitions=2) as bench:
        for verb, *args in steps:
            if verb == "say":
                user, id, place = args
                if all(row.event.id != id for row in bench.expected(owner(user))["events"]):
                    bench.add(said(user, id, fact("home", place)))
            elif verb == "erase":
                bench.journal.add(erasure(*args))
            elif verb == "reopen":
                bench.projector.close()
                bench.open()
            else:
                getattr(bench.projector, verb)()
        bench.projector.catch_up()
        for who in map(owner, "ab"):
            assert comparable(bench.projector.load(who)) == bench.expected(who)
        assert bench.projector.verify() == []
