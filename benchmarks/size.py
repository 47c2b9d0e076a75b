"""What memory costs on disk, and whether costs follow the user or the store.

    python benchmarks/size.py disk CHATS.json [--events N]
    python benchmarks/size.py readings [--events N]
    python benchmarks/size.py first-add [--memories N]
    python benchmarks/size.py erase [--events N]

CHATS.json is a list of chats, each an object whose `events` are events without a `user_id`.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from memweir import Memweir, Settings
from memweir.app.engine.wiring import LOG_FILE, build_extractor
from memweir.language.extract.contract import Job
from memweir.schemas.command import Command
from memweir.schemas.findings import Candidate, Clause, Extraction
from memweir.schemas.ids import owner_of
from memweir.streams.log.sqlite import SqliteLog
from memweir.streams.runners.contract import Submission
from memweir.streams.runners.embedded import EmbeddedPipeline

START = datetime(2025, 1, 1, tzinfo=UTC)
VECTOR = "A" * 512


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


class Unread:
    """Stands in for the model, to fill a log quickly. Each sentence is one episode."""

    def read(self, jobs: list[Job]) -> list[str | None]:
        return [job.event.text for job in jobs]

    def propose(self, text: str, earlier: object) -> Extraction:
        span = 0, len(text)
        return Extraction(
            extractor="unread",
            encoder="none",
            clauses=[Clause(span=span, scores={"event": 1.0})],
            candidates=[Candidate(kind="episode", text=text, span=span, clauses=[0], vector=0)],
            vectors=[VECTOR],
        )

    def forget(self) -> None:
        pass

    def close(self) -> None:
        pass


def opened(folder: Path, extractor: Any) -> EmbeddedPipeline:
    """The log and the stages, without the stores."""
    folder.mkdir(exist_ok=True)
    pipeline = EmbeddedPipeline(SqliteLog(folder / LOG_FILE), extractor, Settings())
    pipeline.start(lambda known: None)
    return pipeline


def said(user: str, text: str, session: int = 0) -> Submission:
    event = {"user_id": user, "text": text, "session_id": f"s{session}"}
    return Submission(owner_of("default", user), json.dumps(event).encode())


def errands(user: str, count: int) -> Iterator[Submission]:
    return (said(user, f"I took parcel {n} to the post office.", n // 20) for n in range(count))


def fill(folder: Path, submissions: list[Submission]) -> None:
    with closing(opened(folder, Unread())) as pipeline:
        pipeline.publish(submissions)
        pipeline.wait(None)


def first_add(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    """CPU time from opening the log to the decision, with the real model already loaded."""
    counts = {"warm": 1, "small": args.memories // 100, "large": args.memories}
    fill(folder, [one for user, count in counts.items() for one in errands(user, count)])
    extractor, seconds = build_extractor(Settings()), {user: [] for user in counts}
    for attempt in range(5):
        for user in counts:
            began = time.process_time()
            with closing(opened(folder, extractor)) as pipeline:
                text = f"I moved to flat {attempt} in Porto. Always answer briefly."
                pipeline.publish([said(user, text)])
                pipeline.wait(None)
                seconds[user].append(time.process_time() - began)
    small, large = (statistics.median(seconds[user]) * 1000 for user in ("small", "large"))
    return {"small user, ms": small, "large user, ms": large, "ratio": large / small}


def erase(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    """CPU time to erase a user with 20 events from the log, and to scrub its files."""
    count, figures = args.events or 3000, {}
    for name, events in ("small", count), ("large", 10 * count):
        submissions = [one for n in range(events // 20) for one in errands(f"u{n}", 20)]
        random.Random(0).shuffle(submissions)
        fill(folder / name, submissions)
        seconds = []
        with closing(opened(folder / name, Unread())) as pipeline:
            for n in range(15):
                began = time.process_time()
                pipeline.command(Command(command="erase", user_id=f"u{n}"))
                pipeline.wait(None)
                pipeline.journal.scrub()
                seconds.append(time.process_time() - began)
        figures[f"{name} log, ms"] = statistics.median(seconds) * 1000
        shutil.rmtree(folder / name)
    return figures | {"ratio": figures["large log, ms"] / figures["small log, ms"]}


def main() -> None:
    tasks = {"disk": disk, "readings": readings, "first-add": first_add, "erase": erase}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument("chats", type=Path, nargs="?")
    parser.add_argument("--events", type=int)
    parser.add_argument("--memories", type=int, default=50_000)
    args = parser.parse_args()
    if args.task == "disk" and args.chats is None:
        parser.error("disk needs CHATS.json")
    with tempfile.TemporaryDirectory() as folder:
        for name, figure in tasks[args.task](args, Path(folder)).items():
            print(f"{name:28}{figure:10.1f}")


if __name__ == "__main__":
    main()
