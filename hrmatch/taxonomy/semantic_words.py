"""How much of each concept's names a text spells out, with rare words counting most.

A *term* is a stem that the taxonomy uses; a *spelling* is a word as it is written.
"""

import re
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numba import njit

from hrmatch.encoding.words import stem, stop_words, words
from hrmatch.taxonomy.concepts import Concept

WORD_FEATURES = (
    "label share", "rarest missing word", "first word found", "last word found",
    "best name share", "mean name share", "best name weight", "text explained by name",
    "longest run", "longest sure run", "verbatim run", "text is a name", "run is nested",
    "text explained by concept", "weight explained by concept",
)  # fmt: skip
_WIDTH = len(WORD_FEATURES)
_HINT, _AMBIGUOUS, _SURE = range(3)
_QUALIFIER = re.compile(r"(?<=\S) \(.*\)$")


class Lexicon(NamedTuple):
    keys: np.ndarray  # of the terms, sorted
    weights: np.ndarray  # their inverse frequency among concepts, in (0, 1]
    first_names: np.ndarray  # by concept
    owners: np.ndarray  # by name
    kinds: np.ndarray
    name_starts: np.ndarray
    name_terms: np.ndarray
    name_spellings: np.ndarray
    bag_starts: np.ndarray  # a concept's bag is the terms of its names and its description
    bag_terms: np.ndarray
    posting_starts: np.ndarray  # by term
    posting_names: np.ndarray
    posting_shares: np.ndarray

    @classmethod
    def among(cls, arrays: Mapping[str, np.ndarray]) -> "Lexicon":
        return cls(*(arrays[field] for field in cls._fields))


class Wording(NamedTuple):
    terms: np.ndarray  # in the text's order, with -1 for a stem that the taxonomy never uses
    spellings: np.ndarray


def all_names(concept: Concept) -> tuple[str, ...]:
    return tuple(dict.fromkeys((concept.label, *concept.synonyms, *concept.ambiguous, *concept.hints)))


