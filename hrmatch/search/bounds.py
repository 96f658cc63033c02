"""Exact search on the edit distance, pruned by a dual bound that is summed over the inverted index.

Give each requirement r a value v(r). By weak duality no alignment saves more than the sum of the v(r)
plus, for each item, the most that it saves on any requirement beyond that requirement's value. Items
that are only loosely near save nothing beyond it, so their postings are never read.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numba import njit

from hrmatch.scoring.assignment import Haves, Needs, Scratch, align, scratch_for
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.scorer import Offer

NO_LIMIT = 1 << 60
FULL = 65535  # a sum that reaches this may be anything
_BLOCK = 128
_SHARE = 0.4  # v(r) as a share of r's price, when the best rows meet most of the offer


class Bounds(NamedTuple):
    """No row's distance is below `base - scale * sums[row] + surplus[row]`. `surplus` is empty if all zero."""

    base: int
    scale: int
    sums: np.ndarray
    surplus: np.ndarray

    def least_distances(self) -> np.ndarray:
        least = self.base - self.scale * self.sums.astype(np.int64) + (self.surplus if len(self.surplus) else 0)
        return np.where(self.sums == FULL, 0, np.maximum(least, 0))


def bounds(offer: Offer, pool: Pool, haves: Haves, share: float, prices: np.ndarray | None = None) -> Bounds:
    """Lower bounds on every row's distance; with `prices`, on the cost of the requirements that keep one."""
    deletions, surplus = np.zeros(0, np.int64), np.zeros(0, np.int64)
    if prices is None:
        prices = offer.needs.prices.sum(axis=1)
        if offer.scorer.price_list.penalises:
            deletions = haves.deletions
            key = ("surplus", offer.scorer.price_list, offer.needs.day)
            surplus = pool.remember(key, lambda: _total_deletions(haves, offer.needs.day))
    values = (share * prices).astype(np.int64)
    if len(deletions):
        values += int(min(np.median(np.maximum(deletions, 0)), prices.mean() if len(prices) else 0))
    scale = 1 + 2 * (int(prices.sum()) + len(prices) * int(deletions.max(initial=0))) // FULL
    postings = pool.arrays["posting_starts"], pool.arrays["postings"]
    sums = _sum_postings(offer.needs, prices, values, haves.near, deletions, *postings, len(pool), scale)
    return Bounds(int(prices.sum() - values.sum()), scale, sums, surplus)


def nearest(
    offer: Offer, pool: Pool, allowed: np.ndarray, k: int, limit: int = NO_LIMIT
) -> tuple[np.ndarray, np.ndarray]:
    """Of the allowed rows within `limit`, the k of least distance, ties by row: their rows and distances."""
    haves, scratch = offer.haves(pool), scratch_for(offer.needs, pool.most_items)
    is_open, k = limit == NO_LIMIT, min(k, len(pool))
    share = _SHARE if is_open or offer.scorer.price_list.penalises else _share_for(offer, limit)
    found = bounds(offer, pool, haves, share)
    peaks = _block_peaks(found)
    if k < len(peaks):
        promising = np.argpartition(-peaks, min(2 * k + 8, len(peaks) - 1))[: 2 * k + 8]
        limit = min(limit, _seed(offer.needs, haves, scratch, found, allowed, promising, k))
    if is_open and not offer.scorer.price_list.penalises and _share_for(offer, limit) < 0.7 * share:
        found = bounds(offer, pool, haves, _share_for(offer, limit))
        peaks = _block_peaks(found)
    return _scan(offer.needs, haves, scratch, found, allowed, peaks, k, limit)


def _share_for(offer: Offer, limit: int) -> float:
    """The values must stay well below what the rows worth finding save, or the bound excludes nobody."""
    return min(_SHARE, 0.45 * max(1 - limit / max(offer.price, 1), 0))


@njit(cache=True, nogil=True)
def _total_deletions(haves: Haves, day: int) -> np.ndarray:
    totals = np.zeros(len(haves.starts) - 1, np.int64)
    for row in range(len(totals)):
        for item in haves.items[haves.starts[row] : haves.starts[row + 1]]:
            if not item["deletes_free"] and not 0 < item["expires"] < day:
                totals[row] += max(haves.deletions[item["slot"]], 0)
    return totals


