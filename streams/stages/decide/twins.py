"""Claims of one event that say the same thing, and so wait, go or stay together.

The reader, an LLM and the caller can each propose the same words, under other subjects or slots.
"""

from collections.abc import Sequence

from ....language.facts import attributes
from ....schemas.base import overlap
from ....schemas.reasons import REASONS
from . import timeline
from .draft import Draft
from .judge import objections
from .ledger import Filed


def go_together(filed: Filed, other: Filed) -> bool:
    """Whether `other`, of the same event, would go on saying what `filed` says."""
    return other.id != filed.id and (repeats(filed, other) or timeline.one_marriage(filed, other))


def repeats(filed: Filed, other: Filed) -> bool:
    """Whether two claims of one event give the same value on the same words."""
    a, b = filed.claim.candidate, other.claim.candidate
    if not overlap(a.span, b.span):
        return False
    kinds = filed.claim.classification.kind, other.claim.classification.kind
    if kinds[1] == "episode":
        return True
    # One proposer's claims on a sentence are separate: "Ann and Bo live in Leeds" makes two.
    if a.proposer == b.proposer and (a.subject, a.subject_of) != (b.subject, b.subject_of):
        return False
    if a.value and b.value:
        keys = attributes.entity_key(a.value), attributes.entity_key(b.value)
        return keys[0] == keys[1] or (a.proposer != b.proposer and attributes.alike(*keys))
    return kinds[0] == kinds[1] and (a.proposer != b.proposer or a.text == b.text)


def _quotes(filed: Filed, other: Filed) -> bool:
    a, b = filed.claim.candidate, other.claim.candidate
    return overlap(a.span, b.span) and bool(a.value and a.value.casefold() in b.text.casefold())


def judge_together(draft: Draft, claims: Sequence[Filed]) -> list[str | None]:
    """Each claim's objection. What would show a held claim's words is set aside as `promoted`.

    So a reviewer gets one item for one statement, and nothing of it is recalled meanwhile.
    """
    reasons = objections(draft, claims)
    held = [_is_held(draft, filed, reason) for filed, reason in zip(claims, reasons, strict=True)]
    return with_twins_set_aside(claims, reasons, held)


def with_twins_set_aside(
    claims: Sequence[Filed], found: Sequence[str | None], held: Sequence[bool]
) -> list[str | None]:
    """The objections that were `found`, with `promoted` for the twins of the claims `held`."""
    reasons = list(found)
    for at, filed in enumerate(claims):
        if not held[at] or reasons[at] == "promoted":
            continue
        for to, other in enumerate(claims):
            if held[to]:
                twin = to > at and other.claim.classification.kind != "episode"
                twin = twin and repeats(filed, other)
            else:
                twin = reasons[to] is None and (go_together(filed, other) or _quotes(filed, other))
            if twin:
                reasons[to] = "promoted"
    return reasons


def _is_held(draft: Draft, filed: Filed, reason: str | None) -> bool:
    if reason:
        return REASONS[reason].outcome == "pending"
    stated = filed.claim.classification.kind != "episode" and not filed.claim.candidate.observed
    return stated and bool(timeline.stronger(draft, filed))


def set_aside_for(draft: Draft, approved: Filed) -> list[Filed]:
    """The claims that waited only for this one's verdict, and add something to it."""
    claims = draft.ledger.events[approved.case.event_id]
    reasons = objections(draft, claims)
    waiting = [
        filed
        for filed in claims
        if (support := draft.support(filed.id))
        and draft.state(support.memory_id).status in ("pending", "rejected")
        and not support.shown
    ]
    return [
        other
        for other, reason in zip(claims, reasons, strict=True)
        if reason is None
        and not ((support := draft.support(other.id)) and (support.live or not support.shown))
        and _waits_for(approved, other)
        and not any(go_together(filed, other) or _quotes(filed, other) for filed in waiting)
    ]


def admitted_with(draft: Draft, approved: Filed) -> list[Filed]:
    """The claims that `set_aside_for` gave at this one's approval. They have no ruling."""
    return [
        other
        for other in draft.ledger.events[approved.case.event_id]
        if other.id not in draft.ledger.rulings and _waits_for(approved, other)
    ]


def _waits_for(held: Filed, other: Filed) -> bool:
    return not repeats(held, other) and (timeline.one_marriage(held, other) or _quotes(held, other))
