"""Handlers of the operator's and the analyst's calls."""

from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from ...language.model.encoder import load_encoder
from ...replay.backup import Source, back_up
from ...replay.register import KafkaPlace
from ...replay.rejudge import (
    distinctly_named,
    logged_gates,
    policy_command,
    policy_in_force,
    try_policy,
)
from ...replay.reread import apply_reread, notice, try_reread
from ...schemas import topics
from ...schemas.command import Command
from ...schemas.policy import GatePolicy
from ...schemas.record import DeadLetter, Record
from ...schemas.reports import Rejudged, Replayed, Reread, Status, Table
from .. import calls
from .engine import Engine
from .llm_fallbacks import fallback_notes
from .policies import prepared
from .wiring import build_local_extractor

_EVER = datetime(1970, 1, 1, tzinfo=UTC)


def replay(engine: Engine, call: calls.Replay) -> Replayed:
    projector = engine.projector

    def progress(done: int, total: int) -> None:
        engine.replay_progress = done, total

    with engine.replay_lock:
        try:
            if call.policy:
                rejudged = _rejudge(engine, call.policy, call.apply)
                return Replayed(rejudged=rejudged, digest=projector.digest())
            if call.reread:
                return Replayed(reread=_reread(engine, call.apply), digest=projector.digest())
            if call.verify:
                return Replayed(mismatches=projector.verify(progress), digest=projector.digest())
            if call.reembed:
                _reembed(engine, call.reembed)
            else:
                projector.rebuild(progress)
        finally:
            engine.replay_progress = None
        return Replayed(digest=projector.digest())


def _reembed(engine: Engine, model: str | bool) -> None:
    embedder = engine.settings.embedder
    name = model if isinstance(model, str) else embedder.model
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    load_encoder(embedder, name).embed(["probe"])  # A name that cannot be loaded is never logged.
    engine.submit(Command(command="reembed", encoder=name))
    engine.pipeline.wait(None)


def _rejudge(engine: Engine, policy: GatePolicy, apply: bool) -> Rejudged:
    engine.pipeline.wait(None)
    journal, logged = engine.journal, logged_gates(engine.journal)
    gate = prepared(distinctly_named(policy, [one.policy for one in logged]), engine.settings)
    if apply and gate != {one.policy.tenant: one for one in logged}.get(policy.tenant):
        # It goes first, so that an event which arrives meanwhile is under it or in the trial.
        engine.submit(policy_command(gate))
        engine.pipeline.wait(None)
    report, commands = try_policy(journal, gate)
    if apply:
        for command in commands:
            engine.submit(command)
        engine.pipeline.wait(None)
    return report.model_copy(update={"applied": apply})


def _reread(engine: Engine, apply: bool) -> Reread:
    engine.pipeline.wait(None)
    outdated = engine.projector.outdated(engine.weights)

    def progress(done: int) -> None:
        engine.replay_progress = done, max(done, outdated)

    def answers(commands: Sequence[Command]) -> list[Record | DeadLetter | None]:
        tickets = [engine.submit(command) for command in commands]
        engine.pipeline.wait(None)
        return [engine.answer(ticket) for ticket in tickets]

    if apply:
        return apply_reread(engine.journal, answers, engine.weights, progress)
    with closing(build_local_extractor(engine.settings)) as extractor:
        return try_reread(engine.journal, extractor, engine.weights, progress)


def status(engine: Engine, call: calls.Status) -> Status:
    projector, journal = engine.projector, engine.journal
    health, outdated = engine.pipeline.health(), projector.outdated(engine.weights)
    return Status(
        counts=projector.counts(),
        lag=health.lag | projector.lag(),
        dead_letters=journal.count(topics.DEAD_LETTER),
        problems=[*health.problems, *engine.registrar.problems, *fallback_notes(journal)],
        policy_version=policy_in_force(journal).version,
        encoder=projector.encoder,
        replaying=engine.replay_progress,
        outdated_events=outdated,
        notices=[notice(outdated)] if outdated else [],
    )


def policy(engine: Engine, call: calls.Policy) -> GatePolicy:
    return policy_in_force(engine.journal, call.tenant_id)


def digest(engine: Engine, call: calls.Digest) -> calls.StoresDigest:
    return calls.StoresDigest(digest=engine.projector.digest())


def sql(engine: Engine, call: calls.Sql) -> Table:
    return Table.of(engine.projector.sql(call.query, call.params, call.tenant_id))


def snapshot(engine: Engine, call: calls.Snapshot) -> None:
    engine.projector.snapshot(Path(call.path), call.tenant_id)


def outcomes(engine: Engine, call: calls.Outcomes) -> list[calls.OutcomeCount]:
    since = call.since or _EVER
    since = max(_EVER, since if since.tzinfo else since.replace(tzinfo=engine.settings.zone))
    return [calls.OutcomeCount(**row) for row in engine.projector.outcomes(call.tenant_id, since)]


def backup(engine: Engine, call: calls.Backup) -> int:
    journal, register = engine.journal, engine.registrar.for_backup()
    source = Source(log_id=journal.id, register_file=str(register) if register else None)
    if engine.settings.kafka.bootstrap:
        engine.pipeline.wait(None)  # The local journal holds no undecided input.
        last = (journal.last(topics.DECISIONS, part) for part in range(journal.partitions))
        source = source.having(kafka=KafkaPlace.of(engine.settings.kafka, filter(None, last)))
    else:
        source = source.having(log_file=str(journal.path.resolve()))
    return back_up(journal, Path(call.path), source)