@njit(cache=True, nogil=True)
def _sum_postings(
    needs: Needs,
    prices: np.ndarray,
    values: np.ndarray,
    near: np.ndarray,
    deletions: np.ndarray,
    starts: np.ndarray,
    postings: np.ndarray,
    size: int,
    scale: int,
) -> np.ndarray:
    sums = np.zeros(size, np.uint16)
    for slot in range(len(near)):
        if near[slot] < 0:
            continue
        spared = max(deletions[slot], 0) if len(deletions) else 0
        excess = 0
        for edge in range(needs.near_starts[near[slot]], needs.near_starts[near[slot] + 1]):
            need = needs.near_needs[edge]
            if prices[need]:
                beyond = int(prices[need] * needs.near_similarities[edge]) + 2 + spared - values[need]
                excess = excess + max(beyond, 0) if needs.shared[need] else max(excess, beyond)
        if excess > 0:
            step = min((excess + scale - 1) // scale, FULL)
            for row in postings[starts[slot] : starts[slot + 1]]:
                sums[row] = min(int(sums[row]) + step, FULL)
    return sums


@njit(cache=True, nogil=True, inline="always")
def _promise(scale: int, sums: np.ndarray, surplus: np.ndarray, row: int) -> int:
    if sums[row] == FULL:
        return NO_LIMIT
    return scale * sums[row] - (surplus[row] if len(surplus) else 0)


@njit(cache=True, nogil=True)
def _block_peaks(found: Bounds) -> np.ndarray:
    _, scale, sums, surplus = found
    peaks = np.empty((len(sums) + _BLOCK - 1) // _BLOCK, np.int64)
    for block in range(len(peaks)):
        own = sums[block * _BLOCK : (block + 1) * _BLOCK]
        most = np.uint16(0)
        for place in range(len(own)):
            most = max(most, own[place])
        peaks[block] = NO_LIMIT if most == FULL else scale * most
        if len(surplus) and most < FULL:
            extra, peak = surplus[block * _BLOCK : (block + 1) * _BLOCK], -NO_LIMIT
            for place in range(len(own)):
                peak = max(peak, scale * own[place] - extra[place])
            peaks[block] = peak
    return peaks


@njit(cache=True, nogil=True)
def _seed(
    needs: Needs,
    haves: Haves,
    scratch: Scratch,
    found: Bounds,
    allowed: np.ndarray,
    blocks: np.ndarray,
    k: int,
) -> int:
    """A first limit: the k-th least distance among the most promising row of each block."""
    _, scale, sums, surplus = found
    heap = [-NO_LIMIT for _ in range(k)]
    for block in blocks:
        best, peak = -1, -NO_LIMIT
        for row in range(block * _BLOCK, min((block + 1) * _BLOCK, len(sums))):
            if allowed[row] and _promise(scale, sums, surplus, row) > peak:
                best, peak = row, _promise(scale, sums, surplus, row)
        if best >= 0:
            heapq.heappushpop(heap, -align(needs, haves, best, scratch))
    return -heap[0]


@njit(cache=True, nogil=True, inline="always")
def hold(heap: list[tuple[int, int]], k: int, row: int, distance: int, limit: int) -> int:
    """Keep the k nearest rows within `limit` as (-distance, -row), and return the limit for the next row."""
    if distance <= limit:
        heapq.heappush(heap, (-distance, -row))
        if len(heap) > k:
            heapq.heappop(heap)
        if len(heap) == k:
            limit = -heap[0][0] - 1
    return limit


@njit(cache=True, nogil=True)
def _scan(
    needs: Needs,
    haves: Haves,
    scratch: Scratch,
    found: Bounds,
    allowed: np.ndarray,
    peaks: np.ndarray,
    k: int,
    limit: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows come in id order, so once k are held a later one must be strictly nearer."""
    base, scale, sums, surplus = found
    heap = [(0, 0) for _ in range(0)]
    for block in range(len(peaks)):
        if max(base - peaks[block], 0) > limit:
            continue
        for row in range(block * _BLOCK, min((block + 1) * _BLOCK, len(sums))):
            if base - _promise(scale, sums, surplus, row) <= limit and allowed[row]:
                limit = hold(heap, k, row, align(needs, haves, row, scratch), limit)
    rows, distances = np.empty(len(heap), np.int64), np.empty(len(heap), np.int64)
    for place in range(len(heap) - 1, -1, -1):
        distance, row = heapq.heappop(heap)
        rows[place], distances[place] = -row, -distance
    return rows, distances
