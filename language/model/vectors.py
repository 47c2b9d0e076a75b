"""Vectors as the log holds them: int8, so that comparing two is exact on every machine."""

import base64
import math

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.int8]


def quantize(vector: NDArray[np.floating]) -> Vector:
    """Keep the direction and drop the length."""
    peak = float(np.abs(vector).max()) or 1.0
    return np.rint(vector * (127 / peak)).astype(np.int8)


def pack(vector: NDArray[np.floating]) -> str:
    return base64.b64encode(quantize(vector).tobytes()).decode()


def unpack(packed: str) -> Vector:
    return np.frombuffer(base64.b64decode(packed), dtype=np.int8)


def cosine(one: Vector, other: Vector) -> float:
    a, b = one.astype(np.int64), other.astype(np.int64)
    return int(a @ b) / (math.sqrt(int(a @ a) * int(b @ b)) or 1.0)
