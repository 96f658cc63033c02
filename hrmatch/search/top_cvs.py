"""The best CVs for a job."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.scoring.scorer import CRITERIA, Offer
from hrmatch.search.bounds import NO_LIMIT, bounds, nearest
from hrmatch.store.snapshot import Segment

SMALL_POOL = 5000  # up to this many CVs, all are scored in full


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
    weights = offer.scorer.weights
    rows = [np.flatnonzero(segment.live) for segment in segments]
    rows = _least(rows, [_first_guess(offer, s, own) for s, own in zip(segments, rows, strict=True)], 1500 + 20 * k)
    cheap = tuple(name for name in CRITERIA if weights[name] and name != "evidence")
    penalties = [offer.score(s.pool, own, cheap).penalty for s, own in zip(segments, rows, strict=True)]
    return _least(rows, penalties, 150 + 5 * k)


def _first_guess(offer: Offer, segment: Segment, rows: np.ndarray) -> np.ndarray:
    """`role` stands in for all text criteria, and a bound for the edit distance."""
    pool, weights = segment.pool, offer.scorer.weights
    least = bounds(offer, pool, offer.haves(pool), 0.35).least_distances()[rows] / offer.denominator
    text = least.copy()
    if weights["role"] or weights["evidence"]:
        has_text = pool.has_text[rows]
        text[has_text] = offer.text.mismatch("role", pool, rows[has_text])
    return weights["skills"] * least + sum(weights[name] for name in ("role", "evidence", "lexical")) * text


def _least(rows: Sequence[np.ndarray], penalties: Sequence[np.ndarray], count: int) -> list[np.ndarray]:
    together = np.concatenate(penalties)
    if len(together) <= count:
        return list(rows)
    limit = np.partition(together, count - 1)[count - 1]
    return [np.concatenate([r[p < limit], r[p == limit][:count]]) for r, p in zip(rows, penalties, strict=True)]
