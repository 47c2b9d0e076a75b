"""Stated claims in time: which repeat a memory, and which memory ends which.

Statuses in a slot are always derived from its live claims, in the order in which they were true.
So a late report cannot undo a newer state, and a retraction brings back what it had superseded.
"""

from typing import NamedTuple

from ....language.facts import attributes
from ....schemas.state import MemoryState
from .draft import ADMITTED, Draft
from .ledger import Filed, Moment, Slot

_MARRIAGE = {"spouse", "marital_status"}


class Period(NamedTuple):
    """A memory with its claims, in the order in which they were true."""

    state: MemoryState
    claims: list[Filed]

    @property
    def first(self) -> Moment:
        return self.claims[0].moment

    @property
    def last(self) -> Moment:
        return self.claims[-1].moment


def periods(draft: Draft, slot: Slot, statuses: tuple[str, ...] = ADMITTED) -> list[Period]:
    found: list[Period] = []
    for state in draft.around(slot, statuses):
        members = draft.members(state.id)
        stated = [filed for filed in members if not filed.claim.candidate.observed] or members
        found.append(Period(state, sorted(stated, key=lambda filed: filed.moment)))
    return sorted(found, key=lambda period: period.first)


def same(one: Filed, other: Filed) -> bool:
    a, b = one.claim, other.claim
    return (
        one.slot == other.slot
        and a.match.value == b.match.value
        and (a.candidate.negated, a.candidate.past) == (b.candidate.negated, b.candidate.past)
    )


def one_marriage(filed: Filed, other: Filed) -> bool:
    """A spouse and a marital status from one sentence report one wedding, or one divorce."""
    a, b = filed.claim, other.claim
    families = {attributes.family(one.candidate.attribute or "") for one in (a, b)}
    return (
        families == _MARRIAGE
        and a.match.subject_id == b.match.subject_id
        and not set(a.candidate.clauses).isdisjoint(b.candidate.clauses)
    )


def ends(newer: Filed, older: Filed) -> bool:
    """Whether `older` stops holding once `newer` holds."""
    new, old = newer.claim, older.claim
    if newer.slot != older.slot:
        named = (old.match.slot, old.match.value) in new.match.ends
        return named and not (old.candidate.negated and old.classification.kind == "fact")
    if new.match.value == old.match.value:
        return True
    if new.candidate.negated:
        return not new.match.value and not old.candidate.negated
    return not old.candidate.negated or not old.match.value


def stronger(draft: Draft, filed: Filed) -> list[str]:
    """The active memories that this claim contradicts and that a more trusted source stands by."""

    def trust(one: Filed) -> int:
        return getattr(draft.policy.trust, one.event.role)

    return [
        period.state.id
        for slot in (filed.slot, *filed.ended_slots)
        for period in periods(draft, slot, ("active",))
        if period.claims[0].slot == slot
        and period.last < filed.moment
        and not same(filed, period.claims[0])
        and ends(filed, period.claims[0])
        and max(map(trust, period.claims)) > trust(filed)
    ]


def ended_on_arrival(draft: Draft, filed: Filed) -> dict[str, list[Filed]]:
    """The memories that a claim would end, going only by the events that came before it."""
    found: dict[str, list[Filed]] = {}
    for slot in (filed.slot, *filed.ended_slots):
        then = {
            period.state.id: claims
            for period in periods(draft, slot)
            if (claims := [one for one in period.claims if one.order[0] < filed.order[0]])
        }
        for memory_id, claims in then.items():
            last = claims[-1]
            others = (one for id, rest in then.items() if id != memory_id for one in rest)
            if (
                last.slot == slot
                and last.moment < filed.moment
                and not (same(filed, last) or last.claim.candidate.past)
                and ends(filed, last)
                and not any(one.moment > last.moment and ends(one, last) for one in others)
            ):
                found[memory_id] = claims
    return found


def stronger_on_arrival(draft: Draft, filed: Filed) -> list[str]:
    """What `stronger` gives for an old claim."""
    ranks = dict(draft.policy.trust)
    above = {role for role, rank in ranks.items() if rank > ranks.get(filed.event.role, 0)}
    ended = ended_on_arrival(draft, filed) if above else {}
    return [id for id, claims in ended.items() if any(one.event.role in above for one in claims)]


def place(draft: Draft, filed: Filed) -> tuple[str, str]:
    """Put an admitted claim in its slot. Returns its memory and the reason."""
    timeline = periods(draft, filed.slot)
    for period in timeline:
        if same(filed, period.claims[0]) and _unbroken(period, filed, timeline):
            if _is_new_spell(period, filed):
                continue
            draft.link(filed, period.state.id)
            draft.refresh(period.state.id)
            settle_around(draft, filed)
            return period.state.id, "reinforced"
    memory_id = draft.create(filed, "new")
    if not (timeline or filed.claim.match.ends or filed.claim.candidate.past):
        return memory_id, "new"
    settle_around(draft, filed)
    reason = "new"
    if draft.state(memory_id).status == "superseded":
        reason = "historical"
    elif any(draft.state(other).superseded_by == memory_id for other in draft.changed()):
        reason = "supersedes"
    draft.change(memory_id, reason=reason)
    return memory_id, reason


