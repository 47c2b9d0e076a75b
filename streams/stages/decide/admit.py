"""Turn a judged claim into a memory, or into more evidence for one."""

from ....schemas.reasons import REASONS
from . import acts, corrections, sightings, timeline
from .draft import CORRECTION, Draft
from .ledger import Filed


def admit(draft: Draft, filed: Filed, objection: str | None) -> tuple[str, str]:
    """Returns the claim's memory and the reason for its outcome."""
    if objection and REASONS[objection].outcome == "rejected":
        return draft.create(filed, objection), objection
    if filed.claim.candidate.acts:
        ruling = acts.file(draft, filed)
        resettle(draft, filed)
        return ruling
    if filed.claim.candidate.observed:
        return sightings.place(draft, filed)
    if objection:
        return _hold(draft, filed, objection), objection
    if filed.claim.classification.kind != "episode" and (ids := timeline.stronger(draft, filed)):
        memory_id = _hold(draft, filed, "weaker_source")
        draft.change(memory_id, conflicts_with=ids)
        return memory_id, "weaker_source"
    ruling = _correct(draft, filed) if filed.corrects else timeline.place(draft, filed)
    _settle_habits(draft, filed)
    return ruling


def _correct(draft: Draft, filed: Filed) -> tuple[str, str]:
    """The wrong memory leaves its slot first, or the same value in other words would join it."""
    wrong = corrections.apply(draft, filed, admitting=True)
    memory_id, reason = timeline.place(draft, filed)
    for one in (filed, *wrong):
        resettle(draft, one)
    if wrong and reason != "reinforced":
        draft.change(memory_id, reason=CORRECTION)
    return memory_id, CORRECTION if wrong else reason


def _hold(draft: Draft, filed: Filed, reason: str) -> str:
    """The same words again join the memory that is already waiting.

    Other words get their own, because a reviewer approves only what they have been shown.
    """
    for state in draft.around(filed.slot, ("pending",)):
        waiting = draft.claim(state.claim_id)
        worded = waiting.claim.candidate.text == filed.claim.candidate.text
        if worded and state.reason == reason and timeline.same(filed, waiting):
            draft.link(filed, state.id, shown=False)
            draft.refresh(state.id)
            return state.id
    memory_id = draft.create(filed, reason)
    draft.change(memory_id, conflicts_with=conflicts(draft, filed))
    return memory_id


def conflicts(draft: Draft, held: Filed) -> list[str]:
    """The active memories that a held claim would replace if it were approved."""
    rivals = timeline.periods(draft, held.slot, ("active",))
    ended = [p.state.id for p in rivals if timeline.ends(held, p.claims[0])]
    return list(dict.fromkeys([*filter(None, [held.corrects]), *ended]))


def resettle(draft: Draft, filed: Filed) -> None:
    """Bring the slots of a claim up to date, after it or its memory came or went."""
    for target in (*corrections.apply(draft, filed), *acts.apply(draft, filed)):
        resettle(draft, target)
    sightings.settle(draft, filed.slot._replace(observed=True))
    if not filed.slot.observed:
        timeline.settle_around(draft, filed)
        _settle_habits(draft, filed)


def _settle_habits(draft: Draft, stated: Filed) -> None:
    for slot, (_, value) in zip(stated.ended_slots, stated.claim.match.ends, strict=True):
        if not value:
            sightings.settle(draft, slot._replace(observed=True))


def detach(draft: Draft, filed: Filed, *, shown: bool) -> str | None:
    """Take a claim away from its memory, and return that memory."""
    support = draft.support(filed.id)
    if support is None or not support.live:
        return None
    draft.link(filed, support.memory_id, live=False, shown=shown)
    draft.refresh(support.memory_id)
    resettle(draft, filed)
    return support.memory_id
