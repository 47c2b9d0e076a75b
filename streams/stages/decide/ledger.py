"""What decide knows about one user: the fold of its own output."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from ....schemas.event import Event
from ....schemas.findings import Claim
from ....schemas.ids import event_tag
from ....schemas.policy import GatePolicy
from ....schemas.record import Dependant, Record
from ....schemas.state import MemoryState, Ruling, Support
from ..in_force import InForce
from ..table import Table

Order = tuple[int, int]
"""An event's place among the user's, then a claim's place in the event."""
Moment = tuple[datetime, tuple[int, ...]]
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
    order: Order
    slot: Slot
    follows: datetime | None = None
    """For a misdated event, the latest credible time among the events that arrived before it."""
    takes_place_at: Moment | None = None
    """For a correction, the moment just after the last claim of the memory that it corrects."""

    @property
    def corrects(self) -> str | None:
        return self.event.corrects.memory_id if self.event.corrects else None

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
        if self.takes_place_at:
            return self.takes_place_at
        if self.follows:
            over = self.claim.candidate.past
            return (min(self.since, self.follows) if over else self.follows), self.order
        past = self.claim.candidate.past
        return (self.since if past else max(self.since, self.case.time)), self.order

    @property
    def ended_slots(self) -> list[Slot]:
        return [self.slot._replace(name=name) for name, _ in self.claim.match.ends]


def _in_force(record: Record, old: list[Filed]) -> Record:
    """A reread's record with the claims that count: less those withheld, plus those retained."""
    assert record.rereading and record.extraction
    withheld, retained = set(record.rereading.withheld), set(record.rereading.retained)
    claims = [claim for claim in record.claims() if claim.candidate.id not in withheld]
    claims += [filed.claim for filed in old if filed.id in retained]
    return record.having(
        extraction=record.extraction.having(candidates=[claim.candidate for claim in claims]),
        classifications=[claim.classification for claim in claims],
        matches=[claim.match for claim in claims],
        proofs=[claim.proof for claim in claims],
        rereading=None,
    )


def _slot(claim: Claim, event: Event) -> Slot:
    tier = claim.classification.tier
    session_id = event.session_id if tier == "session" else None
    return Slot(claim.match.slot, tier, session_id, claim.candidate.observed)


