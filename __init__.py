"""Governed long-term memory for AI agents.

The public Python interface is what this module exports, and the framework adapters in
`memweir.app.adapters`. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .app.client.async_client import AsyncMemweir
    from .app.client.client import Memweir
    from .schemas.errors import (
        AccessError,
        ConflictError,
        IncompatibleError,
        InvalidInputError,
        MemweirError,
        NotFoundError,
        UnavailableError,
        WaitTimeoutError,
    )
    from .schemas.event import Event
    from .schemas.memory import Card, Decision, Memory, Receipt
    from .schemas.settings import Settings

__all__ = [
    "AccessError",
    "AsyncMemweir",
    "Card",
    "ConflictError",
    "Decision",
    "Event",
    "IncompatibleError",
    "InvalidInputError",
    "Memory",
    "Memweir",
    "MemweirError",
    "NotFoundError",
    "Receipt",
    "Settings",
    "UnavailableError",
    "WaitTimeoutError",
]

_HOMES = (
    "schemas.errors",
    "schemas.event",
    "schemas.memory",
    "schemas.settings",
    "app.client.client",
    "app.client.async_client",
)


def __getattr__(name: str) -> object:
    """Import on first use, so that `memweir --help` stays quick."""
    if name in __all__:
        for home in _HOMES:
            if value := getattr(import_module(f".{home}", __name__), name, None):
                globals()[name] = value
                return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
