"""Active memories as a model may see them.

One sentence can word several memories. When one of those is blocked, held, retracted or out of
date, the others must not bring its words back, here any more than on a card.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from ...recall.plain import GAP, without
from ...schemas.base import Span, overlap
from ...schemas.memory import Memory
from ...schemas.reasons import REASONS
from ...schemas.reports import Trace
from ..client.client import Memweir

_NOT_IN_FORCE = ("rejected", "pending", "retracted", "superseded")


def showable(client: Memweir, memories: Sequence[Memory]) -> list[Memory]:
    """One user's memories, each less the words that it shares with one that is withheld."""
    if not memories:
        return []
    user: dict[str, Any] = {"tenant_id": memories[0].tenant_id, "user_id": memories[0].user_id}
    withheld: dict[str, list[str]] = defaultdict(list)
    for status in _NOT_IN_FORCE:
        for memory in client.memories(status=status, limit=None, **user):
            reason = REASONS.get(memory.reason)  # A newer server may have more of them.
            if status != "rejected" or reason is None or reason.hides:
                for event_id in memory.event_ids:
                    withheld[event_id].append(memory.id)

    trace = cache(partial(client.trace, **user))
    shown: list[Memory] = []
    for memory in memories:
        if beside := {other for event in memory.event_ids for other in withheld.get(event, ())}:
            text = _wording(memory, trace(memory.id), [trace(other) for other in beside])
            memory = memory.model_copy(update={"text": text})
        shown.append(memory)
    return shown


def _wording(memory: Memory, own: Trace, withheld: Sequence[Trace]) -> str:
    spans: dict[str | None, list[Span]] = defaultdict(list)
    for evidence in (evidence for trace in withheld for evidence in trace.events):
        spans[evidence.event.id] += [claim.span for claim in evidence.claims if claim.span]
    for evidence in own.events:
        for claim in evidence.claims:
            cut = [span for span in spans[evidence.event.id] if overlap(claim.span, span)]
            if cut and claim.span and memory.text.endswith(claim.text):
                rest = without(evidence.event.text or "", claim.span, cut)
                fields = _fields(memory)
                return (fields or rest if memory.kind == "fact" else rest or fields) or GAP
    return memory.text


def _fields(memory: Memory) -> str:
    if not memory.value:
        return ""
    label = " ".join(filter(None, (memory.subject, memory.attribute))).replace("_", " ")
    value = f"not {memory.value}" if memory.negated else memory.value
    return f"{label}: {value}" if label else value
