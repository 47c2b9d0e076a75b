"""A 4xx that names the field and the cause, and never a 5xx."""

import json

import pytest
from server import hold

from memweir import InvalidInputError, Memweir

ANA = {"user_id": "ana"}
SAID = ANA | {"text": "Hello."}
TURNS = ANA | {"session_id": "s", "messages": [{"role": "user", "content": "Hello."}]}
ASKED = ANA | {"query": "home"}

REFUSALS = [
    ("POST /v1/events", {"text": "Hello."}, 422, "user_id: Field required"),
    ("POST /v1/events", ANA, 422, "at least one of text, signals and action"),
    ("POST /v1/events", ANA | {"txet": "Hello."}, 422, "txet: unknown field (did you mean 'text'"),
    ("POST /v1/events", SAID | {"status": "active"}, 422, "status: unknown field"),
    ("POST /v1/events", SAID | {"time": "tomorrow"}, 422, "time: is not an ISO 8601 time"),
    ("POST /v1/events", SAID | {"action": {}}, 422, "action.intent: Field required"),
    ("POST /v1/events", ANA | {"text": "a" * 600_000}, 422, "limits.event_bytes"),
    ("POST /v1/events?timeout=-1", SAID, 422, "timeout: "),
    ("POST /v1/events?timeout=nan", SAID, 422, "timeout: "),
    ("POST /v1/events", b'{"user_id": "ana", ', 422, "not JSON"),
    ("POST /v1/events", b'{"user_id": "ana", "text": "\xff"}', 422, "not JSON"),
    ("POST /v1/events", b'{"user_id": "ana", "text": "\\ud800"}', 422, "not JSON"),
    ("POST /v1/events", b'{"user_id": "ana", "signals": {"a": NaN}}', 422, "not JSON"),
    ("POST /v1/events", b'{"user_id": "ana", "signals": {"a": 1e999}}', 422, "not finite"),
    ("POST /v1/events", b"[" * 100_000, 422, "not JSON"),
    ("POST /v1/events", [SAID], 422, "one JSON object"),
    ("POST /v1/messages", TURNS | {"messages": [7]}, 422, "message"),
    ("POST /v1/messages", TURNS | {"location": "a" * 600}, 422, "location: "),
    ("POST /v1/messages", TURNS | {"time": "0001-01-01"}, 422, "time: "),
    ("POST /v1/bulk", b"{}\n" * 10_001, 413, "10000 lines"),
    ("POST /v1/bulk/results", {"tickets": ["a.b.c.d.é"]}, 422, "tickets: "),
    ("POST /v1/recall", ASKED | {"budget": -1}, 422, "budget: "),
    ("POST /v1/recall", ASKED | {"budget": 10**400}, 422, "budget: "),
    ("POST /v1/recall", ASKED | {"as_of": "0001-01-01"}, 422, "as_of: must lie between"),
    ("POST /v1/recall", ANA | {"query": "a" * 40_000}, 422, "limits.query_chars"),
    ("POST /v1/approve", {"id": "none", "reviewer": "kim"}, 422, "reviewer: unknown field"),
    ("POST /v1/approve", {"id": "none"}, 404, "no memory 'none'"),
    ("POST /v1/retract", ANA | {"id": "none"}, 404, "no memory or event 'none'"),
    ("POST /v1/erase", ANA | {"event_id": ""}, 422, "event_id: "),
    ("POST /v1/sql", {"query": "selec 1"}, 422, "selec"),
    ("POST /v1/replay", {"reembed": "another-model"}, 422, "reembed: "),
    ("POST /v1/replay", {"apply": True}, 422, "apply needs a policy"),
    ("GET /v1/memories", b"", 422, "user_id: Field required"),
    ("GET /v1/memories?user_id=ana&limit=many", b"", 422, "limit: "),
    ("GET /v1/memories?user_id=ana&after=none", b"", 404, "'none'"),
    ("GET /v1/pending?tenant=acme", b"", 422, "tenant: unknown field"),
    ("GET /v1/events", b"", 405, "takes POST"),
    ("GET /v2/events", b"", 404, "/openapi.json"),
]


@pytest.fixture(scope="module")
def http(server):
    return server.http()


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"), REFUSALS, ids=[f"{r[0]} {r[3]}" for r in REFUSALS]
)
def test_a_refusal_names_the_field_and_the_cause(http, route, body, status, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = http.request(*route.split(), content=content)
    assert response.status_code == status, response.text
    assert response.json().keys() == {"error", "detail"}
    assert cause in response.json()["detail"]


def test_a_second_verdict_and_a_reused_id_are_conflicts(http, client, tenant):
    held = hold(client, user_id="ana", id="first")
    verdict = {"tenant_id": tenant, "id": held.id}
    assert http.post("/v1/reject", json=verdict).status_code == 200
    assert http.post("/v1/approve", json=verdict).status_code == 409
    assert http.post("/v1/events", json=SAID | verdict | {"id": "first"}).status_code == 409


def test_a_bulk_keeps_its_good_lines_and_numbers_the_bad(server, client, tenant):
    lines = [json.dumps(SAID).encode(), b"", b"\xff{", json.dumps(ANA).encode()]
    http = server.http(server.token("write", tenant=tenant))
    published = http.post("/v1/bulk", content=b"\r\n".join(lines)).json()
    assert [bad["line"] for bad in published["invalid"]] == [3, 4]
    results = http.post("/v1/bulk/results", json={"tickets": published["tickets"]}).json()
    assert [result["problem"] is None for result in results] == [True, False, False]
    assert len(client.export(user_id="ana").events) == 1


@pytest.mark.parametrize("url", ["localhost:8765", "http://", "http://kim:secret@127.0.0.1:8765"])
def test_the_client_refuses_what_is_no_servers_address(url):
    with pytest.raises(InvalidInputError, match="url") as raised:
        Memweir(url=url, token="mw_0")
    assert "secret" not in str(raised.value)
