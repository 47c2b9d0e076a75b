"""Whether a call's cost follows its answer, and not the size of the user or of the store.

    python -m benchmarks.growth locomo10.json DIR [--parts first-calls new-process erase]

LoCoMo is ingested once, and its decisions are copied to make the data directories, which are kept
in DIR. `--parts` with no part only makes them. Run nothing else while the parts are timed.
"""

import argparse
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path

from memweir import Memweir
from memweir.app.engine.wiring import LOG_FILE
from memweir.schemas.record import Record
from memweir.streams.log.sqlite import SqliteLog

from . import copies
from .copies import Talks
from .peers.data import BUDGET
from .peers.meter import seconds

SIZES = "small", "large"
USER = "ana"
_ROUNDS = 9
_RECALL = """import sys, memweir
with memweir.Memweir(sys.argv[1]) as client:
    client.recall(sys.argv[3], user_id=sys.argv[2])"""

Timings = dict[str, list[float]]
"""Seconds, for each size."""


def one_user(talks: Talks, memories: int) -> Iterator[Record]:
    """The conversations again and again, each round four years before the last."""
    for copy in count():
        for record in talks[copy % len(talks)][1]:
            if memories <= 0:
                return
            memories -= len(record.states)
            yield copies.copied(record, USER, copy, 4 * (copy // len(talks)))


def build(folder: Path, records: Iterable[Record]) -> None:
    """A data directory as use would have left it, with its stores and snapshots."""
    if not folder.exists():
        (partial_folder := folder.with_suffix(".partial")).mkdir()
        with closing(SqliteLog(partial_folder / LOG_FILE)) as journal:
            copies.append(journal, records)
        with Memweir(partial_folder) as client:
            client.add("I went for a walk.", user_id=USER, timeout=600)
        partial_folder.rename(folder)


def first_calls(talks: Talks, folder: Path) -> dict[str, Timings]:
    """From opening the directory to the answer, with the libraries and the models loaded."""
    history = talks[0][0]

    def recall(client: Memweir, turn: int) -> object:
        query = history.questions[turn].text
        return client.recall(query, user_id=USER, budget=BUDGET, now=history.now)

    def add(client: Memweir, turn: int) -> object:
        text = f"{history.events[turn]['text']} I live in flat {uuid.uuid4().int % 1000} in Porto."
        return client.add(text, user_id=USER, session_id="today")

    def timed(call: Callable[[Memweir, int], object]) -> Timings:
        taken: Timings = {size: [] for size in SIZES}
        for turn in range(_ROUNDS + 1):
            for size in SIZES:
                began = time.perf_counter()
                with Memweir(folder / f"{size}-user") as client:
                    call(client, turn)
                    taken[size].append(time.perf_counter() - began)
        return {size: each[1:] for size, each in taken.items()}

    return {"first recall": timed(recall), "first add": timed(add)}


def new_process(talks: Talks, folder: Path) -> dict[str, Timings]:
    """A whole program that opens the directory and recalls once."""
    taken: Timings = {size: [] for size in SIZES}
    for question in talks[0][0].questions[:3]:
        for size in SIZES:
            command = [sys.executable, "-P", "-c", _RECALL, folder / f"{size}-user", USER]
            run = partial(subprocess.run, [*command, question.text], check=True)
            taken[size].append(seconds(run))
    return {"recall in a new process": taken}


def erase(talks: Talks, folder: Path) -> dict[str, Timings]:
    """Until the user is in no file."""
    taken: Timings = {size: [] for size in SIZES}
    with ExitStack() as stack:
        clients = {size: stack.enter_context(Memweir(folder / f"{size}-store")) for size in SIZES}
        users = {size: [id for id in one.users() if id != USER] for size, one in clients.items()}
        for turn in range(_ROUNDS):
            for size, client in clients.items():
                taken[size].append(seconds(partial(client.erase, user_id=users[size][turn])))
    return {"erase": taken}


PARTS = {"first-calls": first_calls, "new-process": new_process, "erase": erase}


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("locomo", type=Path, help="the public LoCoMo file")
    parser.add_argument("folder", type=Path, help="where the data directories are kept")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--memories", type=int, default=500, help="of the smaller user")
    parser.add_argument("--events", type=int, default=3000, help="in the smaller store")
    args = parser.parse_args()
    talks = copies.ingested(args.locomo, args.folder / "locomo")
    for size, memories, events in zip(SIZES, (1, 100), (1, 10), strict=True):
        build(args.folder / f"{size}-user", one_user(talks, memories * args.memories))
        build(args.folder / f"{size}-store", copies.interleaved(talks, events * args.events))
    for part in args.parts:
        for name, taken in PARTS[part](talks, args.folder).items():
            small, large = (1e3 * statistics.median(taken[size]) for size in SIZES)
            print(f"{name:26}{large / small:6.2f} ({large:,.0f} / {small:,.0f} ms)", flush=True)


if __name__ == "__main__":
    main()
