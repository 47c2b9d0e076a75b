"""Replay's speed against text ingest.

    python -m benchmarks.replay locomo10.json [--conversations N]

The conversations are ingested with the real models, and `Memweir.replay()` is timed on the result,
digest included. Run nothing else meanwhile.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from memweir import Memweir

from .peers.data import locomo
from .peers.meter import peak_megabytes, seconds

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


def main() -> None:
    parser = argparse.ArgumentParser(description="Replay against ingest.")
    parser.add_argument("locomo", type=Path, help="the public LoCoMo file")
    parser.add_argument("--conversations", type=int, help="use only the first so many")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, value in ingest_and_replay(
            args.locomo, args.conversations, Path(scratch)
        ).items():
            print(f"{name:28}{value:12,.1f}")


if __name__ == "__main__":
    main()
