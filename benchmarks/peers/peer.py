"""mem0 with no LLM, in its own environment: it stores each turn as it is, in a local Qdrant."""

import os
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from . import data
from .data import BUDGET, History, Mark, Question
from .meter import Figures, Plan, each, peak_megabytes, serve, spread

_DIMENSIONS = 384
_RESULTS = 30
"""More than fit in the budget."""


class Int8Embedder:
    """memweir's converted model, behind the two calls that mem0 makes of an embedder."""

    def __init__(self, folder: str) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._model = ctranslate2.Encoder(folder, compute_type="int8")
        self._tokenizer = Tokenizer.from_file(str(Path(folder) / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(128)

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        import numpy as np

        output = self._model.forward_batch([self._tokenizer.encode(text).ids])
        return np.array(output.last_hidden_state)[0].mean(axis=0).tolist()

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return [self.embed(text) for text in texts]


def mem0(plan: Plan, int8: bool = False) -> Figures:
    """It runs the model its own way, on PyTorch, unless it is handed memweir's int8 copy."""
    histories = data.locomo(Path(plan.locomo), plan.conversations)
    events = [event for history in histories for event in history.events]
    asked = [(history, question) for history in histories for question in history.questions]
    asked = asked[:: plan.peer_stride]
    with tempfile.TemporaryDirectory() as folder:
        memory = _open(plan, folder, int8)
        _add(memory, events[0] | {"user_id": "warm"})
        _, adds = each(lambda event: _add(memory, event), events)
        found, searches = each(lambda one: _search(memory, *one), asked)
        _, queries = each(lambda one: memory.embedding_model.embed(one[1].text, "search"), asked)
        memory.vector_store.client.close()
    return {
        "version": version("mem0ai"),
        "events_per_s": len(events) / sum(adds),
        "add": spread(adds),
        "recall": spread(searches),
        "query": spread(queries),
        "quality_on_peer_questions": data.quality(
            [_mark(one[1], hits) for one, hits in zip(asked, found, strict=True)]
        ),
        "peak_mb": peak_megabytes(),
    }


def _open(plan: Plan, folder: str, int8: bool) -> Any:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "HF_HUB_DISABLE_TELEMETRY": "1"}
    from mem0 import Memory

    # mem0 insists on an LLM setting. With infer=False it never calls it.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    own = {"provider": "huggingface", "config": {"model": plan.encoder}}
    store = {"path": f"{folder}/qdrant", "on_disk": True, "embedding_model_dims": _DIMENSIONS}
    memory = Memory.from_config(
        {
            "llm": unused,
            "embedder": unused if int8 else own,
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": f"{folder}/history.db",
        }
    )
    if int8:
        memory.embedding_model = Int8Embedder(plan.encoder_folder)
    return memory


def _add(memory: Any, event: dict[str, Any]) -> None:
    memory.add(
        [{"role": "user", "content": f"{event['speaker']}: {event['text']}"}],
        user_id=event["user_id"],
        metadata={"event": event["id"], "day": event["time"].date().isoformat()},
        infer=False,
    )


def _search(memory: Any, history: History, question: Question) -> list[dict[str, Any]]:
    filters = {"user_id": history.user_id}
    return memory.search(question.text, filters=filters, top_k=_RESULTS)["results"]


def _mark(question: Question, hits: list[dict[str, Any]]) -> Mark:
    """Dated results, best first, for as long as they fit: four characters are a token."""
    shown, cited = "", list[str]()
    for hit in hits:
        longer = f"{shown}{hit['metadata']['day']} {hit['memory']}\n"
        if len(longer) <= 4 * BUDGET:
            shown = longer
            cited.append(hit["metadata"]["event"])
    return data.mark(question, shown, cited)


if __name__ == "__main__":
    serve({"mem0": mem0, "mem0_int8": partial(mem0, int8=True)})
