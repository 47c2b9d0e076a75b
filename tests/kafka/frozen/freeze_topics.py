"""Freeze a release's Kafka topics and local files, as an upgrade would find them.

    PYTHONPATH=tests:tests/frozen python tests/kafka/frozen/freeze_topics.py 2.tar.xz

It uses only the client and `memweir worker`, so PYTHONPATH can name an earlier release's checkout.
"""

import base64
import json
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from broker import any_broker, kafka_settings, running, until
from confluent_kafka import Consumer, TopicPartition
from freeze import live
from workers import Workers

from memweir import Memweir
from memweir.schemas.command import Command
from memweir.streams.topology import STAGES

USERS = ("ana", "li", "gone")
PARTITIONS = 2


def leave_work_at_every_stage(client, workers):
    """An event waits for each stage, and an erasure has got as far as classify."""
    for count in range(len(STAGES) - 1, -1, -1):
        stage = STAGES[count]
        client.add("I am allergic to sesame.", user_id=f"before-{stage}", wait=False)
        if stage == "match":
            client._backend.engine.submit(Command(command="erase", user_id="leaving"))
        if count:
            worker = workers.add(*STAGES[:count])
            until(lambda done=STAGES[:count]: not any(map(client.status().lag.get, done)), 120)
            worker.terminate()
            worker.wait()


def dump(broker, prefix):
    """For each partition, its first offset and then its messages, which leave no gap."""
    with closing(Consumer({"bootstrap.servers": broker.address, "group.id": "none"})) as consumer:
        for name in sorted(t for t in consumer.list_topics().topics if t.startswith(prefix)):
            for number in range(PARTITIONS):
                start, end = consumer.get_watermark_offsets(TopicPartition(name, number))
                consumer.assign([TopicPartition(name, number, start)])
                found = [consumer.poll(30) for _ in range(start, end)]
                assert [one.offset() for one in found] == list(range(start, end))
                messages = [
                    [one.key() and one.key().decode(), one.value() and _text(one.value())]
                    for one in found
                ]
                yield [name.removeprefix(prefix), number, start, messages]


def _text(value):
    return base64.b64encode(value).decode()


def main():
    with tempfile.TemporaryDirectory() as name, running(any_broker()) as broker:
        scratch, settings = Path(name), kafka_settings(broker, partitions=PARTITIONS)
        data, prefix = scratch / "data", settings.kafka.prefix
        with Workers(settings, data) as workers, Memweir(data, config=settings) as client:
            worker = workers.add()
            live(client, scratch)
            client.add("I live in Zorbaville.", user_id="leaving")
            client.wait()
            held = {user: client.export(user_id=user).model_dump(mode="json") for user in USERS}
            worker.terminate()
            worker.wait()
            # Later workers get another folder, so the first one's replicas stay as they are.
            with Workers(settings, scratch / "later") as later:
                leave_work_at_every_stage(client, later)
        (scratch / "topics.json").write_text(json.dumps(list(dump(broker, prefix))))
        (scratch / "expected.json").write_text(json.dumps(held))
        with tarfile.open(sys.argv[1], "x:xz") as archive:
            for file in *scratch.glob("*.json"), *sorted(data.glob("kafka/**/*.sqlite*")):
                archive.add(file, str(file.relative_to(scratch)))


if __name__ == "__main__":
    main()
