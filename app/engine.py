"""What the process that owns a data directory runs: the pipeline, the projectors and recall."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..language.secrets.names import alias, alias_scope
from ..projections.rows import Rows
from ..recall.recaller import Recaller
from ..recall.request import RecallRequest
from ..replay import audit
from ..replay.projector import Projector
from ..replay.register import Registrar
from ..schemas import topics
from ..schemas.assemble import decisions_of
from ..schemas.command import Command
from ..schemas.errors import (
    ConflictError,
    InvalidInputError,
    MemweirError,
    NotFoundError,
    UnavailableError,
)
from ..schemas.event import Event
from ..schemas.ids import EVERYONE, NOBODY, event_tag, owner_of
from ..schemas.memory import KINDS, STATUSES, Card, Decision, Memory, Receipt
from ..schemas.record import DeadLetter, Record
from ..schemas.reports import Erased, Export, Remainder, Trace
from ..schemas.settings import Settings
from ..schemas.topics import Position
from ..streams.runners.contract import Submission
from .backend import Line, Tally, Ticket, Who
from .erased_letters import hashes_of, without_erased
from .erased_turns import realigned
from .importers.messages import events_for
from .importers.spelling import meant
from .in_flight import InFlight
from .wiring import PROJECTIONS, build_pipeline

_ERRORS = {"conflict": ConflictError, "not_found": NotFoundError, "extractor_failed": MemweirError}
_SESSION_LOCKS = 64
_STUCK_SECONDS = 1.0


class Engine:
    """The operations of `Backend` that users and reviewers call. `Operator` adds the rest."""

    def __init__(self, directory: Path, settings: Settings) -> None:
        self.settings = settings
        self._sessions = [threading.Lock() for _ in range(_SESSION_LOCKS)]
        self._in_flight = InFlight()
        self._unscrubbed = False
        with ExitStack() as stack:
            self.pipeline = build_pipeline(directory, settings)
            stack.callback(self.pipeline.close)
            self.journal = self.pipeline.journal
            self.projector = Projector(directory / PROJECTIONS, self.journal, settings)
            stack.callback(self.projector.close)
            self._recaller = Recaller(self.projector, settings)
            self.projector.subscribe(self)
            self.journal.scrub()  # An erasure may have been cut short.
            self.registrar = Registrar(self.journal)
            self.registrar.catch_up()
            self._in_flight.add(audit.undecided(self.journal))
            self.pipeline.start(self._project)
            stack.pop_all()

    def close(self) -> None:
        self.pipeline.close()
        self.projector.close()

    def _project(self, known: Mapping[Position, Record]) -> None:
        self.projector.catch_up(known)
        if self._unscrubbed:
            self.registrar.catch_up()
            self.projector.scrub()
            self.journal.scrub()
            self._unscrubbed = False
        elif any(record.erased for record in known.values()):
            self.journal.scrub()

    def applied(self, rows: Rows) -> None:
        self._in_flight.remove(row.event for row in rows.events)

    def dropped(self, owner: str | None) -> None:
        self._unscrubbed = True  # A swap, too, may have taken in an erasure.
        if owner is not None:
            self._in_flight.forget(owner)

    def add(self, events: list[Event], wait: bool, timeout: float | None) -> list[Receipt]:
        return self._receipts(events, self._publish_events(events, timeout), wait, timeout)

    def add_messages(
        self, messages: list[Any], base: dict[str, Any], wait: bool, timeout: float | None
    ) -> list[Receipt]:
        who, session_id = Who(base["tenant_id"], base["user_id"]), alias(base["session_id"])
        with self._sessions[hash((who, session_id)) % _SESSION_LOCKS]:
            # In this order, a turn that lands meanwhile is seen twice rather than missed.
            queued = self._in_flight.of(owner_of(*who), session_id)
            held = {one.id or "": one for one in (*self.conversation(who, session_id), *queued)}
            base = base | {"session_id": session_id}
            events = events_for(messages, base, list(held), list(held.values()))
            events = realigned(events, self.journal, owner_of(*who))
            self._in_flight.add(events)
            try:
                tickets = self._publish_events(events, timeout)
            except BaseException:
                self._in_flight.remove(events)
                raise
        return self._receipts(events, tickets, wait, timeout)

    def _publish_events(self, events: list[Event], timeout: float | None) -> list[Ticket]:
        lines = [Line.of(event) for event in events]
        most = self.settings.limits.event_bytes
        for line in lines:
            if (size := len(line.value.encode())) > most:
                limit = f"limits.event_bytes is {most}. Split the text into several events"
                raise InvalidInputError(f"The event has {size} bytes, and {limit}.")
        return self.publish(lines, timeout)

    def _receipts(
        self, events: list[Event], tickets: list[Ticket], wait: bool, timeout: float | None
    ) -> list[Receipt]:
        if not wait:
            return [Receipt(event_id=event.id or "", status="queued") for event in events]
        deadline = None if timeout is None else time.monotonic() + timeout
        receipts: list[Receipt] = []
        for event, ticket in zip(events, tickets, strict=True):
            left = None if deadline is None else max(0.0, deadline - time.monotonic())
            decisions = self.decided(ticket, timeout if not receipts else left)
            receipts.append(Receipt(event_id=event.id or "", status="decided", decisions=decisions))
        return receipts

    def publish(self, lines: list[Line], timeout: float | None = None) -> list[Ticket]:
        lines = without_erased(lines, self.journal, self.settings)
        submissions = [Submission(line.owner, line.value.encode()) for line in lines]
        origins = self.pipeline.publish(submissions, timeout) if lines else []
        return [Ticket(line.owner, at) for line, at in zip(lines, origins, strict=True)]

    def _answer(self, ticket: Ticket) -> Record | DeadLetter | None:
        """None if the user or the event has been erased since."""
        if entry := self.journal.answer(topics.DECISIONS, *ticket):
            return Record.decode(entry.value or b"")
        if entry := self.journal.answer(topics.DEAD_LETTER, *ticket):
            return DeadLetter.decode(entry.value or b"")
        return None

    def decided(self, ticket: Ticket, timeout: float | None = None) -> list[Decision]:
        """Wait for a submission's decisions, and raise if it was refused."""
        self.pipeline.wait_for(*ticket, timeout)
        answer = self._answer(ticket)
        if isinstance(answer, Record) and answer.repeats:
            answer = self._answer(Ticket(ticket.owner, answer.repeats))
        if refusal := answer.refusal if isinstance(answer, Record) else answer:
            detail = f"{refusal.detail[:1].upper()}{refusal.detail[1:]}."
            raise _ERRORS.get(refusal.reason, InvalidInputError)(detail)
        return decisions_of(answer) if isinstance(answer, Record) else []

    def tally(self, tickets: list[Ticket]) -> list[Tally]:
        tallies: list[Tally] = []
        for ticket in tickets:
            self.pipeline.wait_for(*ticket, None)
            match self._answer(ticket):
                case Record(refusal=None) as record:
                    outcomes = tuple(ruling.outcome for ruling in record.rulings)
                    tallies.append(Tally(record.erased or bool(record.repeats), None, outcomes))
                case Record(refusal=refusal) | (DeadLetter() as refusal) if refusal:
                    tallies.append(Tally(problem=refusal.detail))
                case _:
                    tallies.append(Tally())
        return tallies

    def wait(self, timeout: float | None) -> None:
        self.pipeline.wait(timeout)

    def recall(
        self, request: RecallRequest, count_tokens: Callable[[str], int] | None = None
    ) -> Card:
        if len(request.query) > (most := self.settings.limits.query_chars):
            size = f"{len(request.query)} characters, and limits.query_chars is {most}"
            raise InvalidInputError(f"The query has {size}.")
        session_id = request.session_id and alias(request.session_id)
        stored = {"session_id": session_id, "scope": alias_scope(request.scope)}
        request = request.model_copy(update=stored)
        return self._recaller.recall(request, count_tokens)

    def memories(
        self, who: Who, kind: str | None, status: str | None, limit: int | None, after: str | None
    ) -> list[Memory]:
        # Both sets are open, so only what looks like a slip is refused.
        for field, given, known in ("kind", kind, KINDS), ("status", status, STATUSES):
            if given and given not in known and (name := meant(given, known)):
                raise InvalidInputError(f"{field}: there is no {given!r}. Did you mean {name!r}?")
        owner = owner_of(*who)
        return self.projector.memories(owner, kind=kind, status=status, limit=limit, after=after)

    def trace(self, who: Who, id: str) -> Trace:
        return audit.trace(self.journal, owner_of(*who), self._stored_id(who, id))

    def _stored_id(self, who: Who, id: str) -> str:
        """An event whose id holds a credential is stored under an alias."""
        masked = alias(id)
        return id if masked != id and self._holds_event(owner_of(*who), id) else masked

    def _holds_event(self, owner: str, id: str) -> bool:
        held = topics.DECISIONS, topics.DEAD_LETTER
        return any(self.journal.keys(topic, owner, event_tag(owner, id)) for topic in held)

    def pending(self, tenant_id: str, limit: int | None, after: str | None) -> list[Memory]:
        return self.projector.pending(tenant_id, limit=limit, after=after)

    def find(self, tenant_id: str, id: str) -> Memory | None:
        return self.projector.find(tenant_id, id)

    def users(self, tenant_id: str) -> list[str]:
        return self.projector.users(tenant_id)

    def conversation(self, who: Who, session_id: str | None) -> list[Event]:
        return self._recaller.session_events(owner_of(*who), session_id and alias(session_id))

    def review(
        self, tenant_id: str, id: str, approve: bool, reviewer: str, note: str | None
    ) -> Decision:
        memory = self.find(tenant_id, id)
        if memory is None:
            raise NotFoundError(f"This tenant has no memory {id!r}.")
        if memory.status != "pending":
            raise ConflictError(f"Memory {id} is {memory.status} ({memory.reason}), not pending.")
        verdict = Command(
            command="approve" if approve else "reject",
            tenant_id=tenant_id,
            user_id=memory.user_id,
            memory_id=id,
            reviewer=reviewer,
            note=note,
        )
        if decisions := self.decided(self.submit(verdict)):
            return decisions[0]
        raise NotFoundError(f"Memory {id} was erased meanwhile.")

    def submit(self, command: Command) -> Ticket:
        everyone = command.for_everyone
        owner = EVERYONE if everyone else owner_of(command.tenant_id, command.user_id or "")
        return Ticket(owner, self.pipeline.command(command))

    def command(self, command: Command) -> list[Decision]:
        if command.command == "retract":
            who = Who(command.tenant_id, command.user_id or "")
            command = command.model_copy(update={"id": self._stored_id(who, command.id or "")})
            self._require(who, command.id or "")
        return self.decided(self.submit(command))

    def _require(self, who: Who, id: str, *, memory_too: bool = True) -> None:
        """Refuse an unknown id before anything is logged."""
        owner = owner_of(*who)

        def known() -> bool:
            if self._holds_event(owner, id):
                return True
            memory = self.find(who.tenant_id, id) if memory_too else None
            return memory is not None and memory.user_id == who.user_id

        if not known():
            self.wait(None)  # It may still be on its way.
            if not known():
                what = "memory or event" if memory_too else "event"
                raise NotFoundError(f"This user has no {what} {id!r}.")

    def export(self, who: Who) -> Export:
        self.wait(None)
        return audit.export(self.journal, *who)

    def erase(self, who: Who, event_id: str | None) -> Erased:
        event_id = event_id and self._stored_id(who, event_id)
        owner = owner_of(*who)
        tag = None if event_id is None else event_tag(owner, event_id)
        settled = self._settle()  # The marker is logged even while a stage is stuck.
        strays = self._strays(owner, event_id)
        if event_id is not None and not strays:
            self._require(who, event_id, memory_too=False)
        before = self._holdings(who)
        if settled and not (strays or any(before) or self.journal.keys(topics.DECISIONS, owner)):
            raise NotFoundError(
                f"The tenant {who.tenant_id!r} has no user {who.user_id!r}. Nothing was erased."
            )
        for position in strays:
            self.pipeline.dismiss(position)
        letters = [*audit.dead_letters_of(self.journal, owner, tag), *strays.values()]
        # Even so many hashes must leave the command within the size limit.
        hashes = hashes_of(owner, letters)[: self.settings.limits.event_bytes // 64] or None
        erasure = Command(command="erase", **who._asdict(), event_id=event_id, letters=hashes)
        self.decided(ticket := self.submit(erasure))
        marker = self._answer(ticket)
        if isinstance(marker, Record) and marker.erasure and marker.erasure.dependants:
            self._settle()  # They are queued again, so they do not count as gone.
            before[0] &= {event_id}
        gone = [len(was - left) for was, left in zip(before, self._holdings(who), strict=True)]
        gone[2] += len(strays)
        now, deadlines = datetime.now(UTC), self.pipeline.erasure_deadlines()
        remains = [
            Remainder(where=at, until=now + wait if wait else None)
            for at, wait in deadlines.items()
        ]
        remains.append(Remainder(where="backups, snapshots and exports made before now"))
        return Erased(events=gone[0], memories=gone[1], dead_letters=gone[2], remains=remains)

    def _settle(self) -> bool:
        """Wait for all that was submitted, but not for a stuck stage. Say whether it came."""
        try:
            self.wait(_STUCK_SECONDS if self.pipeline.health().problems else None)
        except UnavailableError:
            return False
        return True

    def _strays(self, owner: str, event_id: str | None) -> dict[Position, DeadLetter]:
        """The dead letters that were filed under nobody, and name this user or event after all."""
        tag = None if event_id is None else event_tag(owner, alias(event_id))
        found: dict[Position, DeadLetter] = {}
        for entry in self.journal.owned(topics.DEAD_LETTER, NOBODY):
            letter = DeadLetter.decode(entry.value or b"")
            whose, event = audit.claimed_by(letter)
            if whose == owner and tag in (None, event):
                found[entry.position] = letter
        return found

    def _holdings(self, who: Who) -> list[set[str | None]]:
        held = audit.export(self.journal, *who)
        return [
            {one.id for one in part} for part in (held.events, held.memories, held.dead_letters)
        ]
