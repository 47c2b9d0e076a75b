"""Runs the shipped networks, one window at a time, so that no answer depends on its batch."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .encoder import Floats

FOLDER = Path(__file__).parent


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
    # That fused operator takes three times as long as its two parts.
    return onnxruntime.InferenceSession(
        file, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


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
