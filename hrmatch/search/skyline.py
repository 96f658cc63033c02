"""The pairs that no other beats on every criterion, and the layers behind them.

A row is dropped unscored only when an exactly scored one dominates its lower bounds, so results are exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.arrays import ragged_take
from hrmatch.errors import InputError
from hrmatch.profiles import FACETS, Profile
from hrmatch.scoring.assignment import SURPLUS, Haves, distances, scratch_for
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.scorer import CONCEPT_CRITERIA, CRITERIA, Offer, Scorer, side_of
from hrmatch.search.bounds import Bounds, bounds
from hrmatch.search.skyline_kernels import FULL, Floors, promising, scan, undominated
from hrmatch.search.top_cvs import eligible
from hrmatch.search.top_jobs import least_penalties, near_items
from hrmatch.store.snapshot import Corpus, Segment

SIDES = ("employer", "applicant")
_SHARE = 0.25  # of a requirement's price, its value in the dual bound
_DIGITS = 12


class Placed(NamedTuple):
    id: str
    layer: int
    score: float
    values: tuple[float, ...]


def check_criteria(names: Sequence[str], scorer: Scorer) -> None:
    for name in names:
        if name not in (*CRITERIA, *SIDES):
            raise InputError(f"{name!r} is no criterion. Choose from {', '.join((*CRITERIA, *SIDES))}.")
        if name in ("evidence", "role") and not scorer.taxonomy.dimensions:
            raise InputError(f"The criterion {name} needs an encoder, and this workspace has none. Choose another.")


def criterion_values(offer: Offer, pool: Pool, rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Row by name: a criterion's mismatch, or the sum of a side's penalties."""
    found = offer.score(pool, rows, tuple(name for name in names if name not in SIDES)).mismatches
    for side in (name for name in names if name in SIDES):
        own = tuple(name for name, weight in offer.scorer.weights.items() if weight and side_of(name) == side)
        found[side] = np.round(offer.score(pool, rows, own).penalty, _DIGITS)
    return np.column_stack([found[name] for name in names]).astype(float)


def layers_of(points: np.ndarray, layers: int) -> np.ndarray:
    """Each point's layer from 1, or 0 if it lies beyond the last."""
    found = np.zeros(len(points), np.int64)
    for layer in range(1, min(layers, len(points)) + 1):
        left = np.flatnonzero(found == 0)
        found[left[undominated(points[left])]] = layer
    return found


def skyline_cvs(offer: Offer, segments: Sequence[Segment], by: Sequence[str], layers: int) -> tuple[list[Placed], int]:
    """The CVs of the first layers, and how many fail a hard constraint."""
    kept = [eligible(offer, segment) for segment in segments]
    excluded = sum(np.count_nonzero(a.live) - np.count_nonzero(b.live) for a, b in zip(segments, kept, strict=True))
    if set(by) <= set(CONCEPT_CRITERIA):
        rows = _contenders(offer, kept, np.array([CONCEPT_CRITERIA.index(name) for name in by]), layers)
    else:
        rows = [np.flatnonzero(segment.live) for segment in kept]
    parts = [(segment.pool, own) for segment, own in zip(kept, rows, strict=True) if len(own)]
    values = [criterion_values(offer, pool, own, by) for pool, own in parts]
    numbers = _split(layers_of(np.concatenate([np.empty((0, len(by))), *values]), layers), values)
    placed: list[Placed] = []
    for (pool, own), points, layer in zip(parts, values, numbers, strict=True):
        if len(chosen := np.flatnonzero(layer)):
            ids, scores = map(pool.id, own[chosen]), offer.score(pool, own[chosen]).scores
            placed += map(Placed, ids, layer[chosen].tolist(), scores.tolist(), map(tuple, points[chosen].tolist()))
    return placed, int(excluded)


def _split(together: np.ndarray, parts: Sequence[np.ndarray]) -> list[np.ndarray]:
    return np.split(together, np.cumsum([len(part) for part in parts], dtype=np.int64))[:-1]


class _Search:
    """One segment's share of a search on cost columns."""

    def __init__(self, offer: Offer, segment: Segment, columns: np.ndarray) -> None:
        self.needs, self.columns, self.left = offer.needs, columns, segment.live.copy()
        self.haves, self.scratch = offer.haves(segment.pool), scratch_for(offer.needs, segment.pool.most_items)
        found = [_floor(offer, segment.pool, self.haves, column) for column in columns]
        sums = (*(own.sums for own in found), *[found[0].sums] * (len(CONCEPT_CRITERIA) - len(found)))
        self.floors = Floors(columns, np.array([b.base for b in found]), np.array([b.scale for b in found]), sums)

    def costs(self, rows: np.ndarray) -> np.ndarray:
        return distances(self.needs, self.haves, rows, self.scratch).take(self.columns, axis=1)


