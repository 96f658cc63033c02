"""Rank a taxonomy's skills for a sentence, or its occupations for a job title."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.arrays import read_only
from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.vectors import quantize, unit
from hrmatch.profiles import Facet
from hrmatch.progress import Progress
from hrmatch.taxonomy.concepts import Concept
from hrmatch.taxonomy.semantic_features import SHORTLIST, Shortlist, Shortlister
from hrmatch.taxonomy.semantic_index import encode_concepts, index_facet
from hrmatch.taxonomy.semantic_network import load_network
from hrmatch.taxonomy.semantic_titles import bare_title

SEMANTICS_VERSION = 2

_FACETS: tuple[Facet, ...] = ("skills", "occupations")
_BATCH = 128


class Ranking(NamedTuple):
    """A row for each text."""

    concepts: np.ndarray  # places in the sequence given to `fit_semantics`, best first
    scores: np.ndarray  # the probability that each is a right link
    vectors: np.ndarray  # the encoder's unit vector for the text


def fit_semantics(
    concepts: Sequence[Concept], encoder: Encoder, progress: Progress | None = None
) -> dict[str, np.ndarray]:
    """The arrays that `SemanticRanker` needs.

    Two are for other uses: "vectors", the quantized mean of each concept's texts, and "centre", the
    mean of the skills' unit vectors.
    """
    texts = encode_concepts(concepts, encoder, progress)
    arrays = {
        f"{facet}_{name}": array
        for facet in _FACETS
        for name, array in index_facet(concepts, facet, texts, encoder.fingerprint).items()
    }
    skills = texts.means[arrays["skills_rows"]]
    return arrays | {"vectors": quantize(texts.means), "centre": skills.sum(axis=0) / max(len(skills), 1)}


class SemanticRanker:
    """A text's ranking depends neither on the other texts in the call nor on the number of threads."""

    def __init__(self, arrays: Mapping[str, np.ndarray], encoder: Encoder) -> None:
        self._arrays = arrays
        self._encoder = encoder
        self._shortlisters: dict[Facet, Shortlister] = {}

    def rank(self, facet: Facet, texts: Sequence[str], k: int) -> Ranking:
        """The `k` likeliest "skills" or "occupations" for each text, or all of them if there are fewer."""
        k = min(k, len(self._shortlister(facet)))
        network = load_network(facet, self._encoder.dimensions > 0)
        ranking = Ranking(
            np.empty((len(texts), k), np.int32),
            np.empty((len(texts), k), np.float32),
            np.empty((len(texts), self._encoder.dimensions), np.float32),
        )
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            tokens = [self._tokens(text) for text in batch]
            ranking.vectors[start : start + _BATCH] = unit(np.array([own.sum(axis=0) for own in tokens]))
            found = self.shortlists(facet, batch, max(k, SHORTLIST), tokens) if k else ()
            for row, (concepts, features) in enumerate(found, start):
                scores = network.probabilities(features)
                order = np.argsort(-scores, kind="stable")[:k]
                ranking.concepts[row], ranking.scores[row] = concepts[order], scores[order]
        return ranking

    def shortlists(
        self, facet: Facet, texts: Sequence[str], size: int, tokens: Sequence[np.ndarray] | None = None
    ) -> Iterator[Shortlist]:
        """The candidates that `rank` weighs for each text, with the evidence for them."""
        read = [bare_title(text) for text in texts] if facet == "occupations" else texts
        tokens = [tokens[row] if tokens and text == texts[row] else self._tokens(text) for row, text in enumerate(read)]
        return self._shortlister(facet).shortlists(read, tokens, size)

    def _tokens(self, text: str) -> np.ndarray:
        """An encoder that does not show its tokens' vectors makes the whole text one token."""
        token_vectors = getattr(self._encoder, "token_vectors", None)
        return token_vectors(text) if token_vectors else self._encoder.encode([text])

    def _shortlister(self, facet: Facet) -> Shortlister:
        if facet not in self._shortlisters:
            prefix = f"{facet}_"
            own = {
                name.removeprefix(prefix): read_only(np.asarray(self._arrays[name]).view())
                for name in self._arrays
                if name.startswith(prefix)
            }
            self._shortlisters[facet] = Shortlister(own)
        return self._shortlisters[facet]
