"""Put a new reading of an event in place of the old one, changing only what differs.

An old claim is kept (the new reading repeats it exactly, so it keeps its id), taken over (a new
claim says the same in other words, and inherits its memory), retained (a person's decision
protects it) or dropped. A new claim is withheld if it would undo what a person decided.
"""

from collections.abc import Sequence
from dataclasses import replace

from ....schemas.base import overlap
from ....schemas.command import Command
from ....schemas.findings import Claim
from ....schemas.reasons import REASONS
from ....schemas.record import Record, Refusal, Rereading
from ....schemas.state import MemoryState
from . import timeline
from .admit import admit, detach, resettle
from .draft import ADMITTED, Draft, is_settled
from .judge import objections
from .ledger import Filed
from .sightings import TOO_FEW
from .twins import with_twins_set_aside

_CONTENT = (
    "kind", "proposer", "text", "span", "valid_from", "valid_to", "revises", "draws_on", "subject",
    "subject_of", "attribute", "value", "negated", "past", "intent", "condition", "action", "tool",
    "steps", "lesson", "observed", "outcome", "data", "lapses", "acts", "about",
)  # fmt: skip
"""What a candidate says, as against how it was scored."""


def reread(draft: Draft, command: Command) -> Record:
    record, ledger = draft.record, draft.ledger
    if record.refusal:
        return record
    if (old := ledger.events.get(record.event_id)) is None:
        detail = f"this user has no event {command.event_id!r}"
        return record.having(refusal=Refusal(reason="not_found", detail=detail))
    read = ledger.file(record)
    if record.event_id in ledger.retracted_events:
        return record.having(rereading=Rereading(withheld=_ids(read), retained=_ids(old)))
    final = [filed for filed in old if _is_final(draft, filed)]
    withheld = [filed for filed in read if _would_undo(draft, filed, old, final)]
    new, before = _paired(_less(read, withheld), _less(old, final))
    leftover = _less(old, [*final, *before.values()])
    retained = [*final, *_beside_withheld(draft, leftover, read, withheld)]

    renamed = {filed.order: filed for filed in new}
    candidates = [renamed.get(filed.order, filed).claim.candidate for filed in read]
    kept = [filed for filed in new if filed.id in before and before[filed.id].id == filed.id]
    dropped = _less(old, [*retained, *kept])
    _exchange(draft, new, before, dropped, withheld)
    assert record.extraction is not None
    return draft.finish(
        extraction=record.extraction.having(candidates=candidates),
        rereading=Rereading(
            kept=_ids(kept),
            withheld=_ids(withheld),
            retained=_ids(retained),
            dropped=[filed.claim.candidate for filed in dropped],
        ),
    )


def _ids(claims: Sequence[Filed]) -> list[str]:
    return [filed.id for filed in claims]


def _less(claims: Sequence[Filed], others: Sequence[Filed]) -> list[Filed]:
    taken = set(_ids(others))
    return [filed for filed in claims if filed.id not in taken]


def _overlapping(filed: Filed, others: Sequence[Filed]) -> list[Filed]:
    return [one for one in others if overlap(filed.claim.candidate.span, one.claim.candidate.span)]


def _judge(draft: Draft, claims: Sequence[Filed]) -> dict[str, str | None]:
    """Each claim's objection, by its id."""
    reasons = objections(draft, claims)
    return {
        filed.id: reason or ("weaker_source" if _outranking(draft, filed) else None)
        for filed, reason in zip(claims, reasons, strict=True)
    }


def _judge_together(draft: Draft, claims: Sequence[Filed]) -> dict[str, str | None]:
    """As on arrival, nothing else says what a held claim says."""
    alone = _judge(draft, claims)
    held = [bool(why and REASONS[why].outcome == "pending") for why in alone.values()]
    return dict(zip(alone, with_twins_set_aside(claims, [*alone.values()], held), strict=True))


def _outranking(draft: Draft, filed: Filed) -> list[str]:
    stated = filed.claim.classification.kind != "episode" and not filed.slot.observed
    return timeline.stronger_on_arrival(draft, filed) if stated else []


def _memory(draft: Draft, filed: Filed) -> MemoryState | None:
    support = draft.support(filed.id)
    return draft.state(support.memory_id) if support and support.live else None


def _is_final(draft: Draft, filed: Filed) -> bool:
    """Whether a verdict, a retraction or the end of its session has settled a claim."""
    if (support := draft.support(filed.id)) and not support.live:
        return not support.shown
    state = _memory(draft, filed)
    return is_settled(state)


def _would_undo(draft: Draft, filed: Filed, old: Sequence[Filed], final: Sequence[Filed]) -> bool:
    if _overlapping(filed, final) or any(timeline.same(filed, one) for one in final):
        return True
    if any(timeline.same(filed, one) and _is_held_or_admitted(draft, one) for one in old):
        return False
    if not draft.ledger.retracted_events.isdisjoint(filed.claim.candidate.draws_on):
        return True
    # Had it been found at the time, it would have joined this memory, and gone with it.
    return any(
        (state.status == "retracted" or state.reviewer)
        and timeline.same(filed, draft.claim(state.claim_id))
        and draft.ledger.withdrawn_after(state.id, filed)
        for state in draft.around(filed.slot, ("retracted", "rejected"))
    )


def _is_held_or_admitted(draft: Draft, filed: Filed) -> bool:
    state = _memory(draft, filed)
    return state is not None and state.status != "rejected"


