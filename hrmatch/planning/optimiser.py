"""The training plan as a mixed-integer programme, solved by HiGHS.

A column places one person in one vacancy after one bundle of courses, which may be empty. Rows limit each person
to one column, each vacancy to its openings, each course to its seats and the whole to the budget. Column generation
solves the linear relaxation, whose duals bound every plan and rule out most columns.
"""

import math
import time
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, linprog, milp
from scipy.sparse import csc_array

from hrmatch.planning.catalogue import Catalogue
from hrmatch.planning.matching import Pairs

_SMALL = 4000  # up to this many columns go to the solver at once
_THRIFT = 0.4  # what spending the whole budget costs, in placements: of two equal plans the cheaper wins
_CLOSE = 0.01  # the gap, as a share of the additional placements, at which a large search stops
_SLACK = 1e-6


class Solution(NamedTuple):
    columns: np.ndarray
    bound: int  # on the placements of any plan within the budget


class Optimiser:
    """`start` is a largest matching without training."""

    def __init__(
        self, pairs: Pairs, bundles: np.ndarray, openings: np.ndarray, catalogue: Catalogue, start: np.ndarray
    ) -> None:
        self._pairs, self._bundles, self._catalogue, self._start = pairs, bundles, catalogue, start
        self._count, self._runs = len(bundles), np.flatnonzero(catalogue.per_run)
        self._people = np.unique(pairs.people, return_inverse=True)[1]
        self._crowd = int(self._people.max(initial=-1)) + 1
        seat_prices = np.append(np.where(catalogue.per_run, 0, catalogue.prices), 0)[bundles].sum(axis=1)
        self._costs = np.append(seat_prices, catalogue.prices[self._runs])
        seats = np.minimum(catalogue.seats, max(min(self._crowd, openings.sum()), 1))
        self._most = np.append(np.ones(self._count), np.ceil(self._crowd / seats[self._runs]))
        self._matrix, self._limits = self._constraints(openings, seats)
        dearest = np.append(catalogue.prices, 0)[bundles].sum(axis=1).max(initial=0)
        self._ample = dearest * min(self._crowd, openings.sum())
        self._working = np.zeros(len(self._costs), bool)
        self._working[start] = self._working[self._count :] = True

    def _constraints(self, openings: np.ndarray, seats: np.ndarray) -> tuple[csc_array, np.ndarray]:
        """The budget comes first. Tying each vacancy's seats to the runs as well tightens the relaxation."""
        own, per_run, jobs = np.arange(self._count), self._catalogue.per_run, self._pairs.jobs
        column, place = np.nonzero(self._bundles >= 0)
        course = self._bundles[column, place]
        is_tied = per_run[course] & (openings[jobs[column]] < seats[course])
        ties, tie = np.unique((course * len(openings) + jobs[column])[is_tied], return_inverse=True)
        run = self._count + np.cumsum(per_run) - 1
        limits = [np.zeros(1), np.ones(self._crowd), openings, np.where(per_run, 0, seats), np.zeros(len(ties))]
        people_at, jobs_at, seats_at, ties_at, height = np.cumsum([len(own) for own in limits])
        cells: list[tuple] = [
            (0, np.arange(len(self._costs)), self._costs),
            (people_at + self._people, own, 1),
            (jobs_at + jobs, own, 1),
            (seats_at + course, column, 1),
            (seats_at + self._runs, run[self._runs], -seats[self._runs]),
            (ties_at + tie, column[is_tied], 1),
            (ties_at + np.arange(len(ties)), run[ties // len(openings)], -openings[ties % len(openings)]),
        ]
        rows, columns, values = map(np.concatenate, zip(*(np.broadcast_arrays(*own) for own in cells), strict=True))
        return csc_array((values, (rows, columns)), shape=(height, len(self._costs))), np.concatenate(limits)

    def solve(self, budget: float, seconds: float) -> Solution:
        deadline, budget = time.monotonic() + seconds, min(budget, self._ample)
        if not self._count:
            return Solution(self._start, 0)
        self._limits[0] = budget
        gains = (np.arange(len(self._costs)) < self._count) - _THRIFT * self._costs / (budget or 1)
        affordable = self._costs <= budget + _SLACK
        is_small = affordable.sum() <= _SMALL
        self._working |= affordable & is_small
        value, profits = self._relax(gains, affordable, deadline - seconds / 2)
        best = Solution(self._start, math.floor(value + _THRIFT + _SLACK))
        leeway = 0 if is_small else 0.5 * _CLOSE * (best.bound - len(self._start))
        if not is_small:
            core = self._working & affordable & (profits > -0.05)
            best = self._improve(best, gains, core, leeway / max(value, 1), (deadline - time.monotonic()) / 2, False)
            if best.bound - len(best.columns) <= 2 * leeway:
                return best
        promising = affordable & (is_small | (profits >= len(best.columns) + 1 - _THRIFT - value - _SLACK))
        return self._improve(best, gains, promising, leeway / max(value, 1), deadline - time.monotonic(), True)

    def _relax(self, gains: np.ndarray, affordable: np.ndarray, deadline: float) -> tuple[float, np.ndarray]:
        """A Lagrangian bound, which holds however early the search stops, and each column's reduced profit."""
        best = (math.inf, gains)
        while True:
            own = np.flatnonzero(self._working & affordable)
            duals = np.zeros(len(self._limits))
            if len(own):
                bounds = np.column_stack([np.zeros(len(own)), np.where(own < self._count, np.inf, self._most[own])])
                solved = linprog(-gains[own], self._matrix[:, own], self._limits, bounds=bounds, method="highs-ipm")
                duals = np.maximum(-solved.ineqlin.marginals, 0)
            profits = np.where(affordable, gains - duals @ self._matrix, -np.inf)
            by_person = np.zeros(self._crowd)
            np.maximum.at(by_person, self._people, profits[: self._count])
            beyond = by_person.sum() + np.maximum(profits[self._count :], 0) @ self._most[self._count :]
            best = min(best, (duals @ self._limits + beyond, profits), key=lambda entry: entry[0])
            new = np.flatnonzero((profits > _SLACK) & ~self._working)
            if not len(new) or by_person.sum() < 0.02 or time.monotonic() > deadline:
                return best
            new = np.random.default_rng(0).permutation(new)
            for groups, count in ((self._people, 2), (self._pairs.jobs, 4)):
                ranked = new[np.lexsort((-profits[new], groups[new]))]
                ranks = np.arange(len(ranked)) - np.searchsorted(groups[ranked], groups[ranked])
                self._working[ranked[ranks < count]] = True

    def _improve(
        self, best: Solution, gains: np.ndarray, allowed: np.ndarray, gap: float, seconds: float, is_complete: bool
    ) -> Solution:
        """`is_complete` says that every better plan lies within `allowed`, so that the solver's bound holds."""
        own = np.union1d(np.flatnonzero(allowed), self._start)
        if seconds <= 0 or not len(own):
            return best
        solved = milp(
            -gains[own],
            integrality=np.ones(len(own)),
            bounds=Bounds(0, self._most[own]),
            constraints=LinearConstraint(self._matrix[:, own], ub=self._limits),
            options={"time_limit": seconds, "mip_rel_gap": gap},
        )
        if solved.x is None:
            return best
        chosen = own[(solved.x > 0.5) & (own < self._count)]
        is_within = self._catalogue.cost(self._bundles[chosen]) <= self._limits[0] + _SLACK
        columns = chosen if is_within and len(chosen) >= len(best.columns) else best.columns
        proved = math.floor(_THRIFT + _SLACK - solved.mip_dual_bound) if is_complete else best.bound
        return Solution(columns, max(min(best.bound, proved), len(columns)))
