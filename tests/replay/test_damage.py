"""Stores that are missing, damaged, foreign, killed mid-write, or on a disk that is full."""

import random
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from journals import Bench, Journal, comparable, episode, erasure, fact, history, owner, said

from memweir.projections.stores.vectors import VectorStore
from memweir.replay.projector import Projector
from memweir.replay.projector.manifest import Manifest
from memweir.schemas.errors import UnavailableError
from memweir.schemas.settings import Settings

TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("closed")
    with Bench(folder, [*history(10), said("ann", "s", fact("pet", "quagga"))]) as bench:
        return folder, bench.projector.digest()


@pytest.fixture
def folder(closed, tmp_path):
    return shutil.copytree(closed[0], tmp_path / "copy")


def remove(path):
    path.unlink()


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def scramble(path):
    """All but the first page, which is what a quick look would check."""
    data = path.read_bytes()
    kept = min(4096, len(data) // 2)
    path.write_bytes(data[:kept] + random.Random(0).randbytes(len(data) - kept))


@pytest.mark.parametrize(
    ("files", "harm", "crashed"),
    [
        ("tables/*/*", remove, True),
        ("tables/*/*", scramble, False),
        ("vectors/*/*/data/*", remove, False),
        ("vectors/*/*/data/*", truncate, True),
        ("graph/*/*", truncate, True),
        ("graph/*/*", scramble, True),
        ("graph/*/*", scramble, False),
    ],
)
def test_a_harmed_store_is_noticed_and_rebuilt(folder, closed, caplog, files, harm, crashed):
    if crashed:
        [live] = folder.glob("stores/stores-*")
        Manifest.read(live).model_copy(update={"seals": {}}).write(live)
    for path in folder.glob(f"stores/*/{files}"):
        harm(path)
    with Bench(folder) as bench:
        assert re.search(f"{files.split('/')[0]} (is missing or damaged|was changed)", caplog.text)
        assert bench.projector.digest() == closed[1]
        assert len(list(bench.folder.glob("stores-*"))) == 1


@pytest.mark.parametrize("name", ["current", "*/manifest.json", "*/tables/shards.json"])
def test_unreadable_bookkeeping_is_rebuilt(folder, closed, caplog, name):
    next(folder.glob(f"stores/{name}")).write_bytes(b"\xff\x00")
    with Bench(folder) as bench:
        assert bench.projector.digest() == closed[1] and "Rebuilding" in caplog.text


def test_a_sound_store_is_not_rebuilt(folder, closed, caplog):
    for path in folder.glob("stores/*/tables/*/*"):
        path.touch()
    with Bench(folder) as bench:
        assert bench.projector.digest() == closed[1] and not caplog.text


def test_damage_met_while_running_is_repaired(folder, caplog):
    with Bench(folder) as bench:
        shutil.rmtree(bench.store("vectors"))
        assert comparable(bench.projector.load(owner("u1"))) == bench.expected(owner("u1"))
        assert "Rebuilding" in caplog.text


def test_the_stores_of_another_log_are_replaced(folder, caplog):
    (folder / "journal.sqlite").unlink()
    with Bench(folder, history(40, seed=1)) as bench:
        assert "another log" in caplog.text and bench.holding("quagga") == []
        assert bench.projector.counts()["events"] == 40


def test_stores_ahead_of_a_restored_log_are_rebuilt(folder, closed, caplog):
    with Bench(folder, [said("b", "lost", episode("after the backup"))]):
        pass
    shutil.copy(closed[0] / "journal.sqlite", folder)
    with Bench(folder) as bench:
        assert "ahead of the log" in caplog.text and bench.projector.digest() == closed[1]


def run(script, *args):
    command = [sys.executable, "-c", script, *map(str, args)]
    return subprocess.run(command, cwd=TESTS, capture_output=True, text=True)


# Each child is forked before any store has started a thread, so the imports are paid for once.
KILLED = """
import os, signal, sys, warnings
from pathlib import Path
import lancedb
from journals import *
from memweir.projections.stores import graph, shard_list, tables, vectors
from memweir.replay.projector import lifecycle

warnings.simplefilter("ignore")
POINTS = [
    (tables.TableStore, "append"), (vectors.VectorStore, "append"), (graph.GraphStore, "append"),
    (shard_list.ShardList, "build"), (shard_list.ShardList, "replace"), (graph.GraphStore, "close"),
    (lifecycle.Lifecycle, "_fill"), (lifecycle.Lifecycle, "_point_to"),
]
for folder, (kind, name) in zip(sys.argv[1:], POINTS, strict=True):
    if pid := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
        continue
    def fatal(*args, real=getattr(kind, name), **options):
        real(*args, **options)
        os.kill(os.getpid(), signal.SIGKILL)
    setattr(kind, name, fatal)
    bench = Bench(Path(folder))
    bench.add(said("b", "new", fact("home", "Oslo")))
    bench.journal.add(erasure("ann"))
    bench.projector.catch_up()
    bench.projector.scrub()
    bench.projector.rebuild()
    os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_kill_at_any_step_is_made_good_at_the_next_open(closed, tmp_path, caplog):
    folders = [shutil.copytree(closed[0], tmp_path / str(n)) for n in range(8)]
    result = run(KILLED, *folders)
    assert result.stdout.split() == [str(-signal.SIGKILL)] * 8, result.stderr
    calm = shutil.copytree(closed[0], tmp_path / "calm")
    with Bench(calm, [said("b", "new", fact("home", "Oslo")), erasure("ann")]) as bench:
        digest = bench.projector.digest()
    for folder in folders:
        with Bench(folder) as bench:
            assert bench.holding("quagga") == [], folder
            assert bench.projector.digest() == digest, folder
            assert len(list(bench.folder.glob("stores-*"))) == 1
    assert "Rebuilding" not in caplog.text


FULL = """
import resource, sys
from pathlib import Path
from journals import *
from memweir.schemas.errors import UnavailableError

with Bench(Path(sys.argv[1])) as bench:
    bench.add(*[said("b", f"e{n}", fact("home", f"Town {n}")) for n in range(99)])
    live = bench.projector._lifecycle.live
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    for store in live.stores.values():
        try:
            store.flush()
        except UnavailableError as error:
            print(type(error).__name__)
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    print(bench.projector.counts()["events"], bench.projector.verify())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="limits file sizes")
def test_each_store_survives_a_disk_that_takes_no_more(folder):
    result = run(FULL, folder)
    assert result.stdout.split() == ["UnavailableError"] * 3 + ["110", "[]"], result.stderr
    assert "Rebuilding" not in result.stderr


def test_a_read_only_store_is_an_error_and_not_damage(folder, monkeypatch):
    def refuse(*args):
        raise RuntimeError("lance error: Read-only file system (os error 30)")

    with Bench(folder) as bench, monkeypatch.context() as patch:
        patch.setattr(VectorStore, "append", refuse)
        before = bench.store("vectors")
        bench.add(said("b", "new", episode("kept")))
        with pytest.raises(UnavailableError, match=r"Read-only.*permissions"):
            bench.projector.lag()
        assert bench.store("vectors") == before


def test_a_directory_that_cannot_be_made_is_explained(tmp_path):
    journal = Journal(tmp_path / "journal.sqlite")
    with pytest.raises(UnavailableError, match="Cannot use"):
        Projector(journal.path / "stores", journal, Settings())
    journal.close()
