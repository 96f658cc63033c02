"""The logistic model of verdicts, fitted by Fisher scoring under a prior that pulls each dial to zero.

A grade of at least g has the log-odds cut(g) + leniency(decider) - slope * mismatch. A choice has
slope * (the worse pair's mismatch - the better's). Some grade by a fixed standard and some against the
other applicants, so a fitted share of each decider's mean mismatch is taken off first.
Dials have Student's t priors, which hold weak
evidence near the start and let strong evidence go far.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from hrmatch.learning.feedback import Choice, Grade, Pair, Verdict
from hrmatch.learning.mismatch import Formula

_FREEDOM = 1.5
_SLIPS = 0.04  # the share of trials that go the wrong way however clear the case
_MOST_STEPS = 25
_USUAL_SLOPE, _SLOPE_SD, _CUT_SD = 1.0, 0.7, 10.0  # the slope's are of its logarithm


class Trials(NamedTuple):
    """Verdicts as yes-or-no trials, each signed so that it came out yes."""

    pairs: sparse.csr_array  # trial x pair
    cuts: sparse.csr_array
    deciders: sparse.csr_array
    weights: np.ndarray
    owners: np.ndarray  # by pair: a number for its decider


def trials_of(verdicts: Sequence[Verdict], places: Mapping[Pair, int]) -> Trials:
    grades = [verdict for verdict in verdicts if isinstance(verdict, Grade)]
    levels = sorted({(grade.scale, grade.grade) for grade in grades})
    cuts = [level for below, level in pairwise(levels) if below[0] == level[0]]
    deciders = {name: at for at, name in enumerate(dict.fromkeys(g.pair.decider(g.side) for g in grades))}
    entries: tuple[list, list, list] = [], [], []
    weights: list[float] = []
    for grade in grades:
        for number, (scale, level) in enumerate(cuts):
            if scale == grade.scale:
                columns = (places[grade.pair], number, deciders[grade.pair.decider(grade.side)])
                for own, column in zip(entries, columns, strict=True):
                    own.append((len(weights), column, 1 if grade.grade >= level else -1))
                weights.append(1.0)
    for choice in (verdict for verdict in verdicts if isinstance(verdict, Choice)):
        entries[0].extend([(len(weights), places[choice.better], 1), (len(weights), places[choice.worse], -1)])
        weights.append(choice.weight)
    tables = [np.array(own, np.int64).reshape(-1, 3).T for own in entries]
    pairs, cut, decider = (
        sparse.csr_array((signs.astype(float), (rows, columns)), (len(weights), width))
        for (rows, columns, signs), width in zip(tables, (len(places), len(cuts), len(deciders)), strict=True)
    )
    side = verdicts[0].side if verdicts else "employer"
    owners = np.unique([pair.decider(side) for pair in places], return_inverse=True)[1]
    return Trials(pairs, cut, decider, np.array(weights), owners)


class Posterior(NamedTuple):
    setting: np.ndarray
    covariance: np.ndarray
    slope: float
    cost: float  # minus the log of the posterior's density


def _chance(odds: np.ndarray) -> np.ndarray:
    return _SLIPS + (1 - 2 * _SLIPS) * expit(odds)


class Fit:
    """The unknowns are the dials, that share less a half, the slope's log, the cuts and the leniencies."""

    def __init__(self, formula: Formula, trials: Trials, scales: np.ndarray, highest: np.ndarray) -> None:
        self._formula, self._trials = formula, trials
        self._scales, self._highest = np.append(scales, 0.5), np.append(highest, 0.5)
        self._judged = np.unique(trials.pairs.indices) if trials.pairs.nnz else np.arange(len(trials.owners))
        self._counts = np.maximum(np.bincount(trials.owners[self._judged], minlength=trials.owners.max() + 1), 1)
        self._leniency_sd = 1.0
        self._parts = np.cumsum([len(self._scales), 1, trials.cuts.shape[1]])

    def run(self, setting: np.ndarray) -> Posterior:
        dials, setting = slice(len(setting)), np.append(setting, 0)
        others = np.zeros(self._trials.cuts.shape[1] + self._trials.deciders.shape[1])
        unknowns = np.concatenate([setting, [_USUAL_SLOPE], others])
        for _ in range(_MOST_STEPS):
            before = self._cost(unknowns)
            step, covariance, leniency_variance = self._step(unknowns)
            for size in 0.5 ** np.arange(8):
                tried = unknowns + size * step
                tried[: len(setting)] = np.minimum(tried[: len(setting)], self._highest)
                if (cost := self._cost(tried)) < before:
                    unknowns = tried
                    break
            setting, slope, _, leniencies = np.split(unknowns, self._parts)
            if before - cost < 0.02:
                break
            self._leniency_sd = np.sqrt((leniencies @ leniencies + 0.25) / (1 + leniency_variance))
        return Posterior(setting[dials], covariance[dials, dials], float(np.exp(slope[0])), min(before, cost))

    def _standard(self, setting: np.ndarray) -> np.ndarray:
        """Each pair's mismatch in standard deviations, so that the slope does not depend on the costs' scale."""
        mismatches, owners = self._formula(setting[:-1]), self._trials.owners
        means = np.bincount(owners[self._judged], mismatches[self._judged], len(self._counts)) / self._counts
        mismatches = mismatches - (0.5 + max(setting[-1], -0.51)) * means[owners]
        return (mismatches - mismatches[self._judged].mean()) / (mismatches[self._judged].std() + 1e-6)

    def within_slopes(self, setting: np.ndarray) -> np.ndarray:
        """Pair x dial: how each dial moves a pair against its decider's other pairs."""
        slopes, owners = self._slopes(np.append(setting, 0))[:, :-1], self._trials.owners
        sums = np.zeros((len(self._counts), slopes.shape[1]))
        np.add.at(sums, owners, slopes)
        return slopes - (sums / np.bincount(owners)[:, None])[owners]

    def _slopes(self, setting: np.ndarray) -> np.ndarray:
        """Pair x dial: the derivatives of the standard mismatch, on the side of zero that each dial is on."""
        here, steps = self._standard(setting), 0.01 * self._scales * np.where(setting < 0, -1, 1)
        steps[setting + steps > self._highest] *= -1
        moved = [self._standard(setting + move) for move in np.diag(steps)]
        return (np.reshape(moved, (len(steps), len(here))) - here).T / steps

    def _odds(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's log-odds, and the mismatch's part in them."""
        setting, slope, cuts, leniencies = np.split(unknowns, self._parts)
        part = -np.exp(slope) * (self._trials.pairs @ self._standard(setting))
        return part + self._trials.cuts @ cuts + self._trials.deciders @ leniencies, part

    def _cost(self, unknowns: np.ndarray) -> float:
        setting, slope, cuts, leniencies = np.split(unknowns, self._parts)
        normal = np.concatenate([(slope - _USUAL_SLOPE) / _SLOPE_SD, cuts / _CUT_SD, leniencies / self._leniency_sd])
        student = (_FREEDOM + 1) * np.log1p((setting / self._scales) ** 2 / _FREEDOM).sum()
        return float((student + normal @ normal) / 2 - self._trials.weights @ np.log(_chance(self._odds(unknowns)[0])))

    def _step(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The step, the covariance, and how many leniencies the data determine. These are eliminated first."""
        trials, (setting, slope, cuts, leniencies) = self._trials, np.split(unknowns, self._parts)
        odds, part = self._odds(unknowns)
        by_dial = -np.exp(slope) * (trials.pairs @ self._slopes(setting))
        design = np.column_stack([by_dial, part, trials.cuts.toarray()])
        chance, rise = _chance(odds), (1 - 2 * _SLIPS) * expit(odds) * expit(-odds)
        surprise, curvature = trials.weights * rise / chance, trials.weights * rise**2 / (chance * (1 - chance))
        student = (_FREEDOM + 1) / (_FREEDOM * self._scales**2 + setting**2)
        precision = np.concatenate([student, [_SLOPE_SD**-2], np.full(len(cuts), _CUT_SD**-2)])
        pull = design.T @ surprise - precision * np.concatenate([setting, slope - _USUAL_SLOPE, cuts])
        own_pull = trials.deciders.T @ surprise - leniencies / self._leniency_sd**2
        informed = abs(trials.deciders).T @ curvature
        own = informed + self._leniency_sd**-2
        shared = trials.deciders.T @ (design * curvature[:, None])
        hessian = design.T @ (design * curvature[:, None]) + np.diag(precision) - shared.T @ (shared / own[:, None])
        pull -= shared.T @ (own_pull / own)
        free = np.ones(len(pull), bool)
        free[: len(setting)] = (setting < self._highest) | (pull[: len(setting)] < 0)
        step = np.zeros(len(pull))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], pull[free])
        steps = np.concatenate([step, (own_pull - shared @ step) / own])
        return steps, np.linalg.inv(hessian), float((informed / own).sum())


def proven(posterior: Posterior, proofs: np.ndarray) -> np.ndarray:
    """Which dials to keep: the least sure is set to zero and the rest adjust, until each has its proof."""
    setting, covariance = posterior.setting.copy(), posterior.covariance.copy()
    kept = np.ones(len(setting), bool)
    while kept.any():
        sureness = np.full(len(setting), np.inf)
        sureness[kept] = np.abs(setting[kept]) / np.sqrt(np.diag(covariance)[kept]) / proofs[kept]
        least = int(sureness.argmin())
        if sureness[least] >= 1:
            break
        follows = covariance[least] / covariance[least, least]
        setting -= follows * setting[least]
        covariance -= np.outer(follows, covariance[least])
        kept[least] = False
    return kept
