"""Clocks and memory gauges, and how a part of the benchmark is started and reports."""

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
R = TypeVar("R")
Figures = dict[str, Any]


class Plan(NamedTuple):
    """What every part is told."""

    locomo: str
    memdaily: str | None
    conversations: int
    peer_stride: int
    """mem0 is asked one question in this many, and memweir is also scored on just those."""
    encoder: str
    encoder_folder: str
    adds: int
    scale: float
    """Multiplies the sizes of the scale runs."""


def serve(parts: dict[str, Callable[[Plan], Figures]]) -> None:
    """Run the part named on the command line, and write its figures to the file named there."""
    name, plan, target = sys.argv[1:]
    figures = parts[name](Plan(**json.loads(plan)))
    Path(target).write_text(json.dumps(figures), encoding="utf-8")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def each(work: Callable[[T], R], inputs: Iterable[T]) -> tuple[list[R], list[float]]:
    """Every result, and the seconds that it took."""
    results: list[R] = []
    taken: list[float] = []
    for one in inputs:
        began = time.perf_counter()
        results.append(work(one))
        taken.append(time.perf_counter() - began)
    return results, taken


def spread(taken: list[float]) -> dict[str, float]:
    ordered = sorted(taken)
    tail = ordered[min(len(ordered) - 1, int(0.95 * len(ordered)))]
    return {"calls": len(taken), "p50_ms": 1e3 * statistics.median(taken), "p95_ms": 1e3 * tail}


def peak_megabytes() -> float:
    """The most that this process has had resident."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1024**2 if sys.platform == "darwin" else 1024)
