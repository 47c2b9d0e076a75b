"""How recall, ingest and memory grow with the users, with one user's memories, and with writes.

These runs repeat one conversation. While they ingest, a stand-in hands back the real models'
first answer for each sentence, so their rates are of everything but the models. Queries are
encoded for real.
"""

import tempfile
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from memweir import Memweir
from memweir.language.extract.asking import Request
from memweir.language.extract.local import LocalExtractor
from memweir.schemas.settings import LimitSettings, Settings

from . import data
from .data import History
from .meter import Figures, Plan, each, peak_megabytes, seconds, serve, spread
from .ours import ask, ingest, questions

FEW_USERS = 3
MANY_MEMORIES = 20_000
SMALL_WRITES = 720
SMALL_CACHE = 2000
_QUESTIONS = 150
_WRITES_A_USER = 4

_answers: dict[Request, Any] = {}


@contextmanager
def _stand_in() -> Generator[None]:
    real = LocalExtractor._answer

    def remembered(extractor: LocalExtractor, requests: Sequence[Request]) -> list[Any]:
        new = [one for one in dict.fromkeys(requests) if one not in _answers]
        _answers.update(zip(new, real(extractor, new), strict=True))
        return [_answers[one] for one in requests]

    with patch.object(LocalExtractor, "_answer", remembered):
        yield


@contextmanager
def _warmed(plan: Plan, settings: Settings | None = None) -> Generator[tuple[Memweir, History]]:
    """A client whose stand-in has seen the conversation."""
    [talk] = data.locomo(Path(plan.locomo), 1)
    talk = data.history(talk.events[: int(len(talk.events) * min(plan.scale, 1))], talk.questions)
    with tempfile.TemporaryDirectory() as folder, Memweir(folder, config=settings) as client:
        _ingest(client, talk.events)
        ask(client, (talk, talk.questions[0]))
        yield client, talk


def _ingest(client: Memweir, events: list[dict[str, Any]]) -> float:
    with _stand_in():
        return ingest(client, events)


def _copy(talk: History, user_id: str, years: int = 0) -> list[dict[str, Any]]:
    return [
        event
        | {
            "user_id": user_id,
            "id": f"{years}-{event['id']}",
            "session_id": f"{years}-{event['session_id']}",
            "time": event["time"] + timedelta(days=365 * years),
        }
        for event in talk.events
    ]


def _recalls(client: Memweir, histories: list[History]) -> Figures:
    """Every user once, uncached or not, and then the questions spread over all of them."""
    _, first = each(lambda one: ask(client, (one, one.questions[0])), histories)
    asked = questions(histories[:1])[:_QUESTIONS]
    dealt = [(histories[at % len(histories)], one[1]) for at, one in enumerate(asked)]
    _, taken = each(lambda one: ask(client, one), dealt)
    return {"first_recall": spread(first), "recall": spread(taken), "peak_mb": peak_megabytes()}


def users(plan: Plan, settings: Settings | None = None) -> Figures:
    """The larger size's rate is that of its last third.

    A full garbage collection takes up to a second there, and a few users may or may not meet one.
    """
    figures: Figures = {}
    histories: list[History] = []
    with _warmed(plan, settings) as (client, talk):
        for size, count in (("small", FEW_USERS), ("large", 10 * FEW_USERS)):
            copies = [_copy(talk, f"user-{at}") for at in range(len(histories), count)]
            timed = max(FEW_USERS, count // 3)
            if filling := [event for copy in copies[:-timed] for event in copy]:
                _ingest(client, filling)
            rate = _ingest(client, [event for copy in copies[-timed:] for event in copy])
            histories += [data.history(copy, talk.questions) for copy in copies]
            figures[size] = {"users": count, "events_per_s": rate, **_recalls(client, histories)}
    return figures


def bounded(plan: Plan) -> Figures:
    """The same, with room for only a few users in memory."""
    settings = Settings(limits=LimitSettings(cached_memories=SMALL_CACHE))
    return {"cached_memories": SMALL_CACHE, **users(plan, settings)}


def memories(plan: Plan) -> Figures:
    """One user has the conversation again every year. Each rate is that of three copies of it."""
    figures: Figures = {}
    with _warmed(plan) as (client, talk):

        def count() -> int:
            return len(client.memories(user_id="one"))

        def measure(size: str, copies: list[list[dict[str, Any]]]) -> None:
            rate = _ingest(client, [event for copy in copies for event in copy])
            recalls = _recalls(client, [data.history(copies[-1], talk.questions)])
            figures[size] = {"memories": count(), "events_per_s": rate, **recalls}

        measure("small", [_copy(talk, user_id) for user_id in ("two", "three", "one")])
        _ingest(client, _copy(talk, "one", 1))
        yearly = count() - figures["small"]["memories"]
        years = max(3, int(MANY_MEMORIES * plan.scale) // yearly - 1)
        _ingest(client, [event for year in range(2, years) for event in _copy(talk, "one", year)])
        measure("large", [_copy(talk, "one", years + later) for later in range(3)])
    return figures


def writes(plan: Plan) -> Figures:
    """A day of single adds, so far apart that each is a commit of its own in every store.

    After every few, a user who is not cached asks. The first fifth is compared with the last.
    """
    users = max(10, int(SMALL_WRITES * plan.scale) // _WRITES_A_USER)
    commits: list[float] = []
    recalls: list[float] = []
    with _warmed(plan) as (client, talk):
        for at in range(users):
            own = talk._replace(user_id=f"user-{at}")
            events = _copy(talk, own.user_id)[:_WRITES_A_USER]
            commits += [1 / _ingest(client, [event]) for event in events]
            recalls.append(seconds(partial(ask, client, (own, talk.questions[0]))))

    def fifth(taken: list[float], last: bool) -> dict[str, float]:
        size = len(taken) // 5
        return spread(taken[-size:] if last else taken[:size])

    return {"writes": len(commits)} | {
        size: {"commit": fifth(commits, last), "first_recall": fifth(recalls, last)}
        for size, last in (("small", False), ("large", True))
    }


if __name__ == "__main__":
    serve({"users": users, "bounded": bounded, "memories": memories, "writes": writes})
