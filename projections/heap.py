"""Keep bulk work from costing the whole process time and memory."""

import ctypes
import gc
import sys
from collections.abc import Generator
from contextlib import contextmanager

import pyarrow as pa

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_freed() -> None:
    """Return freed memory to the system. Each library's threads would keep their own."""
    pa.default_memory_pool().release_unused()
    if _trim:
        _trim(0)


@contextmanager
def collector_paused() -> Generator[None]:
    """Records hold no cycles, yet looking for some would take a third of the time to parse them."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