def ragged(lists: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Where each list starts, the end of the last included, and the lists end to end."""
    starts = np.cumsum([0, *map(len, lists)])
    return starts, np.fromiter(chain.from_iterable(lists), np.int64, starts[-1])


def build_lexicon(concepts: Sequence[Concept], language: str = "en") -> Lexicon:
    named = [[dict(_keys(_QUALIFIER.sub("", name), language)) for name in all_names(concept)] for concept in concepts]
    names = list(chain(*named))
    bags = [
        sorted(set(chain(*own, dict(_keys(c.description, language))))) for c, own in zip(concepts, named, strict=True)
    ]
    bag_starts, bag_keys = ragged(bags)
    keys, bag_terms, holders = np.unique(bag_keys, return_inverse=True, return_counts=True)
    weights = np.log((len(concepts) + 20) / (holders + 1)) / np.log(len(concepts) + 20)
    name_starts, name_keys = ragged([list(name) for name in names])
    name_terms = np.searchsorted(keys, name_keys)
    name_of = np.repeat(np.arange(len(names)), np.diff(name_starts))
    shares = weights[name_terms] / np.bincount(name_of, weights[name_terms])[name_of]
    by_term = np.argsort(name_terms, kind="stable")
    counts = np.array([len(own) for own in named], np.int64)
    return Lexicon(
        keys,
        weights.astype(np.float32),
        np.cumsum([0, *counts]),
        np.repeat(np.arange(len(concepts), dtype=np.int32), counts),
        np.array([_kind(concept, name) for concept in concepts for name in all_names(concept)], np.int8),
        name_starts,
        name_terms.astype(np.int32),
        ragged([list(name.values()) for name in names])[1],
        bag_starts,
        bag_terms.astype(np.int32),
        np.searchsorted(name_terms[by_term], np.arange(len(keys) + 1)),
        name_of[by_term].astype(np.int32),
        shares[by_term].astype(np.float32),
    )


def _kind(concept: Concept, name: str) -> int:
    if name in concept.ambiguous:
        return _AMBIGUOUS
    return _SURE if name == concept.label or name in concept.synonyms else _HINT


def _keys(text: str, language: str) -> list[tuple[int, int]]:
    stop = stop_words(language)
    return [_word_keys(word, language) for word in words(text) if word not in stop and not word.isdigit()]


@lru_cache(maxsize=100_000)
def _word_keys(word: str, language: str) -> tuple[int, int]:
    return zlib.crc32(stem(word, language).encode()), zlib.crc32(word.removesuffix("s").encode())


def wording_of(lexicon: Lexicon, text: str, language: str, is_known: bool) -> Wording:
    """Unless the lexicon `is_known` to be in the text's language, a word that it holds is a coincidence."""
    keys, spellings = np.array(_keys(text, language), np.int64).reshape(-1, 2).T.copy()
    places = lexicon.keys.searchsorted(keys)
    return Wording(np.where(is_known & (lexicon.keys.searchsorted(keys, "right") > places), places, -1), spellings)


@njit(cache=True, nogil=True)
def name_shares(lexicon: Lexicon, terms: np.ndarray) -> np.ndarray:
    """For every concept, the largest share of any one name's weight that `terms` hold."""
    found = np.zeros(len(lexicon.owners), np.float32)
    best = np.zeros(len(lexicon.first_names) - 1, np.float32)
    seen = np.zeros(len(lexicon.keys), np.bool_)
    for term in terms:
        if term >= 0 and not seen[term]:
            seen[term] = True
            for posting in range(lexicon.posting_starts[term], lexicon.posting_starts[term + 1]):
                name = lexicon.posting_names[posting]
                found[name] += lexicon.posting_shares[posting]
                best[lexicon.owners[name]] = max(best[lexicon.owners[name]], found[name])
    return best


@njit(cache=True, nogil=True)
def word_features(lexicon: Lexicon, wording: Wording, candidates: np.ndarray, rivals: int) -> np.ndarray:
    """A row of `WORD_FEATURES` for each candidate, of which the first `rivals` may enclose another's run."""
    present = np.zeros(len(lexicon.weights), np.float32)
    total = 1e-6
    for term in wording.terms:
        if term < 0:
            total += 1.0
        elif present[term] == 0:
            present[term] = lexicon.weights[term]
            total += lexicon.weights[term]
    features = np.zeros((len(candidates), _WIDTH), np.float32)
    runs = np.zeros((len(candidates), 2), np.int64)
    for place in range(len(candidates)):
        concept, row = candidates[place], features[place]
        runs[place, 0], runs[place, 1] = _compare_names(lexicon, wording, present, concept, row)
        row[7] /= total
        for entry in range(lexicon.bag_starts[concept], lexicon.bag_starts[concept + 1]):
            row[14] += present[lexicon.bag_terms[entry]]
        row[13], row[14] = row[14] / total, np.log1p(row[14])
    for place in range(len(runs)):
        start, end = runs[place, 0], runs[place, 1]
        for rival in range(min(rivals, len(runs))):
            if runs[rival, 0] <= start < end <= runs[rival, 1] and runs[rival, 1] - runs[rival, 0] > end - start:
                features[place, 12] = 1
    return features


@njit(cache=True, nogil=True)
def _compare_names(
    lexicon: Lexicon, wording: Wording, present: np.ndarray, concept: int, row: np.ndarray
) -> tuple[int, int]:
    """Fill the first twelve of `WORD_FEATURES`, and return the bounds of the concept's longest run."""
    first, last, run = lexicon.first_names[concept], lexicon.first_names[concept + 1], (0, 0)
    for name in range(first, last):
        start, end = lexicon.name_starts[name], lexicon.name_starts[name + 1]
        found, whole, missing = 0.0, 1e-6, 0.0
        for entry in range(start, end):
            term = lexicon.name_terms[entry]
            found += present[term]
            whole += lexicon.weights[term]
            missing = max(missing, lexicon.weights[term] - present[term])
        share = found / whole
        if name == first and end > start:
            row[0], row[1] = share, missing
            row[2], row[3] = present[lexicon.name_terms[start]] > 0, present[lexicon.name_terms[end - 1]] > 0
        row[4], row[5] = max(row[4], share), row[5] + share / (last - first)
        row[6], row[7] = max(row[6], share * found), max(row[7], share * found)
        place = _find_run(wording.terms, lexicon.name_terms[start:end]) if found and not missing else -1
        if place < 0:
            continue
        if found > row[8]:
            row[8], run = found, (place, place + end - start)
        verbatim = _find_run(wording.spellings, lexicon.name_spellings[start:end]) >= 0
        row[9] = max(row[9], found * (lexicon.kinds[name] == _SURE))
        row[10] = max(row[10], verbatim * (1 + lexicon.kinds[name]) / 3)
        if end - start == len(wording.terms):
            row[11] = max(row[11], (1 + verbatim + (name == first) + 2 * (lexicon.kinds[name] != _HINT)) / 5)
    return run


@njit(cache=True, nogil=True)
def _find_run(text: np.ndarray, name: np.ndarray) -> int:
    """Where the words of `name` stand side by side in `text`, in any order, or -1."""
    for start in range(len(text) - len(name) + 1):
        found = 0
        for wanted in name:
            for place in range(start, start + len(name)):
                if text[place] == wanted:
                    found += 1
                    break
        if found == len(name):
            return start
    return -1
