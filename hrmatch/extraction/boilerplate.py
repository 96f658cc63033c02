"""Telling an advert's work and requirements from its benefits, history and procedures."""

import tomllib
from collections.abc import Sequence

import numpy as np

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.vectors import unit
from hrmatch.encoding.words import stem, words
from hrmatch.resources import shipped
from hrmatch.taxonomy.embeddings import embed
from hrmatch.taxonomy.taxonomy import Taxonomy

_SKILL_EXAMPLES = 120
_RIDGE = 0.4


class Boilerplate:
    """Ridge regression on meaning and words, fitted to the shipped examples, so it suits any encoder.

    The examples are English, so for another language it goes by meaning alone.
    """

    def __init__(self, taxonomy: Taxonomy, encoder: Encoder, is_english: bool) -> None:
        examples = tomllib.loads(shipped("kb", "language", "advert-sentences.toml").read_text(encoding="utf-8"))
        work, other = (examples[kind].strip().splitlines() for kind in ("work", "other"))
        skills = sorted(c.label for c in taxonomy.concepts if c.core and c.facet == "skills")
        texts = [*other, *work, *skills[:: len(skills) // _SKILL_EXAMPLES]]
        known = set().union(*map(_stems, other + work)) if is_english else set()
        self._columns = {word: column for column, word in enumerate(sorted(known))}
        features = self._features(texts, embed(texts, encoder))
        targets = np.where(np.arange(len(texts)) < len(other), -1.0, 1.0)
        kernel = features @ features.T + _RIDGE * np.eye(len(texts))
        self._weights = features.T @ np.linalg.solve(kernel, targets)

    def _features(self, texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(texts), len(self._columns)))
        for row, text in enumerate(texts):
            counts[row, [self._columns[word] for word in _stems(text) if word in self._columns]] = 1
        return np.hstack([vectors, 0.7 * unit(counts), np.ones((len(texts), 1))])

    def leanings(self, texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """About 1 for a text on the work, and about -1 for any other."""
        return np.round(self._features(texts, vectors) @ self._weights, 6)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text)}
