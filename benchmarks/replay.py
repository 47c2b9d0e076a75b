"""Replay's speed against text ingest, and how its time and memory grow with the log.

    python -m benchmarks.replay locomo10.json [--conversations N] [--copies 3 30]

The conversations are ingested with the real encoder, and `Memweir.replay()` is timed on the result,
digest included. For growth, the decisions are copied to new users, and the stores alone are built
from the larger journal. Each part has a process of its own. Run nothing else meanwhile.
"""

import argparse
import importlib
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

from memweir import Memweir

from .peers.data import locomo
from .peers.meter import each, peak_megabytes, seconds

Figures = dict[str, float]


def ingest_and_replay(source: Path, conversations: int | None, data: Path) -> Figures:
    events = [event for history in locomo(source, conversations) for event in history.events]
    with Memweir(data) as memory:
        # Loading the model and importing the stores are paid once, whatever the log's size.
        memory.add("I live in Lisbon.", user_id="warm-up")
        memory.digest()
        ingest = seconds(lambda: (memory.publish(events), memory.wait()))
        replay = statistics.median(seconds(memory.replay) for _ in range(7))
    return {
        "events": len(events),
        "ingest, events/s": len(events) / ingest,
        "replay, events/s": len(events) / replay,
        "replay / ingest": ingest / replay,
        "peak MB": peak_megabytes(),
    }


def grow(data: Path, copies: int, folder: Path) -> Figures:
    from memweir.app.engine.wiring import LOG_FILE
    from memweir.replay.projector import Projector
    from memweir.schemas.ids import derive
    from memweir.schemas.record import Erasure, Record
    from memweir.schemas.settings import Settings
    from memweir.schemas.topics import DECISIONS
    from memweir.streams.log.contract import Write
    from memweir.streams.log.sqlite import SqliteLog

    def write(record: Record) -> Write:
        return Write(DECISIONS, 0, record.fresh_key(), record.encode())

    folder.mkdir()
    journal, owners = SqliteLog(folder / LOG_FILE), set[str]()
    projector = Projector(folder / "stores", journal, Settings())
    with closing(SqliteLog(data / LOG_FILE)) as original:
        for copy in range(copies):
            with journal.transaction():
                for entry in original.scan(DECISIONS):
                    if event := (record := Record.decode(entry.value or b"")).event:
                        event = event.model_copy(update={"user_id": f"{event.user_id}-{copy}"})
                        last = record.having(owner=derive(record.owner, copy, size=16), event=event)
                        journal.append([write(last)])
                        owners.add(last.owner)
    importlib.import_module("lancedb")
    cpu = time.process_time()
    figures = {"events": journal.count(DECISIONS), "replay, s": seconds(projector.rebuild)}
    figures |= {"replay, CPU s": time.process_time() - cpu, "peak MB": peak_megabytes()}
    _, loads = each(projector.load, islice(sorted(owners), 20))
    figures["load one user, ms"] = 1e3 * statistics.median(loads)
    figures["digest, s"] = seconds(projector.digest)
    figures["first sql, s"] = seconds(lambda: projector.sql("SELECT count(*) FROM memories"))
    marker = Record(**last.model_dump(include=_HEAD), erasure=Erasure())
    journal.delete(journal.keys(DECISIONS, last.owner))
    journal.append([write(marker)])
    figures["erase one user, s"] = seconds(lambda: (projector.catch_up(), projector.scrub()))
    projector.close()
    journal.close()
    return figures | {"peak MB after all of these": peak_megabytes()}


_HEAD = {"version", "origin", "source", "owner", "received_at"}


def apart(part: Callable[..., Figures], *args: object) -> Figures:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(part, *args).result()


def main() -> None:
    parser = argparse.ArgumentParser(description="Replay against ingest, and at two sizes.")
    parser.add_argument("locomo", type=Path, help="the public LoCoMo file")
    parser.add_argument("--conversations", type=int, help="use only the first so many")
    parser.add_argument("--copies", type=int, nargs=2, default=(3, 30), help="the two sizes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        for name, value in apart(ingest_and_replay, args.locomo, args.conversations, data).items():
            print(f"{name:28}{value:12,.1f}", flush=True)
        small, large = (
            apart(grow, data, copies, Path(scratch, str(at)))
            for at, copies in enumerate(args.copies)
        )
    print(f"\n{'':28}{'small':>12}{'large':>12}{'ratio':>8}")
    for name, value in small.items():
        print(f"{name:28}{value:12,.1f}{large[name]:12,.1f}{large[name] / value:8.1f}")


if __name__ == "__main__":
    main()
