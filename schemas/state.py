"""What decide records. None of it holds an event's words: claims are named by id."""

from datetime import datetime

from .base import Logged
from .reasons import Outcome

MAX_EVENT_IDS = 64


class Ruling(Logged):
    """The outcome for one claim."""

    id: str
    claim_id: str
    memory_id: str
    outcome: Outcome
    reason: str
    policy_version: str
    reviewer: str | None = None


class Support(Logged):
    """The part one claim plays in a memory. A later one for the same claim replaces it."""

    claim_id: str
    memory_id: str
    live: bool = True
    """False once its event is retracted, or a re-judging has moved it."""
    shown: bool = True
    """Whether its span may appear among recent messages."""


class MemoryState(Logged):
    """The whole state of a memory. Its words are those of the claim `claim_id`."""

    id: str
    claim_id: str
    kind: str
    tier: str = "long_term"
    status: str
    reason: str
    event_ids: list[str] = []
    """The first and latest events behind it, MAX_EVENT_IDS at most. Supports name them all."""
    observations: int = 1
    confidence: float = 1.0
    recorded_at: datetime
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    by_arrival: bool = False
    """Its validity rests on an event that gave no time, so digests leave it out."""
    condition: str | None = None
    """A learned policy's condition, which replaces the claim's."""
    strength: float | None = None
    superseded_by: str | None = None
    conflicts_with: list[str] = []
    targets: list[str] = []
    """For an act, the memories that it forgot or ended."""
    ended_by: list[str] = []
    """The claims of the acts that forgot or ended it."""
    was: tuple[str, str] | None = None
    """Its status and reason before those."""
    reviewer: str | None = None
