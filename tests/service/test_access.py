"""Every route against every scope, another tenant, another user, and no token."""

import json
import uuid
from functools import cached_property

import pytest
from files import holding
from server import hold

from memweir import AccessError, ConflictError, InvalidInputError, NotFoundError
from memweir.app.http.tokens import SCOPES, Tokens

WORD = "Quillfeather"

OPERATOR = {"operator"}
ADMIN = {"admin", *OPERATOR}
REVIEW = {"review", *ADMIN}
READ = {"read", *REVIEW}
WRITE = {"write", *ADMIN}
ANYONE = {*SCOPES, *OPERATOR}

# Who may call each route, and a request about a target.
ROUTES = {
    "GET /v1/me": (ANYONE, lambda t: {}),
    "POST /v1/events": (WRITE, lambda t: t.who | {"text": "I live in Leeds."}),
    "POST /v1/messages": (
        WRITE,
        lambda t: t.session | {"messages": [{"role": "user", "content": "I own a kayak."}]},
    ),
    "POST /v1/bulk": (WRITE, lambda t: t.who | {"text": "I play the oboe."}),
    "POST /v1/bulk/results": (WRITE, lambda t: {"tickets": []}),
    "POST /v1/wait": (WRITE | READ, lambda t: {}),
    "POST /v1/retract": (WRITE | REVIEW, lambda t: t.who | {"id": t.held}),
    "POST /v1/correct": (WRITE | REVIEW, lambda t: t.who | {"id": t.approved, "value": "six"}),
    "POST /v1/end-session": (WRITE, lambda t: t.session),
    "POST /v1/recall": (READ, lambda t: t.session | {"query": "Where did I have lunch?"}),
    "GET /v1/memories": (READ, lambda t: t.who | {"status": "all"}),
    "GET /v1/browse": (READ, lambda t: t.who),
    "GET /v1/memory": (READ, lambda t: t.tenant | {"id": t.held}),
    "GET /v1/trace": (READ, lambda t: t.who | {"id": t.held}),
    "GET /v1/export": (READ, lambda t: t.who),
    "GET /v1/pending": (REVIEW, lambda t: t.tenant),
    "POST /v1/approve": (REVIEW, lambda t: t.tenant | {"id": t.held}),
    "POST /v1/reject": (REVIEW, lambda t: t.tenant | {"id": t.held}),
    "POST /v1/reopen": (REVIEW, lambda t: t.tenant | {"id": t.approved}),
    "GET /v1/queue": (REVIEW, lambda t: t.tenant),
    "GET /v1/decisions": (REVIEW, lambda t: t.tenant),
    "GET /v1/tenants": (REVIEW, lambda t: t.tenant),
    "POST /v1/verdicts": (REVIEW, lambda t: t.tenant | {"verdict": "reject", "ids": [t.held]}),
    "GET /v1/conversation": (REVIEW, lambda t: t.session),
    "GET /v1/users": (REVIEW, lambda t: t.tenant),
    "GET /v1/outcomes": (REVIEW, lambda t: t.tenant),
    "GET /v1/lag": (REVIEW | {"metrics"}, lambda t: {}),
    "GET /v1/dead-letters": (REVIEW, lambda t: t.tenant),
    "POST /v1/retry": (ADMIN, lambda t: {"id": t.letter, "event": t.who | {"text": "Hello."}}),
    "POST /v1/dismiss": (ADMIN, lambda t: {"id": t.letter}),
    "POST /v1/erase": (ADMIN, lambda t: t.held and t.who),
    "GET /v1/status": (OPERATOR, lambda t: {}),
    "GET /v1/digest": (OPERATOR, lambda t: {}),
    "GET /v1/policy": (OPERATOR, lambda t: {}),
    "GET /v1/erasures": (OPERATOR, lambda t: {}),
    "GET /v1/retention": (OPERATOR, lambda t: {}),
    "POST /v1/retention": (OPERATOR, lambda t: t.tenant),
    "POST /v1/expire": (OPERATOR, lambda t: {}),
    "POST /v1/sql": (OPERATOR, lambda t: {"query": "select * from memories"}),
    "POST /v1/replay": (OPERATOR, lambda t: {"policy": {"version": "tried"}}),
    "GET /v1/snapshot": (OPERATOR, lambda t: {}),
    "GET /v1/backup": (OPERATOR, lambda t: {}),
    "GET /metrics": (OPERATOR | {"metrics"}, lambda t: {}),
}
REVEALING = {"recall", "memories", "memory", "trace", "export", "pending", "conversation"}
REVEALING |= {"users", "dead-letters", "queue", "decisions", "browse"}


