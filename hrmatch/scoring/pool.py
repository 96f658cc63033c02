"""Profiles packed into arrays. One CV in memory and a million on disk are scored in this one form."""

import math
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from hrmatch.arrays import Arrays, ragged_take, read_only, require_arrays, starts_of
from hrmatch.encoding.languages import ENGLISH, UNRECOGNISED
from hrmatch.encoding.vectors import quantize
from hrmatch.encoding.words import concept_key, fold
from hrmatch.profiles import FACETS, SECTIONS, SENIORITIES, UNLINKED, Item, Profile, Requirement
from hrmatch.profiles.terms import CONTRACTS, HOURS, PERIODS_A_YEAR, Pay, Place

T = TypeVar("T")

UNKNOWN = -1

# `slot` is a place in the pool's sorted `keys`. An offer's items are its requirements' concepts.
ITEM = np.dtype(
    [
        ("slot", "i4"),
        ("expires", "i4"),  # ordinal day, 0 for never
        ("months", "i2"),
        ("last_used", "i2"),  # see month_number
        ("level", "i1"),
        ("confidence", "i1"),  # per cent
        ("deletes_free", "?"),
        ("facet", "i1"),
    ]
)
NEED = np.dtype(
    [("options", "i4"), ("weight", "f8", 2), ("preferred", "?", 2), ("level", "i1", 2), ("months", "i2", 2)]
)
TERMS = np.dtype(
    [
        *((name, "f8") for name in ("lat", "lon", "radius", "pay_min", "pay_max")),
        *((name, "u4") for name in ("place", "currency")),
        *((name, "i1") for name in ("hours", "contract", "complete", "seniority", "stated_seniority")),
    ]
)
_RAGGED = {
    "id": ("id_bytes",),
    "item": ("items",),
    "need": ("needs",),
    "chunk": ("chunk_vectors", "chunk_sections"),
    "text": ("summaries",),
    "word": ("words", "emphasis"),
    "title": ("title_words", "title_emphasis"),
    "wish": ("wishes",),
    "right": ("rights",),
    "language": ("languages",),  # none for English
}
_OPTIONAL = {"title": (np.uint32, np.uint8), "language": (np.uint32,)}  # left out of a pool in which they are empty


class Pool:
    """Rows in the order of their ids, with an inverted index from concepts to rows."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = {name: read_only(array) for name, array in arrays.items()}
        self.keys, self.items, self.terms = arrays["keys"], arrays["items"], arrays["terms"]
        self.item_starts = arrays["item_starts"]
        self.tables = dict(self.arrays)
        for table in _OPTIONAL:
            empty = _empty(table, len(self))
            self.tables = require_arrays((empty if arrays.keys().isdisjoint(empty) else {}) | self.tables, empty)
        self.profiles: Sequence[Profile] = ()  # see pack_with_profiles
        self.last_near = np.zeros(0), np.zeros(0)  # the last offer's near keys, and their places by slot
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.terms)

    def remember(self, key: Hashable, derive: Callable[[], T]) -> T:
        """Figures that follow from a cost model. The last few are kept, in memory only."""
        value = self._derived.get(key)
        if value is None:
            value = derive()
            self._derived = dict(list(self._derived.items())[-7:]) | {key: value}
        return value

    def id(self, row: int) -> str:
        starts = self.arrays["id_starts"]
        return self.arrays["id_bytes"][starts[row] : starts[row + 1]].tobytes().decode()

    @cached_property
    def ids(self) -> list[str]:
        text, starts = self.arrays["id_bytes"].tobytes(), self.arrays["id_starts"].tolist()
        return [text[start:end].decode() for start, end in pairwise(starts)]

    @cached_property
    def most_items(self) -> int:
        return int(np.diff(self.item_starts).max(initial=0))

    @cached_property
    def has_text(self) -> np.ndarray:
        return np.diff(self.arrays["text_starts"]) > 0

    def in_other_language(self, rows: np.ndarray, language: str) -> np.ndarray:
        """Whether each row's words are not known to be in `language`. A record without text has English labels."""
        starts, keys = self.tables["language_starts"], self.tables["languages"]
        if not len(keys) or language == UNRECOGNISED:
            return np.full(len(rows), language != ENGLISH)
        own = np.where(starts[rows + 1] > starts[rows], keys.take(starts[rows], mode="clip"), text_key(ENGLISH))
        return own != text_key(language)

    @cached_property
    def states_terms(self) -> bool:
        """Whether any row sets a radius or a least pay, the two constraints of an applicant."""
        return not (np.isnan(self.terms["radius"]).all() and np.isnan(self.terms["pay_min"]).all())

    @cached_property
    def states_wishes(self) -> bool:
        """Whether any row says something that the applicant's criteria can use."""
        numbers = (~np.isnan(self.terms[name]) for name in ("lat", "pay_min", "pay_max"))
        kinds = (self.terms[name] for name in ("place", "hours", "contract"))
        return any(column.any() for column in (self.arrays["wishes"], *numbers, *kinds))

    @cached_property
    def rows(self) -> np.ndarray:
        return np.arange(len(self))


