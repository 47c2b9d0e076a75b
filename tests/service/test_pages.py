"""The service's and the reviewers' pages against the product."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from memweir import Settings
from memweir.app.cli.main import main
from memweir.app.http.problems import CODES
from memweir.schemas.reasons import REASONS

DOCS = Path(__file__).parents[2] / "docs"
SERVICE, REVIEWERS = ((DOCS / f"{n}.md").read_text("utf-8") for n in ("service", "reviewers"))


@pytest.mark.parametrize("page", [SERVICE, REVIEWERS], ids=["service", "reviewers"])
def test_the_examples_run_in_order(page, server, client, tenant, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEMWEIR_DATA", str(server.directory))
    monkeypatch.setenv("MEMWEIR_TENANT", tenant)
    monkeypatch.setenv("MEMWEIR_TOKEN", "")

    def run(line):
        if " ID " in line:
            line = line.replace(" ID ", f" {client.pending()[0].id} ")
        program, *words = shlex.split(os.path.expandvars(line.removeprefix("$ ")))
        if program == "curl":
            curl = [program, "--fail", "--noproxy", "*", *words]
            assert "Leeds" in subprocess.check_output(curl, text=True)
            return
        status, printed = main(words), capsys.readouterr()
        assert status == 0 and printed.out, (line, printed.err)
        if words[:2] == ["token", "create"] and not os.environ["MEMWEIR_TOKEN"]:
            monkeypatch.setenv("MEMWEIR_TOKEN", printed.out.strip())

    here = page.replace("http://127.0.0.1:8765", server.url)
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", here, re.MULTILINE | re.DOTALL)
    assert {"console", "python", "text"} <= dict(blocks).keys()
    for language, code in blocks:
        if language == "console":
            for line in code.splitlines():
                run(line)
        elif language == "python":
            exec(code, {})
        elif language == "text":
            assert capsys.readouterr().out == code


def test_the_tables_are_complete(server):
    http = server.http()
    paths = http.get("/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert set(re.findall(r"`((?:GET|POST) /\S+)`", SERVICE)) == served
    for status, code in CODES.values():
        assert re.search(rf"\| {status} \| [^|]*`{code}`", SERVICE)
    metrics = re.findall(r"^# TYPE (\w+)", http.get("/metrics").text, re.MULTILINE)
    listed = re.findall(r"`(memweir_\w+)`", SERVICE)
    assert set(listed) == {name for name in metrics if not name.endswith("_created")}
    limits = Settings().server
    assert f"({limits.body_bytes // 1024**2} MB)" in SERVICE
    assert f"({limits.requests_per_minute:,})" in SERVICE
    held = {code for code, reason in REASONS.items() if reason.outcome == "pending"}
    assert set(re.findall(r"^\| `([a-z_]+)` \|", REVIEWERS, re.MULTILINE)) == held
