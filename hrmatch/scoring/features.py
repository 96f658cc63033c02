"""What a classifier reads in the rows of a pool: three bags of keys and two directions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from hrmatch.arrays import find_sorted, ragged_take, starts_of
from hrmatch.encoding.vectors import quantize, unit
from hrmatch.profiles import FACETS, SECTIONS, Item, Profile
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.text import Texts, texts_of
from hrmatch.taxonomy.taxonomy import Taxonomy

BAGS = ("words", "titles", "occupations")
DIRECTIONS = ("text", "roles")

_HALF_LIFE = 60  # months, after which an occupation counts half as much as the latest


class Bag(NamedTuple):
    """A ragged table of weighted keys."""

    starts: np.ndarray
    keys: np.ndarray
    values: np.ndarray

    @property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def take(self, rows: np.ndarray) -> "Bag":
        places, starts = ragged_take(self.starts, rows)
        return Bag(starts, self.keys[places].astype(np.int64), self.values[places].astype(float))


class Vocabulary(NamedTuple):
    """The sorted keys that a model knows, and how telling each is."""

    keys: np.ndarray
    scales: np.ndarray


class Features(NamedTuple):
    bags: tuple[Bag, ...]  # in the order of BAGS
    directions: np.ndarray  # unit vectors side by side, in the order of DIRECTIONS

    def take(self, rows: np.ndarray) -> "Features":
        return Features(tuple(bag.take(rows) for bag in self.bags), self.directions[rows])

    def matrix(self, vocabularies: Sequence[Vocabulary]) -> sparse.csr_array:
        """All is sparse, since a sparse product sums each row alone and in order: no batch can change a result."""
        blocks = [*map(_unit_rows, self.bags, vocabularies), sparse.csr_array(self.directions)]
        return sparse.hstack(blocks, format="csr")


def _unit_rows(bag: Bag, vocabulary: Vocabulary) -> sparse.csr_array:
    columns, count = find_sorted(vocabulary.keys, bag.keys), len(bag.starts) - 1
    known = columns >= 0
    owners, columns = bag.owners[known], columns[known]
    values = bag.values[known] * vocabulary.scales[columns]
    values /= np.maximum(np.sqrt(np.bincount(owners, values**2, count)), 1e-12)[owners]
    starts = starts_of(np.bincount(owners, minlength=count))
    return sparse.csr_array(
        (values, columns.astype(np.int32), starts.astype(np.int32)), shape=(count, len(vocabulary.keys))
    )


def as_person(profile: Profile) -> Profile:
    """An offer as the person whom it asks for, so that one model reads both. A CV stays as it is."""
    if not profile.requirements and (profile.items or not profile.occupation):
        return profile
    wanted = [("occupations", profile.occupation)] * bool(profile.occupation)
    if not (profile.chunks and profile.occupation):
        wanted += [(need.facet, uri) for need in profile.requirements for uri in need.concepts]
    return replace(profile, requirements=(), items=tuple(Item(f, uri, "") for f, uri in dict.fromkeys(wanted)))  # type: ignore[arg-type]


def features_of(pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> Features:
    """`rows` must not be empty."""
    occupations = _occupations(pool, rows)
    places, parts = [], []
    for own, texts, at in texts_of(pool, rows, taxonomy):
        held = occupations.take(own)
        if pool.has_text[rows[own[0]]]:
            titles = Bag(*(pool.tables[f"title_{name}"] for name in ("starts", "words", "emphasis"))).take(at)
        else:
            titles = label_words(held, taxonomy)
        bags = (Bag(texts.word_starts, texts.words, texts.emphasis).take(at), titles, held)
        directions = [texts.summaries[texts.text_starts[at]], _roles(texts, at)]
        places.append(own)
        parts.append(Features(bags, np.hstack([unit(vectors.astype(float)) for vectors in directions])))
    return parts[0] if len(parts) == 1 else _joined(parts).take(np.argsort(np.concatenate(places)))


def _joined(parts: Sequence[Features]) -> Features:
    bags = tuple(
        Bag(
            starts_of(np.concatenate([np.diff(bag.starts) for bag in own])),
            np.concatenate([bag.keys for bag in own]),
            np.concatenate([bag.values for bag in own]),
        )
        for own in zip(*(part.bags for part in parts), strict=True)
    )
    return Features(bags, np.concatenate([part.directions for part in parts]))


def _occupations(pool: Pool, rows: np.ndarray) -> Bag:
    places, starts = ragged_take(pool.item_starts, rows)
    items, owners = pool.items[places], np.repeat(np.arange(len(rows)), np.diff(starts))
    chosen = items["facet"] == FACETS.index("occupations")
    items, owners = items[chosen], owners[chosen]
    latest = np.zeros(len(rows))
    np.maximum.at(latest, owners, items["last_used"])
    ago = np.where(items["last_used"] < 0, 0, latest[owners] - items["last_used"])
    values = np.round(items["confidence"] * 0.5 ** (ago / _HALF_LIFE), 3)
    return Bag(starts_of(np.bincount(owners, minlength=len(rows))), pool.keys[items["slot"]], values)


def label_words(concepts: Bag, taxonomy: Taxonomy) -> Bag:
    """The words of the concepts' labels, each with the sum of its concepts' values."""
    numbers = taxonomy.numbers_of_keys(concepts.keys)
    linked = numbers >= 0
    places, starts = ragged_take(taxonomy.arrays["word_starts"], numbers[linked])
    owners, values = (np.repeat(own[linked], np.diff(starts)) for own in (concepts.owners, concepts.values))
    owned, slots = np.unique(owners << 32 | taxonomy.arrays["words"][places], return_inverse=True)
    counts = np.bincount(owned >> 32, minlength=len(concepts.starts) - 1)
    return Bag(starts_of(counts), owned & 0xFFFFFFFF, np.bincount(slots, values, len(owned)).astype(float))


def _roles(texts: Texts, rows: np.ndarray) -> np.ndarray:
    """The direction of each row's job titles, the n-th weighing 1/n."""
    places, starts = ragged_take(texts.chunk_starts, rows)
    is_title = texts.chunk_sections[places] == SECTIONS.index("title")
    owners = np.repeat(np.arange(len(rows)), np.diff(starts))[is_title]
    starts, titles = starts_of(np.bincount(owners, minlength=len(rows))), np.arange(len(owners))
    shares = sparse.csr_array((1 / (1 + titles - starts[owners]), titles, starts), shape=(len(rows), len(titles)))
    return quantize(shares @ texts.chunk_vectors[places[is_title]].astype(float))
