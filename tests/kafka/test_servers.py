"""Two real servers that each hold half of the partitions, against a client that holds them all."""

import itertools
import signal
from contextlib import ExitStack, closing
from types import SimpleNamespace

import duckdb
import pytest
from broker import kafka_settings, until
from files import holding
from server import hold, running
from workers import Workers

from memweir import AccessError, InvalidInputError, Memweir, NotFoundError, UnavailableError
from memweir.app import calls, desk_calls
from memweir.app.backend import Call
from memweir.app.cluster.peer_calls import Here
from memweir.app.cluster.router import ANYWHERE
from memweir.app.cluster.servers import Server, cover
from memweir.app.http.tokens import Tokens
from memweir.schemas.ids import owner_of, partition_of
from memweir.schemas.settings import ServerSettings
from memweir.streams.log.kafka.log import KafkaLog
from memweir.streams.runners.kafka.progress import Progress
from memweir.streams.runners.kafka.subset import parse_partitions, spell_partitions

PARTITIONS = 4


def user_on(partition, stem="user"):
    names = (f"{stem}{number}" for number in itertools.count())
    return next(n for n in names if partition_of(owner_of("default", n), PARTITIONS) == partition)


WEST, EAST = user_on(1), user_on(2)


def holding_only(settings, partitions, **kafka):
    server = ServerSettings(partitions=partitions)
    changed = {"server": server, "kafka": settings.kafka.model_copy(update=kafka)}
    return settings.model_copy(update=changed)


@pytest.fixture(scope="module")
def site(broker, tmp_path_factory):
    settings = kafka_settings(broker, partitions=PARTITIONS, session_timeout_seconds=30)
    folder = tmp_path_factory.mktemp("servers")
    with ExitStack() as stack:
        stack.enter_context(Workers(settings, folder / "worker")).add()
        whole = stack.enter_context(Memweir(folder / "whole", config=settings))
        west = stack.enter_context(running(folder / "west", holding_only(settings, "0-1")))
        alone = west.client().status().problems
        soon_missed = holding_only(settings, "2,3", session_timeout_seconds=6)  # It gets frozen.
        east = stack.enter_context(running(folder / "east", soon_missed))
        a, b = west.client(), east.client()
        # On a busy machine, loading the encoder can hold up a server's heartbeats for that long.
        b.recall("Where do I live?", user_id=EAST)
        until(lambda: not a.status().problems)
        a.add("I live in Eastbury.", user_id=EAST, timeout=120)
        b.add("I live in Westbury.", user_id=WEST)
        yield SimpleNamespace(**locals())


def test_a_request_reaches_its_user_and_each_server_holds_only_its_own(site):
    site.whole.wait()
    for user, town in (WEST, "Westbury"), (EAST, "Eastbury"):
        cards = {
            c.recall("Where do I live?", user_id=user).text for c in (site.a, site.b, site.whole)
        }
        assert [town in card for card in cards] == [True]
        assert site.a.export(user_id=user) == site.b.export(user_id=user)
    for server, own, other in (
        (site.west, "Westbury", "Eastbury"),
        (site.east, "Eastbury", "Westbury"),
    ):
        assert holding(server.directory, own)
        assert holding(server.directory, other) == []
    with pytest.raises(NotFoundError):
        site.a.retract("no-such-id", user_id=EAST)
    with Memweir(site.west.directory, config=site.settings, count_tokens=len) as guest:
        assert "Eastbury" in guest.recall("Where do I live?", user_id=EAST).text


def test_review_sees_every_user_and_the_shared_tier_reaches_every_server(site):
    author, ask = user_on(3), "When does the Quuxford branch close?"
    held = [
        hold(site.a, "The Quuxford branch closes at five on Fridays.", user_id=author),
        hold(site.b, "Our depot is in Leeds.", user_id=WEST),
    ]
    site.whole.wait()
    queue = site.a.pending()
    assert queue == site.b.pending()
    assert {memory.id for memory in queue} == {memory.id for memory in site.whole.pending()}
    assert {memory.id for memory in held} <= {memory.id for memory in queue}
    assert "five" not in site.a.recall(ask, user_id=WEST).text
    site.a.approve(queue[0].id, reviewer="ignored")
    assert site.a.pending(after=queue[0].id, limit=1) == queue[1:2]
    site.whole.wait()
    for user in WEST, EAST:
        card = site.a.recall(ask, user_id=user).text
        assert "five" in card
        assert card == site.whole.recall(ask, user_id=user).text
    users = sorted([WEST, EAST, author])
    assert site.west.http().get("/v1/users").json() == users
    assert site.east.http().get("/v1/users?limit=2").json() == users[:2]
    with pytest.raises(NotFoundError):
        site.a.approve("no-such-id", reviewer="ignored")

    assert holding(site.west.directory, "Quuxford")
    assert site.a.erase(user_id=author).events == 1
    assert "five" not in site.a.recall(ask, user_id=WEST).text
    assert (
        holding(site.west.directory, "Quuxford") == holding(site.east.directory, "Quuxford") == []
    )