class Target:
    """A user, whose held memory and dead letter are made when a request first needs them."""

    def __init__(self, operator, tenant_id):
        self._operator, self.tenant = operator, {"tenant_id": tenant_id}
        self.who = self.tenant | {"user_id": f"{WORD}-{uuid.uuid4().hex[:8]}"}
        self.session = self.who | {"session_id": "s1"}

    @cached_property
    def held(self):
        return hold(self._operator, f"The {WORD} branch closes at five.", **self.session).id

    @cached_property
    def approved(self):
        held = hold(self._operator, f"The {WORD} depot opens at six.", **self.session)
        return self._operator.approve(held.id, reviewer="r", **self.tenant).memory.id

    @cached_property
    def letter(self):
        with pytest.raises(InvalidInputError):
            self._operator.publish([self.who | {"txet": WORD}])
        return self.everything().dead_letters[0].id

    def filled(self):
        self._operator.add(f"I had lunch at the {WORD} Inn today.", **self.session)
        assert self.held and self.approved and self.letter
        return self

    def everything(self):
        return self._operator.export(**self.who)


def call(http, route, fields):
    method, path = route.split()
    return http.request(method, path, **{"params" if method == "GET" else "json": fields})


def without_tenant(fields):
    kept = ((name, value) for name, value in fields.items() if name != "tenant_id")
    return {name: without_tenant(v) if isinstance(v, dict) else v for name, v in kept}


@pytest.fixture(scope="module")
def operator(server):
    return server.client()


@pytest.fixture(scope="module")
def holders(server):
    tokens = {s: server.token(s, tenant=None if s == "metrics" else "acme") for s in SCOPES}
    return {name: server.http(t) for name, t in (tokens | {"operator": server.operator}).items()}


@pytest.fixture(scope="module", params=["default", "acme"])
def target(request, operator):
    return Target(operator, request.param).filled()


