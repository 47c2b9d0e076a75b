"""Feeding the stores, and reading them back."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import pytest
from journals import (
    START,
    Bench,
    changed,
    comparable,
    episode,
    fact,
    history,
    owner,
    policy,
    record,
    said,
)

from memweir.projections.rows import Rows
from memweir.projections.stores.tables import TableStore
from memweir.recall.cache import Views
from memweir.replay.projector import store_set
from memweir.schemas.assemble import decisions_of
from memweir.schemas.command import Command
from memweir.schemas.errors import InvalidInputError, NotFoundError, UnavailableError
from memweir.schemas.topics import DECISIONS, Position


@pytest.fixture
def bench(tmp_path):
    with Bench(tmp_path, partitions=2) as bench:
        yield bench


def test_load_gives_a_users_rows_from_all_three_stores(bench):
    ended = Command(command="end_session", user_id="u1", session_id="s")
    bench.add(*history(20), record(owner("u1"), command=ended))
    loaded = comparable(bench.projector.load(owner("u1")))
    assert loaded == bench.expected(owner("u1"))
    assert [name for name, rows in loaded.items() if not rows] == ["rulings", "extractions"]


def test_of_bare_readings_only_the_latest_of_each_signal_is_loaded(bench):
    def reading(id, hour, **fields):
        return said("a", id, role="sensor", time=START + timedelta(hours=hour), **fields)

    bench.add(
        reading("placed", 0, signals={"temp": 0}, location="home"),
        reading("scoped", 0, signals={"temp": 0}, scope={"agent": "a"}),
        reading("old", 1, signals={"temp": 1}),
        reading("wind", 2, signals={"temp": 2, "wind": 2}),
        said("a", "spoken", episode("It is warm"), signals={"temp": 2}),
        reading("newest", 4, signals={"temp": 4}),
        reading("backfilled", 3, signals={"temp": 3}),
    )
    loaded = [row.event.id for row in bench.projector.load(owner("a")).events]
    assert loaded == ["placed", "scoped", "wind", "spoken", "newest", "backfilled"]
    assert bench.projector.counts()["events"] == 7


def test_only_what_was_once_active_and_shared_crosses_users(bench):
    held = said("a", "1", fact("office", "Leeds"), tier="shared", status="pending")
    bench.add(
        held,
        said("a", "2", fact("home", "York")),
        said("b", "3", fact("floor", "9"), tier="shared", status="pending"),
        said("a", "4", fact("office", "Oslo"), tier="shared", tenant_id="other"),
    )
    assert bench.projector.load_shared("default") == Rows()
    bench.add(changed(held, status="active"), changed(held, status="retracted"))
    rows = bench.projector.load_shared("default")
    assert [row.state.status for row in rows.states] == ["pending", "active", "retracted"]
    assert [row.event.id for row in rows.events] == ["1"]
    assert [row.target_name for row in rows.edges] == ["Leeds"]
    assert [len(part) for part in (rows.claims, rows.supports, rows.vectors)] == [1, 1, 1]


def test_memories_keep_their_place_whatever_happens_to_them(bench):
    first = said("a", "1", episode("one"), fact("two", "2"), location="Rome", metadata={"k": [1]})
    bench.add(first, said("a", "2", policy("x > 1", "three")), said("b", "3", episode("other")))
    memories, me = bench.projector.memories, owner("a")
    listed = memories(me)
    assert listed[:2] == [decision.memory for decision in decisions_of(first)]
    bench.add(changed(first, status="superseded"))
    assert [memory.id for memory in memories(me, status=None)] == [m.id for m in listed]
    assert memories(me) == memories(me, after=listed[0].id) == listed[2:]
    assert [m.text for m in memories(me, status=None, limit=1, after=listed[0].id)] == ["two: 2"]
    assert [m.text for m in memories(me, kind="episode", status="superseded")] == ["one"]
    assert memories(me, limit=0) == memories(me, kind="' OR true --") == []
    with pytest.raises(NotFoundError):
        memories(owner("b"), after=listed[0].id)
    with pytest.raises(InvalidInputError, match="limit"):
        memories(me, limit=-1)
    with pytest.raises(InvalidInputError, match="Unicode"):
        memories(me, kind="\ud800")


def test_the_queue_pages_on_past_a_verdict_and_stays_within_its_tenant(bench):
    held = [
        said(f"u{n}", "e", episode(f"n{n}"), status="pending", at=START + timedelta(days=n))
        for n in range(4)
    ]
    bench.add(*held, said("u0", "e", episode("theirs"), status="pending", tenant_id="other"))
    projector = bench.projector
    page = projector.pending("default", limit=2)
    bench.add(changed(held[1], status="active"))
    page += projector.pending("default", after=page[-1].id)
    assert [memory.text for memory in page] == ["n0", "n1", "n2", "n3"]
    assert projector.find("default", page[1].id).status == "active"
    assert projector.find("other", page[1].id) is None
    assert (projector.users("other"), len(projector.users("default"))) == (["u0"], 4)
    counts = {name: count for name, count in projector.counts().items() if count}
    assert counts == {"events": 5, "users": 5, "memories": 5, "active": 1, "pending": 4}
    assert projector.outcomes("default", START + timedelta(days=3)) == [
        {
            "day": date(2025, 3, 4),
            "outcome": "pending",
            "reason": "needs_review_to_share",
            "count": 1,
        }
    ]
    assert [day["count"] for day in projector.outcomes(None, None)] == [2, 1, 1, 1]


def test_the_digest_ignores_partitions_batches_interleaving_and_arrival(tmp_path, monkeypatch):
    with Bench(tmp_path / "a", history(24)) as bench:
        digest = bench.projector.digest()
    monkeypatch.setattr(store_set, "BATCH_RECORDS", 2)
    later = sorted(history(24, at=START + timedelta(days=400)), key=lambda each: each.owner)
    with Bench(tmp_path / "b", later[:10], partitions=3) as bench:
        bench.projector.lag()
        bench.add(*later[10:])
        assert bench.projector.digest() == digest


def test_the_digest_sees_words_times_and_the_order_of_states(tmp_path):
    def digest(name, statuses=("pending", "active"), value="Rome", **fields):
        first = said("a", "1", fact("home", value), **fields)
        with Bench(tmp_path / name, [first, *(changed(first, status=s) for s in statuses)]) as b:
            return b.projector.digest()

    digests = {
        digest("plain"),
        digest("words", value="Oslo"),
        digest("time", time=START + timedelta(seconds=1)),
        digest("order", statuses=("active", "pending")),
    }
    assert len(digests) == 4


def test_gaps_in_offsets_are_crossed_and_known_records_are_not_decoded(bench):
    bench.journal.advance(Position(DECISIONS, 0, 1000))
    bench.journal.add(logged := said("a", "1", episode("logged")))
    [position] = bench.journal.keys(DECISIONS, owner("a"))
    bench.journal.advance(position._replace(offset=5000))
    assert all(bench.projector.lag().values())
    bench.projector.catch_up({position: logged.having(timed=False)})
    assert bench.projector.lag() == {"tables": 0, "vectors": 0, "graph": 0}
    assert [row.timed for row in bench.projector.load(owner("a")).events] == [False]


def test_an_add_writes_no_store_until_things_go_quiet(bench, monkeypatch):
    written, append = threading.Event(), TableStore.append
    monkeypatch.setattr(TableStore, "append", lambda *args: (append(*args), written.set()))
    monkeypatch.setattr(store_set, "IDLE_SECONDS", 60)
    bench.add(said("a", "1", episode("one")))
    bench.projector.load(owner("b"))
    assert not written.is_set()
    bench.projector.close()
    assert written.is_set()

    written.clear()
    monkeypatch.setattr(store_set, "IDLE_SECONDS", 0.01)
    bench.open()
    bench.add(said("a", "2", episode("two")))
    assert written.wait(30)


def test_a_view_loaded_during_writes_has_no_gap_and_no_double(bench, monkeypatch):
    monkeypatch.setattr(store_set, "FLUSH_BYTES", 5000)
    views, owners = Views(bench.projector, 10_000), [owner(f"u{n}") for n in range(5)]

    def claims(who):
        with views.own(who, None) as (view, _):
            return sorted((entry.claim.id, entry.state.status) for entry in view.entries)

    records = history(60, users=5)
    writer = threading.Thread(target=lambda: [(bench.add(r), time.sleep(0.004)) for r in records])
    writer.start()
    for who in owners:
        claims(who)
        time.sleep(0.02)
    writer.join()
    for who in owners:
        latest = {row.state.claim_id: row.state.status for row in bench.expected(who)["states"]}
        assert claims(who) == sorted(latest.items())


def test_a_slow_load_holds_up_no_write_and_no_other_user(bench, monkeypatch):
    bench.add(*history(12))
    views, load = Views(bench.projector, 10_000), TableStore.load
    reading, done = threading.Event(), threading.Event()

    def slow(store, who, *span):
        if who == owner("u0"):
            reading.set()
            assert done.wait(30)
        return load(store, who, *span)

    def entries(user):
        with views.own(owner(user), None) as (view, _):
            return len(view.entries)

    monkeypatch.setattr(TableStore, "load", slow)
    with ThreadPoolExecutor(1) as pool:
        held_up = pool.submit(entries, "u0")
        assert reading.wait(30)
        bench.add(said("u0", "new", episode("mine")), said("u1", "new", fact("pet", "cat")))
        assert entries("u1") == len(bench.expected(owner("u1"))["claims"])
        assert not held_up.done()
        done.set()
        assert held_up.result() == len(bench.expected(owner("u0"))["claims"])


def test_reopening_and_listing_import_neither_lancedb_nor_the_graph_engine(tmp_path):
    with Bench(tmp_path, history(3)):
        pass
    script = (
        "import sys; from pathlib import Path; from journals import Bench\n"
        "with Bench(Path(sys.argv[1])) as b: print(b.projector.counts()['events'])\n"
        "print(*{'lancedb', 'kuzu', 'ladybug'} & set(sys.modules))"
    )
    tests = Path(__file__).parents[1]
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=tests)
    assert output.split() == [b"3"]


def test_a_closed_projector_says_so(bench):
    bench.projector.close()
    with pytest.raises(UnavailableError, match="closed"):
        bench.projector.counts()
