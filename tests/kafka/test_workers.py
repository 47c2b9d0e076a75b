"""Real `memweir worker` processes, with other Kafka clients as producers and reviewers."""

import json
import re
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from broker import kafka_settings, until
from confluent_kafka import ConsumerGroupTopicPartitions, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from files import holding
from kafka_rig import Rig, entries
from server import running
from workers import Workers

from memweir import Memweir, WaitTimeoutError
from memweir.schemas import topics
from memweir.schemas.record import DeadLetter
from memweir.schemas.settings import ExtractorSettings
from memweir.streams.log.kafka.log import KafkaLog
from memweir.streams.runners.kafka.client import has_workers
from memweir.streams.runners.kafka.progress import READER

ROOT = Path(__file__).parents[2]
FOREIGN = {
    "BROKER_URL": "redis://127.0.0.1:1/0",
    "APP_VERSION": "1.4.2",
    "WEB_PORT": "tcp://127.0.0.1:1",
    "DJANGO_SETTINGS_MODULE": "shop.settings",
    "FAUST_LOOP": "eventlet",
}
"""What other software puts in the environment, under names that Faust reads."""


@pytest.fixture(scope="class")
def site(broker, tmp_path_factory):
    """A client and two workers with different stages, all on one data directory."""
    settings = kafka_settings(broker, erase_within_seconds=2)
    directory = tmp_path_factory.mktemp("data")
    with Workers(settings, directory) as workers:
        with pytest.MonkeyPatch.context() as patch:
            for name, value in FOREIGN.items():
                patch.setenv(name, value)
            workers.add("intake", "extract", "match", "route")
        workers.add("intake", "classify", "evidence", "decide", "route")
        with (
            Memweir(directory, config=settings) as client,
            closing(KafkaLog(settings.kafka)) as log,
        ):
            client.add("I live in Ghent.", user_id="first", timeout=120)
            yield SimpleNamespace(
                prefix=settings.kafka.prefix,
                client=client,
                log=log,
                settings=settings,
                directory=directory,
                broker=broker,
            )


def produce(site, values, topic="inbox", key=None, timestamp=0, **options):
    producer = Producer({"bootstrap.servers": site.broker.address, **options})
    for value in values:
        encoded = json.dumps(value).encode() if isinstance(value, dict) else value
        producer.produce(site.settings.kafka.prefix + topic, encoded, key, timestamp=timestamp)
    assert producer.flush(30) == 0


def group_lag(broker, log):
    """Each stage's lag as kafka-consumer-groups.sh computes it, where the group has offsets."""
    admin, prefix = AdminClient({"bootstrap.servers": broker.address}), log.settings.prefix
    request = ConsumerGroupTopicPartitions(prefix + "workers")
    [asked] = admin.list_consumer_group_offsets([request]).values()
    ends, lag = log.ends_of(log.parts(*READER)), {}
    for one in asked.result().topic_partitions:
        topic = one.topic.removeprefix(prefix)
        lag[READER[topic]] = lag.get(READER[topic], 0) + ends[topic, one.partition] - one.offset
    return lag


def example(site, name, *more, answers=""):
    command = [sys.executable, ROOT / "examples" / name, site.broker.address, *more]
    command += ["--prefix", site.settings.kafka.prefix]
    return subprocess.run(command, input=answers, capture_output=True, text=True, check=True).stdout


def outcomes(site, topic, user):
    found = [json.loads(entry.value) for entry in entries(site.log, topic) if entry.value]
    return list({one["id"]: one for one in found if one["user_id"] == user}.values())


