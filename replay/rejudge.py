"""Try a gate policy on history, with the decide stage itself and nothing written."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ..schemas import topics
from ..schemas.base import FORMAT_VERSION
from ..schemas.command import Command
from ..schemas.ids import EVERYONE, derive
from ..schemas.policy import GatePolicy
from ..schemas.reasons import REASONS
from ..schemas.record import Record
from ..schemas.reports import Difference, Example, Rejudged
from ..streams.log.sqlite import SqliteLog
from ..streams.stages.decide import Decide
from ..streams.stages.gate.judge import objection
from ..streams.stages.gate.ledger import Filed, Ledger
from .audit import records

EXAMPLES = 3

Move = tuple[str, str, str, str, str]


class Trial(NamedTuple):
    report: Rejudged
    commands: list[Command]
    """What to append so that the differences take effect."""


def logged_policies(journal: SqliteLog) -> list[GatePolicy]:
    """Every policy that has been in force, the present one last."""
    commands = (record.command for record in records(journal, EVERYONE))
    return [GatePolicy(), *(command.policy for command in commands if command and command.policy)]


def distinctly_named(policy: GatePolicy, logged: list[GatePolicy]) -> GatePolicy:
    """Decisions cite a policy by version, so other thresholds never get a version in use."""
    if all(other == policy for other in logged if other.version == policy.version):
        return policy
    suffix = derive(policy.model_dump_json(), size=3)
    return policy.model_copy(update={"version": f"{policy.version[:500]}+{suffix}"})


def try_policy(journal: SqliteLog, policy: GatePolicy) -> Trial:
    logged = logged_policies(journal)
    policy = distinctly_named(policy, logged)
    commands = [] if policy == logged[-1] else [Command(command="policy", policy=policy)]
    moves: Counter[Move] = Counter()
    examples: dict[Move, list[Example]] = defaultdict(list)
    verdicts = Counter(agreed=0, reversed=0, held=0)
    claims = 0
    for owner in journal.owners(topics.DECISIONS):
        ledger = Ledger()
        for record in records(journal, owner):
            ledger.fold(record)
        ledger.policy = policy
        claims += sum(map(len, ledger.events.values()))
        verdicts.update(_against_verdicts(ledger))
        for filed in ledger.events.values():
            output = Decide().step(ledger, _request(filed[0])) if filed else None
            if not (output and output.command and output.rulings):
                continue
            commands.append(output.command)
            for ruling in output.rulings:
                old = ledger.rulings.get(ruling.claim_id)
                was, why = (old.outcome, old.reason) if old else ("rejected", "promoted")
                claim = ledger.claims[ruling.claim_id]
                move = claim.claim.classification.kind, was, why, ruling.outcome, ruling.reason
                moves[move] += 1
                if len(examples[move]) < EXAMPLES:
                    examples[move].append(_example(claim))
            ledger.fold(output)
    differences = [
        Difference(
            kind=move[0],
            was=move[1],
            was_reason=move[2],
            becomes=move[3],
            reason=move[4],
            count=count,
            examples=examples[move],
        )
        for move, count in moves.most_common()
    ]
    report = Rejudged(
        policy_version=policy.version,
        applied=False,
        claims=claims,
        changed=moves.total(),
        differences=differences,
        verdicts=verdicts,
    )
    return Trial(report, commands)


def _request(filed: Filed) -> Record:
    case, event = filed.case, filed.event
    return Record(
        version=FORMAT_VERSION,
        origin=case.origin,
        source=case.source,
        owner=case.owner,
        received_at=case.received_at,
        command=Command(
            command="rejudge", tenant_id=event.tenant_id, user_id=event.user_id, event_id=event.id
        ),
    )


def _example(filed: Filed) -> Example:
    return Example(
        tenant_id=filed.event.tenant_id,
        user_id=filed.event.user_id,
        event_id=filed.case.event_id,
        text=filed.claim.candidate.text,
    )


def _against_verdicts(ledger: Ledger) -> list[str]:
    """What the policy alone would have made of each claim that a person ruled on."""
    results: list[str] = []
    for ruling in ledger.rulings.values():
        if ruling.reason not in ("approved", "rejected_by_reviewer"):
            continue
        filed = ledger.claims[ruling.claim_id]
        reason = objection(filed.claim, ledger.policy)
        outcome = REASONS[reason].outcome if reason else "accepted"
        if outcome == "accepted" and _outranked(ledger, filed, ruling.memory_id):
            outcome = "pending"
        agreement = "agreed" if outcome == ruling.outcome else "reversed"
        results.append("held" if outcome == "pending" else agreement)
    return results


def _outranked(ledger: Ledger, filed: Filed, memory_id: str) -> bool:
    rivals = (ledger.states.get(other) for other in ledger.states[memory_id].conflicts_with)
    claims = (ledger.claims.get(state.claim_id) for state in rivals if state)
    trust = ledger.policy.trust
    own = getattr(trust, filed.event.role)
    return any(getattr(trust, rival.event.role) > own for rival in claims if rival)
