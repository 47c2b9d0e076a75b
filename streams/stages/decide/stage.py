"""Decide: accept, reject or hold each claim by the policy in force, and apply commands."""

from ....schemas.record import Record, Withdrawal
from ..contract import Stage
from .admit import admit
from .commands import COMMANDS, erase_events
from .dependants import is_retracted, with_withdrawals, withdraw_again
from .draft import Draft
from .ledger import Ledger
from .twins import judge_together
from .withdrawals import withdraw_copies_of_corrected


class Decide(Stage[Ledger]):
    def initial(self) -> Ledger:
        return Ledger()

    def fold(self, state: Ledger, output: Record) -> None:
        state.fold(output)

    def step(self, state: Ledger, record: Record) -> Record:
        if record.erasure and record.erasure.event:
            erasure = with_withdrawals(state, record.owner, record.erasure)
            return erase_events(Draft(state, record.having(erasure=erasure)), set(erasure.tags))
        if record.command and (apply := COMMANDS.get(record.command.command)):
            return apply(Draft(state, record), record.command)
        claims, withdrawn = state.file(record), list[Withdrawal]()
        if dependant := state.dependant(record):
            withdrawn = dependant.withdrawn
            if is_retracted(dependant, claims):
                record = record.having(retracted_event=record.event_id)
                withdrawn = [Withdrawal(span=filed.claim.candidate.span) for filed in claims]
        if not claims:
            return record
        draft = Draft(state, record)
        reasons = judge_together(draft, claims)
        # A run is counted after the skill that the same event states, and an act comes last.
        judged = sorted(
            zip(claims, reasons, strict=True),
            key=lambda pair: (bool(pair[0].claim.candidate.acts), pair[0].slot.observed),
        )
        for filed, objection in judged:
            if not withdraw_again(draft, filed, withdrawn) and objection != "promoted":
                draft.rule(filed, *admit(draft, filed, objection))
        withdraw_copies_of_corrected(draft)
        return draft.finish()
