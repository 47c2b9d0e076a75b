"""What memory costs on disk.

    python -m benchmarks.size disk CHATS.json [--events N]
    python -m benchmarks.size readings [--events N]

CHATS.json is a list of chats, each an object whose `events` are events without a `user_id`.
"""

import argparse
import json
import random
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memweir import Memweir
from memweir.app.engine.wiring import LOG_FILE
from memweir.streams.log.sqlite import SqliteLog

START = datetime(2025, 1, 1, tzinfo=UTC)


def sizes(events: list[dict], folder: Path) -> dict[str, float]:
    """Bytes in the closed directory, by part."""
    with Memweir(folder) as client:
        client.publish(events)
        client.wait()
    total = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    log_bytes = (folder / LOG_FILE).stat().st_size
    with closing(SqliteLog(folder / LOG_FILE)) as log:
        [[snapshots]] = log.query("SELECT total(length(value)) FROM snapshots")
    parts = {"log": log_bytes - snapshots, "snapshots": snapshots, "stores": total - log_bytes}
    return parts | {"in all": total}


def disk(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    chats = json.loads(args.chats.read_text(encoding="utf-8"))
    events = [e | {"user_id": f"u{n}"} for n, chat in enumerate(chats) for e in chat["events"]]
    events = events[: args.events]
    text = sum(len(event["text"].encode()) for event in events)
    return {f"{part}, per text byte": size / text for part, size in sizes(events, folder).items()}


def readings(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    """An empty directory's size is taken off, so that a short run shows the long-run cost."""
    count, chance = args.events or 20_000, random.Random(0)
    events = [
        {
            "user_id": f"home{n % 10}",
            "role": "sensor",
            "time": START + timedelta(minutes=n),
            "signals": {"outside_temp": round(chance.uniform(-5, 35), 1)},
        }
        for n in range(count)
    ]
    empty, full = sizes(events[:1], folder / "empty"), sizes(events, folder / "full")
    return {f"{part}, per reading": (full[part] - empty[part]) / count for part in full}


def main() -> None:
    tasks = {"disk": disk, "readings": readings}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument("chats", type=Path, nargs="?")
    parser.add_argument("--events", type=int)
    args = parser.parse_args()
    if args.task == "disk" and args.chats is None:
        parser.error("disk needs CHATS.json")
    with tempfile.TemporaryDirectory() as folder:
        for name, figure in tasks[args.task](args, Path(folder)).items():
            print(f"{name:28}{figure:10.1f}")


if __name__ == "__main__":
    main()
