"""memweir with its real encoder, and that encoder alone."""

import itertools
import tempfile
import threading
from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from memweir import Memweir
from memweir.language.model.encoder import load_encoder
from memweir.recall.tokens import count_tokens
from memweir.schemas.memory import Card
from memweir.schemas.settings import EmbedderSettings

from . import data
from .data import BUDGET, History, Mark, Question
from .meter import Figures, Plan, each, peak_megabytes, seconds, serve, spread

Asked = tuple[History, Question]

_CITED = 3
"""An item counts for its first events only, so a much-repeated memory cannot cite everything."""
_READINGS_AN_EVENT = 8
_STORIES = 16
"""How many of MemDaily's stories are read for each conversation of LoCoMo."""


def encoder(plan: Plan) -> Figures:
    """Whole turns in length-sorted batches on every core, then one query at a time."""
    histories = data.locomo(Path(plan.locomo), plan.conversations)
    model = load_encoder(EmbedderSettings())
    model.embed(["The model is loaded before the clock starts."])
    texts = [event["text"] for history in histories for event in history.events]
    rate = len(texts) / seconds(lambda: model.embed(texts))
    _, taken = each(lambda asked: model.embed([asked[1].text]), questions(histories))
    return {"events_per_s": rate, "query": spread(taken), "peak_mb": peak_megabytes()}


def memweir(plan: Plan) -> Figures:
    histories = data.locomo(Path(plan.locomo), plan.conversations)
    events = [event for history in histories for event in history.events]
    asked = questions(histories)
    with tempfile.TemporaryDirectory() as folder, Memweir(folder) as client:
        client.add("I keep the model warm.", user_id="warm")
        client.recall("What do I keep?", user_id="warm")
        # Half of the bare run on either side, so that a machine's drift falls on both rates alike.
        model, texts = load_encoder(EmbedderSettings()), [event["text"] for event in events]
        bare = seconds(partial(model.embed, texts[::2]))
        figures: Figures = {"events": len(events), "events_per_s": ingest(client, events)}
        figures["bare_per_s"] = len(texts) / (bare + seconds(partial(model.embed, texts[1::2])))
        first = [(history, history.questions[0]) for history in histories]
        figures["cold_recall"] = spread(each(lambda one: ask(client, one), first)[1])
        marks, taken = _marked(client, asked)
        figures |= {"recall": spread(taken), "quality": data.quality(marks)}
        figures["quality_on_peer_questions"] = data.quality(marks[:: plan.peer_stride])
        figures |= _adds_and_recalls(client, histories[0], plan.adds)
        figures["peak_mb"] = peak_megabytes()
        figures["readings_per_s"] = ingest(client, _readings(histories[0], len(events)))
        load = data.retold(events[: 10 * plan.adds], "load")
        figures["busy_recall"] = spread(_during_ingest(client, load, asked))
    return figures


def chinese(plan: Plan) -> Figures:
    histories = data.memdaily(Path(plan.memdaily or ""), _STORIES * plan.conversations)
    with tempfile.TemporaryDirectory() as folder, Memweir(folder) as client:
        ingest(client, [event for history in histories for event in history.events])
        return {"quality": data.quality(_marked(client, questions(histories))[0])}


def questions(histories: Iterable[History]) -> list[Asked]:
    return [(history, question) for history in histories for question in history.questions]


def ingest(client: Memweir, events: list[dict[str, Any]]) -> float:
    """Events a second, until all are decided and in the three stores."""

    def through() -> None:
        client.publish(events)
        client.wait()
        client.status()  # It has the stores write what they still buffer.

    return len(events) / seconds(through)


def ask(client: Memweir, asked: Asked) -> Card:
    history, question = asked
    return client.recall(question.text, user_id=history.user_id, budget=BUDGET, now=history.now)


def _marked(client: Memweir, asked: list[Asked]) -> tuple[list[Mark], list[float]]:
    marks: list[Mark] = []
    taken: list[float] = []
    for one in asked:
        [card], [spent] = each(lambda one: ask(client, one), [one])
        if count_tokens(card.text) > BUDGET:
            raise SystemExit(f"The card for {one[1].text!r} is over its budget.")
        shown = (item for item in card.items if item.text in card.text)
        cited = (event_id for item in shown for event_id in item.event_ids[:_CITED])
        marks.append(data.mark(one[1], card.text, cited))
        taken.append(spent)
    return marks, taken


def _adds_and_recalls(client: Memweir, history: History, count: int) -> Figures:
    """As an agent works: new words go into a long history, and a recall follows each at once."""
    adds: list[float] = []
    recalls: list[float] = []
    later = {"user_id": history.user_id, "session_id": "later", "time": history.now}
    events = data.retold(history.events[:count], "later")
    for event, asked in zip(events, itertools.cycle(questions([history]))):
        adds.append(seconds(partial(client.add, **event | later)))
        recalls.append(seconds(partial(ask, client, asked)))
    return {"add": spread(adds), "recall_after_add": spread(recalls)}


def _readings(history: History, texts: int) -> list[dict[str, Any]]:
    return [
        {
            "user_id": f"sensor-{at % 5}",
            "role": "sensor",
            "time": history.now + timedelta(seconds=at),
            "signals": {"outside_temp": at % 40, "battery": at % 100},
        }
        for at in range(texts * _READINGS_AN_EVENT)
    ]


def _during_ingest(client: Memweir, load: list[dict[str, Any]], asked: list[Asked]) -> list[float]:
    """Twenty recalls a second, for users who are cached, while a backlog goes in."""
    writer = threading.Thread(target=ingest, args=(client, load))
    writer.start()
    taken: list[float] = []
    for one in itertools.cycle(asked):
        taken.append(seconds(partial(ask, client, one)))
        writer.join(timeout=0.05)
        if not writer.is_alive():
            break
    return taken


if __name__ == "__main__":
    serve({"encoder": encoder, "memweir": memweir, "memdaily": chinese})
