"""The pipeline, the projectors and recall, as the process that owns a data directory runs them."""

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import cast

from ...language.secrets.names import alias, alias_scope
from ...projections.rows import Rows
from ...recall.recaller import Recaller
from ...recall.request import RecallRequest
from ...replay import audit
from ...replay.projector import Projector
from ...replay.register import Registrar
from ...replay.rejudge import distinctly_named, logged_policies, policy_command
from ...schemas import topics
from ...schemas.assemble import decisions_of, withdrawal
from ...schemas.command import Command
from ...schemas.errors import ConflictError, InvalidInputError, MemweirError, NotFoundError
from ...schemas.ids import EVERYONE, event_tag, owner_of
from ...schemas.memory import Card, Decision
from ...schemas.policy import GatePolicy
from ...schemas.record import DeadLetter, Record
from ...schemas.settings import Settings
from ...schemas.topics import Position
from ...streams.runners.contract import Submission
from ..backend import Line, Ticket
from ..config import load_policy
from .erased_letters import without_erased
from .expirer import Expirer
from .in_flight import InFlight
from .policies import prepared
from .shared_tier import WithSharedTier
from .wiring import PROJECTIONS, build_local_extractor, build_pipeline

_ERRORS = {"conflict": ConflictError, "not_found": NotFoundError, "extractor_failed": MemweirError}


class Engine:
    """What the handlers of calls work with. `dispatch.py` finds the handler for a call."""

    def __init__(self, directory: Path, settings: Settings) -> None:
        configured = load_policy(settings.policy.file) if settings.policy.file else None
        self.settings = settings
        self.in_flight = InFlight()
        self.weights = build_local_extractor(settings).version
        self.replay_lock = threading.Lock()
        self.replay_progress: tuple[int, int] | None = None
        self._unscrubbed = False
        self._shared: WithSharedTier | None = None
        with ExitStack() as stack:
            self.pipeline = build_pipeline(directory, settings)
            stack.callback(self.pipeline.close)
            self.journal = self.pipeline.journal
            self.expirer = Expirer(self.pipeline, settings)
            self.projector = Projector(directory / PROJECTIONS, self.journal, settings)
            stack.callback(self.close)
            if journal := getattr(self.pipeline, "shared_journal", None):
                self._shared = WithSharedTier(self.projector, journal, settings)
            self.is_partial = self._shared is not None
            """Whether the directory holds the users of only some partitions."""
            self.recaller = Recaller(cast(Projector, self._shared or self.projector), settings)
            self.projector.subscribe(self)
            self.journal.scrub()  # An erasure may have been cut short.
            self.registrar = Registrar(self.journal)
            self.registrar.catch_up()
            self.in_flight.add(audit.undecided(self.journal))
            self.pipeline.start(self._project)
            if configured:
                self._adopt(configured)
            self.expirer.start()
            stack.pop_all()

    def close(self) -> None:
        self.expirer.stop()
        self.pipeline.close()
        self.projector.close()
        if self._shared:
            self._shared.close()

    def _adopt(self, policy: GatePolicy) -> None:
        """Log the configured policy once, so that a restart does not undo a later `--apply`."""
        logged = logged_policies(self.journal)
        policy = distinctly_named(policy, logged)
        if policy not in logged:
            self.submit(policy_command(prepared(policy, self.settings)))

    def _project(self, known: Mapping[Position, Record]) -> None:
        self.projector.catch_up(known)
        if self._shared:
            self._shared.catch_up()
        if self._unscrubbed:
            self.registrar.catch_up()
            self.projector.scrub()
            self.journal.scrub()
            self._unscrubbed = False
        elif any(record.erased for record in known.values()):
            self.journal.scrub()

    def applied(self, rows: Rows) -> None:
        self.in_flight.remove(row.event for row in rows.events)

    def dropped(self, owner: str | None) -> None:
        self._unscrubbed = True  # A swap, too, may have taken in an erasure.
        if owner is not None:
            self.in_flight.forget(owner)

    def publish(self, lines: list[Line], timeout: float | None = None) -> list[Ticket]:
        """Put messages on the inbox, and return once they are durable."""
        lines = without_erased(lines, self.journal, self.settings)
        submissions = [Submission(line.owner, line.value.encode()) for line in lines]
        origins = self.pipeline.publish(submissions, timeout) if lines else []
        return [Ticket(line.owner, at) for line, at in zip(lines, origins, strict=True)]

    def submit(self, command: Command) -> Ticket:
        """Log a command, and return once it is durable."""
        everyone = command.for_everyone
        owner = EVERYONE if everyone else owner_of(command.tenant_id, command.user_id or "")
        return Ticket(owner, self.pipeline.command(command))

    def answer(self, ticket: Ticket) -> Record | DeadLetter | None:
        """What a submission ended as. None if the user or the event has been erased since."""
        if entry := self.journal.answer(topics.DECISIONS, *ticket):
            return Record.decode(entry.value or b"")
        if entry := self.journal.answer(topics.DEAD_LETTER, *ticket):
            return DeadLetter.decode(entry.value or b"")
        return None

    def decided(self, ticket: Ticket, timeout: float | None = None) -> list[Decision]:
        """Wait for a submission's decisions, and raise if it was refused."""
        self.pipeline.wait_for(*ticket, timeout)
        answer = self.answer(ticket)
        if isinstance(answer, Record) and answer.repeats:
            answer = self.answer(Ticket(ticket.owner, answer.repeats))
        if refusal := answer.refusal if isinstance(answer, Record) else answer:
            detail = f"{refusal.detail[:1].upper()}{refusal.detail[1:]}."
            raise _ERRORS.get(refusal.reason, InvalidInputError)(detail)
        decisions = decisions_of(answer) if isinstance(answer, Record) else []
        return [one for decision in decisions for one in (decision, *self._withdrawn(decision))]

    def _withdrawn(self, act: Decision) -> list[Decision]:
        """A record holds one event's words, so what an act withdrew is named from the stores."""
        targets = act.targets if act.memory.status == "rejected" else []
        memories = (self.projector.find(act.memory.tenant_id, id) for id in targets)
        return [withdrawal(act, memory) for memory in memories if memory]

    def recall(
        self, request: RecallRequest, count_tokens: Callable[[str], int] | None = None
    ) -> Card:
        self.check_query(request.query)
        session_id = request.session_id and alias(request.session_id)
        stored = {"session_id": session_id, "scope": alias_scope(request.scope)}
        return self.recaller.recall(request.model_copy(update=stored), count_tokens)

    def check_query(self, query: str) -> None:
        if len(query) > (most := self.settings.limits.query_chars):
            size = f"{len(query)} characters, and limits.query_chars is {most}"
            raise InvalidInputError(f"The query has {size}.")

    def stored_id(self, owner: str, id: str) -> str:
        """The id as it is on the log. One that holds a credential is stored under an alias."""
        masked = alias(id)
        return id if masked != id and self.holds_event(owner, id) else masked

    def holds_event(self, owner: str, id: str) -> bool:
        held = topics.DECISIONS, topics.DEAD_LETTER
        return any(self.journal.keys(topic, owner, event_tag(owner, id)) for topic in held)

    def require(self, exists: Callable[[], object], what: str) -> None:
        """Refuse an unknown id before anything is logged. It may still be on its way, so wait."""
        if not exists():
            self.pipeline.wait(None)
            if not exists():
                raise NotFoundError(f"This user has no {what}.")
