"""Decide: accept, reject or hold each claim by the policy in force, and apply commands."""

from ...schemas.record import Record
from .contract import Stage
from .gate.admit import admit
from .gate.commands import COMMANDS, erase_event
from .gate.draft import Draft
from .gate.judge import objections
from .gate.ledger import Ledger, file_claims


class Decide(Stage[Ledger]):
    def initial(self) -> Ledger:
        return Ledger()

    def fold(self, state: Ledger, output: Record) -> None:
        state.fold(output)

    def step(self, state: Ledger, record: Record) -> Record:
        if record.erasure and record.erasure.event:
            return erase_event(Draft(state, record), record.erasure.event)
        if record.command and (apply := COMMANDS.get(record.command.command)):
            return apply(Draft(state, record), record.command)
        if not (claims := file_claims(record, len(state.claims))):
            return record
        draft = Draft(state, record)
        reasons = objections([filed.claim for filed in claims], draft.policy)
        # A run is counted after the skill that the same event states.
        judged = sorted(zip(claims, reasons, strict=True), key=lambda pair: pair[0].slot.observed)
        for filed, objection in judged:
            if objection != "promoted":
                draft.rule(filed, *admit(draft, filed, objection))
        return draft.finish()
