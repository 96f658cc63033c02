"""Rank a taxonomy's skills for a sentence, or its occupations for a job title."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.arrays import read_only
from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.vectors import quantize, unit
from hrmatch.encoding.words import current_language
from hrmatch.profiles import Facet
from hrmatch.progress import Progress
from hrmatch.taxonomy.concepts import Concept
from hrmatch.taxonomy.semantic_features import SHORTLIST, Shortlist, Shortlister
from hrmatch.taxonomy.semantic_index import encode_concepts, index_facet
from hrmatch.taxonomy.semantic_languages import index_in
from hrmatch.taxonomy.semantic_network import Evidence, load_network
from hrmatch.taxonomy.semantic_titles import bare_title
from hrmatch.taxonomy.taxonomy import Taxonomy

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
    """The arrays that `SemanticRanker` needs, and for other uses "vectors", the mean of each concept's texts."""
    texts = encode_concepts(concepts, encoder, progress)
    arrays = {
        f"{facet}_{name}": array
        for facet in _FACETS
        for name, array in index_facet(concepts, facet, texts, encoder.fingerprint).items()
    }
    return arrays | {"vectors": quantize(texts.means)}


class SemanticRanker:
    """A text's ranking depends neither on the other texts in the call nor on the number of threads.

    Texts are in the language that is being read. `taxonomy` supplies names in those other than English.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], encoder: Encoder, taxonomy: Taxonomy | None = None) -> None:
        self._arrays, self._encoder, self._taxonomy = arrays, encoder, taxonomy
        self._shortlisters: dict[tuple[Facet, str], Shortlister] = {}

    def rank(self, facet: Facet, texts: Sequence[str], k: int) -> Ranking:
        """The `k` likeliest "skills" or "occupations" for each text, or all of them if there are fewer."""
        k = min(k, len(self._shortlister(facet)))
        networks = [load_network(facet, evidence) for evidence in self._evidence(facet)]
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
                scores = np.max([network.probabilities(features) for network in networks], axis=0)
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

    def _evidence(self, facet: Facet) -> tuple[Evidence, ...]:
        """Another language's names are fewer and less well stemmed, so a lack of shared words is no objection."""
        if not self._encoder.dimensions:
            return ("words",)
        if not self._shortlister(facet).has_words:
            return ("meaning",)
        is_translated = self._taxonomy is not None and current_language() in self._taxonomy.languages - {"en"}
        return ("vectors", "meaning") if is_translated else ("vectors",)

    def _shortlister(self, facet: Facet) -> Shortlister:
        language, taxonomy = current_language(), self._taxonomy
        if (facet, language) not in self._shortlisters:
            prefix = f"{facet}_"
            own = {name.removeprefix(prefix): self._arrays[name] for name in self._arrays if name.startswith(prefix)}
            has_words = language == "en"
            if taxonomy and not taxonomy.translations(language).keys().isdisjoint(own["rows"].tolist()):
                own, has_words = index_in(language, own, taxonomy, self._encoder), True
            index = {name: read_only(np.asarray(array).view()) for name, array in own.items()}
            self._shortlisters[facet, language] = Shortlister(index, language, has_words)
        return self._shortlisters[facet, language]
