"""Stored vectors are int8, so that a dot product is an exact integer in whatever order it is summed."""

import numpy as np

SCALE = 360.0  # a unit vector's components rarely pass 127 / 360


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def quantize(vectors: np.ndarray) -> np.ndarray:
    """The directions of `vectors` as int8."""
    return np.clip(np.rint(unit(vectors) * SCALE), -127, 127).astype(np.int8)


def cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Cosines between the rows of two quantized matrices. float32 holds their sums without rounding."""
    return left.astype(np.float32, copy=False) @ right.astype(np.float32, copy=False).T / np.float32(SCALE**2)
