"""What intake takes from the inbox, in which order, and how long the inbox keeps it."""

import json
import time
import uuid
from contextlib import closing

import pytest
from broker import kafka_settings, until
from confluent_kafka import Producer
from kafka_rig import Rig, entries

from memweir import InvalidInputError, Memweir, WaitTimeoutError
from memweir.schemas.record import Record
from memweir.schemas.topics import EVENTS, INBOX
from memweir.streams.runners.kafka.worker.trimming import InputTrimmer
from memweir.streams.topology import STAGES


def producer_for(rig, **options):
    return Producer({"bootstrap.servers": rig.settings.kafka.bootstrap, **options})


def send(rig, producer, event, partition=0):
    producer.produce(rig.settings.kafka.prefix + INBOX, json.dumps(event), partition=partition)
    assert producer.flush(30) == 0
    time.sleep(0.002)  # The broker stamps in milliseconds.


def taken(rig):
    records = [Record.decode(entry.value) for entry in entries(rig.log, EVENTS) if entry.value]
    return [record.event.text for record in records]


def test_a_message_that_intake_has_not_heard_of_yet_is_not_overtaken(broker, tmp_path):
    with closing(Rig(kafka_settings(broker, partitions=2), tmp_path)) as rig:
        producer, task = producer_for(rig), rig.worker("worker").look(INBOX)
        send(rig, producer, {"user_id": "ana", "text": "First."}, 0)
        send(rig, producer, {"user_id": "ana", "text": "Second."}, 1)
        task.queues[1].put(0, rig.log.page((INBOX, 1), 0))
        assert not task.turn()
        task.queues[0].put(0, rig.log.page((INBOX, 0), 0))
        assert task.turn()
        assert taken(rig) == ["First.", "Second."]


def test_wait_outlasts_a_dead_worker_at_every_stage(broker, tmp_path):
    events = [
        {"id": city, "user_id": "ana", "text": f"I moved to {city}.", "time": "2025-01-01"}
        for city in ("Leeds", "Porto", "Ghent")
    ]
    with closing(Rig(kafka_settings(broker, partitions=1), tmp_path)) as rig:
        producer, worker = producer_for(rig), rig.worker("worker")
        send(rig, producer, events[0])
        worker.run()
        for event in events[1:]:
            send(rig, producer, event)
        with Memweir(tmp_path / "fresh", config=rig.settings) as fresh:
            for stage in STAGES:
                with pytest.raises(WaitTimeoutError, match=f"waits for {stage}"):
                    fresh.wait(0)
                rig.worker(f"dies in {stage}").run(stage, report=False)
                worker.run(stage)
            fresh.wait(20)
            digest = fresh.digest()
    with Memweir(tmp_path / "embedded") as calm:
        calm.publish(events)
        calm.wait()
        assert digest == calm.digest()


def test_only_committed_transactions_are_taken_in(broker, tmp_path):
    with closing(Rig(kafka_settings(broker, partitions=1), tmp_path)) as rig:
        worker, producer = (
            rig.worker("worker"),
            producer_for(rig, **{"transactional.id": uuid.uuid4()}),
        )
        task = worker.look(INBOX)
        producer.init_transactions(60)
        producer.begin_transaction()
        send(rig, producer, {"user_id": "ana", "text": "Aborted."})
        rig.say("Plain.")
        worker.run("intake")
        assert taken(rig) == []
        trimmer = InputTrimmer(rig.log, worker.context.progress)
        for lasting in (0, 1):
            trimmer.run([(INBOX, 0)])
            assert sum("transaction on inbox" in one for one in trimmer.notices) == lasting
        producer.abort_transaction(60)
        for text, end in ("Committed.", "commit"), ("Aborted too.", "abort"):
            producer.begin_transaction()
            send(rig, producer, {"user_id": "ana", "text": text})
            getattr(producer, f"{end}_transaction")(60)
        until(lambda: worker.run("intake") or task.queues[0].position == 7)
        assert taken(rig) == ["Plain.", "Committed."]
        assert rig.log.read(INBOX, 0, 3, 9) == rig.log.read(INBOX, 0, 0, 9)[1:]


def test_a_successor_masks_the_reply_to_a_question_that_a_dead_worker_took_in(broker, tmp_path):
    with closing(Rig(kafka_settings(broker, partitions=2), tmp_path)) as rig:
        producer = producer_for(rig)
        send(rig, producer, {"user_id": "ana", "text": "Your password?", "role": "assistant"}, 1)
        rig.worker("dies").run("intake")
        send(rig, producer, {"user_id": "ana", "text": "marigold"}, 0)
        rig.worker("successor").run("intake")
        assert taken(rig) == ["Your password?", "[masked]"]


def test_a_client_masks_before_it_writes_to_the_inbox(broker, tmp_path):
    settings, chat = kafka_settings(broker, partitions=1), {"user_id": "ana", "session_id": "s"}
    with Memweir(tmp_path, config=settings) as client:
        client.add("My password is Tq7-walnut.", **chat, wait=False)
        turns = {"assistant": "What is the other password?", "user": "Tq7-walnut"}
        client.add_messages(
            [{"role": r, "content": c} for r, c in turns.items()], **chat, wait=False
        )
        with pytest.raises(InvalidInputError):
            client.publish([{"metadata": {"password": {"value": "Tq7-walnut"}}, **chat}])
    assert broker.holds("[masked]", settings.kafka.prefix) == {INBOX}
    assert broker.holds("Tq7-walnut", settings.kafka.prefix) == set()


def test_input_leaves_the_brokers_files_once_it_is_taken_in_and_not_before(broker, tmp_path):
    settings = kafka_settings(broker, partitions=1, erase_within_seconds=1)
    with closing(Rig(settings, tmp_path)) as rig:
        prefix, producer, inbox = settings.kafka.prefix, producer_for(rig), [(INBOX, 0)]
        worker, frozen = rig.worker("worker"), rig.worker("frozen")
        frozen.task(INBOX)
        trimmer = InputTrimmer(rig.log, worker.context.progress)
        send(rig, producer, {"user_id": "ana", "text": "My password is Tq7-walnut."})
        trimmer.run(inbox)
        assert broker.holds("Tq7-walnut", prefix) == {INBOX}
        worker.run("intake", report=False)
        trimmer.run(inbox)
        assert list(entries(rig.log, INBOX)) == []
        frozen.run("intake")

        def gone():
            worker.run("intake")
            trimmer.run(inbox)
            return not broker.holds("Tq7-walnut", prefix)

        until(gone, 120, "the segment's deletion")
        assert gone()
        assert rig.log.ends(INBOX) == {0: 2}
        assert (taken(rig), rig.standing("dead-letter")) == (["My password is [masked]."], [])
        assert not any("expired" in one for one in rig.pipeline.health().problems)
