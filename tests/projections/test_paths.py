"""A data directory may have any name."""

import shutil
import sys
from pathlib import Path

import duckdb
import pytest
from journals import Bench, erasure, history

from memweir.projections.stores import cypher
from memweir.projections.stores.duckdb_files import attach
from memweir.schemas.errors import UnavailableError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="no ? in a name")
ODD = "what? #1 100%20 [a]*'s 张"


def test_every_store_works_under_a_name_full_of_punctuation(tmp_path, caplog):
    folder = tmp_path / ODD
    folder.mkdir()
    with Bench(folder, history(20)) as bench:
        before = bench.projector.sql("SELECT DISTINCT user_id FROM events")
        bench.add(erasure("u1"))
        bench.projector.scrub()
        after = bench.projector.sql("SELECT DISTINCT user_id FROM events")
        for name in ("copy.duckdb", "parquet"):
            bench.projector.snapshot(folder / name)
        digest = bench.projector.digest()
    assert [row for row in before if row not in after] == [{"user_id": "u1"}]
    with Bench(folder) as bench:
        assert bench.projector.digest() == digest
    assert (folder / "parquet" / "events.parquet").stat().st_size
    assert "damaged" not in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == [ODD]


def test_duckdb_keeps_its_rows_there_when_its_file_shrinks_and_across_crashes(tmp_path):
    def crashed(folder, name, statements):
        """A copy of the files as they are after the statements, with no clean close."""
        with duckdb.connect() as db:
            attach(db, folder / "t.duckdb", "store", "ROW_GROUP_SIZE 16384")
            db.execute(f"USE store; {statements}")
            return shutil.copytree(folder, tmp_path / name)

    (folder := tmp_path / "a?").mkdir()
    grow_and_shrink = """CREATE TABLE t AS SELECT 1 AS n; CHECKPOINT;
        CREATE TABLE big AS SELECT md5(i::TEXT) FROM range(100000) r(i); CHECKPOINT;
        DROP TABLE big; CHECKPOINT; INSERT INTO t VALUES (2); CHECKPOINT;"""
    folder = crashed(folder, "b?", f"{grow_and_shrink} INSERT INTO t VALUES (3)")
    folder = crashed(folder, "plain", "INSERT INTO t VALUES (4)")
    with duckdb.connect(folder / "t.duckdb") as db:
        assert db.execute("SELECT list(n ORDER BY n) FROM t").fetchone() == ([1, 2, 3, 4],)


def test_on_windows_a_path_beyond_ascii_takes_the_engine_that_can_open_it(monkeypatch):
    monkeypatch.setattr(cypher, "_ON_WINDOWS", True)
    monkeypatch.delitem(sys.modules, "kuzu", raising=False)
    assert cypher.engine_for("auto", Path("/Users/ana")) == "kuzu"
    assert cypher.engine_for("auto", Path("/Users/张玉")) == "ladybug"
    with pytest.raises(UnavailableError, match="only ASCII paths"):
        cypher.engine_for("kuzu", Path("/Users/张玉"))
