"""Observed actions: habits become policies, and runs strengthen or establish skills."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ....schemas.reasons import REASONS
from ....schemas.state import MemoryState
from ..habits import Sighting, learn, overrides
from .draft import REOPENED, Draft, runs
from .judge import objection
from .ledger import Filed, Slot

TOO_FEW = "too_few_observations"
LATEST = 50
"""How many sightings a condition is learned from."""


def _open(draft: Draft, slot: Slot) -> list[MemoryState]:
    """The memories that rest on sightings alone. A stated skill needs no runs to stand."""
    return [
        state
        for state in draft.around(slot, ("active", "superseded", "pending", "rejected"))
        if draft.claim(state.claim_id).slot == slot
        and not state.ended_by
        and (state.status != "rejected" or state.reason == TOO_FEW)
    ]


def place(draft: Draft, filed: Filed) -> tuple[str, str]:
    """Count one sighting. Returns its memory and the reason."""
    stated = filed.slot._replace(observed=False)
    ran = draft.around(stated, ("active",)) if filed.claim.classification.kind == "skill" else []
    for state in [*ran, *_open(draft, filed.slot)]:
        match = draft.claim(state.claim_id).claim.match
        if (match.slot, match.value) == (filed.claim.match.slot, filed.claim.match.value):
            memory_id, was = state.id, state.status
            draft.link(filed, memory_id)
            draft.refresh(memory_id)
            break
    else:
        memory_id, was = draft.create(filed, TOO_FEW), "rejected"
    settle(draft, filed.slot)
    state = draft.state(memory_id)
    if state.status == "superseded":
        return memory_id, "historical"
    return memory_id, "reinforced" if was == state.status == "active" else state.reason


def settle(draft: Draft, slot: Slot) -> None:
    """Derive the status and condition of each habit in a slot from its live sightings."""
    seen = {
        state.id: sorted(draft.members(state.id), key=lambda filed: filed.moment)
        for state in _open(draft, slot)
    }
    conditions: dict[str, str] = {}
    for memory_id, own in seen.items():
        state = draft.state(memory_id)
        if not _enough(draft, own):
            draft.change(memory_id, status="rejected", reason=TOO_FEW, condition=None)
            continue
        if state.kind == "policy":
            others = [filed for other, rest in seen.items() if other != memory_id for filed in rest]
            conditions[memory_id] = learn(_sightings(own), _sightings(others))
        doubt = None if state.reviewer else objection(own[0].claim, draft.policy)
        doubt = REOPENED if state.reason == REOPENED else doubt
        held = doubt is not None and REASONS[doubt].outcome == "pending"
        draft.change(
            memory_id,
            status="pending" if held else "active",
            reason=doubt if held else "approved" if state.reviewer else "learned",
            condition=conditions.get(memory_id),
            valid_to=None,
            superseded_by=None,
        )
    for older in conditions:
        for newer, condition in conditions.items():
            since = [filed for filed in seen[newer] if filed.moment > seen[older][-1].moment]
            active = draft.state(older).status == draft.state(newer).status == "active"
            if active and _enough(draft, since) and overrides(condition, _sightings(seen[older])):
                draft.change(
                    older,
                    status="superseded",
                    valid_to=since[0].since,
                    superseded_by=newer,
                    by_arrival=draft.state(older).by_arrival or not since[0].case.timed,
                )


def _enough(draft: Draft, seen: Sequence[Filed]) -> bool:
    rule = draft.policy.evidence
    if seen and seen[0].claim.classification.kind == "skill":
        return sum(runs(seen)) >= rule.min_successful_runs
    gap = timedelta(minutes=rule.occasion_gap_minutes)
    occasions: list[datetime] = []
    for filed in seen:
        if not occasions or filed.case.time - occasions[-1] >= gap:
            occasions.append(filed.case.time)
    return len(occasions) >= rule.min_occasions


def _sightings(seen: Sequence[Filed]) -> list[Sighting]:
    return [
        Sighting(filed.case.time, filed.case.extraction.readings, filed.event.location)
        for filed in sorted(seen, key=lambda filed: filed.moment)[-LATEST:]
        if filed.case.extraction
    ]
