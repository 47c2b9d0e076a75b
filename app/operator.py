"""The operator's and analyst's operations, on top of the engine."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..language.model.encoder import load_encoder
from ..replay import audit
from ..replay.backup import Source, back_up
from ..replay.register import KafkaPlace
from ..replay.rejudge import distinctly_named, logged_policies, try_policy
from ..replay.reread import apply_reread, notice, try_reread
from ..schemas import topics
from ..schemas.base import DEFAULT_TENANT
from ..schemas.command import Command
from ..schemas.errors import InvalidInputError, NotFoundError, explain
from ..schemas.event import Event
from ..schemas.memory import Decision
from ..schemas.policy import GatePolicy
from ..schemas.record import DeadLetter, Record
from ..schemas.reports import ErasureMarker, Rejudged, Replayed, Reread, Status, Table
from ..schemas.settings import Settings
from ..schemas.topics import Position
from .config import load_policy
from .engine import Engine
from .stand_ins import stand_ins
from .wiring import build_local_extractor


class Operator(Engine):
    """The whole of `Backend`."""

    def __init__(self, directory: Path, settings: Settings) -> None:
        configured = load_policy(settings.policy.file) if settings.policy.file else None
        self._replay_lock = threading.Lock()
        self._replaying: tuple[int, int] | None = None
        self._weights = build_local_extractor(settings).version
        super().__init__(directory, settings)
        try:
            if configured:
                self._adopt(configured)
        except BaseException:
            self.close()
            raise

    def _adopt(self, policy: GatePolicy) -> None:
        """Log the configured policy once, so that a restart does not undo a later `--apply`."""
        logged = logged_policies(self.journal)
        policy = distinctly_named(policy, logged)
        if policy not in logged:
            self.submit(Command(command="policy", policy=policy))

    def replay(
        self,
        verify: bool,
        policy: GatePolicy | None,
        apply: bool,
        reembed: str | None,
        reread: bool,
    ) -> Replayed:
        with self._replay_lock:
            if policy:
                return Replayed(rejudged=self._rejudge(policy, apply), digest=self.digest())
            if reembed:
                # A name that cannot be loaded must never reach the log.
                load_encoder(self.settings.embedder, reembed).embed(["probe"])
                self.submit(Command(command="reembed", encoder=reembed))
                self.wait(None)
                return Replayed(digest=self.digest())
            try:
                if reread:
                    return Replayed(reread=self._read_again(apply), digest=self.digest())
                if verify:
                    found = self.projector.verify(self._progressed)
                    return Replayed(mismatches=found, digest=self.digest())
                self.projector.rebuild(self._progressed)
            finally:
                self._replaying = None
            return Replayed(digest=self.digest())

    def _progressed(self, done: int, total: int) -> None:
        self._replaying = done, total

    def _rejudge(self, policy: GatePolicy, apply: bool) -> Rejudged:
        self.wait(None)
        report, commands = try_policy(self.journal, policy)
        if apply:
            for command in commands:
                self.submit(command)
            self.wait(None)
        return report.model_copy(update={"applied": apply})

    def _read_again(self, apply: bool) -> Reread:
        self.wait(None)
        outdated = self.projector.outdated(self._weights)

        def progress(done: int) -> None:
            self._progressed(done, max(done, outdated))

        if apply:
            return apply_reread(self.journal, self._answers, self._weights, progress)
        with closing(build_local_extractor(self.settings)) as extractor:
            return try_reread(self.journal, extractor, self._weights, progress)

    def _answers(self, commands: Sequence[Command]) -> list[Record | DeadLetter | None]:
        tickets = [self.submit(command) for command in commands]
        self.wait(None)
        return [self._answer(ticket) for ticket in tickets]

    def status(self) -> Status:
        health, outdated = self.pipeline.health(), self.projector.outdated(self._weights)
        return Status(
            counts=self.projector.counts(),
            lag=health.lag | self.projector.lag(),
            dead_letters=self.journal.count(topics.DEAD_LETTER),
            problems=[*health.problems, *self.registrar.problems, *stand_ins(self.journal)],
            policy_version=self.policy().version,
            encoder=self.projector.encoder,
            replaying=self._replaying,
            outdated_events=outdated,
            notices=[notice(outdated)] if outdated else [],
        )

    def policy(self) -> GatePolicy:
        return logged_policies(self.journal)[-1]

    def digest(self) -> str:
        return self.projector.digest()

    def sql(
        self, query: str, params: list[Any] | dict[str, Any] | None, tenant_id: str | None
    ) -> Table:
        return Table.of(self.projector.sql(query, params, tenant_id))

    def snapshot(self, path: str, tenant_id: str | None) -> None:
        self.projector.snapshot(Path(path), tenant_id)

    def outcomes(self, tenant_id: str | None, since: datetime) -> list[dict[str, Any]]:
        return Table.of(self.projector.outcomes(tenant_id, since)).rows

    def backup(self, path: str) -> int:
        journal, register = self.journal, self.registrar.for_backup()
        source = Source(log_id=journal.id, register_file=str(register) if register else None)
        if self.settings.kafka.bootstrap:
            self.wait(None)  # The local journal holds no undecided input.
            last = (journal.last(topics.DECISIONS, part) for part in range(journal.partitions))
            source = source.having(kafka=KafkaPlace.of(self.settings.kafka, filter(None, last)))
        else:
            source = source.having(log_file=str(journal.path.resolve()))
        return back_up(journal, Path(path), source)

    def erasures(self) -> list[ErasureMarker]:
        return list(audit.erasures(self.journal))

    def _letters(self) -> Iterator[tuple[Position, DeadLetter]]:
        for entry in self.journal.scan(topics.DEAD_LETTER):
            yield entry.position, DeadLetter.decode(entry.value or b"")

    def dead_letters(
        self, tenant_id: str | None, limit: int | None, after: str | None
    ) -> list[DeadLetter]:
        letters = (one for _, one in self._letters() if tenant_id in (None, one.tenant_id))
        if after is not None and not any(letter.id == after for letter in letters):
            raise NotFoundError(f"There is no dead letter {after!r}.")
        return list(itertools.islice(letters, limit))

    def retry(self, id: str, replacement: Event | None) -> list[Decision]:
        """The letter goes once its input is accepted for a decision; otherwise it stays.

        An event that names no tenant stays in the letter's.
        """
        at, letter = next((pair for pair in self._letters() if pair[1].id == id), (None, None))
        if at is None or letter is None:
            raise NotFoundError(f"There is no dead letter {id!r}.")
        again = replacement or _reread(letter)
        if isinstance(again, Command):
            decisions = self.decided(self.submit(again))
        else:
            named = again if again.id else again.model_copy(update={"id": f"retry-{id}"})
            if named.tenant_id == DEFAULT_TENANT and letter.tenant_id:
                named = named.model_copy(update={"tenant_id": letter.tenant_id})
            decisions = self.add([named], True, None)[0].decisions
        self.pipeline.dismiss(at)
        return decisions


def _reread(letter: DeadLetter) -> Event | Command:
    advice = "Retry it with a corrected event."
    if letter.truncated:
        raise InvalidInputError(f"Only the start of dead letter {letter.id} was kept. {advice}")
    try:
        kind = Command if letter.origin.topic in topics.COMMAND_INPUTS else Event
        return kind.model_validate_json(letter.payload)
    except ValidationError as error:
        cause = f"Dead letter {letter.id} is still invalid ({explain(error)})."
        raise InvalidInputError(f"{cause} {advice}") from None
