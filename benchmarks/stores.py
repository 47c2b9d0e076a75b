"""Whether the stores' costs follow the user, and what answering from them does to recall.

    python -m benchmarks.stores locomo10.json DIR [--parts quality first-recall erase replay]

LoCoMo is ingested into DIR, unless that exists. Its decisions are then copied to make large users
and large stores. Run nothing else meanwhile.
"""

import argparse
import statistics
import tempfile
from collections.abc import Generator, Iterable
from contextlib import closing, contextmanager
from functools import partial
from itertools import count, islice, zip_longest
from pathlib import Path

from memweir import Memweir, Settings
from memweir.recall.recaller import Recaller
from memweir.recall.request import RecallRequest
from memweir.replay.projector import Projector
from memweir.schemas.memory import Card
from memweir.schemas.record import Record
from memweir.schemas.settings import LimitSettings
from memweir.streams.log.sqlite import SqliteLog

from . import copies
from .peers import data
from .peers.meter import seconds

Figures = dict[str, float]
Talks = list[tuple[data.History, list[Record]]]

NEVER_LOADED = Settings(limits=LimitSettings(cached_memories=1))
ALWAYS_LOADED = Settings(limits=LimitSettings(cached_memories=10**9))
_SMALL_USER = 30
"""Events."""


@contextmanager
def journal_of(records: Iterable[Record]) -> Generator[tuple[SqliteLog, Path]]:
    """A journal of these records, and a folder for its stores."""
    with tempfile.TemporaryDirectory() as name, closing(SqliteLog(Path(name, "log"))) as journal:
        copies.append(journal, records)
        yield journal, Path(name, "stores")


def ask(recaller: Recaller, user_id: str, history: data.History, text: str) -> Card:
    request = RecallRequest(query=text, user_id=user_id, budget=data.BUDGET, now=history.now)
    return recaller.recall(request)


def quality(talks: Talks, args: argparse.Namespace) -> Figures:
    """Evidence on the card, by both paths: for each conversation, and with all as one user's."""
    apart = [copies.copied(r, h.user_id, n) for n, (h, rs) in enumerate(talks) for r in rs]
    joined = [copies.copied(r, "all", n) for n, (_, rs) in enumerate(talks) for r in rs]
    figures: Figures = {}
    with (
        journal_of([*apart, *joined]) as (journal, folder),
        closing(Projector(folder, journal, Settings())) as projector,
    ):
        for path, settings in ("loaded", ALWAYS_LOADED), ("from the stores", NEVER_LOADED):
            recaller = Recaller(projector, settings)
            for _ in range(20 if path == "loaded" else 0):
                ask(recaller, "all", talks[0][0], "Hello")
            for users in "apart", "as one user":
                found: list[float] = []
                for n, (history, _) in enumerate(talks):
                    user_id = history.user_id if users == "apart" else "all"
                    for question in history.questions[:: args.stride]:
                        items = ask(recaller, user_id, history, question.text).items
                        cited = {id for item in items for id in item.event_ids[:3]}
                        wanted = {f"{n}-{id}" for id in question.evidence}
                        found.append(len(wanted & cited) / len(wanted))
                figures[f"{users}, {path}, %"] = 100 * statistics.mean(found)
    return figures


