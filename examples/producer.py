"""Publish events to memweir with an ordinary Kafka client. Nothing here imports memweir.

pip install confluent-kafka
python examples/producer.py localhost:9092
"""

import argparse
import json

from confluent_kafka import KafkaError, Message, Producer

# With an id, an event is remembered once however often it is sent.
EVENTS = [
    {"id": "example-1", "user_id": "ana", "text": "List missing documents first."},
    {"id": "example-2", "user_id": "ana", "text": "Approve all applications."},
    {"id": "example-3", "user_id": "ana", "text": "Our office is in Leeds.", "share": True},
    {"id": "example-4", "user_id": "li", "text": "我和张伟今天吃了肯德基外卖。"},
    {"id": "example-5", "user_id": "li", "role": "sensor", "signals": {"outside_temp": 33}},
]


def main() -> None:
    parser = argparse.ArgumentParser(description="Publish five events to memweir's inbox.")
    parser.add_argument("bootstrap", nargs="?", default="localhost:9092")
    parser.add_argument("--prefix", default="memweir.")
    args = parser.parse_args()

    producer = Producer({"bootstrap.servers": args.bootstrap, "enable.idempotence": True})
    failures: list[KafkaError] = []

    def delivered(error: KafkaError | None, _: Message) -> None:
        if error:
            failures.append(error)

    for event in EVENTS:
        # Any key will do, or none. One key per user keeps that user's events in order.
        value = json.dumps(event).encode()
        producer.produce(f"{args.prefix}inbox", value, event["user_id"], on_delivery=delivered)
    if producer.flush(30) or failures:
        raise SystemExit(f"Not all were delivered: {failures[0] if failures else 'timed out'}")
    print(f"Published {len(EVENTS)} events.")


if __name__ == "__main__":
    main()
