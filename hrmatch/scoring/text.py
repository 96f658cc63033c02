"""The three criteria read from text: `evidence`, `role` and `lexical`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from hrmatch.arrays import ragged_take, read_only, starts_of
from hrmatch.encoding.frequencies import rarity
from hrmatch.encoding.vectors import SCALE, quantize
from hrmatch.profiles import FACETS, SECTIONS, Profile
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.pool import Pool, chunk_arrays, summarise
from hrmatch.taxonomy.taxonomy import Taxonomy

BEST_CHUNKS = np.array([0.4, 0.25, 0.15, 0.1, 0.1])  # how a requirement's best passages combine
_TITLE_SHARE = 0.4
_USUAL_WORDS = 200
_BLOCK = 64
_OCCUPATIONS = FACETS.index("occupations")


class Texts(NamedTuple):
    """Some rows' chunks and words, as ragged tables. A record without text has its concepts' labels."""

    rows: np.ndarray
    chunk_starts: np.ndarray
    vectors: np.ndarray
    sections: np.ndarray
    word_starts: np.ndarray
    words: np.ndarray
    summary_rows: np.ndarray
    summaries: np.ndarray


def texts_of(pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> Iterator[tuple[np.ndarray, Texts]]:
    """The places in `rows` of those with text, and then in batches of those without, each with its texts."""
    arrays, has_text = pool.arrays, pool.has_text[rows]
    if has_text.any():
        own = rows[has_text]
        tables = (arrays[name] for name in ("chunk_starts", "chunk_vectors", "chunk_sections", "word_starts", "words"))
        yield np.flatnonzero(has_text), Texts(own, *tables, arrays["text_starts"][own], arrays["summaries"])
    textless = np.flatnonzero(~has_text)
    for start in range(0, len(textless), 1024):
        places = textless[start : start + 1024]
        yield places, _labels_as_texts(pool, rows[places], taxonomy)


def _labels_as_texts(pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> Texts:
    places, starts = ragged_take(pool.item_starts, rows)
    concepts = taxonomy.numbers_of_keys(pool.keys[pool.items["slot"][places]])
    owners = np.repeat(np.arange(len(rows)), np.diff(starts))[concepts >= 0]
    is_title = (pool.items["facet"][places] == _OCCUPATIONS)[concepts >= 0]
    concepts = concepts[concepts >= 0]
    vectors = taxonomy.vectors[concepts]
    sums = _sums(vectors, owners, is_title, len(rows))
    sums[:, 1] = np.where(sums[:, 1].any(axis=1, keepdims=True), sums[:, 1], sums[:, 0])
    word_places, word_starts = ragged_take(taxonomy.arrays["word_starts"], concepts)
    owned = np.unique(np.repeat(owners, np.diff(word_starts)) << 32 | taxonomy.arrays["words"][word_places])
    tables = (
        starts_of(np.bincount(owners, minlength=len(rows))),
        vectors,
        np.where(is_title, SECTIONS.index("title"), SECTIONS.index("skills")).astype(np.int8),
        starts_of(np.bincount(owned >> 32, minlength=len(rows))),
        owned.astype(np.uint32),
    )
    summaries = read_only(quantize(sums).reshape(len(rows), -1))
    return Texts(np.arange(len(rows)), *map(read_only, tables), np.arange(len(rows)), summaries)


class OfferText:
    """An advert's side of the text criteria. Dot products are of integers, so no batch can change one."""

    def __init__(self, job: Profile, taxonomy: Taxonomy, costs: Costs) -> None:
        self._taxonomy, self._calibration = taxonomy, costs.calibration
        self.sections = np.array([getattr(costs.sections, section, 1.0) for section in SECTIONS], np.float32)
        vectors, weights, is_title, words, emphasis = _chunks_of(job, taxonomy)
        self.vectors, self.weights = vectors.astype(np.float32), weights / max(weights.sum(), 1e-9)
        self.summary = summarise(vectors, weights, is_title)
        self._words = words
        self._word_weights = np.rint(1000 * emphasis * rarity(words) ** 2).astype(np.int64)

    def mismatch(self, criterion: str, pool: Pool, rows: np.ndarray) -> np.ndarray:
        return calibrated(self.raw(criterion, pool, rows), *getattr(self._calibration, criterion))

    def raw(self, criterion: str, pool: Pool, rows: np.ndarray) -> np.ndarray:
        measure: Callable[[Texts], np.ndarray] = getattr(self, f"_{criterion}")
        values = np.zeros(len(rows))
        for places, texts in texts_of(pool, rows, self._taxonomy):
            values[places] = measure(texts)
        return values

    def _evidence(self, texts: Texts) -> np.ndarray:
        values = []
        for start in range(0, len(texts.rows), _BLOCK):
            places, starts = ragged_take(texts.chunk_starts, texts.rows[start : start + _BLOCK])
            dots = texts.vectors.take(places, axis=0).astype(np.float32) @ self.vectors.T
            values.append(_best_chunks(dots, self.sections[texts.sections[places]], starts, self.weights, BEST_CHUNKS))
        return np.concatenate(values) / SCALE**2

    def _role(self, texts: Texts) -> np.ndarray:
        return role_closeness(texts.summaries, texts.summary_rows, self.summary)

    def _lexical(self, texts: Texts) -> np.ndarray:
        """The rarity-weighted share of the advert's words that a CV uses, less for a longer CV."""
        shared = _shared_words(texts.word_starts, texts.words, texts.rows, self._words, self._word_weights)
        lengths = texts.word_starts[texts.rows + 1] - texts.word_starts[texts.rows]
        return shared / max(self._word_weights.sum(), 1) / np.sqrt(0.5 + 0.5 * lengths / _USUAL_WORDS)


