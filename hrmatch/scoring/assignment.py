"""The set edit distance as a linear assignment, compiled by numba.

Costs are integers, so that they add up exactly and equal distances are equal. Meeting requirement r
with item i saves price(r) * similarity, and i's deletion cost; the alignment saves the most.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

UNIT = 1_000_000  # an insertion cost of 1
SURPLUS = 5  # the column after the five facets
_FAR = 1 << 62

# For kernels that allocate nothing. Counting references to their arrays would take longer than their work.
_inner = njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload]


class Needs(NamedTuple):
    """An offer's requirements, with everything that can stand in for them."""

    prices: np.ndarray  # requirement x step
    levels: np.ndarray
    months: np.ndarray
    facets: np.ndarray
    shared: np.ndarray  # whether the requirement's item may meet others too
    near_starts: np.ndarray  # ragged by near concept:
    near_needs: np.ndarray  # the requirements that it is near,
    near_similarities: np.ndarray  # and how near
    reward_cap: int
    fit: np.ndarray  # the fields of costs.Fit, in order
    day: int
    month: int


class Haves(NamedTuple):
    """A pool's items, as one offer and one cost model see them."""

    starts: np.ndarray
    items: np.ndarray
    near: np.ndarray  # by slot: the near concept, or -1
    deletions: np.ndarray  # by slot


class Scratch(NamedTuple):
    savings: np.ndarray  # requirement x column; a column is an item that is near some requirement
    gains: np.ndarray
    columns: np.ndarray
    chosen: np.ndarray  # the alignment: for each requirement its item's place in the pool, or -1
    met: np.ndarray  # and the share of its price that the item saves
    work: np.ndarray
    costs: np.ndarray


def scratch_for(needs: Needs, most_items: int) -> Scratch:
    count = len(needs.prices)
    width = most_items + count + 1
    return Scratch(
        *(np.zeros(shape, np.int64) for shape in ((count, width), (count, width), width, count, count, (6, width), 6))
    )


@njit(cache=True, nogil=True, inline="always")
def step_gain(needs: Needs, need: int, step: int, item: np.void, similarity: float) -> int:
    """What `item` saves of the price of one step of a requirement."""
    fit = needs.fit
    factor = similarity * (1 - fit[7] * (100 - item["confidence"]) / 100)
    if needs.levels[need, step] >= 0:
        if item["level"] < 0:
            factor *= fit[1]
        for _ in range(item["level"] if item["level"] >= 0 else 127, needs.levels[need, step]):
            factor *= fit[0]
    if needs.months[need, step] > 0:
        if item["months"] < 0:
            factor *= fit[3]
        elif item["months"] < needs.months[need, step]:
            factor *= fit[2] + (1 - fit[2]) * item["months"] / needs.months[need, step]
    if item["last_used"] >= 0 and needs.month - item["last_used"] > fit[4]:
        factor *= max(fit[6], 0.5 ** ((needs.month - item["last_used"] - fit[4]) / fit[5]))
    return int(needs.prices[need, step] * factor + 0.5)