def _contenders(offer: Offer, segments: Sequence[Segment], columns: np.ndarray, layers: int) -> list[np.ndarray]:
    """Each segment's rows in the first layers, peeled one layer at a time under the same bounds."""
    searches = [_Search(offer, segment, columns) for segment in segments]
    for _ in range(layers):
        if not any(search.left.any() for search in searches):
            break
        seeds = np.concatenate([search.costs(promising(search.floors, search.left)) for search in searches])
        front, rows = np.unique(seeds[undominated(seeds)], axis=0), []
        for search in searches:
            own, front = scan(search.needs, search.haves, search.scratch, search.floors, search.left, front)
            rows.append(own)
        points = np.concatenate([search.costs(own) for search, own in zip(searches, rows, strict=True)])
        for search, own, stands in zip(searches, rows, _split(undominated(points), rows), strict=True):
            search.left[own[stands]] = False
    return [np.flatnonzero(segment.live > search.left) for segment, search in zip(segments, searches, strict=True)]


def _floor(offer: Offer, pool: Pool, haves: Haves, column: int) -> Bounds:
    """With one requirement in a facet, or items that may be shared, a dual value of zero is the tightest."""
    if column == SURPLUS:
        return _surplus_floor(offer, pool, haves)
    own = offer.needs.facets == column
    share = _SHARE if np.count_nonzero(own & ~offer.needs.shared) > 1 else 0.0
    return bounds(offer, pool, haves, share, offer.needs.prices.sum(axis=1) * own)


def _surplus_floor(offer: Offer, pool: Pool, haves: Haves) -> Bounds:
    """At best, every item that is near a requirement is spared its deletion."""
    least = np.zeros(len(pool), np.int64)
    if offer.scorer.price_list.penalises:
        slots = np.flatnonzero((haves.near >= 0) & (haves.deletions > 0))
        places, starts = ragged_take(pool.arrays["posting_starts"], slots)
        deletions = np.repeat(haves.deletions[slots], np.diff(starts))
        spared = np.bincount(pool.arrays["postings"][places], deletions, len(pool)).astype(np.int64)
        least = np.maximum(bounds(offer, pool, haves, 1.0).surplus - spared, 0)
    base = int(least.max(initial=0))
    scale = 1 + base // (FULL - 1)
    return Bounds(base, scale, (-((least - base) // scale)).astype(np.uint16), least[:0])


def skyline_jobs(
    scorer: Scorer, cv: Profile, corpus: Corpus, segments: Sequence[Segment], by: Sequence[str], layers: int
) -> tuple[list[Placed], int]:
    """The jobs of the first layers, and how many of those scored fail a hard constraint."""
    own = scorer.pack(cv)
    ids = [segment.pool.id(row) for segment in segments for row in np.flatnonzero(segment.live).tolist()]
    floors = np.concatenate([np.empty((0, len(by))), *(_job_floors(scorer, s.pool, cv, by)[s.live] for s in segments)])
    tied: dict[tuple[float, ...], list[tuple[str, float]]] = {}
    numbers: dict[tuple[float, ...], int] = {}
    last_layer, excluded = floors[:0], 0
    for place in np.argsort(floors.sum(axis=1), kind="stable"):
        if _is_dominated(floors[place], last_layer):
            continue
        offer = scorer.offer(corpus.profile("job", ids[place]))
        if offer.excluded(own, own.rows)[0]:
            excluded += 1
            continue
        point = criterion_values(offer, own, own.rows, by)[0]
        if _is_dominated(point, last_layer):
            continue
        values = tuple(point.tolist())
        tied.setdefault(values, []).append((ids[place], float(offer.score(own, own.rows).scores[0])))
        if values not in numbers:
            points = np.array([*numbers, values])
            found = layers_of(points, layers)
            numbers = {key: layer for key, layer in zip((*numbers, values), found.tolist(), strict=True) if layer}
            last_layer = points[found == layers]
    return [Placed(id, layer, score, key) for key, layer in numbers.items() for id, score in tied[key]], excluded


def _is_dominated(point: np.ndarray, others: np.ndarray) -> bool:
    return bool(((others <= point).all(axis=1) & (others < point).any(axis=1)).any())


def _job_floors(scorer: Scorer, jobs: Pool, cv: Profile, by: Sequence[str]) -> np.ndarray:
    """For a facet, the bound of `top_jobs` on a person who meets all the other facets; else zero."""
    plain = scorer.with_costs(scorer.costs.changed(employer={"beta": 1, "concepts": 1, "vagueness": 0, "role": 0}))
    keys, similarities = near_items(scorer, cv)
    floors = np.zeros((len(jobs), len(by)))
    for axis, name in enumerate(by):
        if name in FACETS:
            met = jobs.keys[jobs.items["slot"][jobs.items["facet"] != FACETS.index(name)]]
            near = np.concatenate([keys, met]), np.concatenate([similarities, np.ones(len(met))])
            floors[:, axis] = least_penalties(plain, jobs, scorer.pack(cv), near)
    return floors