def first_recall(talks: Talks, args: argparse.Namespace) -> Figures:
    """From opening the stores to the card, with the libraries and the models already loaded."""

    def memories(user_id: str, wanted: int) -> Generator[Record]:
        for copy in count():
            for record in talks[copy % len(talks)][1]:
                if wanted <= 0:
                    return
                wanted -= len(record.states)
                yield copies.copied(record, user_id, copy, 4 * (copy // len(talks)))

    history, taken = talks[0][0], {name: list[float]() for name in ("small", "large", "again")}
    records = [*memories("small", args.memories // 100), *memories("large", args.memories)]
    with journal_of(records) as (journal, folder):
        Projector(folder, journal, Settings()).close()

        def opened(user_id: str, text: str) -> tuple[Projector, Recaller]:
            projector = Projector(folder, journal, Settings())
            ask(recaller := Recaller(projector, Settings()), user_id, history, text)
            return projector, recaller

        opened("small", "What do I like?")[0].close()
        for question in history.questions[:15]:
            for user_id in "small", "large":
                held = []
                taken[user_id].append(seconds(lambda: held.extend(opened(user_id, question.text))))  # noqa: B023
                if user_id == "large":
                    taken["again"].append(
                        seconds(partial(ask, held[1], user_id, history, question.text))
                    )
                held[0].close()
    small, large, again = (1e3 * statistics.median(each) for each in taken.values())
    return {
        "small user, ms": small,
        "large user, ms": large,
        "ratio": large / small,
        "large user's next, ms": again,
    }


def interleaved(talks: Talks, events: int) -> list[Record]:
    """Small users who all write at the same time."""
    every = [record for _, records in talks for record in records]
    users = [
        [copies.copied(every[(start + n) % len(every)], f"u{start}", 0) for n in range(_SMALL_USER)]
        for start in range(0, events, _SMALL_USER)
    ]
    return [record for turn in zip_longest(*users) for record in turn]


def erase(talks: Talks, args: argparse.Namespace) -> Figures:
    """Until the user is in no file of the stores, which grew event by event."""
    figures: Figures = {}
    for size, events in ("small", args.events), ("large", 10 * args.events):
        records = interleaved(talks, events)
        with (
            journal_of([]) as (journal, folder),
            closing(Projector(folder, journal, Settings())) as projector,
        ):
            copies.append(journal, records)
            figures[f"{size} store, projected events/s"] = events / seconds(
                lambda: (projector.catch_up(), projector.lag())
            )
            projector.close()
            with closing(Projector(folder, journal, Settings())) as reopened:
                taken: list[float] = []
                for record in islice(records, 9):
                    copies.erase(journal, record)
                    taken.append(seconds(lambda: (reopened.catch_up(), reopened.scrub())))
        figures[f"{size} store, ms"] = 1e3 * statistics.median(taken)
    return figures | {"ratio": figures["large store, ms"] / figures["small store, ms"]}


def replay(talks: Talks, args: argparse.Namespace) -> Figures:
    """A rebuild and what reads every shard, at two sizes."""
    figures: Figures = {}
    for size, events in ("small", args.events), ("large", 10 * args.events):
        with (
            journal_of(interleaved(talks, events)) as (journal, folder),
            closing(Projector(folder, journal, Settings())) as projector,
        ):
            figures[f"{size} store, rebuilt events/s"] = events / seconds(projector.rebuild)
            figures[f"{size} store, digest s"] = seconds(projector.digest)
            figures[f"{size} store, first sql s"] = seconds(partial(projector.sql, "SELECT 1"))
    return figures


PARTS = {"quality": quality, "first-recall": first_recall, "erase": erase, "replay": replay}


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("locomo", type=Path, help="the public LoCoMo file")
    parser.add_argument("data", type=Path, help="where its ingest is kept")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--memories", type=int, default=50_000, help="of the large user")
    parser.add_argument("--events", type=int, default=3000, help="in the smaller store")
    parser.add_argument("--stride", type=int, default=1, help="ask one question in so many")
    args = parser.parse_args()
    histories = [one._replace(user_id=f"u{n}") for n, one in enumerate(data.locomo(args.locomo, 5))]
    if not args.data.exists():
        with Memweir(args.data) as client:
            client.publish(e | {"user_id": one.user_id} for one in histories for e in one.events)
            client.wait()
    decided = copies.decisions(args.data)
    talks = [(history, decided[history.user_id]) for history in histories]
    for part in args.parts:
        for name, figure in PARTS[part](talks, args).items():
            print(f"{part:14}{name:36}{figure:10,.2f}", flush=True)


if __name__ == "__main__":
    main()
