"""What decide knows about one user: the fold of its own output."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from ....schemas.event import Event
from ....schemas.findings import Claim
from ....schemas.ids import event_tag
from ....schemas.policy import GatePolicy
from ....schemas.record import Dependant, Record
from ....schemas.state import MemoryState, Ruling, Support

Moment = tuple[datetime, int]
"""A time, then the order of arrival."""


class Slot(NamedTuple):
    """Memories compete only within a tier, and session memories only within their session."""

    name: str
    tier: str
    session_id: str | None
    observed: bool


@dataclass(frozen=True, slots=True)
class Filed:
    """A claim with the record it came in."""

    claim: Claim
    case: Record
    event: Event
    order: int
    slot: Slot
    follows: datetime | None = None
    """For a misdated event, the latest credible time among the events that arrived before it."""

    @property
    def id(self) -> str:
        return self.claim.candidate.id

    @property
    def since(self) -> datetime:
        return self.claim.candidate.valid_from or self.case.time

    @property
    def moment(self) -> Moment:
        """When it is last known to be true.

        "I moved last month" holds on the day it is said, so it outranks what was said last week.
        A misdated event ranks by arrival: after what came before it, and before what comes later.
        """
        if self.follows:
            over = self.claim.candidate.past
            return (min(self.since, self.follows) if over else self.follows), self.order
        past = self.claim.candidate.past
        return (self.since if past else max(self.since, self.case.time)), self.order

    @property
    def ended_slots(self) -> list[Slot]:
        return [self.slot._replace(name=name) for name, _ in self.claim.match.ends]


def _slot(claim: Claim, event: Event) -> Slot:
    tier = claim.classification.tier
    session_id = event.session_id if tier == "session" else None
    return Slot(claim.match.slot, tier, session_id, claim.candidate.observed)


class Ledger:
    """Dicts stand for ordered sets here: iteration order must not depend on hashing."""

    def __init__(self) -> None:
        self.policy = GatePolicy()
        self.latest = datetime(1, 1, 2, tzinfo=UTC)
        """The latest time of an event that is not misdated."""
        self.events: dict[str, list[Filed]] = {}
        self.retracted_events: set[str] = set()
        self._awaited: dict[str | None, Dependant] = {}
        """By tag, the dependants that an erasure took out and that have yet to come again."""
        self.claims: dict[str, Filed] = {}
        self.rulings: dict[str, Ruling] = {}
        self.supports: dict[str, Support] = {}
        self.states: dict[str, MemoryState] = {}
        self.members: dict[str, dict[str, None]] = defaultdict(dict)
        """For each memory, the claims that have ever supported it."""
        self.slots: dict[Slot, dict[str, None]] = defaultdict(dict)
        """For each slot, the memories that have been in it, or that end one of its values."""
        self.touched: dict[str, dict[str, None]] = defaultdict(dict)
        """For each event, the memories whose state is in a record that names it."""

    def __len__(self) -> int:
        return len(self.claims) + len(self.events)

    def file(self, record: Record) -> list[Filed]:
        """The claims of the next event. The ledger stays as it is."""
        if not (record.event and record.extraction):
            return []
        # Decide never looks at vectors or scores, which are most of a record's size.
        slim = record.extraction.having(vectors=[], clauses=[])
        case = record.having(extraction=slim, rulings=[], supports=[], states=[])
        event, follows = record.event, self.latest if record.misdated else None
        return [
            Filed(claim, case, event, order, _slot(claim, event), follows)
            for order, claim in enumerate(record.claims(), len(self.claims))
        ]

    def dependant(self, record: Record) -> Dependant | None:
        """What an erasure noted of the record's event, if it is being filed again."""
        awaited = self._awaited and record.new_event
        return self._awaited.get(event_tag(record.owner, record.event_id)) if awaited else None

    def fold(self, record: Record) -> None:
        if record.erasure:
            self._awaited.pop(record.erasure.event, None)
            self._awaited |= {one.event: one for one in record.erasure.dependants}
        elif dependant := self.dependant(record):
            del self._awaited[dependant.event]
        if record.command and record.command.policy:
            self.policy = record.command.policy
        if record.new_event:
            filed = self.events[record.event_id] = self.file(record)
            if not record.misdated:
                self.latest = max(self.latest, record.time)
            self.claims.update((one.id, one) for one in filed)
        if record.retracted_event:
            self.retracted_events.add(record.retracted_event)
        self.rulings.update((ruling.claim_id, ruling) for ruling in record.rulings)
        self.states.update((state.id, state) for state in record.states)
        if record.event and record.states:
            self.touched[record.event_id].update((state.id, None) for state in record.states)
        for support in record.supports:
            # A later record can still name a claim whose event has been erased.
            if one := self.claims.get(support.claim_id):
                self.supports[one.id] = support
                self.members[support.memory_id][one.id] = None
                for slot in (one.slot, *one.ended_slots):
                    self.slots[slot][support.memory_id] = None