class Ledger:
    """Dicts stand for ordered sets here: iteration order must not depend on hashing."""

    def __init__(self) -> None:
        self.in_force = InForce()
        self.latest = datetime(1, 1, 2, tzinfo=UTC)
        """The latest time of an event that is not misdated."""
        self.events: Table[str, list[Filed]] = Table()
        """Each event's claims, as it was last read."""
        self.places: Table[str, int] = Table()
        self._follows: Table[str, datetime] = Table()
        """For each misdated event, what `latest` was when it arrived."""
        self.dropped: Table[str, list[str]] = Table()
        """For each event that was read again, the claims of earlier readings that went."""
        self.retracted_events: set[str] = set()
        self._awaited: dict[str | None, Dependant] = {}
        """By tag, the dependants that an erasure took out and that have yet to come again."""
        self._ended_at: Table[str | None, int] = Table()
        self._withdrawn_at: Table[str | None, int] = Table()
        """How many events had come when a session was last ended, or a memory was withdrawn."""
        self.claims: Table[str, Filed] = Table()
        self.rulings: Table[str, Ruling] = Table()
        self.supports: Table[str, Support] = Table()
        self.states: Table[str, MemoryState] = Table()
        self.members: Table[str, dict[str, None]] = Table(dict)
        """For each memory, the claims that have ever supported it."""
        self.slots: Table[Slot, dict[str, None]] = Table(dict)
        """For each slot, the memories that have been in it, or that end one of its values."""
        self.touched: Table[str, dict[str, None]] = Table(dict)
        """For each event, the memories whose state is in a record that names it."""
        self.corrections: Table[str, list[str]] = Table()
        """For each memory, the events that set out to correct it."""

    def __len__(self) -> int:
        return len(self.claims) + len(self.events)

    @property
    def policy(self) -> GatePolicy:
        return self.in_force.gate().policy

    def file(self, record: Record) -> list[Filed]:
        """The claims of the next event, or of one that is read again. The ledger stays as it is."""
        if not (record.event and record.extraction):
            return []
        # Decide never looks at vectors or scores, which are most of a record's size.
        slim = record.extraction.having(vectors=[], clauses=[], unshaped=[])
        case = record.having(extraction=slim, rulings=[], supports=[], states=[])
        event, follows = record.event, self.latest if record.misdated else None
        if record.event_id in self.places:
            follows = self._follows.get(record.event_id)
        place = self.places.get(record.event_id, len(self.events))
        claims = [
            Filed(claim, case, event, (place, at), _slot(claim, event), follows)
            for at, claim in enumerate(record.claims())
        ]
        return [self._in_place_of_target(one) for one in claims] if event.corrects else claims

    def _in_place_of_target(self, correction: Filed) -> Filed:
        """A correction takes the wrong memory's place in time, and ends what that had ended."""
        target = correction.corrects or ""
        supports = (self.supports[claim_id] for claim_id in self.members.get(target, ()))
        wrong = [self.claims[s.claim_id] for s in supports if s.live and s.memory_id == target]
        if not wrong:
            return correction
        time, order = max(one.moment for one in wrong)
        match = correction.claim.match
        ends = [*match.ends, *(end for one in wrong for end in one.claim.match.ends)]
        match = match.having(ends=[end for end in dict.fromkeys(ends) if end[0] != match.slot])
        claim = correction.claim._replace(match=match)
        moment = time, (*order, correction.order[0])
        return replace(correction, claim=claim, takes_place_at=moment)

    def dependant(self, record: Record) -> Dependant | None:
        """What an erasure noted of the record's event, if it is being filed again."""
        awaited = self._awaited and record.new_event
        return self._awaited.get(event_tag(record.owner, record.event_id)) if awaited else None

    def session_ended_after(self, filed: Filed) -> bool:
        """Whether a claim is for one session only, which was ended after its event arrived."""
        ended_at = self._ended_at.get(filed.slot.session_id, 0)
        return filed.slot.tier == "session" and filed.order[0] < ended_at

    def withdrawn_after(self, memory_id: str, filed: Filed) -> bool:
        """Whether a claim's event came before a person retracted or rejected a memory.

        If an erasure has taken the record of that, it is assumed to have.
        """
        return filed.order[0] < self._withdrawn_at.get(memory_id, len(self.events))

    def fold(self, record: Record) -> None:
        if record.erasure:
            self._awaited.pop(record.erasure.event, None)
            self._awaited |= {one.event: one for one in record.erasure.dependants}
        elif dependant := self.dependant(record):
            del self._awaited[dependant.event]
        self.in_force.fold(record)
        if record.new_event:
            self.places[record.event_id] = len(self.events)
            if record.misdated:
                self._follows[record.event_id] = self.latest
            else:
                self.latest = max(self.latest, record.time)
            self._file(record)
            if fix := record.new_event.corrects:
                self.corrections.setdefault(fix.memory_id, []).append(record.event_id)
        elif record.rereading:
            gone = self.dropped.setdefault(record.event_id, [])
            gone.extend(candidate.id for candidate in record.rereading.dropped)
            self._file(_in_force(record, self.events[record.event_id]))
        elif (command := record.command) and command.command == "end_session":
            self._ended_at[command.session_id] = len(self.events)
        elif command and command.command in ("retract", "reject") and record.rulings:
            self._withdrawn_at[command.id or command.memory_id] = len(self.events)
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

    def _file(self, record: Record) -> None:
        filed = self.events[record.event_id] = self.file(record)
        self.claims.update((one.id, one) for one in filed)
