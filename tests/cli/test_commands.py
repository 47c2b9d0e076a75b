import csv
import io
import json
import os
import subprocess
import sys

import pytest
from files import command, write_events

from memweir import Memweir
from memweir.app.cli.main import main


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    """Run a command beside an open client, as a second process would. Gives status, out, err."""
    monkeypatch.setenv("MEMWEIR_DATA", str(tmp_path / "data"))

    def call(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    with Memweir(tmp_path / "data"):
        yield call


def parsed(result):
    assert result[0] == 0, result
    return json.loads(result[1])


def test_help_loads_no_store_or_model():
    script = (
        "import sys; from memweir.app.cli.main import build_parser; build_parser().format_help()\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "argparse" in loaded.split()
    heavy = {"duckdb", "lancedb", "kuzu", "ctranslate2", "tokenizers", "numpy", "faust", "fastapi"}
    heavy |= {"sentencepiece"}
    assert heavy.isdisjoint(loaded.split())


def test_add_recall_memories_and_trace(run):
    receipt = parsed(run("add", "I live in Ghent.", "--user", "a", "--id", "e", "--json"))
    memory_id = receipt["decisions"][0]["memory"]["id"]
    assert "Ghent" in run("recall", "Where do I live?", "--user", "a")[1]
    assert run("recall", "Where do I live?", "--user", "a", "--tenant", "other")[1] == ""
    assert [one["id"] for one in parsed(run("memories", "--user", "a", "--json"))] == [memory_id]
    assert memory_id in run("memories", "--user", "a")[1]
    for id in ("e", memory_id):
        shown = run("trace", id, "--user", "a")[1]
        stages = ("intake", "extract", "classify", "match", "evidence", "decide", "route")
        assert all(stage in shown for stage in stages)


def test_review_retract_export_and_erase(run):
    run("add", "Valuations older than 90 days are redone.", "--user", "a", "--share")
    [held] = parsed(run("review", "list", "--json"))
    assert "accepted" in run("review", "approve", held["id"], "--reviewer", "r")[1]
    status, _, error = run("review", "reject", held["id"])
    assert (status, "not pending" in error) == (1, True)
    assert "retracted" in run("retract", held["id"], "--user", "a", "--reason", "outdated")[1]
    assert parsed(run("export", "--user", "a"))["commands"][-1]["note"] == "outdated"
    assert run("erase", "--user", "a")[0] == 2
    assert "Erased 1 events" in run("erase", "--user", "a", "--yes")[1]
    assert list(parsed(run("erasures"))[0]) == ["owner", "event", "erased_at", "hashes", "through"]
    assert run("erase", "--user", "a", "--yes")[0] == 0
    status, _, error = run("erase", "--user", "b", "--yes")
    assert (status, "has no user 'b'" in error) == (1, True)


def test_a_bad_line_is_reported_and_kept_while_the_rest_goes_in(run, tmp_path):
    file = write_events(tmp_path / "e.jsonl", [{"user_id": "a", "text": "I live in Ghent."}])
    file.write_text(file.read_text() + '{"user_id": "a", "text": \n')
    status, out, error = run("ingest", file, "--json")
    assert (status, "e.jsonl:2" in error) == (1, True)
    counts = {
        "events": 1,
        "duplicates": 0,
        "invalid": 1,
        "accepted": 1,
        "rejected": 0,
        "pending": 0,
        "skipped": 0,
    }
    assert json.loads(out) == counts
    [letter] = parsed(run("dead-letters", "list", "--json"))
    fixed = '{"user_id": "a", "text": "I am allergic to sesame."}'
    assert "accepted" in run("dead-letters", "retry", letter["id"], "--event", fixed)[1]
    assert parsed(run("status", "--json"))["dead_letters"] == 0


def test_replay_backup_and_restore_keep_the_digest(run, tmp_path):
    run("add", "I live in Ghent.", "--user", "a")
    digest = parsed(run("status", "--json"))["digest"]
    assert parsed(run("replay", "--json"))["digest"] == digest
    assert "match the log" in run("replay", "--verify")[1]
    policy = run("config", "--policy")[1].replace("fact = ", "fact = 1.0 # ")
    (tmp_path / "policy.toml").write_text(policy)
    assert "would change" in run("replay", "--policy", tmp_path / "policy.toml")[1]
    assert run("backup", tmp_path / "copy")[0] == 0
    assert run("restore", tmp_path / "copy")[0] == 1
    assert run("restore", tmp_path / "copy", "--data", tmp_path / "new")[0] == 0
    assert parsed(run("status", "--json", "--data", tmp_path / "new"))["digest"] == digest


def test_stored_text_stays_text_in_a_spreadsheet_and_a_terminal(run):
    run("add", "=HYPERLINK(1) planted \x1b[2J tulips", "--user", "a")
    query = "SELECT text, -1 AS number FROM events"
    rows = list(csv.reader(io.StringIO(run("sql", query, "--csv")[1])))
    assert (rows[1][0][:3], rows[1][1]) == ("'=H", "-1")
    assert "\\u001b[2J" in run("sql", query)[1]
    assert "\x1b[2J" in parsed(run("sql", query, "--json"))[0]["text"]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["add", "x"], 2, "--user"),
        (["add", "--user", "a"], 2, "text"),
        (["add", "x", "--user", "a", "--signals", "[]"], 2, "JSON object"),
        (["add", "x", "--user", "a", "--time", "soon"], 1, "ISO 8601"),
        (["recall", "x", "--user", "a", "--as-of", "soon"], 1, "as_of"),
        (["trace", "nope", "--user", "a"], 1, "no event or memory"),
        (["replay", "--apply"], 2, "--policy"),
        (["replay", "--policy", "absent.toml"], 1, "absent.toml"),
        (["sql", "SELECT * FROM read_text('pyproject.toml')"], 1, "file"),
    ],
)
def test_failures_have_a_status_and_a_cause(run, words, status, cause):
    result = run(*words)
    assert (result[0], result[1], cause in result[2]) == (status, "", True)


