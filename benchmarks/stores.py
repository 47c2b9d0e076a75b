"""What answering from the stores does to recall, against a user who is held in memory.

    python -m benchmarks.stores locomo10.json DIR

LoCoMo is ingested into DIR/locomo, unless that exists.
"""

import argparse
import statistics
import tempfile
from collections.abc import Generator, Iterable
from contextlib import closing, contextmanager
from pathlib import Path

from memweir import Settings
from memweir.recall.recaller import Recaller
from memweir.recall.request import RecallRequest
from memweir.replay.projector import Projector
from memweir.schemas.memory import Card
from memweir.schemas.record import Record
from memweir.schemas.settings import LimitSettings
from memweir.streams.log.sqlite import SqliteLog

from . import copies
from .peers import data

Figures = dict[str, float]

NEVER_LOADED = Settings(limits=LimitSettings(cached_memories=1))
ALWAYS_LOADED = Settings(limits=LimitSettings(cached_memories=10**9))


@contextmanager
def journal_of(records: Iterable[Record]) -> Generator[tuple[SqliteLog, Path]]:
    """A journal of these records, and a folder for its stores."""
    with tempfile.TemporaryDirectory() as name, closing(SqliteLog(Path(name, "log"))) as journal:
        copies.append(journal, records)
        yield journal, Path(name, "stores")


def ask(recaller: Recaller, user_id: str, history: data.History, text: str) -> Card:
    request = RecallRequest(query=text, user_id=user_id, budget=data.BUDGET, now=history.now)
    return recaller.recall(request)


def quality(talks: copies.Talks, args: argparse.Namespace) -> Figures:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("locomo", type=Path, help="the public LoCoMo file")
    parser.add_argument("data", type=Path, help="where its ingest is kept")
    parser.add_argument("--stride", type=int, default=1, help="ask one question in so many")
    args = parser.parse_args()
    for name, figure in quality(copies.ingested(args.locomo, args.data / "locomo"), args).items():
        print(f"{name:36}{figure:8.2f}")


if __name__ == "__main__":
    main()
