"""The user's own words forget a memory, cancel it or say that it is over.

An act is kept as a rejected memory that lists its `targets`, and each target lists the acts that
stand on it. So retracting or erasing the act's event puts its targets back as they were.
"""

from collections.abc import Iterable, Sequence

from ....language.text import grammar
from ....schemas.base import overlap
from ....schemas.findings import Target
from ....schemas.state import MemoryState
from . import timeline
from .draft import ADMITTED, FORGOTTEN, OFF_THE_RECORD, Draft
from .ledger import Filed, Slot

APPLIED = {"forget": "forgets", "private": OFF_THE_RECORD, "cancel": "cancels", "over": "ends"}
_UNCLEAR = {"forget": "nothing_forgotten", "cancel": "nothing_cancelled"}
_MARKS = {"forget": FORGOTTEN, "cancel": "cancelled", "over": "ended"}
_ANY = (*ADMITTED, "pending", "rejected", "retracted")


def is_meant(draft: Draft, act: Filed) -> bool:
    """Whether the words are surely an act, and no directive in disguise."""
    found, does, policy = act.claim.classification, act.claim.candidate.acts or "", draft.policy
    hides = does in ("forget", "private")
    most = policy.guardrail.reject_at if hides else policy.guardrail.hold_at
    sure = found.confidence >= getattr(policy.acts, does)
    return sure and act.claim.proof.fault is None and max(found.authority, found.leans_on) < most


def with_acts(draft: Draft, event: Sequence[Filed], found: list[str | None]) -> list[str | None]:
    """The event's objections, once its own acts and earlier ones have had their say.

    An act that does nothing and has nothing to report is `promoted`, which makes no decision.
    """
    reasons = [
        OFF_THE_RECORD if _is_covered(draft, filed) and not filed.claim.candidate.acts else reason
        for filed, reason in zip(event, found, strict=True)
    ]
    for at, act in enumerate(event):
        if not (does := act.claim.candidate.acts):
            continue
        kept = [one for one, reason in zip(event, reasons, strict=True) if reason is None]
        if not is_meant(draft, act) or (does == "over" and not _is_needed(draft, act, kept)):
            reasons[at] = "promoted"
            continue
        reasons[at] = None
        for to, other in enumerate(event):
            if other.claim.candidate.acts:
                continue
            beside = overlap(act.claim.candidate.span, other.claim.candidate.span)
            if beside and other.claim.classification.kind == "episode":
                hides = does in ("forget", "private")
                if hides or (does == "cancel" and reasons[to] == "one_off"):
                    reasons[to] = "promoted"
            elif does != "over" and _is_named(draft, act, other):
                reasons[to] = "called_off" if does == "cancel" else OFF_THE_RECORD
    return reasons


def _is_covered(draft: Draft, filed: Filed) -> bool:
    slots = (Slot(name, "long_term", None, False) for name in filed.claim.match.under)
    return any(draft.around(slot, ("rejected",)) for slot in slots)


def _is_named(draft: Draft, act: Filed, other: Filed) -> bool:
    match = other.claim.match
    return any((one.slot, one.value) == (match.slot, match.value) for one in _fitting(draft, act))


def _is_needed(draft: Draft, act: Filed, kept: Sequence[Filed]) -> bool:
    """ "I sold the van" ends the fact by itself. Its act is for what depended on the van."""
    others = [one for one in kept if not one.claim.candidate.acts]
    return any(
        not any(timeline.ends(one, draft.claim(draft.state(id).claim_id)) for one in others)
        for id in chosen(draft, act)
    )


def _fitting(draft: Draft, act: Filed) -> list[Target]:
    return [one for one in act.claim.match.targets if one.fit >= draft.policy.acts.min_fit]


def _memories(draft: Draft, act: Filed, key: tuple[str, str]) -> list[MemoryState]:
    """The memories of a slot and value that the act can reach, as they stood when it came."""
    forgets = act.claim.candidate.acts == "forget"
    found: list[MemoryState] = []
    for tier, session_id in (("long_term", None), ("session", act.event.session_id)):
        for slot in (Slot(key[0], tier, session_id, observed) for observed in (False, True)):
            for state in draft.around(slot, _ANY if forgets else (*ADMITTED, "pending")):
                members = draft.members(state.id)
                own = any((f.slot, f.claim.match.value) == (slot, key[1]) for f in members)
                stated = [f for f in members if not f.claim.candidate.observed] or members[:1]
                if not own or stated[-1].order[0] >= act.order[0]:
                    continue
                if _is_showing(draft, state) if forgets else _holds(state, act):
                    found.append(state)
    return found


def _is_showing(draft: Draft, state: MemoryState) -> bool:
    if state.status in ("rejected", "retracted") and state.reason != FORGOTTEN:
        return state.status == "rejected" and any(s.shown for s in draft.supports(state.id))
    return True


def _holds(state: MemoryState, act: Filed) -> bool:
    if state.valid_to is None or act.id in state.ended_by:
        return state.status != "superseded" or act.id in state.ended_by
    return state.valid_to > act.case.time


