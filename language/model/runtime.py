"""Runs the shipped networks, one window at a time, so that no answer depends on its batch."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .encoder import Floats

T = TypeVar("T")
R = TypeVar("R")

FOLDER = Path(__file__).parent
_WORTH_THREADS = 3
_MOST_THREADS = 8


@cache
def session(file: Path) -> Any:
    """It starts no thread, so it still works in a forked child."""
    # The runtime reports to its maker unless told otherwise, before and after it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])


def each(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The results in order, on every core."""
    if len(items) < _WORTH_THREADS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "memweir-reader") as pool:
        return list(pool.map(work, items))


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits), dtype=np.float32)


@cache
def fingerprint() -> str:
    """Names the shipped weights, for the record of who proposed what."""
    digest = hashlib.sha256()
    for file in sorted(FOLDER.glob("*.onnx")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:8]
