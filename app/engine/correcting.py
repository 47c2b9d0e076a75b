"""Build the event by which a person corrects a memory."""

import re

from ...language.facts import attributes
from ...language.facts.references import speaker_of
from ...language.text import projects
from ...schemas.errors import ConflictError
from ...schemas.event import Correction, Event
from ...schemas.memory import Memory
from ...schemas.reports import Trace
from .. import calls
from ..backend import checked


def correcting_event(wrong: Trace, call: calls.Correct) -> Event:
    """The right words, as if they had been said when and where the wrong ones were.

    Of the wrong words only a fact's attribute is copied, so that erasing them leaves none here.
    """
    memory = wrong.memory
    assert memory is not None
    _require_correctable(memory, wrong)
    evidence = [(one.event, claim) for one in wrong.events for claim in one.claims]
    said, claim = max(
        evidence, key=lambda pair: (pair[0].id in memory.event_ids, pair[1].text == memory.text)
    )
    attribute = memory.attribute if memory.kind == "fact" else None
    text = call.value
    if attribute:
        text = attributes.labelled(re.sub("[:：]", " ", attribute), text, None, like=memory.text)
    own = memory.subject == speaker_of(said.model_copy(update={"role": "user"}))
    own = own and not projects.named_in(memory.text, of_fact=True)
    # A rival in the slot ends the correction too. Any other ending names the wrong value only.
    has_rivals = bool(attribute) and not claim.extract.get(
        "many", attributes.holds_many(attribute or "")
    )
    superseded = memory.status == "superseded" and not has_rivals
    inherits_end = superseded or (memory.status == "active" and not wrong.changes[-1].superseded_by)
    correction = Correction.model_validate(
        {
            "memory_id": memory.id,
            "kind": memory.kind,
            "attribute": attribute,
            "subject_from": (said.id, claim.id) if attribute and not own else None,
            "valid_from": None if memory.valid_from == said.time else memory.valid_from,
            "valid_to": memory.valid_to if inherits_end else None,
            "past": claim.extract.get("past", False),
            "superseded": superseded,
            "temporary": memory.tier == "session",
            "by": call.reviewer,
            "reason": call.reason,
        }
    )
    return checked(
        Event,
        {
            "tenant_id": call.tenant_id,
            "user_id": call.user_id,
            "id": call.event_id,
            "session_id": said.session_id if memory.tier == "session" else None,
            "speaker": said.speaker,
            "text": text,
            "time": said.time,
            "location": said.location,
            "scope": said.scope,
            "share": memory.tier == "shared",
            "metadata": said.metadata,
            "corrects": correction,
        },
    )


def _require_correctable(memory: Memory, trace: Trace) -> None:
    if memory.reason == "corrected":
        successor = trace.changes[-1].superseded_by
        raise ConflictError(f"Memory {memory.id} was corrected already. Correct {successor}.")
    if memory.status not in ("active", "superseded"):
        advice = "Review it first." if memory.status == "pending" else "Add the right words."
        raise ConflictError(f"Memory {memory.id} is {memory.status} ({memory.reason}). {advice}")
