"""Carry what was withdrawn from an erasure's dependant over to its new reading."""

from collections.abc import Sequence

from ....schemas.base import overlap
from ....schemas.ids import event_tag
from ....schemas.record import Dependant, Erasure, Withdrawal
from .draft import CORRECTED, OFF_THE_RECORD, Draft
from .ledger import Filed, Ledger


def with_withdrawals(ledger: Ledger, owner: str, erasure: Erasure) -> Erasure:
    """The marker with all that is to outlast its dependants' records."""
    ids = {event_tag(owner, id): id for id in ledger.events} if erasure.dependants else {}

    def completed(dependant: Dependant) -> Dependant:
        id = ids.get(dependant.event, "")
        found = (_withdrawal(ledger, filed) for filed in ledger.events.get(id, ()))
        withdrawn = [one for one in found if one]
        return dependant.having(retracted=id in ledger.retracted_events, withdrawn=withdrawn)

    return erasure.having(dependants=[completed(one) for one in erasure.dependants])


def _withdrawal(ledger: Ledger, filed: Filed) -> Withdrawal | None:
    """An approval is not carried over: a reviewer approves only what they have been shown."""
    if (support := ledger.supports.get(filed.id)) is None:
        return None
    span, state = filed.claim.candidate.span, ledger.states[support.memory_id]
    if not support.live:
        return None if support.shown else Withdrawal(span=span)
    if state.status == "retracted" or state.reason in (CORRECTED, OFF_THE_RECORD):
        return Withdrawal(span=span)
    if state.status == "expired" or state.ended_by:
        return Withdrawal(span=span, status="expired", reason="historical")
    if state.status == "rejected" and state.reviewer:
        return Withdrawal(span=span, status="rejected", reason=state.reason, by=state.reviewer)
    return None


def is_retracted(dependant: Dependant, claims: Sequence[Filed]) -> bool:
    """Also when no new claim stands on withdrawn words, since only a claim can hide its span."""
    spans = (one for one in dependant.withdrawn if one.span)
    return dependant.retracted or not all(any(_covers(w, c) for c in claims) for w in spans)


def withdraw_again(draft: Draft, filed: Filed, withdrawn: Sequence[Withdrawal]) -> bool:
    """Rule on a claim that stands on withdrawn words, and say whether it does."""
    if was := next((one for one in withdrawn if _covers(one, filed)), None):
        memory_id = draft.create(filed, was.reason)
        draft.change(memory_id, status=was.status, reviewer=was.by)
        draft.show(memory_id, False)
        draft.rule(filed, memory_id, was.reason, was.by)
    return was is not None


def _covers(withdrawal: Withdrawal, filed: Filed) -> bool:
    span = filed.claim.candidate.span
    return withdrawal.span == span or overlap(withdrawal.span, span)
