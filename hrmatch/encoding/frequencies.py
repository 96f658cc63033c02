"""How common words are in CVs and adverts. The figures are frozen, so no score depends on the pool."""

import math
from functools import cache

import numpy as np

from hrmatch.arrays import find_sorted
from hrmatch.resources import shipped

RAREST = 1 / 2000  # the share of documents assumed for a word that is not listed
EMPHASIS = 500
_SHORT = 20.0


@cache
def common_words() -> dict[str, float]:
    """The share of documents that use each common word."""
    lines = shipped("kb", "model", "words.tsv").read_text(encoding="utf-8").splitlines()
    return {word: float(share) for word, share in (line.split("\t") for line in lines if not line.startswith("#"))}


@cache
def _stem_table() -> np.ndarray:
    return np.load(shipped("kb", "model", "stems.npy"))


def rarity(keys: np.ndarray) -> np.ndarray:
    """The inverse document frequency of each stem key, scaled to (0, 1]."""
    table = _stem_table()
    shares = np.append(table["share"].astype(float), RAREST)[find_sorted(table["key"], keys)]
    return np.log1p(1 / np.maximum(shares, RAREST)) / math.log1p(1 / RAREST)


def emphasis_of(weights: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Words' weights as bytes, each document's scaled to a vector of length nearly EMPHASIS, or less if it is short."""
    lengths = np.sqrt(np.bincount(documents, weights**2) + _SHORT)[documents]
    return np.clip(np.rint(EMPHASIS * weights / lengths), 1, 255).astype(np.uint8)
