"""Spreads the models' work over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_NAME = "memweir-models"
_MOST_CORES = 8
_AHEAD = 4


def cores() -> int:
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(found or 1, _MOST_CORES)


def new_pool() -> ThreadPoolExecutor:
    """Its threads start when there is work, and end when it is dropped."""
    # A spare thread keeps the cores busy while another waits for the interpreter.
    return ThreadPoolExecutor(cores() + 1, _NAME)


def each(
    work: Callable[[T], R],
    items: Sequence[T],
    fewest: int = 2,
    pool: ThreadPoolExecutor | None = None,
) -> Iterator[R]:
    """The results in order. The threads stay a few items ahead of the consumer, and no more.

    The allocator keeps what each thread has freed apart. So work that is already on one of these
    threads stays there, and a caller with much work brings a `pool` that it keeps.
    """
    if len(items) < fewest or threading.current_thread().name.startswith(_NAME):
        yield from map(work, items)
        return
    with nullcontext(pool) if pool else new_pool() as threads:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(threads.submit(work, item))
            if len(running) > _AHEAD * cores():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
