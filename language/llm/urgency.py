"""How a runner tells the LLM extractor that the events in hand cannot wait."""

from collections.abc import Callable
from contextvars import ContextVar

erasure_waits = ContextVar[Callable[[], bool]]("erasure_waits", default=lambda: False)
"""Says whether an erasure is queued behind the batch that this thread is reading."""