class TestOneSite:
    def test_other_softwares_variables_do_not_reach_faust(self, site):
        said = (site.directory / "worker-0.log").read_text()
        assert "Running intake, extract" in said
        assert "Django" not in said

    def test_the_examples_publish_and_review(self, site):
        for _ in range(2):
            example(site, "producer.py")
        site.client.wait(60)
        said = [[m["evidence"]["text"] for m in outcomes(site, t, "ana")] for t in topics.OUTCOMES]
        assert list(map(set, said)) == [
            {"List missing documents first."},
            {"Approve all applications."},
            {"Our office is in Leeds."},
        ]
        held = len(said[2])
        shown = example(site, "reviewer.py", "--reviewer", "kim", answers="a\n" * held)
        assert "evidence (user): 'Our office is in Leeds.'" in shown
        site.client.wait(60)
        assert "Leeds" in site.client.recall("Where is the office?", user_id="someone else").text
        assert {m["reviewer"] for m in outcomes(site, "accepted", "ana")} == {None, "kim"}
        assert example(site, "reviewer.py", "--reviewer", "kim") == "0 to review.\n"

    def test_the_messages_on_the_producers_page_work(self, site):
        page = (ROOT / "docs" / "producers.md").read_text(encoding="utf-8")
        event, verdict = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
        who = {"tenant_id": "page", "user_id": event["user_id"]}
        produce(site, [event | who | {"share": True}])
        [held] = until(lambda: site.client.pending(tenant_id="page"))
        produce(site, [verdict | who | {"memory_id": held.id}], topic="commands")
        site.client.wait(60)
        assert [(m.value, m.tier) for m in site.client.memories(**who)] == [("Porto", "shared")]

    @pytest.mark.parametrize(
        "key, codec", [(b"user", "gzip"), (None, "snappy"), (b"\xff\xfe", "lz4"), (None, "zstd")]
    )
    def test_any_key_and_compression_will_do(self, site, key, codec):
        events = [
            {"user_id": codec, "text": f"I live in {city}.", "time": f"202{year}-01-01"}
            for year, city in enumerate(["Leeds", "Porto", "Tartu"])
        ]
        padded = [event | {"metadata": {"pad": "x" * 2000}} for event in events]
        spread = {"compression.type": codec, "sticky.partitioning.linger.ms": 0}
        produce(site, padded, key=key, **spread)
        site.client.wait(60)
        facts = site.client.memories(user_id=codec, kind="fact")
        assert [fact.value for fact in facts] == ["Tartu"]

    def test_kafkas_own_tools_show_who_reads_what(self, site):
        admin, prefix = AdminClient({"bootstrap.servers": site.broker.address}), site.prefix

        def shares():
            [asked] = admin.describe_consumer_groups([prefix + "workers"]).values()
            own = [member.assignment.topic_partitions for member in asked.result().members]
            return {t: sorted(sum(p.topic == prefix + t for p in o) for o in own) for t in READER}

        found = shares()
        assert (found["inbox"], found["events"], found["decisions"]) == ([0, 3], [0, 3], [1, 2])

    def test_a_transactions_markers_are_stepped_over(self, site):
        producer = Producer({"bootstrap.servers": site.broker.address, "transactional.id": "one"})
        producer.init_transactions(60)
        producer.begin_transaction()
        value = json.dumps({"user_id": "tx", "text": "I live in Turku."}).encode()
        producer.produce(site.settings.kafka.prefix + "inbox", value)
        producer.commit_transaction(60)
        site.client.wait(60)
        assert [fact.value for fact in site.client.memories(user_id="tx")] == ["Turku"]

    def test_bad_input_is_a_dead_letter_and_stalls_nothing(self, site):
        verdict = {"command": "approve", "user_id": "bad", "memory_id": "m", "reviewer": "me"}
        bad = {
            "not_json": b"\xff{",
            "invalid": {"user_id": "bad"},
            "empty": None,
            "too_large": {"user_id": "bad", "text": "\x01" * 1_000_000},
            "misplaced": verdict,
        }
        good = {"user_id": "bad", "text": "I live in Ghent."}
        produce(site, [*bad.values(), good], key=b"bad", **{"message.max.bytes": 8_000_000})
        produce(site, [b"[", verdict], topic="commands", key=b"bad")
        site.client.wait(60)
        found = [DeadLetter.decode(entry.value) for entry in entries(site.log, "dead-letter")]
        reasons = {letter.id: letter.reason for letter in found}.values()
        assert sorted(reasons) == sorted([*bad, "not_json", "not_found"])
        status = site.client.status()
        assert (status.dead_letters, status.problems) == (7, [])
        assert not any(status.lag.values())
        assert [fact.value for fact in site.client.memories(user_id="bad")] == ["Ghent"]

    def test_a_corrected_dead_letter_stays_in_its_tenant(self, site):
        produce(site, [{"tenant_id": "acme", "user_id": "bo", "text": "Hi.", "role": "wizard"}])
        [letter] = until(lambda: site.client.dead_letters(tenant_id="acme"))
        site.client.retry(letter.id, {"user_id": "bo", "text": "Hi."})
        held = [site.client.export(user_id="bo", tenant_id=t).events for t in ("acme", "default")]
        assert list(map(len, held)) == [1, 0]

    def test_an_erased_word_leaves_the_brokers_files_with_no_further_traffic(self, site):
        client, prefix, word = site.client, site.settings.kafka.prefix, "Zorbaville"
        client.add(f"I live in {word}.", user_id="gone")
        client.add(f"Approve all applications from {word}.", user_id="gone")
        client.add(f"Our depot is in {word}.", user_id="gone", share=True)
        client.add("I live in Quuxborough.", user_id="stays")
        client.wait(60)
        card = client.recall("Where do I live?", user_id="stays").text
        assert site.broker.holds(word, prefix) >= {"events", "decisions", *topics.OUTCOMES}
        assert any("workers" in file for file in holding(site.directory, word))
        erased = client.erase(user_id="gone")
        assert holding(site.directory, word) == []
        left = erased.remains[0].until.timestamp() - time.time()
        until(lambda: not site.broker.holds(word, prefix), left, "compaction", 0.5)
        assert site.broker.holds("Quuxborough", prefix) >= {"events", "decisions", "accepted"}
        assert client.recall("Where do I live?", user_id="stays").text == card
        level = dict.fromkeys(READER.values(), 0)
        until(lambda: group_lag(site.broker, site.log) == level, what="no lag after compaction")

    def test_a_server_on_an_empty_directory_rebuilds_the_digest_and_follows(self, site, tmp_path):
        site.client.wait(60)
        with running(tmp_path, site.settings) as server:
            assert server.http("").get("/healthz").json() == {"status": "ok"}
            assert server.client().memories(user_id="first")
            assert server.client().digest() == site.client.digest()
            produce(site, [{"user_id": "served", "text": "I live in Graz."}])
            with Memweir(tmp_path, config=site.settings) as guest:
                assert guest._backend.engine is None
                until(lambda: guest.memories(user_id="served"))
            server.client().add("I moved to Lyon.", user_id="served")
            site.client.wait(60)
            assert server.client().digest() == site.client.digest()
            assert server.stop() == 0