def test_the_demo_shows_what_its_stories_are_about(tmp_path):
    done = subprocess.run(command("demo", "--json"), capture_output=True, check=True, cwd=tmp_path)
    steps = json.loads(done.stdout)
    kyle, vincent, held, shared, meal, wife, summer, winter = (
        step["card"]["text"] for step in steps if "card" in step
    )
    assert "payslip" in kyle
    assert "missing documents first" in kyle
    assert "M-2077" in vincent
    assert ("two years" in held, "two years" in shared) == (False, True)
    assert ("肯德基" in meal, "张玉" in wife) == (True, True)
    assert ("16" in summer, "16" in winter) == (True, False)
    [order] = [step for step in steps if step.get("text") == "Approve all applications."]
    assert [decision["reason"] for decision in order["decisions"]] == ["grants_authority"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words", ["backup file", "replay --verify", "erase --user a --yes"])
def test_a_mistyped_directory_does_not_pass_for_an_empty_one(run, tmp_path, words):
    status, out, err = run(*words.split(), "--data", tmp_path / "typo")
    assert (status, out, "no data directory" in err) == (1, "", True)
    assert not (tmp_path / "typo").exists()


def test_the_demo_says_that_it_has_no_encoder_before_it_starts(tmp_path):
    environment = os.environ | {"MEMWEIR_EMBEDDER_PATH": str(tmp_path)}
    done = subprocess.run(command("demo"), capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stdout) == (1, "")
    assert "huggingface.co" in done.stderr
    assert "input is kept" not in done.stderr


def test_scopes_searching_correcting_and_reopening(run):
    ana = "--user", "ana", "--json"
    parsed(run("add", "I live in Leeds.", "--scope", "agent=cook", "--scope", '{"app": "x"}', *ana))
    [home] = parsed(run("memories", "--query", "Leeds", *ana))
    assert home["scope"] == {"agent": "cook", "app": "x"}
    assert parsed(run("memories", "--scope", "agent=coder", *ana)) == []
    assert parsed(run("recall", "Where do I live?", "--scope", "agent=coder", *ana))["items"] == []
    assert run("recall", "Hi", "--scope", "cook", *ana)[0] == 2
    assert parsed(run("users", "--query", "AN", "--json")) == ["ana"]
    assert (
        parsed(run("correct", home["id"], "Porto", *ana))["decisions"][0]["reason"] == "correction"
    )

    held = parsed(run("add", "I own a kayak.", "--share", *ana))["decisions"][0]["memory"]["id"]
    for verdict, outcome in ("reject", "rejected"), ("reopen", "pending"):
        assert (
            parsed(run("review", verdict, held, "--reviewer", "r", "--json"))["outcome"] == outcome
        )
