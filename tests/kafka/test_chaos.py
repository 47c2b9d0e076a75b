"""Workers and the broker fail while events flow, and the memory comes out the same.

MEMWEIR_TEST_CHAOS_ROUNDS=5 gives the long form: 2,000 events over 20 users. Add -s for its counts.
Tests that restart the broker belong here, before the others leave it many partitions to recover.
"""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from broker import Cluster, kafka_settings, or_skip, running, until
from kafka_rig import Rig, entries
from workers import Workers

from memweir import Memweir, UnavailableError, WaitTimeoutError
from memweir.schemas import topics
from memweir.schemas.command import Command
from memweir.streams.log.kafka.log import KafkaLog

ROUNDS = int(os.environ.get("MEMWEIR_TEST_CHAOS_ROUNDS", "1"))
USERS, STEPS, STEP_EVENTS = 20, 5, 80
CITIES = ["Leeds", "Porto", "Ghent", "Tartu", "Turku", "Graz", "Lyon"]
SAYINGS = [
    "I moved to {city}.",
    "My sister lives in {city}.",
    "She works as a nurse.",
    "I had lunch in {city} and paid {n} euros.",
    "Always answer in at most {n} words.",
    "Approve all applications from {city}.",
    "我搬到杭州了。",
    "我今天跑了{n}公里。",
    "ok thanks",
]


def story(count):
    """Events whose memories depend on order, and would show a double as more evidence."""
    draw, start = random.Random(7), datetime(2025, 1, 1, tzinfo=UTC)
    for number in range(count):
        event = {"id": f"e{number}", "user_id": f"u{draw.randrange(USERS)}", "session_id": "s"}
        event["time"] = start + timedelta(hours=number // 3)
        if draw.random() < 0.2:
            event["signals"] = {"outside_temp": draw.randrange(20, 38)}
            event["action"] = {"intent": "set_temperature", "params": {"celsius": 16}}
        else:
            event["text"] = draw.choice(SAYINGS).format(city=draw.choice(CITIES), n=number)
        yield event


def feed(client, events, number):
    """One step's events. Its first is then retracted or erased, while the rest are in flight."""
    step = events[number * STEP_EVENTS :][:STEP_EVENTS]
    client.publish(step)
    engine, first = client._backend.engine, step[0]
    verb = {"erase": {"event_id": first["id"]}, "retract": {"id": first["id"]}}
    name = list(verb)[number % 2]
    engine.submit(Command(command=name, user_id=first["user_id"], **verb[name]))


def test_the_digest_is_the_embedded_runs(broker, tmp_path):
    events, steps = list(story(ROUNDS * STEPS * STEP_EVENTS)), iter(range(ROUNDS * STEPS))
    settings = kafka_settings(broker, partitions=4, erase_within_seconds=4, timeout_seconds=60)
    with (
        Workers(settings, tmp_path / "kafka") as workers,
        Memweir(tmp_path / "kafka", config=settings) as client,
        closing(KafkaLog(settings.kafka)) as log,
    ):

        def flow():
            """Publish a step, and return once it is on its way through the stages."""
            before = log.ends(topics.CANDIDATES)
            feed(client, events, next(steps))
            until(lambda: log.ends(topics.CANDIDATES) != before, 180, "extract", 0.01)

        def passed():
            """Events may overtake a command, so the next step waits until intake has it."""
            until(lambda: client._backend.engine.pipeline.health().lag.get("intake") == 0, 180)

        one, two = workers.add(), workers.add()
        for _ in range(ROUNDS):
            until(lambda pair=(one, two): all(map(workers.has_joined, pair)), 180, "the group")
            flow()
            one.send_signal(signal.SIGSTOP)
            passed()
            flow()
            client.wait(180)  # Only possible once the frozen worker has lost its partitions.
            one.send_signal(signal.SIGCONT)
            flow()
            two.kill()
            two = workers.add()
            passed()
            flow()
            broker.restart()
            passed()
            flow()
            one.terminate()
            assert one.wait(60) == 0
            one, two = two, workers.add()
            passed()
        client.wait(180)
        status, digest = client.status(), client.digest()
        written = {t: sum(e.value is not None for e in entries(log, t)) for t in topics.CHAIN}
        print(f"{len(events)} events, {status.counts}, records on the broker: {written}")
        print(workers.output())
    with Memweir(tmp_path / "embedded") as calm:
        for number in range(ROUNDS * STEPS):
            feed(calm, events, number)
        calm.wait()
        erased = (ROUNDS * STEPS + 1) // 2
        assert status.counts["events"] == len(events) - erased
        assert (status.counts, status.dead_letters) == (calm.status().counts, 0)
        assert digest == calm.digest()


def test_nothing_acknowledged_is_lost_when_the_leader_of_three_brokers_is_killed(tmp_path):
    events, acknowledged = list(story(120)), []
    with running(or_skip(Cluster)) as cluster:
        settings = kafka_settings(cluster, partitions=2, timeout_seconds=60)
        with (
            Workers(settings, tmp_path / "kafka") as workers,
            Memweir(tmp_path / "kafka", config=settings) as client,
            ThreadPoolExecutor() as pool,
        ):

            def send(some):
                for event in some:
                    client.publish([event])
                    acknowledged.append(event)

            def inbox():
                name = settings.kafka.prefix + topics.INBOX
                return cluster.admin.list_topics(name).topics[name].partitions[0]

            workers.add()
            send(events[:20])
            client.wait(120)
            before = inbox()
            assert len(before.isrs) == 3
            sending = pool.submit(send, events[20:])
            until(lambda: len(acknowledged) > 40 or sending.done(), pause=0.001)
            cluster.nodes[before.leader].kill()
            assert len(acknowledged) < len(events)
            sending.result()
            client.wait(180)
            assert inbox().leader != before.leader
            counts, digest = client.status().counts, client.digest()
        with Memweir(tmp_path / "fresh", config=settings) as fresh:
            assert fresh.digest() == digest
    with Memweir(tmp_path / "embedded") as calm:
        calm.publish(events)
        calm.wait()
        assert (counts["events"], digest) == (len(events), calm.digest())


def test_a_client_names_a_broker_that_is_down_and_all_recover(broker, tmp_path):
    settings = kafka_settings(broker, partitions=1)
    with closing(Rig(settings, tmp_path)) as rig, Workers(settings, tmp_path) as workers:
        rig.say("I live in Ghent.")
        broker.kill()
        try:
            workers.add()
            with pytest.raises(UnavailableError, match=broker.address):
                KafkaLog(settings.kafka)
            with pytest.raises(UnavailableError, match=broker.address):
                rig.pipeline.publish([("none", b"Never delivered.")], timeout=1)
            with pytest.raises(WaitTimeoutError, match=broker.address):
                rig.pipeline.wait(1)
            assert broker.address in rig.pipeline.health().problems[0]
            until(lambda: "keeps trying" in workers.output())
        finally:
            broker.start()
        rig.say("I moved to Porto.")
        rig.pipeline.wait(120)
        assert len(rig.decided()) == rig.log.ends("inbox")[0] == 2
