"""The analysts' tables, as docs/analysts.md describes them."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from journals import Bench, changed, episode, erasure, fact, owner, policy, record, said

from memweir.projections.analytics import sandbox
from memweir.projections.analytics.views import TABLES
from memweir.schemas.errors import InvalidInputError
from memweir.schemas.findings import Candidate
from memweir.schemas.memory import Memory
from memweir.schemas.record import DeadLetter
from memweir.schemas.topics import DEAD_LETTER, INBOX, Position
from memweir.streams.log.contract import Write

DOC = (Path(__file__).parents[2] / "docs" / "analysts.md").read_text("utf-8")
NOW = datetime.now(UTC)


def refused(id, reason, days_ago):
    event = said("ben", id, episode(id), status="rejected", at=NOW - timedelta(days=days_ago))
    return event.having(rulings=[event.rulings[0].model_copy(update={"reason": reason})])


def add_letter(journal):
    letter = DeadLetter(
        version=1,
        id="d1",
        origin=Position(INBOX, 0, 0),
        received_at=NOW,
        reason="invalid",
        detail="user_id: required",
        payload="{}",
        where="a.jsonl:3",
    )
    return journal.append([Write(DEAD_LETTER, 0, "none/x//0", letter.encode())])


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    sister = {"subject": "sister", "subject_of": "user", "negated": True}
    skill = Candidate(kind="skill", text="Release", intent="ship", tool="git", steps=["a, b", "'c"])
    records = [
        home := said("ana", "1", fact("home", "北京"), location="Rome", metadata={"k": [1, None]}),
        changed(home, status="superseded", valid_to=NOW, confidence=0.25),
        said("ana", "2", fact("job", "nurse").model_copy(update=sister), skill),
        said("ana", "3", policy("outside_temp > 28")),
        habit := said("ana", "4", policy(None, "Cool the car")),
        changed(habit, condition="outside_temp > 30", strength=0.5),
        said("ana", "5", episode("Ours"), status="pending", tier="shared"),
        said("ana", "6", role="sensor", signals={"outside_temp": 33}),
        record(owner("ana"), retracted_event="6"),
        refused("a", "grants_authority", 1),
        refused("b", "grants_authority", 2),
        refused("c", "question", 9),
    ]
    with Bench(tmp_path_factory.mktemp("it's"), records) as bench:
        add_letter(bench.journal)
        yield bench


@pytest.mark.parametrize("table", TABLES)
def test_the_documented_columns_and_types_are_the_real_ones(bench, table):
    section = DOC.split(f"### {table}\n")[1].split("\n#")[0]
    documented = {
        name: kind.replace("TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE")
        for names, kind in re.findall(r"^\| (`.+?) \| (\S+) \|", section, re.MULTILINE)
        for name in re.findall(r"`(\w+)`", names)
    }
    described = bench.projector.sql(f"DESCRIBE {table}")
    assert {row["column_name"]: row["column_type"] for row in described} == documented


def test_every_documented_query_finds_something(bench):
    answers = [bench.projector.sql(sql) for sql in re.findall(r"```sql\n(.+?)```", DOC, re.DOTALL)]
    assert len(answers) == 7 and all(answers)
    rises = [(row["reason"], row["rise"]) for row in answers[0]]
    assert rises == [("grants_authority", 2), ("question", -1)]
    assert answers[5] == [{"intent": "cool", "signal": "outside_temp", "policies": 2}]


def test_the_memories_table_agrees_with_the_api(bench):
    rows = bench.projector.sql("SELECT * FROM memories WHERE user_id = ? ORDER BY id", ["ana"])
    for row in rows:
        as_json = "metadata", "action", "scope"
        row.update({name: row[name] and json.loads(row[name]) for name in as_json})
    listed = bench.projector.memories(owner("ana"), status=None)
    assert [Memory(**row) for row in rows] == sorted(listed, key=lambda memory: memory.id)
    assert bench.projector.sql(
        "SELECT id, signals.outside_temp::INT AS t, 1 AS t FROM events WHERE retracted = $yes",
        {"yes": True},
    ) == [{"id": "6", "t": 33, "t_1": 1}]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM events", "read-only"),
        ("SELECT 1; DROP TABLE events", "read-only"),
        ("SET enable_external_access = true", "read-only"),
        ("COPY events TO 'FOLDER/out.csv'", "read-only"),
        ("ATTACH 'FOLDER/other.db'", "read-only"),
        ("", "one SELECT"),
        ("EXPLAIN ANALYZE COPY events TO 'FOLDER/out.csv'", "files"),
        ("SELECT * FROM read_text('FOLDER/mine.csv')", "files"),
        ("SELECT * FROM 'FOLDER/mine.csv'", "files"),
        ("SELECT * FROM glob('FOLDER/*')", "files"),
        ("SELECT nope FROM events", "nope"),
        ("SELEKT 1", "syntax"),
        ("SELECT ?", "parameter"),
        ("SELECT '\ud800'", "failed"),
    ],
)
def test_what_is_not_a_plain_read_is_refused(bench, tmp_path, query, cause):
    (tmp_path / "mine.csv").write_text("a\n1\n")
    with pytest.raises(InvalidInputError, match=cause):
        bench.projector.sql(query.replace("FOLDER", str(tmp_path)))
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]


def test_time_and_size_are_limited(bench, monkeypatch):
    monkeypatch.setattr(sandbox, "RESULT_BYTES", 1 << 20)
    with pytest.raises(InvalidInputError, match="over 1 MB"):
        bench.projector.sql("SELECT * FROM range(1000000000000)")
    monkeypatch.setattr(sandbox, "SECONDS", 0.2)
    with pytest.raises(InvalidInputError, match=r"ran over 0\.2 s"):
        bench.projector.sql("SELECT sum(hash(range)) FROM range(1000000000000)")


def test_the_copy_is_reused_until_something_changes(tmp_path):
    count = "SELECT (SELECT count(*) FROM events) + 10 * (SELECT count(*) FROM dead_letters) AS n"
    with Bench(tmp_path) as bench:
        assert bench.projector.sql(count) == [{"n": 0}]
        [copy] = bench.folder.glob("snapshot/*")
        made = copy.stat().st_mtime_ns
        assert bench.projector.sql(count) and copy.stat().st_mtime_ns == made
        bench.add(said("a", "1", episode("x")))
        assert bench.projector.sql(count) == [{"n": 1}]
        positions = add_letter(bench.journal)
        assert bench.projector.sql(count) == [{"n": 11}]
        bench.journal.delete(positions)
        assert bench.projector.sql(count) == [{"n": 1}]
    assert not copy.exists()


def test_a_plain_client_opens_both_kinds_of_snapshot(bench, tmp_path):
    file, folder = tmp_path / "m.duckdb", tmp_path / "parquet"
    folder.mkdir()
    for path in (file, folder):
        bench.projector.snapshot(path)
        with pytest.raises(InvalidInputError, match="exists already"):
            bench.projector.snapshot(path)
    with duckdb.connect(file) as db:
        for table in TABLES:
            rows = db.execute(f"FROM {table}").fetchall()
            assert rows == db.execute(f"FROM '{folder / table}.parquet'").fetchall()
            assert len(rows) == len(bench.projector.sql(f"FROM {table}")) > 0
    with pytest.raises(InvalidInputError, match="no folder"):
        bench.projector.snapshot(tmp_path / "absent" / "m.db")
    assert sorted(tmp_path.iterdir()) == [file, folder]


def test_whole_tables_of_long_and_many_rows_are_copied_hashed_and_erased(tmp_path):
    many = [said("ana", str(n), *(episode(f"Line {n}.{k}") for k in range(4))) for n in range(3000)]
    long = [said("ben", str(n), episode("Pasted"), text=f"{n} words " * 4000) for n in range(2100)]
    with Bench(tmp_path, [*many, *long]) as bench:
        projector = bench.projector
        assert projector.sql("SELECT count(*) AS n FROM memories") == [{"n": 14_100}]
        assert len(projector.memories(owner("ben"))) == len(projector.load(owner("ben")).events)
        projector.snapshot(tmp_path / "parquet")
        before = projector.digest()
        bench.add(erasure("ana"))
        projector.scrub()
        assert projector.counts()["events"] == 2100
        assert projector.digest() != before
