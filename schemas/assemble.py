"""Join wordless states with their claims' words into the records that callers see."""

from .event import Event
from .findings import Candidate
from .ids import derive
from .memory import Decision, Memory
from .reasons import REASONS
from .record import Record
from .state import MemoryState


def memory_of(state: MemoryState, claim: Candidate, event: Event) -> Memory:
    owned = f"{claim.subject_of}'s {claim.subject}" if claim.subject_of else claim.subject
    learned = state.condition is not None
    return Memory(
        id=state.id,
        tenant_id=event.tenant_id,
        user_id=event.user_id,
        kind=state.kind,
        tier=state.tier,
        status=state.status,
        reason=state.reason,
        text=f"When {state.condition}: {claim.text}" if learned else claim.text,
        event_ids=state.event_ids,
        confidence=state.confidence,
        location=event.location,
        scope=event.scope or {},
        metadata=event.metadata or {},
        recorded_at=state.recorded_at,
        valid_from=state.valid_from,
        valid_to=state.valid_to,
        subject=owned,
        attribute=claim.attribute,
        value=claim.value,
        negated=claim.negated,
        intent=claim.intent,
        condition=state.condition if learned else claim.condition,
        action=claim.action,
        tool=claim.tool,
        steps=claim.steps,
        strength=state.strength,
        conflicts_with=state.conflicts_with if state.status == "pending" else [],
    )


def decisions_of(record: Record) -> list[Decision]:
    """A record's rulings, each with its memory in the words of the claim ruled on."""
    event, extraction = record.event, record.extraction
    if event is None or extraction is None:
        return []
    claims = record.candidates()
    states = {state.id: state for state in record.states}
    return [
        Decision(
            id=ruling.id,
            event_id=event.id or "",
            outcome=ruling.outcome,
            reason=ruling.reason,
            detail=REASONS[ruling.reason].detail,
            memory=memory_of(states[ruling.memory_id], claims[ruling.claim_id], event),
            policy_version=ruling.policy_version,
            extractor_version=extraction.extractor,
            reviewer=ruling.reviewer,
            categories=[flag.category for flag in claims[ruling.claim_id].flags],
            targets=states[ruling.memory_id].targets,
        )
        for ruling in record.rulings
    ]


def withdrawal(act: Decision, target: Memory) -> Decision:
    """What an act's decision means for one of its targets."""
    reason = {"forgets": "forgotten", "cancels": "cancelled"}.get(act.reason, "ended")
    id = derive("decision", act.id, target.id)
    return act.having(
        id=id, reason=reason, detail=REASONS[reason].detail, memory=target, targets=[]
    )
