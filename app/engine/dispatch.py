"""Find the handler for a call: the function that takes `(engine, call)` for its type."""

import inspect
from collections.abc import Callable
from typing import Any

from ..backend import Call, Result
from . import dead_letters, desk, erasure, operations, reading, retention, review, writing
from .engine import Engine

_SIGNATURE = ["engine", "call"]

HANDLERS: dict[type, Callable[[Engine, Any], Any]] = {
    function.__annotations__["call"]: function
    for module in (writing, reading, review, desk, erasure, dead_letters, operations, retention)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if not name.startswith("_") and list(inspect.signature(function).parameters) == _SIGNATURE
}


def answer(engine: Engine, call: Call[Result]) -> Result:
    return HANDLERS[type(call)](engine, call)
