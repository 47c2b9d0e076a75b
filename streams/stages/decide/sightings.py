"""Observed actions: habits become policies, and runs strengthen or establish skills."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import chain

from ....schemas.reasons import REASONS
from ....schemas.state import MemoryState
from ..match.routines import displaces, levels_apart
from .draft import ADMITTED, REOPENED, Draft, runs
from .habits import Sighting, are_alike, covers, learn, overrides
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
    own, held = filed.claim.match, [*ran, *_open(draft, filed.slot)]
    matches = ((state, draft.claim(state.claim_id).claim.match) for state in held)
    same = (state for state, match in matches if (match.slot, match.value) == (own.slot, own.value))
    near = (state for state in held if state.kind == "policy" and _is_near(draft, filed, state))
    if state := next(chain(same, near), None):
        memory_id, was = state.id, state.status
        draft.link(filed, memory_id)
        draft.refresh(memory_id)
    else:
        memory_id, was = draft.create(filed, TOO_FEW), "rejected"
    settle(draft, filed.slot)
    state = draft.state(memory_id)
    if state.status == "superseded":
        return memory_id, "historical"
    return memory_id, "reinforced" if was == state.status == "active" else state.reason


def _is_near(draft: Draft, filed: Filed, habit: MemoryState) -> bool:
    """Whether a sighting sets nearly the same level, in the same conditions, as a habit's.

    A habit that has been one exact level all along is precise, so another level is a change.
    """
    seen = draft.members(habit.id)[-LATEST:]
    if len({one.claim.match.value for one in seen}) == 1 and _enough(draft, seen):
        return False
    apart = [levels_apart(filed.claim.candidate, one.claim.candidate) for one in seen]
    is_close = all(gap is not None and gap <= draft.policy.evidence.near_level for gap in apart)
    return is_close and are_alike(_sightings([filed])[0], _sightings(seen))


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
    for memory_id in conditions:
        _give_way(draft, memory_id, seen[memory_id])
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


def _give_way(draft: Draft, habit: str, seen: Sequence[Filed]) -> None:
    """A stated setting beats a habit at whose sightings it would have applied."""
    for state in draft.around(seen[0].slot._replace(observed=False), ADMITTED):
        stated = draft.claim(state.claim_id)
        rule = stated.claim.candidate
        # A rule for one week, or for later, only suspends the habit.
        stands = (state.status == "active" or state.ended_by) and not rule.valid_to
        if not stands or stated.since > stated.case.time or draft.state(habit).status != "active":
            continue
        if displaces(rule, seen[0].claim.candidate) and covers(rule.condition, _sightings(seen)):
            draft.change(
                habit,
                status="superseded",
                valid_to=max(stated.since, seen[0].since),
                superseded_by=state.id,
                by_arrival=draft.state(habit).by_arrival or not stated.case.timed,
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
