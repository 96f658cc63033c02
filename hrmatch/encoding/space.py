"""The space in which passages and concepts are compared: an encoder's vectors, centred and projected."""

import numpy as np

from hrmatch.encoding.vectors import quantize, unit
from hrmatch.resources import shipped


def space_for(fingerprint: str, centre: np.ndarray) -> np.ndarray:
    """A centre, and below it a projection's rows.

    The default encoder has a fitted projection that brings out the line of work. Any other only loses
    most of `centre`, which is what all talk of work has in common.
    """
    fitted = shipped("kb", "model", f"space-{fingerprint}.npy")
    return np.load(fitted).astype(float) if fitted.exists() else np.vstack([0.8 * centre, np.eye(len(centre))])


def project(vectors: np.ndarray, space: np.ndarray) -> np.ndarray:
    return quantize((unit(vectors) - space[0]) @ space[1:].T)