def month_number(year: int, month: int) -> int:
    return min(max((year - 1900) * 12 + month - 1, 0), 32767)


def text_key(text: str) -> int:
    """Equal for two spellings of a place, currency or country that differ in case or accents; 0 for none."""
    return zlib.crc32(" ".join(fold(text).split()).encode())


def pack(profiles: Iterable[Profile], dimensions: int) -> Pool:
    """A pool of `profiles`, in the order given."""
    profiles = list(profiles)
    items = [_items(profile) for profile in profiles]
    keys, slots = np.unique(np.array([key for own in items for key, _ in own], np.int64), return_inverse=True)
    packed = np.array([fields for own in items for _, fields in own], ITEM)
    packed["slot"] = slots
    chunks = [chunk_arrays(profile) for profile in profiles if profile.chunks]
    summaries = [summarise(*own) for own in chunks]
    ids = [profile.id.encode() for profile in profiles]
    arrays = {
        "keys": keys,
        "items": packed,
        "id_bytes": np.frombuffer(b"".join(ids), np.uint8),
        "needs": pack_needs([need for profile in profiles for need in profile.requirements]),
        "chunk_vectors": np.concatenate([np.empty((0, dimensions), np.int8), *(own[0] for own in chunks)]),
        "chunk_sections": np.array([SECTIONS.index(c.section) for p in profiles for c in p.chunks], np.int8),
        "summaries": np.array(summaries, np.int8).reshape(len(summaries), dimensions),
        "words": np.frombuffer(b"".join(profile.words for profile in profiles), np.uint32),
        "emphasis": np.frombuffer(b"".join(profile.emphasis for profile in profiles), np.uint8),
        "title_words": np.frombuffer(b"".join(profile.title_words for profile in profiles), np.uint32),
        "title_emphasis": np.frombuffer(b"".join(profile.title_emphasis for profile in profiles), np.uint8),
        "wishes": np.array([concept_key(wish) for p in profiles for wish in p.wishes], np.int64),
        "rights": np.array([text_key(right) for p in profiles for right in p.terms.right_to_work], np.uint32),
        "languages": np.array([text_key(p.language) for p in profiles if p.language != ENGLISH], np.uint32),
        "language_starts": starts_of([profile.language != ENGLISH for profile in profiles]),
        "terms": np.array([terms_row(profile) for profile in profiles], TERMS),
        "id_starts": starts_of([len(own) for own in ids]),
        "item_starts": starts_of([len(own) for own in items]),
        "need_starts": starts_of([len(profile.requirements) for profile in profiles]),
        "chunk_starts": starts_of([len(profile.chunks) for profile in profiles]),
        "text_starts": starts_of([bool(profile.chunks) for profile in profiles]),
        "word_starts": starts_of([len(profile.words) // 4 for profile in profiles]),
        "title_starts": starts_of([len(profile.title_emphasis) for profile in profiles]),
        "wish_starts": starts_of([len(profile.wishes) for profile in profiles]),
        "right_starts": starts_of([len(profile.terms.right_to_work) for profile in profiles]),
    }
    return _finished(arrays)


def pack_with_profiles(profiles: Sequence[Profile], dimensions: int) -> Pool:
    """A pool that keeps its profiles, for a classifier that reads their text."""
    pool = pack(profiles, dimensions)
    pool.profiles = profiles
    return pool


def merge(parts: Sequence[tuple[Pool, np.ndarray]]) -> Pool:
    """One pool, in id order, of the given rows of several."""
    ids = [pool.ids[row] for pool, rows in parts for row in rows.tolist()]
    order = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int64)
    arrays = {"terms": np.concatenate([pool.terms[rows] for pool, rows in parts])[order]}
    for table, columns in _RAGGED.items():
        taken = [ragged_take(pool.tables[f"{table}_starts"], rows) for pool, rows in parts]
        places, starts = ragged_take(starts_of(np.concatenate([np.diff(starts) for _, starts in taken])), order)
        arrays[f"{table}_starts"] = starts
        sources = [(pool, own) for (pool, _), (own, _) in zip(parts, taken, strict=True)]
        for column in columns:
            joined = np.concatenate([pool.tables[column].take(own, axis=0) for pool, own in sources])
            arrays[column] = joined.take(places, axis=0)
        if table == "item":
            keys = np.concatenate([pool.keys[pool.items["slot"][own]] for pool, own in sources])[places]
            arrays["keys"], arrays["items"]["slot"] = np.unique(keys, return_inverse=True)
    return _finished(arrays)


def _finished(arrays: Arrays) -> Pool:
    unused = {name for table in _OPTIONAL if not arrays[f"{table}_starts"][-1] for name in _empty(table, 0)}
    return Pool({name: array for name, array in arrays.items() if name not in unused} | _postings(arrays))


def _empty(table: str, rows: int) -> Arrays:
    columns = {name: np.zeros(0, kind) for name, kind in zip(_RAGGED[table], _OPTIONAL[table], strict=True)}
    return columns | {f"{table}_starts": np.broadcast_to(np.int64(0), rows + 1)}


def _postings(arrays: Arrays) -> Arrays:
    slots = arrays["items"]["slot"]
    rows = np.repeat(np.arange(len(arrays["terms"]), dtype=np.uint32), np.diff(arrays["item_starts"]))
    return {
        "postings": rows[np.argsort(slots, kind="stable")],
        "posting_starts": starts_of(np.bincount(slots, minlength=len(arrays["keys"]))),
    }


_FACET_NUMBERS = {facet: number for number, facet in enumerate(FACETS)}


def _items(profile: Profile) -> list[tuple[int, tuple[int, ...]]]:
    wanted = [Item(need.facet, concept, "") for need in profile.requirements for concept in need.concepts]
    return [
        (
            concept_key(item.concept),
            (
                0,
                item.expires.toordinal() if item.expires else 0,
                UNKNOWN if item.months is None else item.months,
                month_number(item.last_used.year, item.last_used.month) if item.last_used else UNKNOWN,
                UNKNOWN if item.level is None else item.level,
                round(item.confidence * 100),
                item.origin == "inferred" or item.concept.startswith(UNLINKED),
                _FACET_NUMBERS[item.facet],
            ),
        )
        for item in wanted or profile.items
    ]


def pack_needs(requirements: Sequence[Requirement]) -> np.ndarray:
    """A requirement of one step gets a second that weighs nothing."""
    rows = []
    for need in requirements:
        first, last = need.steps[0], need.steps[-1]
        rows.append(
            (
                len(need.concepts),
                (first.weight, last.weight if len(need.steps) > 1 else 0.0),
                (first.priority == "preferred", last.priority == "preferred"),
                tuple(UNKNOWN if step.level is None else step.level for step in (first, last)),
                tuple(step.months or UNKNOWN for step in (first, last)),
            )
        )
    return np.array(rows, NEED)


def chunk_arrays(profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """The vectors and the weights of a profile's chunks."""
    count = len(profile.chunks)
    vectors = np.frombuffer(profile.vectors, np.int8).reshape(count, len(profile.vectors) // count)
    return vectors, np.array([chunk.weight for chunk in profile.chunks])


def summarise(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What a document is about: the weighted mean of its chunks."""
    return quantize((vectors * weights[:, None]).sum(axis=0))


def terms_row(profile: Profile) -> tuple[float | int, ...]:
    terms = profile.terms
    place, pay = terms.place or Place(), terms.pay or Pay()
    yearly = [None if amount is None else amount * PERIODS_A_YEAR[pay.period] for amount in (pay.min, pay.max)]
    return (
        *(math.nan if value is None else value for value in (place.lat, place.lon, terms.radius_km, *yearly)),
        text_key(place.name),
        text_key(pay.currency),
        sum(1 << HOURS.index(hours) for hours in set(terms.hours)),
        sum(1 << CONTRACTS.index(contract) for contract in set(terms.contract)),
        sum(1 << FACETS.index(facet) for facet in set(profile.complete)),
        UNKNOWN if profile.seniority is None else profile.seniority,
        SENIORITIES.index(terms.seniority) if terms.seniority else UNKNOWN,
    )
