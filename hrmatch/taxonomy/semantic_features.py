"""A text's shortlist of concepts, and the evidence for each.

Every matrix product here is between whole numbers small enough for float32 to add exactly, so
that no result depends on the batch or on how BLAS divides the work.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.encoding.vectors import cosines, quantize
from hrmatch.taxonomy.semantic_index import PRIORS, PROJECTION_SCALE
from hrmatch.taxonomy.semantic_spans import CLAUSE, PHRASE, TEXT, Spans
from hrmatch.taxonomy.semantic_words import (
    WORD_FEATURES,
    Lexicon,
    Wording,
    name_shares,
    word_features,
    wording_of,
)

SHORTLIST = 32

_VECTOR_FEATURES = (
    "text", "word", "phrase", "clause", "phrase taken", "label text", "label phrase",
    "name text", "name phrase", "context text", "context clause", "repeats", "support",
)  # fmt: skip
_MEASURED = ("first pass", *_VECTOR_FEATURES, *WORD_FEATURES)
_COMPARED = ("first pass", "text", "phrase", "name text", "best name weight", "text is a name")
_COMPARED_COLUMNS = [_MEASURED.index(name) for name in _COMPARED]
FEATURES = (*_MEASURED, *(f"{name} behind best" for name in _COMPARED), *PRIORS, "length", "unknown words")

_LONGLIST = 128
_NAME_BUDGET = 70  # a candidate's names compared, times the text's tokens
_TOKEN_SCALE = 256


class Shortlist(NamedTuple):
    concepts: np.ndarray
    features: np.ndarray  # a row of FEATURES for each


class Shortlister:
    """Narrows one facet's concepts by the whole text and its words, then by its phrases."""

    def __init__(self, index: Mapping[str, np.ndarray], language: str = "en", has_words: bool = True) -> None:
        self._index, self._language, self.has_words = index, language, has_words
        self._lexicon = Lexicon.among(index)
        self._gists = index["gists"].astype(np.float32)
        self._bias = 0.05 * index["priors"][:, PRIORS.index("core")]
        self._bias += 0.015 * index["priors"][:, PRIORS.index("breadth")]

    def __len__(self) -> int:
        return len(self._gists)

    def shortlists(self, texts: Sequence[str], tokens: Sequence[np.ndarray], size: int) -> Iterator[Shortlist]:
        """The `size` likeliest concepts for each text, given the encoder's vectors for its tokens."""
        projected = self._project(tokens)
        wholes = cosines(quantize(np.array([own.sum(axis=0) for own in projected])), self._gists)
        for text, own, whole in zip(texts, projected, wholes, strict=True):
            spans, wording = Spans(own), wording_of(self._lexicon, text, self._language, self.has_words)
            bonus = 0.3 * np.square(name_shares(self._lexicon, wording.terms)) + self._bias
            longlist = _best(whole + bonus, max(_LONGLIST, size))
            phrases = spans.cosines(self._index["gists"][longlist])[PHRASE]
            first = 0.4 * whole[longlist] + 0.6 * phrases + 0.5 * bonus[longlist]
            kept = np.argsort(-first, kind="stable")[:size]
            features = self._features(spans, wording, longlist[kept], first[kept])
            yield Shortlist(self._index["rows"][longlist[kept]], features)

    def _project(self, tokens: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each text's tokens, scaled so that their mean is a unit vector, in the index's space."""
        lengths = (max(float(np.sqrt(np.square(own.sum(axis=0)).sum())) / len(own), 1e-9) for own in tokens)
        centred = np.concatenate([own * (_TOKEN_SCALE / n) for own, n in zip(tokens, lengths, strict=True)])
        centred -= self._index["origin"] * _TOKEN_SCALE
        projected = np.rint(centred, out=centred) @ self._index["projection"]
        projected /= PROJECTION_SCALE
        return np.split(np.rint(projected, out=projected), np.cumsum([len(own) for own in tokens[:-1]], dtype=int))

    def _features(self, spans: Spans, wording: Wording, candidates: np.ndarray, first: np.ndarray) -> np.ndarray:
        words = word_features(self._lexicon, wording, candidates, SHORTLIST)
        measured = np.vstack((first, *self._vector_features(spans, candidates), words.T)).T
        compared = measured[:, _COMPARED_COLUMNS]
        length = len(wording.terms)
        about_text = np.empty((len(candidates), 2), np.float32)
        about_text[:] = np.log1p(length), np.count_nonzero(wording.terms < 0) / max(length, 1)
        behind = compared[:SHORTLIST].max(axis=0) - compared
        return np.hstack((measured, behind, self._index["priors"][candidates], about_text))

    def _vector_features(self, spans: Spans, candidates: np.ndarray) -> list[np.ndarray]:
        gists = self._gists[candidates]
        firsts, lasts = self._lexicon.first_names[candidates], self._lexicon.first_names[candidates + 1]
        counts = np.minimum(lasts - firsts, 1 + _NAME_BUDGET // len(spans.tokens))
        labels = np.cumsum(counts) - counts
        names = self._index["names"][np.repeat(firsts - labels, counts) + np.arange(counts.sum())]
        by_name = spans.cosines(names)[[TEXT, PHRASE]]
        likeness = cosines(gists, gists[:SHORTLIST])
        np.fill_diagonal(likeness, 0)
        return [
            spans.cosines(gists, SHORTLIST),
            by_name[:, labels],
            np.maximum.reduceat(by_name, labels, axis=1),
            spans.cosines(self._index["contexts"][candidates])[[TEXT, CLAUSE]],
            np.tril(likeness).max(axis=1),
            likeness.sum(axis=1) / SHORTLIST,
        ]


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest scores; ties go to the earlier."""
    if len(scores) <= count:
        return np.arange(len(scores))
    places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]