def calibrated(raw: np.ndarray, poor: float, excellent: float) -> np.ndarray:
    """A mismatch that falls in a straight line from 0.95 at `poor` to 0.05 at `excellent`, and levels off outside."""
    place = (raw - poor) / (excellent - poor)
    above, below = np.maximum(place - 1, 0), np.maximum(-place, 0)
    return 0.95 - 0.9 * np.clip(place, 0, 1) - 0.9 * above / (1 + 18 * above) + 0.9 * below / (1 + 18 * below)


def _chunks_of(job: Profile, taxonomy: Taxonomy) -> tuple[np.ndarray, ...]:
    """An advert's vectors, their weights, which are titles, its words and their weights."""
    if job.chunks:
        return (
            *chunk_arrays(job),
            np.frombuffer(job.words, np.uint32).copy(),
            np.frombuffer(job.emphasis, np.float32),
        )
    wanted = [
        (taxonomy.numbers[uri], need.steps[0].weight / len(need.concepts), need.facet == "occupations")
        for need in job.requirements
        for uri in need.concepts
        if uri in taxonomy.numbers
    ] + ([(taxonomy.numbers[job.occupation], 1.0, True)] if job.occupation else [])
    concepts, weights, is_title = (
        np.array([row[n] for row in wanted], kind) for n, kind in enumerate((int, float, bool))
    )
    words = np.unique(taxonomy.arrays["words"][ragged_take(taxonomy.arrays["word_starts"], concepts)[0]])
    return taxonomy.vectors[concepts], weights, is_title, words, np.ones(len(words))


@njit(cache=True, nogil=True)
def role_closeness(summaries: np.ndarray, rows: np.ndarray, summary: np.ndarray) -> np.ndarray:
    """The cosine of the two documents' mean vectors, mixed with that of their titles'."""
    half = len(summary) // 2
    values = np.empty(len(rows))
    for place in range(len(rows)):
        whole, title = (
            _dot(summaries[rows[place], :half], summary[:half]),
            _dot(summaries[rows[place], half:], summary[half:]),
        )
        values[place] = ((1 - _TITLE_SHARE) * whole + _TITLE_SHARE * title) / SCALE**2
    return values


@njit(cache=True, nogil=True, inline="always")
def _dot(left: np.ndarray, right: np.ndarray) -> np.int32:
    total = np.int32(0)
    for axis in range(len(left)):
        total = np.int32(total + np.int32(left[axis]) * np.int32(right[axis]))
    return total


@njit(cache=True, nogil=True)
def _sums(vectors: np.ndarray, owners: np.ndarray, is_title: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, 2, vectors.shape[1]))
    for chunk in range(len(owners)):
        for part in range(1 + is_title[chunk]):
            for axis in range(vectors.shape[1]):
                sums[owners[chunk], part, axis] += vectors[chunk, axis]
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
    starts: np.ndarray, words: np.ndarray, rows: np.ndarray, asked: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    first = np.full(1 << 16, -1, np.int32)  # by a key's top bits, the first asked word that has them
    for place in range(len(asked) - 1, -1, -1):
        first[asked[place] >> 16] = place
    totals = np.zeros(len(rows), np.int64)
    for place in range(len(rows)):
        for word in words[starts[rows[place]] : starts[rows[place] + 1]]:
            at = first[word >> 16]
            while 0 <= at < len(asked) and asked[at] <= word:
                totals[place] += weights[at] * (asked[at] == word)
                at += 1
    return totals
