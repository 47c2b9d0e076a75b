"""One record's changes, laid over the ledger without touching it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from ....language.extract.actions import outcome_of
from ....schemas.ids import derive
from ....schemas.reasons import REASONS
from ....schemas.record import Record
from ....schemas.state import MAX_EVENT_IDS, MemoryState, Ruling, Support
from .ledger import Filed, Ledger, Slot

ADMITTED = ("active", "superseded")
CORRECTED, CORRECTION, REOPENED = "corrected", "correction", "reopened"
FORGOTTEN, OFF_THE_RECORD = "forgotten", "off_the_record"
_FINAL = (CORRECTED, REOPENED, OFF_THE_RECORD, "forgets", "nothing_forgotten")
STATUS_OF = {"accepted": "active", "rejected": "rejected", "pending": "pending"}


def is_settled(state: MemoryState | None) -> bool:
    """Whether a person, or the end of its session, has had the last word on a memory."""
    return state is not None and bool(
        state.reviewer or state.status in ("retracted", "expired") or state.reason in _FINAL
    )


class Draft:
    def __init__(self, ledger: Ledger, record: Record) -> None:
        self.ledger, self.record, self.policy = ledger, record, ledger.in_force.gate(record).policy
        self._claims: dict[str, Filed] = {}
        self._states: dict[str, MemoryState] = {}
        self._supports: dict[str, Support] = {}
        self._members: dict[str, dict[str, None]] = defaultdict(dict)
        self._slots: dict[Slot, dict[str, None]] = defaultdict(dict)
        self._rulings: list[Ruling] = []

    def claim(self, claim_id: str) -> Filed:
        return self._claims.get(claim_id) or self.ledger.claims[claim_id]

    def state(self, memory_id: str) -> MemoryState:
        return self._states.get(memory_id) or self.ledger.states[memory_id]

    def support(self, claim_id: str) -> Support | None:
        return self._supports.get(claim_id) or self.ledger.supports.get(claim_id)

    def supports(self, memory_id: str) -> list[Support]:
        """Every claim's support for a memory, live or not."""
        ever = {**self.ledger.members.get(memory_id, {}), **self._members.get(memory_id, {})}
        return [s for s in map(self.support, ever) if s and s.memory_id == memory_id]

    def members(self, memory_id: str) -> list[Filed]:
        """The claims that a memory now rests on, in order of arrival."""
        live = (self.claim(s.claim_id) for s in self.supports(memory_id) if s.live)
        return sorted(live, key=lambda filed: filed.order)

    def around(self, slot: Slot, statuses: Iterable[str]) -> list[MemoryState]:
        """The memories that are in a slot or end one of its values, unless corrected."""
        ever = {**self.ledger.slots.get(slot, {}), **self._slots.get(slot, {})}
        held = (s for s in map(self.state, ever) if s.status in statuses and s.reason != CORRECTED)
        return [state for state in held if self.members(state.id)]

    def corrections_of(self, memory_id: str) -> list[Filed]:
        """The claims that set out to correct a memory, whatever became of them, oldest first."""
        earlier = (self.ledger.events[id] for id in self.ledger.corrections.get(memory_id, ()))
        claims = {
            f.id: f for f in chain(*earlier, self._claims.values()) if f.corrects == memory_id
        }
        return sorted(claims.values(), key=lambda filed: filed.order)

    def change(self, memory_id: str, **fields: Any) -> None:
        state = self.state(memory_id)
        if any(getattr(state, name) != value for name, value in fields.items()):
            self._states[memory_id] = state.having(**fields)

    def create(self, filed: Filed, reason: str) -> str:
        """A memory that rests on this claim alone."""
        memory_id = derive("memory", filed.id)
        while any(s.claim_id != filed.id and s.live for s in self.supports(memory_id)):
            memory_id = derive("memory", memory_id)
        found, case = filed.claim.classification, filed.case
        self._states[memory_id] = MemoryState(
            id=memory_id,
            claim_id=filed.id,
            kind=found.kind,
            tier=found.tier,
            status=STATUS_OF[REASONS[reason].outcome],
            reason=reason,
            event_ids=[case.event_id],
            confidence=found.confidence,
            recorded_at=case.received_at,
            valid_from=filed.since,
            valid_to=filed.claim.candidate.valid_to,
            by_arrival=not case.timed,
            strength=_strength([filed]) if found.kind == "skill" else None,
        )
        self.link(filed, memory_id, shown=not REASONS[reason].hides)
        return memory_id

    def link(self, filed: Filed, memory_id: str, *, live: bool = True, shown: bool = True) -> None:
        self._claims[filed.id] = filed
        self._supports[filed.id] = Support(
            claim_id=filed.id, memory_id=memory_id, live=live, shown=shown
        )
        self._members[memory_id][filed.id] = None
        for slot in (filed.slot, *filed.ended_slots):
            self._slots[slot][memory_id] = None

    def refile(self, filed: Filed) -> None:
        """Go by these findings for the claim with this id."""
        self._claims[filed.id] = filed

    def show(self, memory_id: str, shown: bool) -> None:
        for filed in self.members(memory_id):
            self.link(filed, memory_id, shown=shown)

    def refresh(self, memory_id: str) -> None:
        """Derive a memory's state from the claims it still rests on. With none, it goes."""
        members = self.members(memory_id)
        if not members:
            if self.state(memory_id).status != "rejected":
                self.change(memory_id, status="retracted", reason="retracted")
            return
        stated = [filed for filed in members if not filed.claim.candidate.observed] or members
        events = list(dict.fromkeys(filed.case.event_id for filed in members))
        half = MAX_EVENT_IDS // 2
        self.change(
            memory_id,
            claim_id=stated[0].id,
            event_ids=events if len(events) <= MAX_EVENT_IDS else events[:half] + events[-half:],
            observations=len(events),
            confidence=max(filed.claim.classification.confidence for filed in stated),
            valid_from=min(filed.since for filed in stated),
            by_arrival=not all(filed.case.timed for filed in members),
            strength=_strength(members) if self.state(memory_id).kind == "skill" else None,
        )

    def rule(self, filed: Filed, memory_id: str, reason: str, reviewer: str | None = None) -> None:
        earlier = self.ledger.rulings.get(filed.id)
        if reason == CORRECTION and filed.event.corrects:
            reviewer = filed.event.corrects.by
        self._rulings.append(
            Ruling(
                id=derive("decision", filed.id, earlier.id if earlier else "", reason),
                claim_id=filed.id,
                memory_id=memory_id,
                outcome=REASONS[reason].outcome,
                reason=reason,
                policy_version=self.policy.version,
                reviewer=reviewer,
            )
        )

    def restate(self, memory_id: str) -> None:
        """Record a memory's state and supports, changed or not."""
        self._states[memory_id] = self.state(memory_id)
        self._supports.update((s.claim_id, s) for s in self.supports(memory_id))

    def changed(self) -> list[str]:
        return list(self._states)

    def finish(self, case: Record | None = None, **fields: Any) -> Record:
        """The output record. A command that rules on claims passes the case that they are from."""
        for ruling in self._rulings:
            self._states[ruling.memory_id] = self.state(ruling.memory_id)
        if case and self._rulings:
            parts = "event", "timed", "extraction", "classifications", "matches", "proofs"
            fields |= {name: getattr(case, name) for name in parts}
        states = list(self._states.values())
        supports = list(self._supports.values())
        return self.record.having(rulings=self._rulings, supports=supports, states=states, **fields)


def runs(members: Iterable[Filed]) -> list[bool]:
    """Whether each reported run of a skill succeeded."""
    actions = {filed.case.event_id: filed.event.action for filed in members}
    return [outcome_of(a) == "success" for a in actions.values() if a and a.outcome]


def _strength(members: Iterable[Filed]) -> float:
    """The chance that the next run succeeds, by Laplace's rule."""
    outcomes = runs(members)
    return round((1 + sum(outcomes)) / (2 + len(outcomes)), 3)
