"""Review held memories with an ordinary Kafka client. Nothing here imports memweir.

pip install confluent-kafka
python examples/reviewer.py localhost:9092 --reviewer kim
"""

import argparse
import json
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Producer, TopicPartition

Item = dict[str, Any]


def open_items(bootstrap: str, prefix: str) -> list[Item]:
    """Read `pending` from its start, and return what has no verdict there yet."""
    topic = f"{prefix}pending"
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": f"{prefix}reviewers",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
        }
    )
    unread = set(consumer.list_topics(topic, 30).topics[topic].partitions)
    if not unread:
        raise SystemExit(f"There is no topic {topic}. Start a worker first.")
    consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unread])
    messages: dict[bytes, Item] = {}
    while unread:
        if (message := consumer.poll(30)) is None:
            raise SystemExit("The broker stopped answering.")
        if (error := message.error()) and error.code() == KafkaError._PARTITION_EOF:
            unread.discard(message.partition())
        elif error:
            raise SystemExit(error.str())
        elif message.value() is None:  # A tombstone: the message with this key was erased.
            messages.pop(message.key(), None)
        else:
            messages[message.key()] = json.loads(message.value())
    consumer.close()
    # A decision can be written twice. Its id tells the copies apart from new decisions.
    decisions = {item["id"]: item for item in messages.values()}
    latest = {item["memory_id"]: item for item in decisions.values()}
    return [item for item in latest.values() if item["outcome"] == "pending"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Approve or reject what memweir holds.")
    parser.add_argument("bootstrap", nargs="?", default="localhost:9092")
    parser.add_argument("--prefix", default="memweir.")
    parser.add_argument("--reviewer", required=True)
    args = parser.parse_args()

    producer = Producer({"bootstrap.servers": args.bootstrap, "enable.idempotence": True})
    items = open_items(args.bootstrap, args.prefix)
    print(f"{len(items)} to review.")
    for item in items:
        # repr() keeps a user's text from driving the terminal.
        print(f"\n{item['user_id']!r}: {item['memory']['text']!r}")
        print(f"  held because: {item['detail']}")
        print(f"  evidence ({item['evidence']['role']}): {item['evidence']['text']!r}")
        verdict = {"a": "approve", "r": "reject"}.get(input("(a)pprove, (r)eject or skip? ")[:1])
        if verdict:
            ids = {name: item[name] for name in ("memory_id", "tenant_id", "user_id")}
            command = json.dumps({"command": verdict, "reviewer": args.reviewer, **ids}).encode()
            failures: list[KafkaError | None] = []
            producer.produce(
                f"{args.prefix}commands",
                command,
                on_delivery=lambda error, _, failures=failures: failures.append(error),
            )
            if producer.flush(30) or any(failures):
                raise SystemExit(f"The verdict was not delivered: {failures or 'timed out'}")


if __name__ == "__main__":
    main()
