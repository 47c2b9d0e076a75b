"""The decide stage alone, fed claims whose findings a test states outright."""

from datetime import UTC, datetime, timedelta

from memweir.schemas.command import Command
from memweir.schemas.event import Event
from memweir.schemas.findings import Candidate, Claim, Classification, Extraction, Match, Proof
from memweir.schemas.ids import event_tag
from memweir.schemas.record import Erasure, Record
from memweir.schemas.topics import Position
from memweir.streams.stages.decide.stage import Decide

OWNER = "0" * 32
START = datetime(2025, 1, 1, tzinfo=UTC)
NOW = datetime(2027, 1, 1, tzinfo=UTC)
FOUND = {"tier", "act", "confidence", "authority", "leans_on"}


def day(number):
    return START + timedelta(days=number)


def claim(value, kind="fact", slot="home", ends=(), support=1.0, fault=None, **fields):
    verified = fields.pop("verified", None)
    found = {"act": "fact", "confidence": 0.9} | {k: fields.pop(k) for k in FOUND & set(fields)}
    span = None if fields.get("observed") else (0, 1)
    return Claim(
        Candidate(**{"kind": kind, "text": value, "value": value, "span": span} | fields),
        Classification(kind=kind, **found),
        Match(slot=slot, value=value, ends=list(ends)),
        Proof(support=support, verified=verified, fault=fault),
    )


class Gate:
    def __init__(self):
        self.stage, self.history, self.count = Decide(), [], 0
        self.ledger = self.stage.initial()

    def _answer(self, **fields):
        self.count += 1
        at = Position("verified", 0, self.count)
        record = Record(version=1, origin=at, source=at, owner=OWNER, received_at=NOW, **fields)
        output = Record.decode(self.stage.step(self.ledger, record).encode())
        self.history.append(output)
        return output

    def _keep(self, **fields):
        output = self._answer(**fields)
        self.stage.fold(self.ledger, output)
        return output

    def say(self, *claims, on=0, id=None, readings=None, **fields):
        id = id or f"e{self.count}"
        event = Event(user_id="u", id=id, text="words", time=day(on), **fields)
        return self._read(event, claims, id, readings)

    def reread(self, event_id, *claims):
        event = next(record.event for record in self.history if record.event_id == event_id)
        command = Command(command="reread", user_id="u", event_id=event_id, weights="test")
        return self._read(event, claims, f"r{self.count}", None, command=command)

    def _read(self, event, claims, prefix, readings, **fields):
        candidates = [
            one.candidate.model_copy(update={"id": f"{prefix}.{number}"})
            for number, one in enumerate(claims)
        ]
        return self._keep(
            **fields,
            event=event,
            extraction=Extraction(
                extractor="test", encoder="none", candidates=candidates, readings=readings or {}
            ),
            classifications=[one.classification for one in claims],
            matches=[one.match for one in claims],
            proofs=[one.proof for one in claims],
        )

    def command(self, verb, **fields):
        return self._keep(command=Command(command=verb, user_id="u", **fields))

    def erase(self, event_id):
        """As a runner does it: answer, delete the event's records, and fold again."""
        self._answer(erasure=Erasure(event=event_tag(OWNER, event_id)))
        self.history = [record for record in self.history if record.event_id != event_id]
        self.ledger = self.stage.initial()
        for record in self.history:
            self.stage.fold(self.ledger, record)

    def states(self, status="active"):
        claims = self.ledger.claims
        held = [s for s in self.ledger.states.values() if s.claim_id in claims]
        return sorted((s for s in held if s.status == status), key=lambda s: s.valid_from)

    def values(self, status="active"):
        claims = (self.ledger.claims[state.claim_id] for state in self.states(status))
        return ["not " * c.claim.candidate.negated + c.claim.candidate.value for c in claims]


def reasons(record):
    return [ruling.reason for ruling in record.rulings]


def memory_id(record):
    return record.rulings[0].memory_id
