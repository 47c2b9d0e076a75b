"""Topic names, without their prefix, and positions and keys on them."""

import random
from typing import NamedTuple

INBOX = "inbox"
COMMANDS = "commands"
OPERATIONS = "operations"
EVENTS = "events"
CANDIDATES = "candidates"
CLASSIFIED = "classified"
MATCHED = "matched"
VERIFIED = "verified"
DECISIONS = "decisions"
ACCEPTED = "accepted"
REJECTED = "rejected"
PENDING = "pending"
DEAD_LETTER = "dead-letter"

CHAIN = (EVENTS, CANDIDATES, CLASSIFIED, MATCHED, VERIFIED, DECISIONS)
IN_PASSING = (CLASSIFIED, VERIFIED)
"""Their stages keep no state, so the embedded runner hands these on without storing them."""
OUTCOMES = (ACCEPTED, REJECTED, PENDING)
PERMANENT = (*CHAIN, *OUTCOMES)
COMMAND_INPUTS = (COMMANDS, OPERATIONS)
"""Reviewers answer on the first, which takes verdicts only. Clients write to the second."""
INPUTS = (INBOX, *COMMAND_INPUTS)
EXPIRING = (*INPUTS, DEAD_LETTER)

_nonces = random.SystemRandom()


class Position(NamedTuple):
    topic: str
    partition: int
    offset: int

    def __str__(self) -> str:
        return f"{self.topic}.{self.partition}.{self.offset}"


class Key(NamedTuple):
    """The key of a written message.

    It says whose words the message holds and of which event, so that erasure needs no values, and
    which submission it answers. The nonce makes it unique per write: compaction must never choose
    between two answers to one input.
    """

    owner: str
    origin: str
    event: str
    nonce: str

    @classmethod
    def fresh(cls, owner: str, origin: Position, event: str | None) -> "Key":
        return cls(owner, str(origin), event or "", f"{_nonces.getrandbits(48):012x}")

    @classmethod
    def parse(cls, key: str) -> "Key":
        return cls(*key.split("/"))

    def __str__(self) -> str:
        return "/".join(self)
