"""Read stored events again with today's weights: on trial, or by commands on the log.

A trial runs the stages themselves over a copy of each user's state, so it shows what the same
commands would do.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from ..language.extract.contract import Extractor
from ..schemas import topics
from ..schemas.assemble import memory_of
from ..schemas.base import FORMAT_VERSION
from ..schemas.command import Command
from ..schemas.errors import UnavailableError
from ..schemas.ids import EVERYONE, partition_of
from ..schemas.record import DeadLetter, Record
from ..schemas.reports import Example, Reread
from ..schemas.state import MemoryState
from ..schemas.topics import Position
from ..streams.log.history import history_of
from ..streams.log.sqlite import SqliteLog
from ..streams.stages.decide.ledger import Ledger
from ..streams.topology import CHAIN
from .rejudge import EXAMPLES, differences

BATCH = 256
"""The most commands under way at once, and so the most that a live event waits behind."""

_TRIAL = "trial"
_IN_USE = ("active", "superseded", "pending")

Submit = Callable[[Sequence[Command]], list[Record | DeadLetter | None]]
"""Logs commands and waits for their answers. None stands for one that was erased meanwhile."""
Progress = Callable[[int], None]
"""Told how many events have been read."""
Move = tuple[str, str, str, str, str]


def notice(outdated: int) -> str:
    """What `status` says when stored events were read by other weights."""
    events = "1 stored event was" if outdated == 1 else f"{outdated} stored events were"
    return (
        f"{events} read by older weights than today's. `memweir replay --reread` shows what "
        "today's would change, and `memweir replay --reread --apply` changes it."
    )


def try_reread(
    journal: SqliteLog, extractor: Extractor[Any], weights: str, progress: Progress
) -> Reread:
    """What `apply_reread` would change. Nothing is written."""
    changes = _Changes()
    for owner in _owners(journal):
        history = _history(journal, owner)
        if commands := _due(history, weights):
            answers: list[Record] = []
            for batch in _simulated(history, commands, extractor):
                answers += batch
                progress(changes.events + len(answers))
            changes.add([*history, *answers], {answer.origin for answer in answers})
    return changes.report(weights, applied=False)


def apply_reread(journal: SqliteLog, submit: Submit, weights: str, progress: Progress) -> Reread:
    """Each command stands by itself, so an interrupted run goes on from what is still due."""
    origins: dict[str, set[Position]] = defaultdict(set)
    due = (one for owner in _owners(journal) for one in _due(_history(journal, owner), weights))
    done = 0
    for batch in _batches(due):
        for answer in filter(None, submit(batch)):
            refusal = answer if isinstance(answer, DeadLetter) else answer.refusal
            if refusal and (isinstance(answer, DeadLetter) or refusal.reason == "other_weights"):
                raise UnavailableError(
                    f"The reread was refused: {refusal.detail}. Run this release on every worker, "
                    "then apply it again."
                )
            if isinstance(answer, Record):
                origins[answer.owner].add(answer.origin)
        progress(done := done + len(batch))
    changes = _Changes()
    for owner, own in origins.items():
        changes.add(_history(journal, owner), own)
    return changes.report(weights, applied=True)


def _owners(journal: SqliteLog) -> Iterator[str]:
    return (owner for owner in journal.owners(topics.DECISIONS) if owner != EVERYONE)


def _history(journal: SqliteLog, owner: str) -> list[Record]:
    partition = partition_of(owner, journal.partitions)
    return list(history_of(journal, topics.DECISIONS, owner, partition))


def _batches(commands: Iterator[Command]) -> Iterator[list[Command]]:
    """The first goes alone, so that workers of another release leave one dead letter."""
    batch, size = list[Command](), 1
    for command in commands:
        batch.append(command)
        if len(batch) == size:
            yield batch
            batch, size = [], BATCH
    if batch:
        yield batch


def _due(history: Sequence[Record], weights: str) -> list[Command]:
    """A user's events from the first one that is out of date, in their order of arrival.

    An event is read and matched in the light of those before it. So it is out of date if other
    weights read it, or if an earlier one has been read again since.
    """
    latest = {record.event_id: at for at, record in enumerate(history) if record.is_reading}
    commands: list[Command] = []
    reached = -1
    for event_id, at in latest.items():
        event, extraction = history[at].event, history[at].extraction
        assert event and extraction
        if commands or at < reached or extraction.weights != weights:
            who = {"tenant_id": event.tenant_id, "user_id": event.user_id}
            fields = {"command": "reread", "event_id": event_id, "weights": weights}
            commands.append(Command.model_validate(who | fields))
        reached = at
    return commands


def _simulated(
    history: Sequence[Record], commands: Sequence[Command], extractor: Extractor[Any]
) -> Iterator[list[Record]]:
    """The decisions records that the commands would get, a batch at a time."""
    stages = [(stage := link.build(extractor), stage.initial()) for link in CHAIN]
    for stage, state in stages:
        for record in history:
            stage.fold(state, record)
    owner = next(record.owner for record in history if record.owner != EVERYONE)
    for start in range(0, len(commands), BATCH):
        batch = [
            _request(owner, command, Position(_TRIAL, 0, number))
            for number, command in enumerate(commands[start : start + BATCH], start)
        ]
        for stage, state in stages:
            stage.prepare([(state, record) for record in batch])
            for at, record in enumerate(batch):
                batch[at] = stage.step(state, record)
                stage.fold(state, batch[at])
        yield batch


def _request(owner: str, command: Command, origin: Position) -> Record:
    return Record(
        version=FORMAT_VERSION,
        origin=origin,
        source=origin,
        owner=owner,
        received_at=datetime.now(UTC),
        command=command,
    )


class _Changes:
    """The memories whose status a reread changes, from before its first record to its last."""

    def __init__(self) -> None:
        self.events = self._failed = 0
        self._moves: Counter[Move] = Counter()
        self._examples: dict[Move, list[Example]] = defaultdict(list)

    def add(self, history: Sequence[Record], origins: Collection[Position]) -> None:
        """Take one user's records, of which those from `origins` are the reread's."""
        ledger = Ledger()
        before: dict[str, MemoryState | None] = {}
        after: dict[str, MemoryState] = {}
        for record in history:
            if record.origin in origins:
                self.events += record.is_reading
                self._failed += not record.is_reading
                for state in record.states:
                    before.setdefault(state.id, ledger.states.get(state.id))
                    after[state.id] = state
            ledger.fold(record)
        for state in after.values():
            old = before[state.id]
            was, why = (old.status, old.reason) if old else ("absent", "")
            in_use = was in _IN_USE or state.status in _IN_USE
            if in_use and was != state.status and state.claim_id in ledger.claims:
                move = state.kind, was, why, state.status, state.reason
                self._moves[move] += 1
                if len(self._examples[move]) < EXAMPLES:
                    self._examples[move].append(_example(ledger, state))

    def report(self, weights: str, *, applied: bool) -> Reread:
        return Reread(
            weights=weights,
            applied=applied,
            events=self.events,
            failed=self._failed,
            changed=self._moves.total(),
            differences=differences(self._moves, self._examples),
        )


def _example(ledger: Ledger, state: MemoryState) -> Example:
    filed = ledger.claims[state.claim_id]
    memory = memory_of(state, filed.claim.candidate, filed.event)
    return Example(
        tenant_id=memory.tenant_id,
        user_id=memory.user_id,
        event_id=filed.case.event_id,
        text=memory.text,
        memory=memory,
    )