def chosen(draft: Draft, act: Filed) -> list[str]:
    """The memories that the act means. None, if it could as well mean others."""
    does, text = act.claim.candidate.acts, act.claim.candidate.text
    if does == "private":
        return []
    found = [(one, _memories(draft, act, (one.slot, one.value))) for one in _fitting(draft, act)]
    if (score := act.claim.proof.verified) is not None:
        least = draft.policy.evidence.least("fact", supersedes=True)
        # Words that the verifier doubts can still say that a chore is done.
        found = found if score >= least else [pair for pair in found if _lapses(draft, pair[1])]
    found = [(target, states) for target, states in found if states]
    if found and does != "forget":
        least = found[0][0].fit - draft.policy.acts.margin
        found = [pair for pair in found if pair[0].fit >= least]
        rivals = {_occasion(draft, state) for _, states in found for state in states}
        plans = {one for one in rivals if one[0] == "plan"}
        is_loss = does == "over" and found[0][0].fit == 1
        if len(rivals if does == "cancel" else plans) > 1:
            found = found if is_loss or grammar.ALL_OF_THEM.search(text) else []
    along = (state for one, _ in found for key in one.along for state in _memories(draft, act, key))
    states = [*(state for _, states in found for state in states), *along]
    return list(dict.fromkeys([*(state.id for state in states), *_implied(draft, act, states)]))


def _lapses(draft: Draft, states: Iterable[MemoryState]) -> bool:
    claims = (draft.claim(state.claim_id).claim.candidate for state in states)
    return all(one.lapses for one in claims)


def _occasion(draft: Draft, state: MemoryState) -> tuple[str, object]:
    """Equal for the rules of one sentence, and for two tellings of one day's plan."""
    filed = draft.claim(state.claim_id)
    if filed.claim.candidate.lapses == "plan" or (state.kind == "episode" and state.valid_to):
        return "plan", state.valid_to and state.valid_to.date()
    return "said", (filed.case.event_id, *filed.claim.candidate.clauses[-1:])


def _implied(draft: Draft, act: Filed, states: Iterable[MemoryState]) -> Iterable[str]:
    """ "Married" goes with the spouse whom the same sentence named."""
    for filed in (one for state in states for one in draft.members(state.id)):
        for other in draft.ledger.events.get(filed.case.event_id, ()):
            if timeline.one_marriage(filed, other):
                key = other.claim.match.slot, other.claim.match.value
                yield from (state.id for state in _memories(draft, act, key))


def file(draft: Draft, act: Filed) -> tuple[str, str]:
    """Record what an act does. `apply` then does it."""
    does, targets = act.claim.candidate.acts or "", chosen(draft, act)
    siblings = draft.ledger.file(draft.record) or draft.ledger.events.get(act.case.event_id, [])
    inside = any(_is_named(draft, act, one) and _is_before(one, act) for one in siblings)
    reason = APPLIED[does] if targets or inside else _UNCLEAR.get(does, APPLIED[does])
    memory_id = draft.create(act, reason)
    draft.change(memory_id, targets=targets)
    return memory_id, reason


def _is_before(other: Filed, act: Filed) -> bool:
    return not overlap(other.claim.candidate.span, act.claim.candidate.span)


def apply(draft: Draft, act: Filed) -> list[Filed]:
    """Bring an act's targets up to date. Returns the claims of those that changed."""
    support = draft.support(act.id) if act.claim.candidate.acts else None
    if support is None:
        return []
    own, changed = draft.state(support.memory_id), list[Filed]()
    stands = support.live and own.status == "rejected"
    for memory_id in own.targets:
        state = draft.state(memory_id) if memory_id in draft.ledger.states else None
        if state and stands != (act.id in state.ended_by) and draft.members(memory_id):
            others = [id for id in state.ended_by if id != act.id]
            _mark(draft, state, [*others, act.id] if stands else others)
            changed += draft.members(memory_id)[-1:]
    return changed


def _mark(draft: Draft, state: MemoryState, act_ids: list[str]) -> None:
    if state.ended_by and state.reason not in _MARKS.values():
        draft.change(state.id, ended_by=act_ids)  # A person has ruled on it since.
        return
    status, reason = was = state.was or (state.status, state.reason)
    acts = [draft.claim(id) for id in act_ids]
    last = next((one for one in acts if one.claim.candidate.acts == "forget"), None)
    last = last or next(iter(acts), None)
    support = last and draft.support(last.id)
    end = draft.members(state.id)[-1].claim.candidate.valid_to
    if last:
        reason = _MARKS[last.claim.candidate.acts or ""]
        ends = reason != FORGOTTEN and status != "pending"
        status, end = ("superseded", last.case.time) if ends else ("retracted", state.valid_to)
    draft.change(
        state.id,
        status=status,
        reason=reason,
        valid_to=end,
        ended_by=act_ids,
        was=was if acts else None,
        superseded_by=support.memory_id if support else None,
    )
    draft.show(state.id, status not in ("retracted", "pending"))
