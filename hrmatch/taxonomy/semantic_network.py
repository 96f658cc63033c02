"""The small network that turns the evidence for a link into its probability."""

from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from hrmatch.profiles import Facet
from hrmatch.resources import shipped

Evidence = Literal["vectors", "words", "meaning"]  # both vectors and words; words alone; vectors alone

_GRID = 4096.0


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """On a grid of 1/4096 float64 adds exactly, so that a row's result depends on that row alone."""
        units = np.maximum(_on_grid(features) @ self.hidden + self.hidden_bias, 0)
        return expit(_on_grid(units) @ self.output + self.output_bias).astype(np.float32)


def _on_grid(values: np.ndarray) -> np.ndarray:
    return np.rint(values.astype(np.float64, copy=False) * _GRID) / _GRID


def network_path(facet: Facet, evidence: Evidence) -> Path:
    return shipped("kb", "model", f"linking-{facet}-{evidence}.npz")


@cache
def load_network(facet: Facet, evidence: Evidence) -> Network:
    with np.load(network_path(facet, evidence)) as arrays:
        return Network(*(_on_grid(arrays[field]) for field in Network._fields))
