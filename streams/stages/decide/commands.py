"""What each command, and an erase marker, does to a user's memories."""

from collections.abc import Callable, Collection

from ....schemas.base import overlap
from ....schemas.command import Command
from ....schemas.ids import event_tag
from ....schemas.reasons import REASONS, VERDICT_REASONS
from ....schemas.record import Record, Refusal
from ....schemas.state import MemoryState
from . import acts
from .admit import admit, conflicts, detach, resettle
from .draft import ADMITTED, REOPENED, Draft, is_settled
from .ledger import Filed
from .rereading import reread
from .twins import admitted_with, judge_together, set_aside_for
from .withdrawals import withdraw_copies_of_corrected, withdraw_echoes, withdraw_twins


def _refuse(draft: Draft, reason: str, detail: str) -> Record:
    return draft.record.having(refusal=Refusal(reason=reason, detail=detail))


def _memory(draft: Draft, memory_id: str | None) -> MemoryState | None:
    state = draft.ledger.states.get(memory_id or "")
    return state if state and state.claim_id in draft.ledger.claims else None


def _conclude(draft: Draft, state: MemoryState, reason: str, reviewer: str | None) -> Record:
    """Rule on a whole memory, in the name of the claim that words it."""
    draft.show(state.id, not REASONS[reason].hides)
    distinct = {(f.slot, *f.ended_slots, f.corrects): f for f in draft.members(state.id)}
    for filed in distinct.values():
        resettle(draft, filed)
    withdraw_copies_of_corrected(draft)
    wording = draft.claim(draft.state(state.id).claim_id)
    draft.rule(wording, state.id, reason, reviewer)
    return draft.finish(wording.case)


def _verdict(draft: Draft, command: Command) -> Record:
    state = _memory(draft, command.memory_id)
    if state is None:
        return _refuse(draft, "not_found", f"this user has no memory {command.memory_id!r}")
    if state.status != "pending":
        by = f", by the verdict of {state.reviewer}" if state.reviewer else ""
        return _refuse(draft, "conflict", f"memory {state.id} is {state.status}{by}, not pending")
    approved = command.command == "approve"
    status, reason = ("active", "approved") if approved else ("rejected", "rejected_by_reviewer")
    draft.change(state.id, status=status, reason=reason, reviewer=command.reviewer)
    members = draft.members(state.id)
    if approved:
        for filed in members:
            for other in set_aside_for(draft, filed):
                admit(draft, other, None)
    else:
        withdraw_twins(draft, members, ADMITTED)
    return _conclude(draft, state, reason, command.reviewer)


def _reopen(draft: Draft, command: Command) -> Record:
    """Undo a verdict. What an approval had superseded comes back, and what came with it goes."""
    state = _memory(draft, command.memory_id)
    if state is None:
        return _refuse(draft, "not_found", f"this user has no memory {command.memory_id!r}")
    members = draft.members(state.id)
    if not members or state.reason not in VERDICT_REASONS or state.status == "expired":
        detail = f"memory {state.id} is {state.status} ({state.reason}), with no verdict to undo"
        return _refuse(draft, "conflict", detail)
    wording = draft.claim(state.claim_id)
    draft.change(
        state.id,
        status="pending",
        reason=REOPENED,
        reviewer=None,
        superseded_by=None,
        valid_to=wording.claim.candidate.valid_to,
    )
    for filed in members:
        for other in admitted_with(draft, filed):
            detach(draft, other, shown=True)
        resettle(draft, filed)
    draft.change(state.id, conflicts_with=conflicts(draft, wording))
    return _conclude(draft, state, REOPENED, command.reviewer)


def _retract(draft: Draft, command: Command) -> Record:
    if state := _memory(draft, command.id):
        if state.status == "retracted":
            return draft.record
        draft.change(state.id, status="retracted", reason="retracted")
        members = draft.members(state.id)
        twins = withdraw_twins(draft, members, (*ADMITTED, "pending"))
        withdraw_echoes(draft, [*members, *twins])
        return _conclude(draft, state, "retracted", command.reviewer)
    claims = draft.ledger.events.get(command.id or "")
    if claims is None:
        return _refuse(draft, "not_found", f"this user has no memory or event {command.id!r}")
    for filed in claims:
        support = draft.support(filed.id)
        was = draft.state(support.memory_id).status if support else None
        memory_id = detach(draft, filed, shown=False)
        if memory_id and was != draft.state(memory_id).status == "retracted":
            draft.rule(filed, memory_id, "retracted", command.reviewer)
            withdraw_echoes(draft, [filed])
    return draft.finish(claims[0].case if claims else None, retracted_event=command.id)


def _end_session(draft: Draft, command: Command) -> Record:
    for slot in draft.ledger.slots:
        if slot.tier == "session" and slot.session_id == command.session_id:
            for state in draft.around(slot, (*ADMITTED, "pending")):
                draft.change(state.id, status="expired")
    return draft.finish()


