"""The best CVs for a job."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hrmatch.scoring.pool import Pool
from hrmatch.scoring.scorer import APPLICANT_CRITERIA, Offer
from hrmatch.search.bounds import NO_LIMIT, bounds, nearest
from hrmatch.store.snapshot import Segment

SMALL_POOL = 5000  # up to this many CVs, all are scored in full
_BOUND_SHARE, _BOUND_TRUST = 0.35, 0.7


class Hit(NamedTuple):
    id: str
    score: float


class Found(NamedTuple):
    """Best first, ties by id. Whoever fails a hard constraint is left out and counted."""

    hits: list[Hit]
    exact: bool
    excluded: int = 0


def best_first(hits: Sequence[Hit], k: int) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))[:k]


def top_cvs(offer: Offer, segments: Sequence[Segment], k: int, exact: bool = False) -> Found:
    considered = sum(np.count_nonzero(segment.live) for segment in segments)
    segments = [eligible(offer, segment) for segment in segments]
    size = sum(np.count_nonzero(segment.live) for segment in segments)
    if offer.scorer.concepts_only and offer.scorer.weights["skills"]:
        rows, exact = _by_distance(offer, segments, k), True
    elif exact or size <= max(SMALL_POOL, 20 * k):
        rows, exact = [np.flatnonzero(segment.live) for segment in segments], True
    else:
        rows = _by_cascade(offer, segments, k)
    hits = []
    for segment, own in zip(segments, rows, strict=True):
        if len(own):
            scores = offer.score(segment.pool, own).scores
            hits += [Hit(segment.pool.id(own[p]), float(scores[p])) for p in np.lexsort((own, -scores))[:k]]
    return Found(best_first(hits, k), exact, int(considered - size))


def eligible(offer: Offer, segment: Segment) -> Segment:
    """Without the rows that fail a hard constraint."""
    if not offer.can_exclude(segment.pool):
        return segment
    return segment._replace(live=segment.live & ~offer.excluded(segment.pool, segment.pool.rows))


def _by_distance(offer: Offer, segments: Sequence[Segment], k: int) -> list[np.ndarray]:
    found, least, limit = [], np.zeros(0, np.int64), NO_LIMIT
    for segment in segments:
        found.append(nearest(offer, segment.pool, segment.live, k, limit))
        least = np.sort(np.concatenate([least, found[-1][1]]))[:k]
        limit = int(least[-1]) if len(least) == k else NO_LIMIT
    return [rows[distances <= limit] for rows, distances in found]


def _by_cascade(offer: Offer, segments: Sequence[Segment], k: int) -> list[np.ndarray]:
    """Keep ever fewer rows by ever dearer criteria. A row that stays gets the same score as anywhere."""
    weights, pools = offer.scorer.weights, [segment.pool for segment in segments]
    rows = [np.flatnonzero(segment.live) for segment in segments]
    bound, role, terms = map(list, zip(*map(partial(_cheap_penalties, offer), pools, rows), strict=True))
    text = weights["role"] + weights["evidence"]
    guessed = text + weights["lexical"] + weights["category"]

    def keep(count: int, penalties: Iterable[np.ndarray], *carried: list[np.ndarray]) -> None:
        places = _least(list(penalties), count)
        for columns in (rows, *carried):
            columns[:] = [column[own] for column, own in zip(columns, places, strict=True)]

    guesses = (b + guessed * r + t for b, r, t in zip(bound, role, terms, strict=True))
    keep(2200 + 30 * k, guesses, bound, role, terms)
    lexical = map(partial(offer.text.mismatch, "lexical"), pools, rows)
    known = [text * r + t + weights["lexical"] * words for r, t, words in zip(role, terms, lexical, strict=True)]
    if weights["category"]:
        for own, pool, left in zip(known, pools, rows, strict=True):
            own += weights["category"] * offer.category_mismatch(pool, left)
    keep(550 + 15 * k, map(np.add, known, bound), known)
    distances = (costs.sum(axis=1) / offer.denominator for costs in map(offer.distances, pools, rows))
    keep(30 + 3 * k, (own + weights["skills"] * distance for own, distance in zip(known, distances, strict=True)))
    return rows


def _cheap_penalties(offer: Offer, pool: Pool, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A guess at the edit distance's penalty, the `role` mismatch, and the penalty of seniority and terms.

    A record without text has no stored summary, so the edit distance's bound stands in for its `role`.
    """
    weights = offer.scorer.weights
    least = bounds(offer, pool, offer.haves(pool), _BOUND_SHARE).least_distances()[rows] / offer.denominator
    role = least.copy()
    if weights["role"] or weights["evidence"] or (weights["category"] and offer.scorer.taxonomy.dimensions):
        has_text = pool.has_text[rows]
        role[has_text] = offer.text.mismatch("role", pool, rows[has_text])
    if pool.states_wishes:
        terms = offer.score(pool, rows, ("seniority", *APPLICANT_CRITERIA)).penalty
    else:
        terms = weights["seniority"] * offer.terms.seniority(pool.terms["seniority"][rows])
    return _BOUND_TRUST * weights["skills"] * least, role, np.nan_to_num(terms)


def _least(penalties: Sequence[np.ndarray], count: int) -> list[np.ndarray]:
    """In each segment, the places of those among the `count` least overall, and of the first few that tie."""
    together = np.concatenate(penalties)
    limit = np.partition(together, count - 1)[count - 1] if len(together) > count else np.inf
    return [np.concatenate([np.flatnonzero(own < limit), np.flatnonzero(own == limit)[:count]]) for own in penalties]
