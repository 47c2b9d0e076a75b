"""The records that callers get back."""

from datetime import datetime
from typing import Any, Literal

from .base import Model
from .reasons import Outcome

KINDS = ("episode", "fact", "preference", "policy", "skill")
STATUSES = ("active", "superseded", "pending", "rejected", "retracted", "expired")


class Memory(Model):
    id: str
    tenant_id: str
    user_id: str
    kind: str
    tier: str
    status: str
    reason: str
    text: str
    event_ids: list[str]
    confidence: float
    location: str | None = None
    scope: dict[str, str] = {}
    metadata: dict[str, Any] = {}
    recorded_at: datetime
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    subject: str | None = None
    attribute: str | None = None
    value: str | None = None
    negated: bool = False
    intent: str | None = None
    condition: str | None = None
    action: dict[str, Any] | None = None
    tool: str | None = None
    steps: list[str] = []
    strength: float | None = None
    conflicts_with: list[str] = []
    """While it is pending, the active memories that approving it would replace."""


class Decision(Model):
    id: str
    event_id: str
    outcome: Outcome
    reason: str
    detail: str
    memory: Memory
    policy_version: str
    extractor_version: str
    reviewer: str | None = None
    categories: list[str] = []
    """The categories of the policy that its words fall in."""
    targets: list[str] = []
    """The memories that its words forgot or ended. A receipt has a decision for each."""


class Receipt(Model):
    event_id: str
    status: Literal["queued", "decided"]
    decisions: list[Decision] = []


class Message(Model):
    """One of a session's recent messages, less any words that may not be shown."""

    event_id: str
    role: str
    speaker: str | None = None
    text: str
    time: datetime


class Card(Model):
    """Context for a prompt. `items` are the memories shown, best first, worded as in `text`."""

    text: str
    tokens: int
    topics: list[str] = []
    summary: str = ""
    items: list[Memory] = []
    recent: list[Message] = []

    def __str__(self) -> str:
        return self.text
