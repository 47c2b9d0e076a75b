"""Route: copy each decision to its outcome topic, and each refusal to the dead letters."""

from ...schemas import topics
from ...schemas.assemble import decisions_of
from ...schemas.base import FORMAT_VERSION, Span
from ...schemas.event import Event
from ...schemas.ids import derive
from ...schemas.outcome import Excerpt, OutcomeMessage
from ...schemas.reasons import VERDICT_REASONS
from ...schemas.record import DeadLetter, Record
from ..log.contract import Write

CONTEXT_CHARS = 400


class Route:
    """Stateless. Copies are written at least once, on the record's own partition."""

    def step(self, record: Record, partition: int) -> list[Write]:
        return [*self.dead_letters(record, partition), *self.outcomes(record, partition)]

    def outcomes(self, record: Record, partition: int) -> list[Write]:
        if not (record.event and record.extraction):
            return []
        spans = {id: candidate.span for id, candidate in record.candidates().items()}
        states = {state.id: state for state in record.states}
        writes: list[Write] = []
        for ruling, decision in zip(record.rulings, decisions_of(record), strict=True):
            value = OutcomeMessage(
                version=FORMAT_VERSION,
                **dict(decision),
                memory_id=ruling.memory_id,
                tenant_id=record.event.tenant_id,
                user_id=record.event.user_id,
                evidence=excerpt(record.event, spans[ruling.claim_id]),
                conflicts_with=states[ruling.memory_id].conflicts_with,
                note=record.note,
            ).encode()
            # Verdicts appear on `pending` too, so that its readers can close the item.
            verdict = ruling.reason in VERDICT_REASONS
            targets = [ruling.outcome, topics.PENDING] if verdict else [ruling.outcome]
            writes.extend(Write(topic, partition, record.fresh_key(), value) for topic in targets)
        return writes

    def dead_letters(self, record: Record, partition: int) -> list[Write]:
        refused = record.command or record.event
        if not (record.refusal and refused):
            return []
        letter = DeadLetter(
            version=FORMAT_VERSION,
            id=derive(record.origin, record.received_at.timestamp()),
            origin=record.origin,
            received_at=record.received_at,
            reason=record.refusal.reason,
            detail=record.refusal.detail,
            payload=refused.model_dump_json(
                exclude_defaults=True, exclude=None if record.timed else {"time"}
            ),
            tenant_id=refused.tenant_id,
            user_id=refused.user_id,
        )
        return [Write(topics.DEAD_LETTER, partition, record.fresh_key(), letter.encode())]


def excerpt(event: Event, span: Span | None) -> Excerpt:
    start, end = span or (0, CONTEXT_CHARS)
    offset = max(0, start - CONTEXT_CHARS)
    return Excerpt(
        event_id=event.id or "",
        role=event.role,
        speaker=event.speaker,
        session_id=event.session_id,
        text=(event.text or "")[offset : end + CONTEXT_CHARS],
        span=(start - offset, end - offset) if span else None,
    )