def test_the_table_names_every_route(server):
    paths = server.http().get("/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert served == {*ROUTES, "GET /healthz"}


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_answers_its_scopes_and_no_other(route, holders, operator):
    allowed, request = ROUTES[route]
    refused = request(Target(operator, "acme"))
    for name, http in holders.items():
        if name in allowed:
            response = call(http, route, request(Target(operator, "acme")))
            assert response.is_success, (name, response.text)
        else:
            response = call(http, route, refused)
            assert (response.status_code, response.json()["error"]) == (403, "forbidden"), name


def test_a_tenants_own_admin_sees_what_strangers_must_not(server, target):
    http = server.http(server.token("admin", tenant=target.tenant["tenant_id"]))
    routes = [route for route in ROUTES if route.rpartition("/")[2] in REVEALING]
    assert len(routes) == len(REVEALING)
    for route in routes:
        assert WORD in call(http, route, without_tenant(ROUTES[route][1](target))).text, route


def test_another_tenants_admin_reads_and_changes_nothing(server, target, tenant):
    """It has a tenant of its own for each route, so whatever it finds there is not its own."""
    before = target.everything()
    for number, (route, (allowed, request)) in enumerate(ROUTES.items()):
        http = server.http(server.token("admin", tenant=f"{tenant}-{number}"))
        fields = request(target)
        if "admin" not in allowed or '"acme"' in json.dumps(fields):
            assert call(http, route, fields).status_code in (403, 404), route
            fields = without_tenant(fields)
        response = call(http, route, fields)
        assert response.status_code < 500, route
        if response.is_success and route.rpartition("/")[2] in REVEALING | {"outcomes"}:
            # An export repeats the name that it was asked for.
            own = response.text.replace(f'"user_id":"{target.who["user_id"]}"', "", 1)
            assert WORD not in own and "needs_review" not in own, route
    assert target.everything() == before


def test_a_token_tied_to_one_user_reads_and_changes_no_other(server, target):
    before = target.everything()
    http = server.http(server.token("admin", tenant=target.tenant["tenant_id"], user="ben"))
    for route, (allowed, request) in ROUTES.items():
        response = call(http, route, fields := request(target))
        if "admin" not in allowed or {"user_id", "id"} & fields.keys() or "outcomes" in route:
            assert response.status_code in (403, 404), route
        else:
            assert response.is_success, route
        assert WORD not in response.text, route
    assert target.everything() == before


@pytest.mark.parametrize("token", ["", "mw_" + "0" * 48], ids=["none", "unknown"])
def test_nothing_but_health_and_the_empty_console_answers_without_a_token(server, target, token):
    http = server.http(token)
    for route in [*ROUTES, "GET /openapi.json", "GET /docs", "GET /console/", "OPTIONS /v1/me"]:
        response = call(http, route, {})
        assert (response.status_code, response.json()["error"]) == (401, "unknown_token"), route
        assert response.headers["WWW-Authenticate"] == "Bearer"
    assert http.get("/v1/me", params={"token": server.operator}).status_code == 401
    assert http.get("/healthz").json() == {"status": "ok"}
    assert '<main id="view"></main>' in http.get("/").text


def test_the_reviewer_is_whoever_the_token_names(server, client, tenant):
    held = hold(client, user_id="ana")
    reviewer = server.client(server.token("review", tenant=tenant, name=f"kim-{tenant}"))
    assert reviewer.approve(held.id, reviewer="someone else").reviewer == f"kim-{tenant}"


def test_a_bulk_with_one_foreign_line_publishes_none(server, client, tenant):
    http = server.http(server.token("write", tenant=tenant, user="ana"))
    own = {"user_id": "ana", "text": "I live in Leeds."}
    for foreign in ({"tenant_id": "acme"}, {"user_id": "ben"}, {"user_id": "ben", "txet": 1}):
        response = http.post("/v1/bulk", content=f"{json.dumps(own)}\n{json.dumps(own | foreign)}")
        assert response.status_code == 403
        assert response.json()["detail"].startswith("Line 2")
    assert client.export(user_id="ana").events == []
    assert client.dead_letters() == []


def test_a_ticket_is_good_only_for_the_token_that_got_it(server, tenant):
    mine, other = (server.http(server.token("write", tenant=tenant)) for _ in range(2))
    sent = mine.post("/v1/bulk", json={"user_id": "ana", "text": "I live in Leeds."}).json()
    asked = {"tickets": sent["tickets"]}
    assert "accepted" in mine.post("/v1/bulk/results", json=asked).json()[0]["outcomes"]
    assert other.post("/v1/bulk/results", json=asked).status_code == 422


def test_a_line_that_names_no_user_is_still_its_tenants_dead_letter(server, client, tenant):
    server.http(server.token("write", tenant=tenant)).post("/v1/bulk", content="{not json")
    client.wait()
    assert [(one.tenant_id, one.payload) for one in client.dead_letters()] == [
        (tenant, "{not json")
    ]


def test_a_token_is_stored_hashed_and_ends_at_once_when_revoked(server, tenant):
    secret = server.token("read", tenant=tenant, name=tenant)
    reader = server.client(secret)
    assert reader.memories(user_id="ana") == []
    assert holding(server.directory, tenant)
    assert holding(server.directory, secret.removeprefix("mw_")) == []
    with Tokens(server.directory) as tokens:
        tokens.revoke(tenant)
    with pytest.raises(AccessError, match="revoked"):
        reader.memories(user_id="ana")


def test_the_store_refuses_tokens_that_would_mislead(tmp_path):
    with Tokens(tmp_path) as tokens:
        tokens.create("kim", ["review"], "acme")
        for error, cause, values in (
            (ConflictError, "named 'kim'", ("kim", ["read"], "acme")),
            (InvalidInputError, "one or more of", ("a", ["approve"], "acme")),
            (InvalidInputError, "one or more of", ("a", [], "acme")),
            (InvalidInputError, "user's tenant", ("a", ["read"], None, "ana")),
            (InvalidInputError, "all-tenants", ("a", ["metrics"], "acme")),
            (InvalidInputError, "printable", ("kim\u200b", ["review"], "acme")),
        ):
            with pytest.raises(error, match=cause):
                tokens.create(*values)
        with pytest.raises(NotFoundError):
            tokens.revoke("nobody")
        tokens.revoke("kim")
        assert (tokens.live(), tokens.create_first()) == ([], None)
