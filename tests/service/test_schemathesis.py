"""Seeded requests generated from the OpenAPI document, valid and not."""

import json
import os
import subprocess
import sys

from server import hold, running

LONG_RUN = os.environ.get("MEMWEIR_TEST_FUZZ_EXAMPLES")


def naming(known):
    """Settings under which most requests name what exists, and so get past a 404."""
    lines = ["[dictionaries]"]
    lines += [f"{name}.values = {json.dumps(values)}" for name, values in known.items()]
    lines += ["[parameters]"]
    lines += [
        f'"{place}.{name}" = {{ dictionary = "{name}", probability = 0.8 }}'
        for name in known
        for place in ("query", "body")
    ]
    return "\n".join(lines)


def test_schemathesis_finds_no_5xx_and_no_answer_outside_the_schema(tmp_path):
    """It has a server of its own, since it may erase users and apply policies."""
    with running(tmp_path / "data") as server:
        client, users = server.client(), ["ana", "ben", "li"]
        client.add("I live in Leeds.", user_id="ana", session_id="s", id="first")
        ids = ["first", *(hold(client, user_id=user, session_id="s").id for user in users)]
        known = {"tenant_id": ["default"], "user_id": users, "session_id": ["s"], "id": ids}
        (tmp_path / "schemathesis.toml").write_text(naming(known))
        options = {
            "header": f"Authorization: Bearer {server.operator}",
            "checks": "not_a_server_error,response_schema_conformance",
            "phases": "coverage,fuzzing" if LONG_RUN else "fuzzing",
            "max-examples": LONG_RUN or 8,
            "seed": 1,
            "mode": "all",
            "request-timeout": 180,
            "generation-database": "none",
            "suppress-health-check": "all",
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        run = subprocess.run([*command, *flags], capture_output=True, text=True, cwd=tmp_path)
        print(run.stdout, run.stderr)
        assert run.returncode == 0

        requests = [entry for entry in server.entries if entry["message"] == "request"]
        assert [entry for entry in requests if entry["status"] >= 500] == []
        routes = set(server.http().get("/openapi.json").json()["paths"]) - {"/healthz"}
        assert routes <= {entry["route"] for entry in requests}
        client.wait()
        assert client.status().problems == []
        assert client.replay(verify=True).mismatches == []
