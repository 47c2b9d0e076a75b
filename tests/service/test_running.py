"""Starting, limits, logs, metrics and stopping."""

import json
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from broker import kafka_settings
from files import command
from prometheus_client.parser import text_string_to_metric_families
from server import eventually, hold, running
from workers import Workers

from memweir import InvalidInputError, Memweir, Settings, UnavailableError
from memweir.app.http.tokens import Tokens, digest_of

BODY_BYTES, PER_MINUTE = 2000, 20


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    limits = {"body_bytes": BODY_BYTES, "requests_per_minute": PER_MINUTE}
    with running(tmp_path_factory.mktemp("strict"), Settings(server=limits), workers=2) as server:
        yield server


def test_a_body_over_the_limit_is_refused_whether_or_not_it_states_its_length(strict):
    http = strict.http(strict.token("read"))
    assert http.post("/v1/wait", content=b"{}".ljust(BODY_BYTES)).status_code == 204
    over = b"{}".ljust(BODY_BYTES + 1)
    for content in (over, iter([over[:1000], over[1000:]])):
        response = http.post("/v1/wait", content=content)
        assert response.status_code == 413
        assert f"server.body_bytes is {BODY_BYTES}" in response.json()["detail"]
    with pytest.raises(InvalidInputError, match=r"server\.body_bytes"):
        strict.client().add("a" * 3_000_000, user_id="ana")


def test_the_rate_limit_counts_each_token_over_all_workers(strict):
    def answers(token):
        http = strict.http(token)
        close = {"Connection": "close"}  # Each request may reach another worker.
        return [http.get("/v1/me", headers=close) for _ in range(PER_MINUTE + 1)]

    def within_one_minute():
        minute = time.time() // 60
        found = answers(strict.token("read"))
        return time.time() // 60 == minute and found

    *served, refused = eventually(within_one_minute)
    assert {response.status_code for response in served} == {200}
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 60
    assert f"server.requests_per_minute is {PER_MINUTE}" in refused.json()["detail"]
    assert strict.http(strict.token("read")).get("/v1/me").status_code == 200


def test_a_new_minute_starts_a_new_count(tmp_path):
    with Tokens(tmp_path) as tokens:
        secret = tokens.create("agent", ["read"], "acme")
        assert [tokens.use(digest_of(secret), minute)[1] for minute in (7, 7, 8)] == [1, 2, 1]


def samples(http):
    families = text_string_to_metric_families(http.get("/metrics").text)
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def test_request_timings_are_pooled_over_workers(strict):
    for _ in range(10):
        strict.http(strict.token("review")).get("/v1/users")
    counted = "memweir_request_seconds_count", "/v1/users", "200"
    eventually(
        lambda: samples(strict.http(strict.token("metrics", tenant=None))).get(counted) == 10
    )


def test_metrics_count_outcomes_by_reason_and_show_lag(server, client, tenant):
    http = server.http(server.token("metrics", tenant=None))
    client.wait()
    before = samples(http)
    hold(client, user_id="ana")
    with pytest.raises(InvalidInputError):
        client.publish([{"user_id": "ana"}])
    client.wait()
    after = samples(http)
    held = "memweir_decisions_total", "needs_review_to_share", "pending"
    assert after[held] - before[held] == len(client.pending())
    assert after["memweir_dead_letters",] - before["memweir_dead_letters",] == 1
    assert after["memweir_lag_records", "extract"] == after["memweir_lag_records", "graph"] == 0
    assert after["memweir_request_seconds_sum", "/v1/events", "200"] > 0
    assert tenant not in str(after)


