"""A memory that was wrong is out of its timeline for as long as a correction of it stands.

Like every status, this is derived from the live claims. So retracting, rejecting or erasing the
correction brings the memory back.
"""

from .draft import ADMITTED, CORRECTED, FORGOTTEN, Draft
from .ledger import Filed


def apply(draft: Draft, correction: Filed, *, admitting: bool = False) -> list[Filed]:
    """Bring the memory that a claim corrects up to date. Returns its claims if it came or went.

    `admitting` says that the claim is about to be accepted, and so has no memory yet.
    """
    target = correction.corrects
    if not (target and target in draft.ledger.states and (members := draft.members(target))):
        return []
    state, successor = draft.state(target), _successor(draft, target)
    if state.status not in ADMITTED:
        return []
    was_wrong = state.reason == CORRECTED
    if admitting or successor:
        draft.change(
            target,
            status="superseded",
            reason=CORRECTED,
            valid_to=state.valid_from,
            superseded_by=successor,
        )
        draft.show(target, False)
        return [] if was_wrong else members
    if was_wrong:
        reason = "approved" if state.reviewer else "new"
        draft.change(target, status="active", reason=reason, valid_to=None, superseded_by=None)
        draft.show(target, True)
    return members if was_wrong else []


def _successor(draft: Draft, memory_id: str) -> str | None:
    """The memory of the latest correction that stands, even if it was corrected in turn."""
    for filed in reversed(draft.corrections_of(memory_id)):
        support = draft.support(filed.id)
        if not support or support.memory_id == memory_id:
            continue
        state = draft.state(support.memory_id)
        if support.live and (state.status in ADMITTED or state.reason == FORGOTTEN):
            return support.memory_id
    return None
