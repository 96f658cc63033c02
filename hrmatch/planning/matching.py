"""Matchings of people to vacancies that have several openings. Each returns the places of the chosen pairs."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow, min_weight_full_bipartite_matching

from hrmatch.arrays import ragged_take, starts_of

_GRAIN = 1e9  # weights become whole numbers, so that the solver's sums are exact


class Pairs(NamedTuple):
    """Distinct pairs of a person's row and a vacancy's number."""

    people: np.ndarray
    jobs: np.ndarray

    @classmethod
    def by_job(cls, people: Sequence[np.ndarray]) -> "Pairs":
        jobs = np.repeat(np.arange(len(people)), [len(own) for own in people])
        return cls(np.concatenate([np.zeros(0, np.int64), *people]), jobs)

    def take(self, places: np.ndarray) -> "Pairs":
        return Pairs(self.people[places], self.jobs[places])


def largest_matching(pairs: Pairs, openings: np.ndarray) -> np.ndarray:
    """The most placements, as a maximum flow."""
    if not len(pairs.people):
        return np.zeros(0, np.int64)
    _, people = np.unique(pairs.people, return_inverse=True)
    count = int(people.max()) + 1
    source, sink = count + len(openings), count + len(openings) + 1
    tails = np.concatenate([np.full(count, source), people, count + np.arange(len(openings))])
    heads = np.concatenate([np.arange(count), count + pairs.jobs, np.full(len(openings), sink)])
    capacities = np.concatenate([np.ones(count + len(people)), openings]).astype(np.int32)
    graph = csr_array((capacities, (tails.astype(np.int32), heads.astype(np.int32))), shape=(sink + 1, sink + 1))
    return np.flatnonzero(maximum_flow(graph, source, sink).flow[people, count + pairs.jobs] > 0)


def heaviest_matching(
    pairs: Pairs, weights: np.ndarray, openings: np.ndarray, reserves: np.ndarray | None = None
) -> np.ndarray:
    """The greatest total weight, where an opening left empty is worth its vacancy's reserve, by default nothing."""
    gains = np.rint((weights - (0 if reserves is None else reserves[pairs.jobs])) * _GRAIN)
    kept = np.flatnonzero(gains >= 0)
    if not len(kept):
        return kept
    kept = kept[np.lexsort((pairs.people[kept], pairs.jobs[kept]))]
    _, people = np.unique(pairs.people[kept], return_inverse=True)
    degrees, count = np.bincount(pairs.jobs[kept], minlength=len(openings)), int(people.max()) + 1
    seats = np.repeat(np.arange(len(openings)), np.minimum(openings, degrees))
    places, starts = ragged_take(starts_of(degrees), seats)
    top = gains.max() + 2
    costs = np.insert(top - 1 - gains[kept][places], starts[1:], top)
    columns = np.insert(people[places], starts[1:], count + np.arange(len(seats)))
    graph = csr_array(
        (costs, columns.astype(np.int32), (starts + np.arange(len(starts))).astype(np.int32)),
        shape=(len(seats), count + len(seats)),
    )
    rows, taken = min_weight_full_bipartite_matching(graph)
    filled = taken < count
    return np.sort(
        kept[np.searchsorted(pairs.jobs[kept] * count + people, seats[rows[filled]] * count + taken[filled])]
    )


def stable_matching(pairs: Pairs, wishes: np.ndarray, merits: np.ndarray, openings: np.ndarray) -> np.ndarray:
    """Gale and Shapley's deferred acceptance, with people proposing.

    `wishes` and `merits` rank the pairs for the people and for the employers; lower is better, and none tie.
    """
    order = np.lexsort((-wishes, pairs.people))
    people, jobs, merit, room = pairs.people.tolist(), pairs.jobs.tolist(), merits.tolist(), openings.tolist()
    untried: dict[int, list[int]] = {}
    for pair in order.tolist():
        untried.setdefault(people[pair], []).append(pair)
    held: list[list[tuple[int, int]]] = [[] for _ in room]
    free = list(untried)
    while free:
        if own := untried[free.pop()]:
            pair = own.pop()
            heapq.heappush(held[jobs[pair]], (-merit[pair], pair))
            if len(held[jobs[pair]]) > room[jobs[pair]]:
                free.append(people[heapq.heappop(held[jobs[pair]])[1]])
    return np.array(sorted(pair for own in held for _, pair in own), np.int64)