def test_the_log_is_json_and_holds_no_words_of_a_user_and_no_token(server, tenant):
    word, secret = "Marrowgate", server.token("admin", tenant=None, name=tenant)
    http, who = server.http(secret), {"tenant_id": tenant, "user_id": word}
    statuses = [
        http.post("/v1/events", json=who | {"text": f"I live in {word}.", "id": word}),
        http.post("/v1/events", json=who | {"text": f"I left {word}.", "id": word}),
        http.post("/v1/events", json=who | {word: word}),
        http.post("/v1/bulk", content=word),
        http.post("/v1/recall", json=who | {"query": word}),
        http.post("/v1/sql", json={"query": f"select {word}"}),
        http.get("/v1/trace", params=who | {"id": word}),
        http.get(f"/v1/{word}"),
    ]

    def logged():
        own = [entry for entry in server.entries if entry.get("token") == tenant]
        return len(own) == len(statuses) and own

    found = eventually(logged)
    assert [entry["status"] for entry in found] == [200, 409, 422, 202, 200, 422, 200, 404]
    assert (found[0]["route"], found[-1]["route"]) == ("/v1/events", "other")
    assert word.lower() not in server.log.lower()
    assert secret not in server.log


def test_a_first_start_prints_a_link_and_a_stop_loses_nothing(tmp_path):
    serve = command("serve", "--data", tmp_path, "--port=0")
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as first:
        try:
            printed = "".join(first.stdout.readline() for _ in range(4))
            url, secret = re.search(
                r"Sign in: (http://127.0.0.1:\d+)/#token=(.+)", printed
            ).groups()
            with Memweir(url=url, token=secret) as client:
                sent = [
                    client.add(user_id="ana", signals={"steps": n}, wait=False).event_id
                    for n in range(20)
                ]
                first.send_signal(signal.SIGINT)
                assert first.wait(120) == 0
                with pytest.raises(UnavailableError, match="Cannot reach"):
                    client.status()
        finally:
            first.kill()
    assert not (tmp_path / "owner.json").exists()

    with running(tmp_path) as second:
        assert second.announced["token"] is None
        assert [event.id for event in second.client(secret).export(user_id="ana").events] == sent
        check_that_a_stop_answers_the_request_in_hand(second)
        assert second.entries[-1]["message"] == "stopped"


def check_that_a_stop_answers_the_request_in_hand(server):
    with ThreadPoolExecutor(1) as pool:
        url, body = httpx.URL(server.url), json.dumps({"user_id": "ana", "signals": {"a": 1}})
        head = (
            f"POST /v1/events?wait=false HTTP/1.1\r\nHost: {url.host}\r\nExpect: 100-continue\r\n"
            f"Authorization: Bearer {server.operator}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with socket.create_connection((url.host, url.port), 120) as line, line.makefile() as answer:
            line.sendall(head.encode())
            assert "100 Continue" in answer.readline()
            stopped = pool.submit(server.stop)
            eventually(lambda: is_closed(server))
            line.sendall(body.encode())
            assert "202 Accepted" in answer.read()
        assert stopped.result() == 0


def is_closed(server):
    try:
        server.http("").get("/healthz", timeout=2)
    except httpx.TransportError:
        return True
    return False


def test_a_port_in_use_is_explained_and_uses_up_no_token(server, tmp_path):
    port = httpx.URL(server.url).port
    run = subprocess.run(
        command("serve", "--data", tmp_path, "--port", port), capture_output=True, text=True
    )
    assert run.returncode == 1
    assert f"Cannot listen on 127.0.0.1:{port}" in run.stderr and "Traceback" not in run.stderr
    with Tokens(tmp_path) as tokens:
        assert tokens.create_first()


def test_it_serves_a_kafka_log_too(broker, tmp_path):
    settings = kafka_settings(broker)
    with Workers(settings, tmp_path / "workers") as workers:
        workers.add()
        with running(tmp_path / "server", settings) as server:
            client = server.client()
            held = hold(client, user_id="ana")
            assert client.approve(held.id, reviewer="kim").outcome == "accepted"
            assert "five" in client.recall("When does the branch close?", user_id="ben").text
            assert ("memweir_lag_records", "decide") in samples(server.http())
            assert server.stop() == 0
