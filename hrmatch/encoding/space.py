"""The space in which passages and concepts are compared: an encoder's vectors, centred and projected."""

from collections.abc import Callable, Sequence

import numpy as np

from hrmatch.encoding.vectors import SCALE, quantize, unit
from hrmatch.resources import shipped

_RIDGE = 0.03


def space_for(fingerprint: str, encode: Callable[[Sequence[str]], np.ndarray]) -> np.ndarray:
    """A centre, and below it a projection's rows.

    The default and the multilingual encoder have fitted projections that bring out the line of work. Any other
    is regressed onto the default's, so that cosines, and the thresholds on them, mean much the same under it.
    """
    fitted = shipped("kb", "model", f"space-{fingerprint}.npy")
    if fitted.exists():
        return np.load(fitted).astype(float)
    if not encode([]).shape[1]:
        return np.zeros((1, 0))
    with np.load(shipped("kb", "model", "anchors.npz")) as anchors:
        texts = anchors["texts"].tobytes().decode().split("\n")
        return _regressed(encode(texts).astype(float), anchors["places"] / SCALE, anchors["weights"])


def _regressed(vectors: np.ndarray, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Ridge regression, with its intercept expressed as a centre."""
    middle, goal = np.average(vectors, 0, weights), np.average(places, 0, weights)
    weighted = (vectors - middle).T * weights
    spread = weighted @ (vectors - middle)
    ridge = _RIDGE * spread.diagonal().mean() * np.eye(len(spread))
    rows = np.linalg.solve(spread + ridge, weighted @ (places - goal)).T
    return np.vstack([middle - np.linalg.lstsq(rows, goal, rcond=1e-3)[0], rows])


def project(vectors: np.ndarray, space: np.ndarray) -> np.ndarray:
    return quantize((unit(vectors) - space[0]) @ space[1:].T)
