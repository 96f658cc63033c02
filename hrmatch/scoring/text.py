"""The three criteria read from text: `evidence`, `role` and `lexical`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from hrmatch.arrays import ragged_take, read_only, starts_of
from hrmatch.encoding.frequencies import EMPHASIS, emphasis_of, rarity
from hrmatch.encoding.languages import ENGLISH
from hrmatch.encoding.vectors import SCALE, quantize, unit
from hrmatch.profiles import FACETS, SECTIONS, Profile
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.pool import Pool, chunk_arrays, summarise
from hrmatch.taxonomy.taxonomy import Taxonomy

_BEST_CHUNKS = np.array([0.3, 0.25, 0.2, 0.15, 0.1])  # how a requirement's best passages combine
_TITLE_WEIGHT = 3.0  # of an occupation against a skill, in a record without text
_BLOCK = 64
_OCCUPATIONS = FACETS.index("occupations")


class Texts(NamedTuple):
    """Some rows' chunks and words, as ragged tables. A record without text has its concepts' labels."""

    chunk_starts: np.ndarray
    chunk_vectors: np.ndarray
    chunk_sections: np.ndarray
    word_starts: np.ndarray
    words: np.ndarray
    emphasis: np.ndarray
    text_starts: np.ndarray
    summaries: np.ndarray


def texts_of(pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> Iterator[tuple[np.ndarray, Texts, np.ndarray]]:
    """For the rows with text, and then for batches of the others: their places in `rows`, texts and rows in those."""
    has_text = pool.has_text[rows]
    if has_text.any():
        yield np.flatnonzero(has_text), Texts._make(pool.arrays[name] for name in Texts._fields), rows[has_text]
    textless = np.flatnonzero(~has_text)
    for start in range(0, len(textless), 1024):
        places = textless[start : start + 1024]
        yield places, _labels_as_texts(pool, rows[places], taxonomy), np.arange(len(places))


def _labels_as_texts(pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> Texts:
    places, starts = ragged_take(pool.item_starts, rows)
    concepts = taxonomy.numbers_of_keys(pool.keys[pool.items["slot"][places]])
    owners = np.repeat(np.arange(len(rows)), np.diff(starts))[concepts >= 0]
    is_title = (pool.items["facet"][places] == _OCCUPATIONS)[concepts >= 0]
    concepts = concepts[concepts >= 0]
    vectors = taxonomy.vectors[concepts]
    word_places, word_starts = ragged_take(taxonomy.arrays["word_starts"], concepts)
    owned = np.repeat(owners, np.diff(word_starts)) << 32 | taxonomy.arrays["words"][word_places]
    owned, counts = np.unique(owned, return_counts=True)
    tables = (
        starts_of(np.bincount(owners, minlength=len(rows))),
        vectors,
        np.where(is_title, SECTIONS.index("title"), SECTIONS.index("skills")).astype(np.int8),
        starts_of(np.bincount(owned >> 32, minlength=len(rows))),
        owned.astype(np.uint32),
        emphasis_of(np.log1p(counts), owned >> 32),
        np.arange(len(rows) + 1),
        quantize(_sums(vectors, owners, np.where(is_title, _TITLE_WEIGHT, 1.0), len(rows))),
    )
    return Texts._make(map(read_only, tables))


class OfferText:
    """An advert's side of the text criteria. Dot products are of integers, so no batch can change one."""

    def __init__(self, job: Profile, taxonomy: Taxonomy, costs: Costs) -> None:
        self._taxonomy, self._calibration, self._language = taxonomy, costs.calibration, job.language
        self.sections = np.array([getattr(costs.sections, section, 1.0) for section in SECTIONS], np.float32)
        vectors, weights, self._words, emphasis = _chunks_of(job, taxonomy)
        self.vectors, self.weights = vectors.astype(np.float32), weights / max(weights.sum(), 1e-9)
        self.summary = summarise(vectors, weights)
        self._coherence = max(float(np.linalg.norm((vectors * self.weights[:, None]).sum(axis=0))) / SCALE, 0.1)
        rarities = rarity(self._words) if job.language == ENGLISH else 1.0  # see Theme.keywords
        self._word_weights = np.rint(1000 * unit(emphasis * rarities)).astype(np.int64)

    def mismatch(self, criterion: str, pool: Pool, rows: np.ndarray) -> np.ndarray:
        """Two languages share few words however well a person fits, so between them `lexical` follows the other two."""
        values = calibrated(self.raw(criterion, pool, rows), *getattr(self._calibration, criterion))
        if criterion == "lexical" and (apart := pool.in_other_language(rows, self._language)).any():
            values[apart] = (
                self.mismatch("evidence", pool, rows[apart]) + self.mismatch("role", pool, rows[apart])
            ) / 2
        return values

    def raw(self, criterion: str, pool: Pool, rows: np.ndarray) -> np.ndarray:
        measure: Callable[[Texts, np.ndarray], np.ndarray] = getattr(self, f"_{criterion}")
        values = np.zeros(len(rows))
        for places, texts, own in texts_of(pool, rows, self._taxonomy):
            values[places] = measure(texts, own)
        return values

    def _evidence(self, texts: Texts, rows: np.ndarray) -> np.ndarray:
        """The weighted mean, over the advert's passages, of each one's cosine with its best in the CV.

        It is relative to how alike the advert's own passages are, since a varied advert is harder to mirror.
        """
        values = []
        for start in range(0, len(rows), _BLOCK):
            places, starts = ragged_take(texts.chunk_starts, rows[start : start + _BLOCK])
            dots = texts.chunk_vectors.take(places, axis=0).astype(np.float32) @ self.vectors.T
            trust = self.sections[texts.chunk_sections[places]]
            values.append(_best_chunks(dots, trust, starts, self.weights, _BEST_CHUNKS))
        return np.concatenate(values) / SCALE**2 / self._coherence

    def _role(self, texts: Texts, rows: np.ndarray) -> np.ndarray:
        return role_closeness(texts.summaries, texts.text_starts[rows], self.summary)

    def _lexical(self, texts: Texts, rows: np.ndarray) -> np.ndarray:
        """The cosine of the two texts' words, the advert's weighted by rarity."""
        shared = _shared_words(texts.word_starts, texts.words, texts.emphasis, rows, self._words, self._word_weights)
        return shared / (1000 * EMPHASIS)