@_inner
def align(needs: Needs, haves: Haves, row: int, scratch: Scratch) -> int:
    """The distance of one row. Leaves its alignment and its six costs in `scratch`."""
    gains, columns, chosen, met, costs = (
        scratch.gains,
        scratch.columns,
        scratch.chosen,
        scratch.met,
        scratch.costs,
    )
    count, width, deleted, rewards = len(chosen), 0, 0, 0
    for place in range(haves.starts[row], haves.starts[row + 1]):
        item = haves.items[place]
        if 0 < item["expires"] < needs.day:
            continue
        deletion = 0 if item["deletes_free"] else haves.deletions[item["slot"]]
        deleted += max(deletion, 0)
        near = haves.near[item["slot"]]
        if near < 0:
            rewards += max(-deletion, 0)
            continue
        for need in range(count):
            gains[need, width] = 0
        for edge in range(needs.near_starts[near], needs.near_starts[near + 1]):
            need, similarity = needs.near_needs[edge], needs.near_similarities[edge]
            gain = step_gain(needs, need, 0, item, similarity)
            if needs.prices[need, 1]:
                gain += step_gain(needs, need, 1, item, similarity)
            gains[need, width] = gain
        columns[width] = place
        scratch.work[5, width] = max(deletion, 0)
        width += 1
    deleted -= _choose(needs.shared, width, scratch)
    for facet in range(SURPLUS):
        costs[facet] = 0
    total = costs[SURPLUS] = deleted + needs.reward_cap - min(rewards, needs.reward_cap)
    for need in range(count):
        met[need] = 0
        if chosen[need] >= 0:
            met[need] = gains[need, chosen[need]]
            chosen[need] = columns[chosen[need]]
        cost = needs.prices[need, 0] + needs.prices[need, 1] - met[need]
        costs[needs.facets[need]] += cost
        total += cost
    return total


@_inner
def _choose(shared: np.ndarray, width: int, scratch: Scratch) -> int:
    """Give each requirement a column, and return the deletion costs that this spares.

    A shared requirement can always take its best item. It enters the assignment only with what it
    would save beyond that by being the first to use an item, which spares that item's deletion.
    """
    gains, savings, chosen, fallback = scratch.gains, scratch.savings, scratch.chosen, scratch.met
    spared = scratch.work[5]
    for need in range(len(chosen)):
        floor, fallback[need] = 0, -1
        if shared[need]:
            for column in range(width):
                if gains[need, column] > floor:
                    floor, fallback[need] = gains[need, column], column
        for column in range(width):
            gain = gains[need, column]
            savings[need, column] = max(gain + spared[column] - floor, 0) if gain else 0
    _hungarian(savings, width, chosen, scratch.work)
    total = 0
    for need in range(len(chosen)):
        if chosen[need] >= 0:
            total += spared[chosen[need]]
        else:
            chosen[need] = fallback[need]
    return total


@_inner
def _hungarian(savings: np.ndarray, width: int, chosen: np.ndarray, work: np.ndarray) -> None:
    """The matching of greatest total saving, by shortest augmenting paths. A row may stay unmatched."""
    price, owner, distance, source, visited = work[0], work[1], work[2], work[3], work[4]
    for column in range(width):
        price[column], owner[column] = 0, -1
    for start in range(len(chosen)):
        chosen[start] = -1
        for column in range(width):
            distance[column], visited[column] = _FAR, 0
        row, base = start, 0
        shortest, end, dropped = 0, -1, start  # the path may end by leaving a row unmatched
        while True:
            nearest, least = -1, shortest
            for column in range(width):
                if not visited[column]:
                    through = base + price[column] - savings[row, column]
                    if savings[row, column] and through < distance[column]:
                        distance[column], source[column] = through, row
                    if distance[column] < least:
                        nearest, least = column, distance[column]
            if nearest < 0:
                break
            if owner[nearest] < 0:
                shortest, end = least, nearest
                break
            visited[nearest], row = 1, owner[nearest]
            base = least + savings[row, nearest] - price[nearest]
            if base < shortest:
                shortest, dropped = base, row
        for column in range(width):
            if visited[column]:
                price[column] += max(shortest - distance[column], 0)
        if end < 0:
            end, chosen[dropped] = chosen[dropped], -1
        while end >= 0:
            row = source[end]
            owner[end] = row
            end, chosen[row] = chosen[row], end


@njit(cache=True, nogil=True)
def distances(needs: Needs, haves: Haves, rows: np.ndarray, scratch: Scratch) -> np.ndarray:
    """For each row, the cost of each facet and the surplus."""
    costs = np.empty((len(rows), 6), np.int64)
    for place in range(len(rows)):
        align(needs, haves, rows[place], scratch)
        for column in range(6):
            costs[place, column] = scratch.costs[column]
    return costs
