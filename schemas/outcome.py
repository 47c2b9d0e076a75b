"""The public message on `accepted`, `rejected` and `pending`."""

from .base import Model, Span
from .memory import Decision
from .record import Versioned


class Excerpt(Model):
    """A decision's evidence, with the words around it."""

    event_id: str
    role: str
    speaker: str | None = None
    session_id: str | None = None
    text: str
    span: Span | None = None
    """The evidence within `text`. None for an observed action or an ungrounded proposal."""


class OutcomeMessage(Versioned, Decision):
    """A decision, with all that a reviewer needs to answer it. `id` is stable across copies."""

    memory_id: str
    tenant_id: str
    user_id: str
    evidence: Excerpt
    conflicts_with: list[str]
    note: str | None = None

    def encode(self) -> bytes:
        """Every field is written, because any client may read it."""
        return self.__pydantic_serializer__.to_json(self)