def _is_new_spell(period: Period, filed: Filed) -> bool:
    """Whether the memory had lapsed, or been called off, before this claim."""
    state = period.state
    ran_out = state.ended_by or all(one.claim.candidate.lapses for one in period.claims)
    return bool(ran_out and state.valid_to and state.valid_to <= filed.case.time)


def _unbroken(period: Period, filed: Filed, timeline: list[Period]) -> bool:
    """Whether nothing ended the state between this memory and this claim."""
    low, high = min(period.last, filed.moment), max(period.first, filed.moment)
    return not any(
        other is not period and low < claim.moment < high and ends(claim, filed)
        for other in timeline
        for claim in other.claims
    )


def settle_around(draft: Draft, filed: Filed) -> None:
    for slot in (filed.slot, *filed.ended_slots):
        _settle(draft, slot)


def _settle(draft: Draft, slot: Slot) -> None:
    timeline = periods(draft, slot)
    while _split_one(draft, slot, timeline):
        timeline = periods(draft, slot)
    for index, period in enumerate(timeline):
        if period.claims[0].slot == slot:
            successor = _successor(period, timeline, index)
            _close(draft, period, successor, _dated_end(period, timeline, successor))


def _successor(period: Period, timeline: list[Period], index: int) -> tuple[str, Filed] | None:
    """The memory that ends this one, with its first claim to do so."""
    best: tuple[str, Filed] | None = None
    for other in timeline[index + 1 :]:
        if best and best[1].moment < other.first:
            break
        best = _earlier_end(period, other, best)
    # A memory from another slot may have begun earlier, and named this one only later.
    for other in timeline[:index]:
        if other.last > period.first:
            best = _earlier_end(period, other, best)
    return best


def _earlier_end(
    period: Period, other: Period, best: tuple[str, Filed] | None
) -> tuple[str, Filed] | None:
    for claim in other.claims:
        if claim.moment > period.first and ends(claim, period.claims[0]):
            return best if best and best[1].moment < claim.moment else (other.state.id, claim)
    return best


def _dated_end(
    period: Period, timeline: list[Period], successor: tuple[str, Filed] | None
) -> Filed | None:
    """A misdated successor says nothing of when a state ended, but a later claim may."""
    if not (successor and successor[1].follows):
        return None
    later = (c for other in timeline for c in other.claims if c.moment > successor[1].moment)
    enders = (claim for claim in later if not claim.follows and ends(claim, period.claims[0]))
    return min(enders, key=lambda claim: claim.moment, default=None)


def _split_one(draft: Draft, slot: Slot, timeline: list[Period]) -> bool:
    """A state that was interrupted is two memories: the claims after the break get their own."""
    for index, period in enumerate(timeline):
        if period.claims[0].slot != slot or len(period.claims) == 1:
            continue
        successor = _successor(period, timeline, index)
        later = [c for c in period.claims if successor and c.moment > successor[1].moment]
        if later:
            memory_id = draft.create(later[0], period.state.reason)
            for filed in later[1:]:
                draft.link(filed, memory_id)
            draft.change(memory_id, reviewer=period.state.reviewer)
            draft.refresh(memory_id)
            draft.refresh(period.state.id)
            return True
    return False


def _close(
    draft: Draft, period: Period, successor: tuple[str, Filed] | None, dated: Filed | None
) -> None:
    latest = period.claims[-1]
    over = latest.claim.candidate.past
    # "My asthma is bad this week" does not make the asthma pass.
    lasting = [one for one in period.claims if not one.claim.candidate.lapses] or [latest]
    limits = [lasting[-1].claim.candidate.valid_to, latest.case.time if over else None]
    over = over or bool(latest.event.corrects and latest.event.corrects.superseded)
    timed = all(filed.case.timed for filed in draft.members(period.state.id))
    if successor:
        ender = successor[1]
        began = min(filed.since for filed in period.claims)
        for one in filter(None, (ender, dated)):
            limits.append(max(one.since, began))
            timed = timed and one.case.timed
        # A change announced for the future leaves the present state active until its `valid_to`.
        over = over or ender.since <= ender.case.time
    replaced_by = successor[0] if successor else None
    if acts := [draft.claim(id) for id in period.state.ended_by]:
        over, replaced_by = True, period.state.superseded_by
        limits += [act.case.time for act in acts]
    draft.change(
        period.state.id,
        status="superseded" if over else "active",
        valid_to=min(filter(None, limits), default=None),
        superseded_by=replaced_by,
        by_arrival=not timed,
    )