def test_bulk_lines_and_dead_letters_cross_the_servers(site):
    lines = [
        f'{{"user_id": "{user}", "text": "Hello.", "role": "wizard"}}' for user in (WEST, EAST)
    ]
    lines += [f'{{"user_id": "{EAST}", "text": "I am allergic to sesame."}}', "not json"]
    tickets = site.west.http().post("/v1/bulk", content="\n".join(lines)).json()["tickets"]
    asked = site.east.http(site.west.operator).post("/v1/bulk/results", json={"tickets": tickets})
    found = [(bool(one["problem"]), one["outcomes"]) for one in asked.json()]
    assert found == [(True, []), (True, []), (False, ["accepted"]), (True, [])]
    letters = site.a.dead_letters()
    assert sorted(letter.user_id or "" for letter in letters) == sorted(["", WEST, EAST])
    assert site.b.dead_letters(after=letters[0].id) == letters[1:]
    letter = next(one for one in letters if one.user_id == WEST)
    [decision] = site.a.retry(letter.id, {"user_id": EAST, "text": "I am allergic to walnuts."})
    assert (decision.outcome, len(site.b.dead_letters())) == ("accepted", 2)


def test_the_console_lists_and_decides_across_the_servers(site):
    towns = {"Ayr": WEST, "Bude": EAST, "Crewe": WEST, "Deal": EAST}
    held = [hold(site.a, f"The {t} kiosk is shut on Mondays.", user_id=u) for t, u in towns.items()]
    ids = [memory.id for memory in held]
    site.a.wait()
    west, east = site.west.http(), site.east.http()
    page = west.get("/v1/queue", params={"words": "kiosk", "offset": 1, "limit": 2}).json()
    assert (page["total"], [case["id"] for case in page["items"]]) == (4, ids[1:3])
    assert [one["waiting"] for one in east.get("/v1/tenants").json()] == [len(site.a.pending())]
    assert west.get("/v1/browse", params={"user_id": EAST}).json()["items"][0]["id"] == ids[-1]
    ruled = west.post("/v1/verdicts", json={"verdict": "approve", "ids": [*ids, "none"]}).json()
    assert [one["result"] for one in ruled] == [*["done"] * 4, "not_found"]
    past = east.get("/v1/decisions", params={"verdicts": True, "words": "kiosk"}).json()
    assert {case["memory"]["id"] for case in past["items"]} == set(ids)
    letter = next(one for one in site.a.dead_letters() if one.user_id == EAST)
    assert west.post("/v1/dismiss", json={"id": letter.id}).status_code == 204
    assert letter not in site.b.dead_letters()


def test_sql_status_and_the_digest_cover_the_whole_log(site, tmp_path):
    site.a.wait()
    site.whole.wait()
    for table in ("events", "memories", "decisions", "dead_letters"):
        query = f"SELECT id, user_id FROM {table} ORDER BY ALL"
        assert site.a.sql(query) == site.whole.sql(query)
    site.b.snapshot(tmp_path / "all.duckdb")
    with duckdb.connect(tmp_path / "all.duckdb") as db:
        assert set(db.sql("SELECT user_id FROM events").fetchall()) == {(WEST,), (EAST,)}
    assert holding(site.west.directory, "Eastbury") == []
    merged, whole = site.b.status(), site.whole.status()
    assert (merged.counts, merged.dead_letters) == (whole.counts, whole.dead_letters)
    assert merged.problems == []
    verified = site.a.replay(verify=True)
    assert (verified.mismatches, verified.digest) == ([], site.whole.digest())
    assert site.b.digest() == verified.digest
    assert 'memweir_stored{what="users"} 1.0' in site.west.http().get("/metrics").text
    with pytest.raises(InvalidInputError, match="holds only partitions 0-1"):
        site.a.backup(tmp_path / "partial")