def calibrated(raw: np.ndarray, poor: float, excellent: float) -> np.ndarray:
    """A mismatch that falls in a straight line from 0.95 at `poor` to 0.05 at `excellent`, and levels off outside."""
    place = (raw - poor) / (excellent - poor)
    above, below = np.maximum(place - 1, 0), np.maximum(-place, 0)
    return 0.95 - 0.9 * np.clip(place, 0, 1) - 0.9 * above / (1 + 18 * above) + 0.9 * below / (1 + 18 * below)


def _chunks_of(job: Profile, taxonomy: Taxonomy) -> tuple[np.ndarray, ...]:
    """An advert's vectors and their weights, and its words and theirs."""
    if job.chunks:
        return *chunk_arrays(job), np.frombuffer(job.words, np.uint32).copy(), np.frombuffer(job.emphasis, np.uint8)
    wanted = {uri: need.steps[0].weight / len(need.concepts) for need in job.requirements for uri in need.concepts}
    linked = {taxonomy.numbers[u]: w for u, w in ({job.occupation: 1.0} | wanted).items() if u in taxonomy.numbers}
    concepts = np.array(list(linked), np.int64)
    words = taxonomy.arrays["words"][ragged_take(taxonomy.arrays["word_starts"], concepts)[0]]
    return taxonomy.vectors[concepts], np.array(list(linked.values())), *np.unique(words, return_counts=True)


@njit(cache=True, nogil=True)
def role_closeness(summaries: np.ndarray, rows: np.ndarray, summary: np.ndarray) -> np.ndarray:
    """The cosine of two documents' summaries."""
    values = np.empty(len(rows))
    for place in range(len(rows)):
        row, total = rows[place], np.int32(0)
        for axis in range(len(summary)):
            total = np.int32(total + np.int32(summaries[row, axis]) * np.int32(summary[axis]))
        values[place] = total / SCALE**2
    return values


@njit(cache=True, nogil=True)
def _sums(vectors: np.ndarray, owners: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, vectors.shape[1]))
    for chunk in range(len(owners)):
        for axis in range(vectors.shape[1]):
            sums[owners[chunk], axis] += weights[chunk] * vectors[chunk, axis]
    return sums


@njit(cache=True, nogil=True)
def _best_chunks(
    dots: np.ndarray, trust: np.ndarray, starts: np.ndarray, weights: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    values = np.zeros(len(starts) - 1)
    best = np.empty((len(shares), len(weights)), np.float32)
    passed = np.empty(len(weights), np.float32)
    for row in range(len(values)):
        best.fill(0)
        for chunk in range(starts[row], starts[row + 1]):
            for asked in range(len(weights)):
                passed[asked] = dots[chunk, asked] * trust[chunk]
            for rank in range(len(shares)):
                for asked in range(len(weights)):
                    held = best[rank, asked]
                    best[rank, asked], passed[asked] = max(held, passed[asked]), min(held, passed[asked])
        for rank in range(len(shares)):
            for asked in range(len(weights)):
                values[row] += shares[rank] * weights[asked] * best[rank, asked]
    return values


@njit(cache=True, nogil=True)
def _shared_words(
    starts: np.ndarray,
    words: np.ndarray,
    emphasis: np.ndarray,
    rows: np.ndarray,
    asked: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    first = np.full(1 << 15, -1, np.int32)  # by a key's top bits, the first asked word that has them
    for place in range(len(asked) - 1, -1, -1):
        first[asked[place] >> 17] = place
    totals = np.zeros(len(rows), np.int64)
    for place in range(len(rows)):
        for said in range(starts[rows[place]], starts[rows[place] + 1]):
            at = first[words[said] >> 17]
            while 0 <= at < len(asked) and asked[at] <= words[said]:
                totals[place] += weights[at] * emphasis[said] * (asked[at] == words[said])
                at += 1
    return totals
