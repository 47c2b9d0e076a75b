"""What the console needs of the server, without a browser."""

from server import hold

from memweir.app.cli.main import main


def test_a_new_token_links_to_the_port_that_the_server_has(server, tenant, capsys):
    create = ["token", "create", f"link-{tenant}", "--scopes", "review"]
    assert main([*create, "--data", str(server.directory)]) == 0
    printed = capsys.readouterr()
    assert f"{server.url}/#token={printed.out.strip()}" in printed.err


def test_each_of_many_verdicts_is_answered_within_the_tokens_reach(server, client, tenant):
    own = hold(client, user_id="ana")
    other = hold(client, "The canteen serves soup on Mondays.", user_id="ben")
    http = server.http(server.token("review", tenant=tenant, user="ana", name=tenant))

    def rule(verdict, *ids):
        answer = http.post("/v1/verdicts", json={"verdict": verdict, "ids": ids})
        return [(one["result"], one["reviewer"]) for one in answer.json()]

    unknown = "not_found", None
    assert rule("approve", other.id, own.id, "none", own.id) == [unknown, ("done", tenant), unknown]
    assert rule("reject", own.id) == [("conflict", tenant)]
    assert rule("reopen", own.id) == [("done", tenant)]
    assert [case["id"] for case in http.get("/v1/queue").json()["items"]] == [own.id]
    assert http.get("/v1/tenants").json() == [{"tenant_id": tenant, "users": 1, "waiting": 1}]
    assert len(client.pending()) == 2


def test_one_users_two_homes_are_not_approved_unseen(server, client, tenant):
    held = [hold(client, f"I live in {town}.", user_id="ana").id for town in ("Leeds", "York")]
    http = server.http(server.token("review", tenant=tenant))

    def approve(ids, **more):
        return http.post("/v1/verdicts", json={"verdict": "approve", "ids": ids, **more}).json()

    assert [one["result"] for one in approve(held)] == ["done", "would_replace"]
    assert [one["result"] for one in approve(held[1:])] == ["would_replace"]
    assert [one["replaced"] for one in approve(held[1:], may_replace=held[:1])] == [held[:1]]


def test_a_filter_is_text_and_no_pattern(server, client, tenant):
    hold(client, "The branch takes 5% on Fridays.", user_id="o'Neil_1")
    hold(client, "The canteen serves soup on Mondays.", user_id="oxNeilx1")
    http = server.http(server.token("review", tenant=tenant))
    for query in {"user": "'neil_"}, {"user": "_"}, {"words": "%"}, {"words": "fridays BRANCH"}:
        assert http.get("/v1/queue", params=query).json()["total"] == 1, query
