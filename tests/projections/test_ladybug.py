"""Kùzu's successor. The two cannot share a process, so it runs in another."""

import subprocess
import sys
from pathlib import Path

import pytest
from journals import Bench, erasure, history

from memweir.projections.stores.cypher import engine_for
from memweir.schemas.errors import UnavailableError

pytest.importorskip("kuzu")
HERE = Path(__file__).parent

ON_LADYBUG = """
import sys
from pathlib import Path
import pytest
sys.path.insert(0, sys.argv[1])
from journals import Bench
from memweir.schemas.settings import Settings

with Bench(Path(sys.argv[2]), settings=Settings(graph={"engine": "ladybug"})) as bench:
    print(bench.projector.digest())
status = pytest.main(["-q", "-p", "no:cacheprovider", "-k", "graph", *sys.argv[3:]])
assert "ladybug" in sys.modules and "kuzu" not in sys.modules
sys.exit(status)
"""


def test_ladybug_passes_the_graph_suite_and_gives_the_same_digest(tmp_path):
    with Bench(tmp_path, history(20)) as bench:
        bench.add(erasure("u1"))
        digest = bench.projector.digest()
    suites = HERE / "test_stores.py", HERE.parent / "replay" / "test_damage.py"
    run = subprocess.run(
        [sys.executable, "-c", ON_LADYBUG, HERE.parent, tmp_path, *suites],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.split()[0] == digest
    assert "built with kuzu, and ladybug is in use" in run.stderr
    assert bench.holding("ladybug") and not list(tmp_path.rglob("*.kuzu"))


def test_the_other_engine_is_refused_once_one_is_loaded():
    with pytest.raises(UnavailableError, match="has loaded kuzu"):
        engine_for("ladybug", HERE)