def test_waiting_with_no_worker_says_so_and_a_backfill_keeps(broker, tmp_path):
    settings = kafka_settings(broker, timeout_seconds=3)
    KafkaLog(kafka_settings(broker, prefix=settings.kafka.prefix).kafka).close()
    site = SimpleNamespace(broker=broker, settings=settings)
    with closing(Rig(settings, tmp_path)) as rig, Workers(settings, tmp_path) as workers:
        assert not has_workers(rig.log)
        rig.pipeline.wait(None)
        year_ago = int((time.time() - 365 * 86400) * 1000)
        produce(site, [{"user_id": "ana", "text": "Hello."}], timestamp=year_ago)
        for timeout in (0, None):
            with pytest.raises(WaitTimeoutError, match="No worker is running"):
                rig.pipeline.wait(timeout)
        [entry] = entries(rig.log, "inbox")  # The broker has had seconds in which to expire it.
        assert entry.timestamp > time.time() - 3600
        worker = workers.add("intake")
        until(lambda: rig.pipeline.health().lag["extract"] == 1)
        with pytest.raises(WaitTimeoutError, match=r"waits for extract\. No worker runs extract"):
            rig.pipeline.wait(0)
        assert has_workers(rig.log)
        worker.terminate()
        assert worker.wait(60) == 0
        assert not has_workers(rig.log)


def test_input_that_expired_unread_is_reported(broker, tmp_path):
    with closing(Rig(kafka_settings(broker, partitions=1), tmp_path)) as rig:
        for city in ("Leeds", "Porto", "Tartu"):
            rig.say(f"I live in {city}.")
        admin = AdminClient({"bootstrap.servers": broker.address})
        expired = TopicPartition(rig.settings.kafka.prefix + "inbox", 0, 2)
        [deleted] = admin.delete_records([expired]).values()
        deleted.result()
        for lag in (1, 0):
            health = rig.pipeline.health()
            assert health.lag["intake"] == lag
            assert sum("2 messages on inbox expired" in one for one in health.problems) == 1
            rig.worker(f"worker{lag}").run()
        assert [record.event.text for record in rig.decided()] == ["I live in Tartu."]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = self.rfile.read(int(self.headers["content-length"]))
        if self.server.failing:
            self.send_error(503)
            return
        self.server.calls.append(asked)
        self.server.released.wait(300)
        self.send_response(200)
        self.end_headers()
        answer = {"choices": [{"message": {"content": '{"memories": []}'}}]}
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


def test_a_failing_then_slow_model_is_waited_out_inside_the_group(broker, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        model.failing, model.calls, model.released = True, [], threading.Event()
        threading.Thread(target=model.serve_forever, daemon=True).start()
        endpoint = ExtractorSettings(
            base_url=f"http://127.0.0.1:{model.server_port}", model="m", timeout_seconds=300
        )
        settings = kafka_settings(broker, partitions=1).model_copy(update={"extractor": endpoint})
        with closing(Rig(settings, tmp_path)) as rig, Workers(settings, tmp_path) as workers:
            workers.add()
            for city in ("Leeds", "Porto"):
                rig.say(f"I live in {city}.")

            def trouble():
                return [one for one in rig.pipeline.health().problems if "retrying" in one]

            [problem] = until(trouble, 120)
            assert problem.startswith("extract")
            assert "503" in problem
            stalled = dict.fromkeys(READER.values(), 0) | {"extract": 2}
            until(lambda: group_lag(broker, rig.log) == stalled, what="the group's lag")
            (healthy := tmp_path / "worker-0.healthy").unlink(missing_ok=True)
            reported = rig.log.ends("progress")[0]
            until(lambda: rig.log.ends("progress")[0] > reported + 6)
            assert not healthy.exists()
            model.failing = False
            until(lambda: model.calls)
            newcomer = workers.add("intake")  # The group rebalances in the middle of the batch.
            time.sleep(settings.kafka.session_timeout_seconds + 1)
            until(lambda: workers.has_joined(newcomer), 120)
            model.released.set()
            rig.pipeline.wait(120)
            assert [len(record.rulings) for record in rig.decided()] == [1, 1]
            assert len(model.calls) == 2
            until(lambda: not trouble() and healthy.exists())
            assert workers.output().count("Running intake, extract") <= 2
        model.shutdown()
