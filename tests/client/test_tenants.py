"""An operator sees every tenant, and can keep to one."""

import json
import stat

import duckdb
import pytest
from files import holding
from server import running

from memweir import InvalidInputError, Memweir
from memweir.app.cli.main import main
from memweir.streams.runners.contract import Submission

TABLES = ("events", "memories", "policies", "decisions", "dead_letters")
TOWNS = {"acme": "Ghent", "default": "Zorbaville"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("data"), workers=2) as started:
        client = started.client()
        for tenant_id, town in TOWNS.items():
            who = {"tenant_id": tenant_id, "user_id": "ana"}
            client.add(f"I live in {town}.", **who)
            client.add("When it is above 28 degrees outside, set the AC to 16.", **who)
            with pytest.raises(InvalidInputError):
                client.publish([{"text": town, "role": "wizard", **who}])
        client.wait()
        yield started


@pytest.fixture(params=["--data", "--url"])
def run(request, server, capsys, monkeypatch):
    monkeypatch.setenv("MEMWEIR_TOKEN", server.operator)
    place = server.url if request.param == "--url" else server.directory

    def call(*words):
        assert main([*map(str, words), request.param, str(place), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def test_sql_and_dead_letters_keep_to_the_tenant_that_is_named(run, monkeypatch):
    def tenants(*flags):
        union = " UNION ".join(f"SELECT '{t}', tenant_id FROM {t}" for t in TABLES)
        seen = [row["tenant_id"] for row in run("sql", union, *flags)]
        return sorted(seen + [one["tenant_id"] for one in run("dead-letters", "list", *flags)])

    assert tenants() == ["acme"] * 6 + ["default"] * 6
    assert tenants("--tenant", "default") == ["default"] * 6
    monkeypatch.setenv("MEMWEIR_TENANT", "acme")
    assert tenants() == ["acme"] * 6


def test_a_snapshot_holds_one_tenant_and_only_its_owner_can_read_it(run, tmp_path):
    for name in ("tables.duckdb", "tables"):
        run("snapshot", tmp_path / name, "--tenant", "acme")
    with duckdb.connect(tmp_path / "tables.duckdb", read_only=True) as db:
        for table in TABLES:
            for source in table, f"'{tmp_path}/tables/{table}.parquet'":
                assert db.sql(f"SELECT DISTINCT tenant_id FROM {source}").fetchall() == [("acme",)]
    assert holding(tmp_path, "Zorbaville") == []
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in tmp_path.rglob("*")}
    assert modes == {(False, 0o600), (True, 0o700)}


@pytest.mark.parametrize("words", [["backup", "file"], ["replay", "--reread"]])
def test_what_would_show_every_tenant_refuses_to_be_given_one(run, words):
    with pytest.raises(SystemExit, match="2"):
        run(*words, "--tenant", "acme")


def test_a_corrected_dead_letter_stays_in_its_tenant(run, server):
    client = server.client()
    with pytest.raises(InvalidInputError):
        client.publish([{"tenant_id": "globex", "user_id": "bo", "role": "wizard"}])
    [letter] = run("dead-letters", "list", "--tenant", "globex")
    event = json.dumps({"user_id": "bo", "text": "I live in Porto."})
    retry = ["dead-letters", "retry", letter["id"], "--event", event]
    assert main([*retry, "--data", str(server.directory), "--tenant", "acme"]) == 1
    run(*retry)
    assert client.export(user_id="bo").events == []
    assert client.export(user_id="bo", tenant_id="globex").events
    client.erase(user_id="bo", tenant_id="globex")


def test_a_dead_letter_whose_text_names_no_tenant_is_retried_in_its_own(tmp_path):
    unreadable = ['{"user_id": "bo", "text": "Hello."}', "cause", None, "globex", "bo", False]
    with Memweir(tmp_path) as client:
        submission = "none", json.dumps({"$unreadable": unreadable}).encode()
        client._backend.engine.pipeline.publish([Submission(*submission)])
        client.retry(client.dead_letters()[0].id)
        assert len(client.export(user_id="bo", tenant_id="globex").events) == 1
