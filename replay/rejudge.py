"""Try a gate policy on history, with the stages themselves and nothing written."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ..schemas import topics
from ..schemas.base import FORMAT_VERSION, overlap
from ..schemas.command import Command
from ..schemas.findings import Candidate
from ..schemas.ids import EVERYONE, derive
from ..schemas.policy import GatePolicy
from ..schemas.reasons import REASONS
from ..schemas.record import Record
from ..schemas.reports import Difference, Example, Rejudged
from ..streams.log.sqlite import SqliteLog
from ..streams.stages.decide.draft import ADMITTED
from ..streams.stages.decide.judge import objection
from ..streams.stages.decide.ledger import Filed, Ledger
from ..streams.stages.decide.stage import Decide
from ..streams.stages.in_force import Gate
from .audit import records
from .refile import refiled

EXAMPLES = 3

Move = tuple[str, str, str, str, str]


def differences(moves: Counter[Move], examples: Mapping[Move, list[Example]]) -> list[Difference]:
    """The commonest first."""
    return [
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


class Trial(NamedTuple):
    report: Rejudged
    commands: list[Command]
    """What to append so that the differences take effect."""


def logged_gates(journal: SqliteLog) -> list[Gate]:
    """Every policy that has been in force for anyone, oldest first."""
    commands = (record.command for record in records(journal, EVERYONE))
    logged = [Gate(one.policy, one.probes or {}) for one in commands if one and one.policy]
    return [Gate(GatePolicy(), {}), *logged]


def logged_policies(journal: SqliteLog) -> list[GatePolicy]:
    return [gate.policy for gate in logged_gates(journal)]


def policy_in_force(journal: SqliteLog, tenant_id: str | None = None) -> GatePolicy:
    """A tenant's own, or else the general one."""
    latest = {policy.tenant: policy for policy in logged_policies(journal)}
    return latest.get(tenant_id, latest[None])


def distinctly_named(policy: GatePolicy, logged: list[GatePolicy]) -> GatePolicy:
    """Decisions cite a policy by version, so other thresholds never get a version in use."""
    rivals = (other for other in logged if other.tenant in (None, policy.tenant))
    if all(other == policy for other in rivals if other.version == policy.version):
        return policy
    suffix = derive(policy.model_dump_json(), size=3)
    return policy.model_copy(update={"version": f"{policy.version[:500]}+{suffix}"})


def policy_command(gate: Gate) -> Command:
    return Command(command="policy", policy=gate.policy, probes=gate.probes or None)


def try_policy(journal: SqliteLog, gate: Gate) -> Trial:
    """The commands leave out that of the policy itself, which goes before them."""
    tenant, tally = gate.policy.tenant, _Tally()
    own = {policy.tenant for policy in logged_policies(journal)}
    for owner in journal.owners(topics.DECISIONS):
        first = next((one.event for one in records(journal, owner) if one.event), None)
        # The general policy leaves alone the tenants that have their own.
        if first and (first.tenant_id == tenant if tenant else first.tenant_id not in own):
            history = list(records(journal, owner))
            tally.add([*history, _answer(history[0], policy_command(gate))], gate)
    return Trial(tally.report(gate.policy), tally.commands)


class _Tally:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self._claims = 0
        self._moves: Counter[Move] = Counter()
        self._examples: dict[Move, list[Example]] = defaultdict(list)
        self._verdicts = Counter(agreed=0, reversed=0, held=0)

    def add(self, history: list[Record], gate: Gate) -> None:
        """Take one user's records. Attributes and categories go first, then the thresholds."""
        ledger = Ledger()
        for record in history:
            ledger.fold(record)
        self._claims += sum(map(len, ledger.events.values()))
        reshaped = list(refiled(history, gate))
        read = {record.event_id: [*record.candidates().values()] for _, record in reshaped}
        self._verdicts.update(_against_verdicts(ledger, read))
        for command, record in reshaped:
            self._take(ledger, command, Decide().step(ledger, record))
        for filed in list(ledger.events.values()):
            output = Decide().step(ledger, _request(filed[0])) if filed else None
            if output and output.command and output.rulings:
                self._take(ledger, output.command, output)

    def _take(self, ledger: Ledger, command: Command, output: Record) -> None:
        self.commands.append(command)
        before = [ledger.rulings.get(ruling.claim_id) for ruling in output.rulings]
        known = [ruling.claim_id in ledger.claims for ruling in output.rulings]
        ruled = {ruling.memory_id for ruling in output.rulings}
        others = [one for one in output.states if one.id not in ruled and output.rereading]
        statuses = {one.id: ledger.states.get(one.id) for one in others}
        ledger.fold(output)
        for ruling, old, is_known in zip(output.rulings, before, known, strict=True):
            unruled = ("rejected", "promoted") if is_known else ("absent", "")
            was = (old.outcome, old.reason) if old else unruled
            self._count(ledger.claims[ruling.claim_id], *was, ruling.outcome, ruling.reason)
        # Two attributes that become one end each other's values, which takes no ruling.
        for state in others:
            earlier = statuses[state.id]
            if earlier and {earlier.status, state.status} == set(ADMITTED):
                move = earlier.status, earlier.reason, state.status, "refiled"
                self._count(ledger.claims[state.claim_id], *move)

    def _count(self, filed: Filed, was: str, why: str, becomes: str, reason: str) -> None:
        move = filed.claim.classification.kind, was, why, becomes, reason
        self._moves[move] += 1
        if len(self._examples[move]) < EXAMPLES:
            self._examples[move].append(_example(filed))

    def report(self, policy: GatePolicy) -> Rejudged:
        return Rejudged(
            policy_version=policy.version,
            tenant_id=policy.tenant,
            applied=False,
            claims=self._claims,
            changed=self._moves.total(),
            differences=differences(self._moves, self._examples),
            verdicts=self._verdicts,
        )


def _answer(like: Record, command: Command) -> Record:
    return Record(
        version=FORMAT_VERSION,
        origin=like.origin,
        source=like.source,
        owner=like.owner,
        received_at=like.received_at,
        command=command,
    )


def _request(filed: Filed) -> Record:
    event = filed.event
    command = Command(
        command="rejudge", tenant_id=event.tenant_id, user_id=event.user_id, event_id=event.id
    )
    return _answer(filed.case, command)


def _example(filed: Filed) -> Example:
    return Example(
        tenant_id=filed.event.tenant_id,
        user_id=filed.event.user_id,
        event_id=filed.case.event_id,
        text=filed.claim.candidate.text,
    )


def _against_verdicts(ledger: Ledger, reshaped: dict[str, list[Candidate]]) -> list[str]:
    """What the policy alone would have made of each claim that a person ruled on.

    `reshaped` has the new candidates of the events that the policy files again.
    """
    results: list[str] = []
    for ruling in ledger.rulings.values():
        if ruling.reason not in ("approved", "rejected_by_reviewer"):
            continue
        filed = ledger.claims[ruling.claim_id]
        claim, candidate = filed.claim, filed.claim.candidate
        if read := reshaped.get(filed.case.event_id):
            flags = [
                flag for one in read if overlap(one.span, candidate.span) for flag in one.flags
            ]
            claim = claim._replace(candidate=candidate.having(flags=flags))
        reason = objection(claim, ledger.policy)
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
