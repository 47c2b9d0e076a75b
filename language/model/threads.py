"""Spreads the models' work over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_NAME = "memweir-models"
_MOST_CORES = 8
_AHEAD = 4


def cores() -> int:
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(found or 1, _MOST_CORES)


def each(work: Callable[[T], R], items: Sequence[T], fewest: int = 2) -> Iterator[R]:
    """The results in order. The threads stay a few items ahead of the consumer, and no more.

    Work that is already on one of them stays there: each further thread keeps memory of its own.
    """
    if len(items) < fewest or threading.current_thread().name.startswith(_NAME):
        yield from map(work, items)
        return
    # A spare thread keeps the cores busy while another waits for the interpreter.
    with ThreadPoolExecutor(cores() + 1, _NAME) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > _AHEAD * cores():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
