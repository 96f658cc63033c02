"""The rows worth aligning, by the dual bound of `search.bounds`, for searches that keep many rows of each vacancy."""

import numpy as np
from numba import njit

from hrmatch.scoring.assignment import Haves, Needs, Scratch, align, scratch_for
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.scorer import Offer
from hrmatch.search.bounds import FULL, Bounds, bounds, hold, nearest

_SHARE = 0.13  # of a requirement's price, as its dual value; small, since the rows sought may meet little


def _within(found: Bounds, limit: int) -> np.ndarray:
    return found.sums >= min(max(-((limit - found.base) // found.scale), 0), FULL)


def hopeful_rows(offer: Offer, pool: Pool, haves: Haves, limit: int) -> np.ndarray:
    """Every row within the distance `limit`, and some beyond. The offer must have no deletion costs."""
    rows = np.flatnonzero(_within(bounds(offer, pool, haves, 0.5 * (1 - limit / offer.price)), limit))
    return rows[_all_unmet(offer.needs, haves, rows) <= limit]


def nearest_rows(offer: Offer, pool: Pool, allowed: np.ndarray, k: int, limit: int) -> np.ndarray:
    """Of the allowed rows within `limit`, k of least distance."""
    if offer.scorer.price_list.penalises:
        return nearest(offer, pool, allowed, k, limit)[0]
    haves = offer.haves(pool)
    found = bounds(offer, pool, haves, _SHARE)
    rows = np.flatnonzero(_within(found, limit) & allowed)
    rows = rows[np.argsort(~found.sums[rows], kind="stable")]
    floors = found._replace(sums=found.sums[rows]).least_distances()
    return _least(offer.needs, haves, scratch_for(offer.needs, pool.most_items), rows, floors, k, limit)


@njit(cache=True, nogil=True, inline="always")
def _unmet(needs: Needs, haves: Haves, row: int, best: np.ndarray) -> float:
    """A second bound on a distance: each requirement has its nearest item, whether or not another needs it."""
    items, near = haves.items, haves.near
    near_starts, near_needs, similarities = needs.near_starts, needs.near_needs, needs.near_similarities
    best[:] = 0
    for item in range(haves.starts[row], haves.starts[row + 1]):
        concept = near[items[item]["slot"]]
        if concept >= 0:
            for edge in range(near_starts[concept], near_starts[concept + 1]):
                best[near_needs[edge]] = max(best[near_needs[edge]], similarities[edge])
    unmet = 0.0
    for need in range(len(best)):
        unmet += (needs.prices[need, 0] + needs.prices[need, 1]) * (1 - best[need]) - 2
    return unmet


@njit(cache=True, nogil=True)
def _all_unmet(needs: Needs, haves: Haves, rows: np.ndarray) -> np.ndarray:
    best, unmet = np.zeros(len(needs.prices)), np.empty(len(rows))
    for place in range(len(rows)):
        unmet[place] = _unmet(needs, haves, rows[place], best)
    return unmet


@njit(cache=True, nogil=True)
def _least(
    needs: Needs, haves: Haves, scratch: Scratch, rows: np.ndarray, floors: np.ndarray, k: int, limit: int
) -> np.ndarray:
    """Rows come by rising floor."""
    best = np.zeros(len(needs.prices))
    heap = [(0, 0) for _ in range(0)]
    for place in range(len(rows)):
        row = rows[place]
        if floors[place] > limit:
            break
        if _unmet(needs, haves, row, best) > limit:
            continue
        limit = hold(heap, k, row, align(needs, haves, row, scratch), limit)
    found = np.empty(len(heap), np.int64)
    for place in range(len(heap)):
        found[place] = -heap[place][1]
    return found
