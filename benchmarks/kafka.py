"""The pipeline on Kafka against the embedded one, in one run.

    python -m benchmarks.kafka locomo10.json [--conversations N] [--kafka HOST:PORT]

Both logs get the same conversation turns, sensor readings and single adds, with default settings.
The broker is the tests' own unless one is named, and there is one worker. A broker that is named
keeps the run's topics, and its bytes are counted uncompressed. CPU time is read from Linux's /proc.
Run nothing else meanwhile.
"""

import argparse
import os
import sqlite3
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from memweir import Memweir, Settings
from memweir.schemas import topics
from memweir.schemas.settings import KafkaSettings
from memweir.streams.log.kafka.log import KafkaLog
from memweir.streams.log.kafka.pages import Part
from tests.broker import Broker, any_broker, running
from tests.workers import Workers

from .peers.data import locomo, retold
from .peers.meter import seconds

Events = list[dict[str, Any]]
Figures = dict[str, float]
Scales = Callable[[], Figures]
"""Gives the bytes stored so far, by where they are."""

PAUSE_SECONDS = 0.2
"""Between single adds, so that each finds the pipeline idle."""


class Load(NamedTuple):
    turns: Events
    readings: Events
    singles: Events


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1024**2


def folder_bytes(folder: Path) -> int:
    """A SQLite database counts by its pages, some of which are still in its write-ahead file."""
    total = 0
    for file in folder.rglob("*"):
        if file.suffix == ".sqlite":
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
                sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                total += database.execute(sql).fetchone()[0]
        elif file.is_file() and not file.name.endswith(("-wal", "-shm")):
            total += file.stat().st_size
    return total


def message_bytes(log: KafkaLog, part: Part) -> int:
    total = start = 0
    while (page := log.page(part, start)).next > start:
        total += sum(len(entry.key or "") + len(entry.value or b"") for entry in page.entries)
        start = page.next
    return total


def topic_bytes(broker: Broker, log: KafkaLog) -> dict[str, int]:
    """The broker's segment files. Those of a named broker are out of reach, so its messages."""
    if type(broker) is Broker:
        return {t: sum(message_bytes(log, p) for p in log.parts(t)) for t in topics.PERMANENT}
    sizes = broker.sizes(log.settings.prefix)
    return {topic: sizes[topic] for topic in topics.PERMANENT}


def measure(memory: Memweir, load: Load, processes: dict[str, int], scales: Scales) -> Figures:
    # Loading the model and opening each partition are paid once, whatever the load.
    memory.publish(retold([turn], f"warm-{n}")[0] for n, turn in enumerate(load.turns[:40]))
    memory.wait(300)
    figures: Figures = {}
    for name, events in (("text", load.turns), ("sensor", load.readings)):
        stored, spent = scales(), {who: cpu_seconds(id) for who, id in processes.items()}
        taken = seconds(lambda events=events: (memory.publish(events), memory.wait()))
        figures[f"{name}: events/s"] = len(events) / taken
        cost = {who: cpu_seconds(id) - spent[who] for who, id in processes.items()}
        for who, amount in ({"all": sum(cost.values())} | cost).items():
            figures[f"{name}: CPU ms/event, {who}"] = 1e3 * amount / len(events)
        for where, size in scales().items():
            figures[f"{name}: bytes/event, {where}"] = (size - stored[where]) / len(events)
    waits: list[float] = []
    for event in load.singles:
        time.sleep(PAUSE_SECONDS)
        waits.append(1e3 * seconds(lambda event=event: memory.add(**event)))
    figures["idle add: median ms"] = statistics.median(waits)
    figures["idle add: 95th percentile ms"] = statistics.quantiles(waits, n=20)[-1]
    if letters := memory.status().dead_letters:
        raise SystemExit(f"{letters} events were refused, so the rates would mean nothing.")
    return figures


def embedded(load: Load, folder: Path) -> Figures:
    with Memweir(folder, config=Settings()) as memory:
        return measure(
            memory, load, {"client": os.getpid()}, lambda: {"data directory": folder_bytes(folder)}
        )


def on_kafka(load: Load, folder: Path, broker: Broker, idle_seconds: float) -> Figures:
    kafka = KafkaSettings(bootstrap=broker.address, prefix=f"benchmark-{uuid.uuid4().hex[:8]}.")
    settings = Settings(kafka=kafka)
    with (
        closing(KafkaLog(kafka)) as log,
        Workers(settings, folder / "worker") as workers,
        Memweir(folder / "client", config=settings) as memory,
    ):

        def scales() -> Figures:
            sizes = topic_bytes(broker, log)
            return {
                "data directory": folder_bytes(folder / "client"),
                "worker's copies": folder_bytes(folder / "worker"),
                "permanent topics": sum(sizes.values()),
            } | {f"- {topic}": size for topic, size in sizes.items()}

        worker = workers.add().pid
        processes = {"client": os.getpid(), "worker": worker}
        processes |= {"broker": broker.pid} if broker.pid else {}
        figures = measure(memory, load, processes, scales)
        time.sleep(2)
        before = cpu_seconds(worker)
        taken = seconds(lambda: time.sleep(idle_seconds))
        figures["idle worker: % of a core"] = 100 * (cpu_seconds(worker) - before) / taken
        figures["idle worker: resident MB"] = resident_megabytes(worker)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description="Kafka against the embedded log.")
    parser.add_argument("locomo", type=Path, help="the public LoCoMo file")
    parser.add_argument("--conversations", type=int, default=5)
    parser.add_argument("--readings", type=int, default=10_000, help="over 100 users")
    parser.add_argument("--adds", type=int, default=60)
    parser.add_argument("--idle", type=float, default=20, help="seconds")
    parser.add_argument("--kafka", metavar="HOST:PORT")
    args = parser.parse_args()
    turns = [event for one in locomo(args.locomo, args.conversations) for event in one.events]
    readings = [
        {"user_id": f"home-{n % 100}", "role": "sensor", "signals": {"outside_temp": n % 37}}
        for n in range(args.readings)
    ]
    load = Load(turns, readings, retold(turns[: args.adds], "single"))
    with tempfile.TemporaryDirectory() as scratch:
        alone = embedded(load, Path(scratch, "embedded"))
        with running(Broker(args.kafka) if args.kafka else any_broker()) as broker:
            shared = on_kafka(load, Path(scratch, "kafka"), broker, args.idle)
    print(f"{len(turns)} turns, {len(readings)} readings, {len(load.singles)} adds\n")
    print(f"{'':40}{'embedded':>12}{'Kafka':>12}")
    for name, value in shared.items():
        print(f"{name:40}{f'{alone[name]:,.1f}' if name in alone else '':>12}{value:12,.1f}")
    rate, wait = "text: events/s", "idle add: median ms"
    print(f"\nText ingest on Kafka runs at {shared[rate] / alone[rate]:.0%} of the embedded rate.")
    stored = shared["text: bytes/event, permanent topics"]
    words = statistics.fmean(len(turn["text"].encode()) for turn in turns)
    print(f"A message costs {stored / 1000:.1f} KB on the broker, {stored / words:.0f}x its text.")
    print(f"An idle add takes {shared[wait] - alone[wait]:.0f} ms more.")


if __name__ == "__main__":
    main()
