"""Rank a facet's concepts for a sentence or a job title."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.vectors import cosines, quantize
from hrmatch.encoding.words import stems, word_keys
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import Concept
from hrmatch.taxonomy.embeddings import Progress, embed

SEMANTICS_VERSION = 1


class Ranking(NamedTuple):
    concepts: np.ndarray
    scores: np.ndarray
    vectors: np.ndarray


def fit_semantics(
    concepts: Sequence[Concept], encoder: Encoder, progress: Progress | None = None
) -> dict[str, np.ndarray]:
    texts = [[text for text in (*concept.names, concept.description) if text] for concept in concepts]
    vectors = embed([text for own in texts for text in own], encoder, progress)
    means = quantize(np.add.reduceat(vectors, np.cumsum([0, *map(len, texts[:-1])])))
    arrays = {"vectors": means}
    for facet in ("skills", "occupations"):
        rows = [row for row, concept in enumerate(concepts) if concept.facet == facet and not concept.group]
        keys = np.zeros((len(rows), 8), np.uint32)
        for place, row in enumerate(rows):
            own = word_keys(stems(concepts[row].label))[:8]
            keys[place, : len(own)] = own
        arrays |= {f"{facet}_rows": np.array(rows, np.int32), f"{facet}_keys": keys}
    skills = means[arrays["skills_rows"]] / np.float32(360)
    return arrays | {"centre": (skills.sum(axis=0) / max(len(skills), 1)).astype(np.float32)}


class SemanticRanker:
    def __init__(self, arrays: Mapping[str, np.ndarray], encoder: Encoder) -> None:
        self._arrays = arrays
        self._encoder = encoder

    def rank(self, facet: Facet, texts: Sequence[str], k: int) -> Ranking:
        rows, keys = self._arrays[f"{facet}_rows"], self._arrays[f"{facet}_keys"]
        vectors = self._encoder.encode(texts)
        scores = cosines(quantize(vectors), self._arrays["vectors"][rows])
        lengths = np.maximum((keys > 0).sum(axis=1), 1)
        for row, text in enumerate(texts):
            scores[row] += 0.2 * np.isin(keys, word_keys(stems(text))).sum(axis=1) / lengths
        order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
        return Ranking(rows[order], expit(12 * (np.take_along_axis(scores, order, 1) - 0.8)), vectors)