def _paired(new: Sequence[Filed], old: Sequence[Filed]) -> tuple[list[Filed], dict[str, Filed]]:
    """The new claims, and by their ids the old ones that say the same. A repeat takes its id."""
    free: dict[object, list[Filed]] = {}
    for one in old:
        free.setdefault((one.slot, one.claim.match.value), []).append(one)
    claims, before = list(new), dict[str, Filed]()
    for exactly in (True, False):
        for at, filed in enumerate(claims):
            near = [] if filed.id in before else free.get((filed.slot, filed.claim.match.value), [])
            for index, one in enumerate(near):
                if _repeats(filed.claim, one.claim) if exactly else timeline.same(filed, one):
                    claims[at] = _named(filed, one.id) if exactly else filed
                    before[claims[at].id] = near.pop(index)
                    break
    return claims, before


def _repeats(new: Claim, old: Claim) -> bool:
    """Whether the stores would hold the same rows for both."""
    a, b = new.classification, old.classification
    return (
        all(getattr(new.candidate, name) == getattr(old.candidate, name) for name in _CONTENT)
        and (a.kind, a.act, a.effect) == (b.kind, b.act, b.effect)
        and new.match.having(earlier=0) == old.match.having(earlier=0)
    )


def _named(filed: Filed, claim_id: str) -> Filed:
    candidate = filed.claim.candidate.having(id=claim_id)
    return replace(filed, claim=filed.claim._replace(candidate=candidate))


def _beside_withheld(
    draft: Draft, leftover: Sequence[Filed], read: Sequence[Filed], withheld: Sequence[Filed]
) -> list[Filed]:
    """The old claims that stay because what would have replaced them is withheld."""
    if not withheld:
        return []
    reasons = _judge(draft, read)

    def stays(filed: Filed) -> bool:
        if filed.claim.classification.kind != "episode":
            agreed = (reasons[one.id] for one in withheld if timeline.same(filed, one))
            return any(not why or REASONS[why].outcome == "pending" for why in agreed)
        rivals = _overlapping(filed, read)
        blocked = any((why := reasons[one.id]) and REASONS[why].hides for one in rivals)
        return bool(rivals) and not blocked and not _less(rivals, withheld)

    return [filed for filed in leftover if _memory(draft, filed) and stays(filed)]


def _exchange(
    draft: Draft,
    new: Sequence[Filed],
    before: dict[str, Filed],
    dropped: Sequence[Filed],
    withheld: Sequence[Filed],
) -> None:
    """Take the dropped claims out of their memories, and bring the new ones in."""
    for filed in new:
        draft.refile(filed)
    reasons = _judge_together(draft, new)
    changed: list[Filed] = []
    for filed in new:
        old = before.get(filed.id)
        state = _memory(draft, old) if old else None
        if not (old and state and _stands(filed, old, state, reasons[filed.id])):
            changed.append(filed)
        elif old.id != filed.id:
            _take_over(draft, filed, old, state)
        elif filed.slot.observed:
            resettle(draft, filed)  # Whether a habit is held follows its claims' scores.
    for old in dropped:
        _drop(draft, old, bool(_overlapping(old, withheld)))
    # A run is counted after the skill that the same event states.
    for filed in sorted(changed, key=lambda filed: filed.slot.observed):
        if detach(draft, filed, shown=True) or reasons[filed.id] != "promoted":
            draft.rule(filed, *_admit(draft, filed, reasons[filed.id]))


def _stands(new: Filed, old: Filed, state: MemoryState, reason: str | None) -> bool:
    """Whether the new claim comes to the outcome that the old one's memory has."""
    if new.claim.candidate.acts:
        return new.id == old.id and reason is None
    refused = reason is not None and REASONS[reason].outcome == "rejected"
    if new.slot.observed and (state.status != "rejected" or state.reason == TOO_FEW):
        return not refused
    if state.status in ADMITTED:
        return reason is None
    if state.status == "pending" and new.claim.candidate.text != old.claim.candidate.text:
        return False  # A reviewer approves only what they have been shown.
    return state.reason == reason


def _take_over(draft: Draft, new: Filed, old: Filed, state: MemoryState) -> None:
    support = draft.support(old.id)
    draft.link(new, state.id, shown=bool(support and support.shown))
    detach(draft, old, shown=True)
    resettle(draft, new)
    after = _memory(draft, new) or state
    draft.rule(new, after.id, "reinforced" if after.status in ADMITTED else after.reason)


def _drop(draft: Draft, old: Filed, stays_hidden: bool) -> None:
    support = draft.support(old.id)
    shown = not stays_hidden or bool(support and support.shown)
    memory_id = detach(draft, old, shown=shown)
    if memory_id and draft.state(memory_id).status == "retracted":
        command = draft.record.command
        reason = "refiled" if command and command.command == "refile" else "misread"
        draft.change(memory_id, reason=reason)
        draft.rule(old, memory_id, reason)


def _admit(draft: Draft, filed: Filed, reason: str | None) -> tuple[str, str]:
    """As on arrival, but what was meant for a session that has ended since is over at once."""
    refused = reason is not None and REASONS[reason].outcome == "rejected"
    if refused or not draft.ledger.session_ended_after(filed):
        memory_id, ruled = admit(draft, filed, reason)
        if reason == "weaker_source":
            draft.change(memory_id, conflicts_with=_outranking(draft, filed))
        return memory_id, ruled
    reason = reason or "historical"
    memory_id = draft.create(filed, reason)
    draft.change(memory_id, status="expired")
    return memory_id, reason