def _rejudge(draft: Draft, command: Command) -> Record:
    """Judge an event's recorded findings by the policy now in force. People's verdicts stand."""
    claims = draft.ledger.events.get(command.event_id or "")
    if claims is None:
        return _refuse(draft, "not_found", f"this user has no event {command.event_id!r}")
    if command.event_id in draft.ledger.retracted_events or not claims:
        return draft.record
    reasons = judge_together(draft, claims)
    # Words that a person has ruled on must not come back, or go, as another claim.
    final = [filed for filed in claims if _is_final(draft, filed)]
    stale = [filed for filed in claims if _is_stale(draft, filed)]
    for filed, objection in zip(claims, reasons, strict=True):
        candidate = filed.claim.candidate
        if any(one is filed or overlap(candidate.span, one.claim.candidate.span) for one in final):
            continue
        is_episode = filed.claim.classification.kind == "episode" and not candidate.acts
        beside = (one for one in stale if overlap(candidate.span, one.claim.candidate.span))
        if is_episode and objection is None and any(beside):
            continue
        (_rejudge_act if candidate.acts else _rejudge_claim)(draft, filed, objection)
        support = draft.support(filed.id)
        if filed in stale and support and draft.state(support.memory_id).status == "rejected":
            draft.show(support.memory_id, False)
    return draft.finish(claims[0].case)


def _is_stale(draft: Draft, filed: Filed) -> bool:
    """Whether its words were superseded. Refusing them must not bring them back as an episode."""
    support = draft.support(filed.id)
    if support is None or filed.claim.classification.kind == "episode":
        return False
    state = draft.state(support.memory_id)
    if state.status == "rejected":
        return not (support.shown or REASONS[state.reason].hides)
    return state.status == "superseded" and not filed.claim.candidate.past


def _is_final(draft: Draft, filed: Filed) -> bool:
    support = draft.support(filed.id)
    state = draft.state(support.memory_id) if support else None
    return is_settled(state)


def _rejudge_claim(draft: Draft, filed: Filed, objection: str | None) -> None:
    support = draft.support(filed.id)
    before = draft.state(support.memory_id) if support else None
    if before and before.ended_by:
        return  # Judged again, it could come back as if it had never ended.
    was = _outcome(before)
    wanted = REASONS[objection].outcome if objection else "accepted"
    counted = before and (was != "rejected" or before.reason == "too_few_observations")
    if before and counted and filed.claim.candidate.observed and wanted != "rejected":
        resettle(draft, filed)
        after = draft.state(before.id)
        if _outcome(after) != was:
            draft.rule(filed, after.id, after.reason)
        return
    hidden = bool(support and not support.shown)
    newly_hidden = bool(objection and REASONS[objection].hides) and not hidden
    if was == wanted and not newly_hidden:
        return
    detach(draft, filed, shown=True)
    memory_id, reason = admit(draft, filed, objection)
    if REASONS[reason].outcome != was or newly_hidden:
        draft.rule(filed, memory_id, reason)


def _rejudge_act(draft: Draft, act: Filed, objection: str | None) -> None:
    """Its targets are chosen again only under another policy, since its rivals come and go."""
    ruling, support = draft.ledger.rulings.get(act.id), draft.support(act.id)
    state = draft.state(support.memory_id) if support and support.live else None
    applied = state is not None and state.reason != "low_confidence"
    if (ruling and ruling.policy_version == draft.policy.version) or not (applied or not objection):
        return
    if state and applied and not objection and state.targets == acts.chosen(draft, act):
        return
    detach(draft, act, shown=True)
    draft.rule(act, *admit(draft, act, objection and "low_confidence"))


def _outcome(state: MemoryState | None) -> str:
    if state is None:
        return "rejected"
    return "accepted" if state.status in ADMITTED else state.status


def erase_events(draft: Draft, tags: Collection[str | None]) -> Record:
    """Retract the events, and restate all that the records about to be deleted had said."""
    ledger, owner = draft.ledger, draft.record.owner
    event_ids = [known for known in ledger.events if event_tag(owner, known) in tags]
    claims = [filed for event_id in event_ids for filed in ledger.events[event_id]]
    gone = {filed.id for filed in claims}
    gone.update(claim_id for id in event_ids for claim_id in ledger.dropped.get(id, ()))
    for filed in claims:
        detach(draft, filed, shown=False)
    touched = [memory_id for id in event_ids for memory_id in ledger.touched.get(id, ())]
    for memory_id in [*touched, *draft.changed()]:
        left = [s.claim_id for s in draft.supports(memory_id) if s.claim_id not in gone]
        state = draft.state(memory_id)
        if left and state.claim_id in gone:
            events = [draft.claim(left[0]).case.event_id]
            draft.change(memory_id, claim_id=left[0], event_ids=events)
        draft.restate(memory_id)
    record = draft.finish()
    return record.having(
        supports=[support for support in record.supports if support.claim_id not in gone],
        states=[state for state in record.states if state.claim_id not in gone],
    )


COMMANDS: dict[str, Callable[[Draft, Command], Record]] = {
    "approve": _verdict,
    "reject": _verdict,
    "reopen": _reopen,
    "retract": _retract,
    "end_session": _end_session,
    "rejudge": _rejudge,
    "reread": reread,
    "refile": reread,
}
