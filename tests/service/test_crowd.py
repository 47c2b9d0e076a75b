"""Many clients and many processes on one directory."""

import asyncio
import itertools
import json
import os
import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from files import command
from mcp import Client, StdioServerParameters
from server import eventually, running

SECONDS = float(os.environ.get("MEMWEIR_TEST_LOAD_SECONDS", "3"))
CLIENTS = 32


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("crowd"), workers=4) as started:
        yield started
        assert started.stop() == 0
        assert [entry["message"] for entry in started.entries].count("stopped") == 4


def sentence(mark):
    return f"I parked the van in bay {mark} today."


def test_32_clients_writing_and_recalling_lose_and_cross_nothing(server):
    """Four tenants use the same four user names, and two clients write for each user."""
    server.client().add(sentence("one"), user_id="first")  # Loads the encoder.
    start = threading.Barrier(CLIENTS)

    def work(number):
        home = number // 2
        tenant, user, session = f"t{home % 4}", f"u{home // 4}", f"s{number}"
        client = server.client(server.token("write", "read", tenant=tenant))
        client.memories(user_id=user)
        start.wait(180)
        deadline, acknowledged = time.monotonic() + SECONDS, {}
        while len(acknowledged) < 2 or time.monotonic() < deadline:
            text = sentence(mark := f"h{home}c{number}n{len(acknowledged)}")
            receipt = client.add(text, user_id=user, session_id=session)
            assert {(d.memory.tenant_id, d.memory.user_id) for d in receipt.decisions} == {
                (tenant, user)
            }
            acknowledged[receipt.event_id] = text
            card = client.recall(f"Where is bay {mark}?", user_id=user, session_id=session)
            assert mark in card.text
            assert set(re.findall(r"h(\d+)c\d+n", card.text)) == {str(home)}
        return tenant, user, acknowledged

    with ThreadPoolExecutor(CLIENTS) as pool:
        done = list(pool.map(work, range(CLIENTS)))
    operator = server.client()
    for (tenant, user, one), (_, _, other) in zip(done[::2], done[1::2], strict=True):
        events = operator.export(tenant_id=tenant, user_id=user).events
        assert sorted((event.id, event.text) for event in events) == sorted((one | other).items())
    assert operator.replay(verify=True).mismatches == []
    assert {entry["level"] for entry in server.entries} == {"info"}
    print(f"{sum(len(sent) for *_, sent in done)} writes and as many recalls in {SECONDS:g} s")


def over_http(server, user, marks):
    client = server.client()
    for mark in marks:
        client.add(sentence(mark), user_id=user, session_id="s")
        assert mark in client.recall(f"bay {mark}", user_id=user, session_id="s").text


def over_mcp(server, user, marks):
    program, *words = command("mcp", "--user", user, "--data", server.directory)
    host = StdioServerParameters(command=program, args=words, env=dict(os.environ))

    async def converse():
        async with Client(host, read_timeout_seconds=180) as client:
            for mark in marks:
                answer = await client.call_tool("remember", {"quote": sentence(mark)})
                assert not answer.is_error, answer.content
                card = await client.call_tool("recall", {"query": f"bay {mark}"})
                assert f"bay {user}n" in card.content[0].text

    asyncio.run(converse())


def over_cli(server, user, marks):
    for mark in marks:
        add = command("add", sentence(mark), "--user", user, "--data", server.directory)
        run = subprocess.run(add, capture_output=True, text=True, timeout=180)
        assert run.returncode == 0, run.stderr


def test_web_workers_mcp_clients_and_the_cli_carry_on_when_the_owner_is_killed(server):
    ways = [over_http] * 4 + [over_mcp] * 2 + [over_cli]
    written, enough = [[] for _ in ways], threading.Event()

    def marks(number):
        for mark in (f"w{number}n{count}x" for count in itertools.count()):
            yield mark
            written[number].append(mark)
            if enough.wait(0.1):
                return

    def all_write(more):
        due = [len(own) + more for own in written]

        def reached():
            for job in filter(lambda job: job.done(), jobs):
                job.result()
            return all(len(own) >= count for own, count in zip(written, due, strict=True))

        eventually(reached, 300)

    def owner():
        return json.loads((server.directory / "owner.json").read_text())["pid"]

    with ThreadPoolExecutor(len(ways)) as pool:
        jobs = [pool.submit(way, server, f"w{n}", marks(n)) for n, way in enumerate(ways)]
        try:
            all_write(1)
            os.kill(killed := owner(), signal.SIGKILL)
            all_write(2)  # The first may have been answered just before.
        finally:
            enough.set()
    for job in jobs:
        job.result()

    operator = server.client()
    for number, own in enumerate(written):
        events = operator.export(user_id=f"w{number}").events
        assert [event.text for event in events] == [sentence(mark) for mark in own]
    assert owner() != killed
    assert operator.replay(verify=True).mismatches == []

    assert eventually(lambda: [entry for entry in server.entries if entry.get("worker") == killed])
    eventually(lambda: [entry["message"] for entry in server.entries].count("started") == 5)
