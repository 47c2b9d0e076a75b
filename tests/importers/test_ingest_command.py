import json
import subprocess
import sys

import pytest
from importing import SAMPLES, sample

from memweir import Memweir
from memweir.app.cli.main import main


@pytest.fixture
def ingest(tmp_path, capsys):
    def run(*arguments):
        status = main(["ingest", "--data", str(tmp_path / "data"), *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_a_repeated_renamed_or_longer_file_adds_only_what_is_new(ingest, tmp_path):
    def counts(path):
        status, out, _ = ingest("--json", "--user", "li", "--timezone", "Asia/Shanghai", path)
        assert status == 0
        return json.loads(out)["events"], json.loads(out)["duplicates"]

    longer = tmp_path / "moved.txt"
    longer.write_bytes((sample("diary.txt") + "2025-3-20 我搬到了杭州\n").encode("gb18030"))
    assert counts(SAMPLES / "diary.txt") == (3, 0)
    assert counts(longer) == (1, 3)
    with Memweir(tmp_path / "data") as memory:
        first = memory.export(user_id="li").events[0]
        assert first.time.isoformat() == "2025-03-02T12:00:00+08:00"
        assert "肯德基" in memory.recall("我和张伟吃了什么", user_id="li").text


def test_bad_lines_and_files_are_named_and_the_rest_goes_in(ingest, tmp_path):
    path = tmp_path / "events.jsonl"
    good = '{"user_id": "ana", "id": "1", "text": "I live in Lyon."}'
    path.write_text(
        "\n".join([good, '{"user_id": "ana", "txet": "x"}', good.replace("Lyon", "Oslo")])
    )
    status, out, err = ingest("--json", tmp_path / "missing.csv", path)
    assert status == 1
    assert (json.loads(out)["events"], json.loads(out)["invalid"]) == (1, 2)
    assert "missing.csv: cannot be read: No such file" in err
    assert f"{path}:2: txet: unknown field (did you mean 'text'?)" in err
    assert f"{path}:3: the id '1' already names" in err
    with Memweir(tmp_path / "data") as memory:
        assert any("txet" in letter.payload for letter in memory.export(user_id="ana").dead_letters)


def test_a_refused_file_makes_no_data_directory(ingest, tmp_path):
    status, out, err = ingest(SAMPLES / "chatgpt.json")
    assert (status, out) == (1, "")
    assert "--user" in err
    assert not (tmp_path / "data").exists()


def test_a_dry_run_shows_how_the_file_was_read(ingest):
    status, out, err = ingest("--dry-run", "--user", "ana", SAMPLES / "sensors.csv")
    assert status == 0
    assert "2025-03-04 14:00:00+00:00  ana   sensor  outside_temp=33.5" in out
    assert "read as csv (ascii)" in err


def test_a_dry_run_reads_a_pipe_and_loads_no_store_or_model(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "memweir", "ingest", "--dry-run", "--json"]
    piped = sample("chat.csv").encode("utf-16")
    done = subprocess.run(
        [*command, "-"], input=piped, capture_output=True, cwd=tmp_path, check=True
    )
    assert json.loads(done.stdout.splitlines()[-1])["text"] == "我老婆叫张玉。"
    for library in (b"duckdb", b"lancedb", b"kuzu", b"ctranslate2"):
        assert library not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_later_mem0_export_adds_only_the_memories_that_mem0_rewrote(ingest, tmp_path):
    def counts(*rows):
        (path := tmp_path / "mem0.json").write_text(json.dumps(rows))
        status, out, err = ingest("--json", path)
        assert status == 0, err
        return json.loads(out)["events"], json.loads(out)["duplicates"]

    made = {"user_id": "ana", "created_at": "2024-01-01T00:00:00Z"}
    home, tea = {"id": "m1", "memory": "Lives in Pune"} | made, {"memory": "Likes tea"} | made
    moved = home | {"memory": "Lives in Goa", "updated_at": "2024-06-01T00:00:00Z"}
    assert counts(home, tea) == (2, 0)
    assert counts(moved, tea | {"id": "m2"}) == (1, 1)
    assert counts(moved, home) == (0, 2)
    with Memweir(tmp_path / "data") as client:
        assert client.trace("m1", user_id="ana").events[0].event.text == "Lives in Pune"