def test_a_token_works_on_either_server_within_its_bounds_until_it_is_revoked(site):
    secret = site.west.token("read", user=EAST, name="for-one")
    for server in site.west, site.east:
        client = server.client(secret)
        assert client.memories(user_id=EAST)
        with pytest.raises(AccessError, match="for the user"):
            client.memories(user_id=WEST)
        with pytest.raises(AccessError, match="scope write"):
            client.add("Hello.", user_id=EAST)
    with Tokens(site.west.directory) as tokens:
        tokens.revoke("for-one")
    with pytest.raises(AccessError, match="revoked"):
        client.memories(user_id=EAST)


def test_only_a_registered_server_can_call_a_peer_and_its_call_goes_no_further(site, tmp_path):
    with closing(KafkaLog(site.settings.kafka)) as log:
        (progress := Progress(log)).refresh()
    [key] = {one.key for one in progress.servers(0).values() if one.url == site.west.url}

    def ask(secret, call):
        body = Here.around(call).model_dump_json()
        return site.west.http(secret).post("/peer/call", content=body)

    for secret in "", site.west.operator:
        assert ask(secret, calls.Users()).status_code == 401
    assert site.west.http(key).get("/v1/me").status_code == 401
    assert ask(key, calls.Users()).json() == [WEST]
    assert ask(key, calls.Memories(user_id=EAST)).json() == []
    assert ask(key, calls.Backup(path=str(tmp_path / "file"))).status_code == 422
    assert key not in site.west.log + site.east.log


def test_a_server_that_is_frozen_dead_or_missing_is_named_and_the_rest_goes_on(site):
    assert site.alone[0].startswith("No running server holds partitions 2-3. Start one with")
    from_east = site.west.client(site.east.operator)
    assert from_east.memories(user_id=WEST)
    site.east.process.send_signal(signal.SIGSTOP)
    with pytest.raises(UnavailableError, match="has stopped answering"):
        site.a.memories(user_id=EAST)
    site.east.process.send_signal(signal.SIGCONT)
    until(lambda: not site.a.status().problems)
    site.east.process.kill()
    site.east.process.wait()
    with pytest.raises(UnavailableError, match=f"partition 2.*{site.east.url} cannot be reached"):
        site.a.memories(user_id=EAST)
    for call in (site.a.pending, lambda: site.a.sql("FROM events")):
        with pytest.raises(UnavailableError, match="partitions 2-3"):
            call()
    with pytest.raises(UnavailableError, match="a server that is down"):
        from_east.memories(user_id=WEST)
    assert site.a.add("I moved to Tartu.", user_id=WEST).status == "decided"
    assert site.a.add("I moved to Porto.", user_id=EAST, wait=False).status == "queued"
    site.a.wait()
    # Its directory is given other partitions. They overlap, so the one server answers for all.
    with running(site.east.directory, holding_only(site.settings, "all")):
        assert "Porto" in site.a.recall("Where do I live?", user_id=EAST).text
        site.whole.wait()
        assert site.a.status().counts == site.whole.status().counts


def test_every_call_has_a_way_to_be_routed(site, tmp_path):
    """A new call about many users must be merged, or it would be refused."""
    with Memweir(tmp_path, config=holding_only(site.settings, "0")) as client:
        client.wait()
        routed = {*client._backend._way._router._handlers, *ANYWHERE, calls.Add, calls.Backup}
    # Pydantic adds classes such as `Call[Card]` to the module.
    named = [one for name, one in (vars(calls) | vars(desk_calls)).items() if name.isidentifier()]
    kinds = {one for one in named if isinstance(one, type) and issubclass(one, Call)}
    assert [k for k in kinds - {*routed, Call} if "user_id" not in k.model_fields] == []


def test_a_cover_holds_each_partition_once():
    def chosen(*shares):
        found = cover(frozenset(range(4)), [Server(parse_partitions(s, 4), None) for s in shares])
        return found and [spell_partitions(server.partitions) for server in found]

    assert chosen("0-1", "0-1", "2,3") == ["0-1", "2-3"]
    assert chosen("0-2", "0,2", "1,3") == ["0,2", "1,3"]
    assert chosen("0-2", "2-3") is chosen("0-2") is None


@pytest.mark.parametrize("text", ["4", "2-1", "0-99999999"])
def test_partitions_that_the_log_does_not_have_are_refused(text):
    with pytest.raises(InvalidInputError, match="0 to 3"):
        parse_partitions(text, 4)
