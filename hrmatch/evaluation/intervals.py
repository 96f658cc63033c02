"""95% intervals for figures over pairs. The person is the unit, since one person's pairs go together."""

import math

import numpy as np
from msgspec import Struct
from scipy import special


class Figure(Struct, frozen=True):
    """A value and its interval. `high` is None where it has no bound."""

    value: float
    low: float
    high: float | None


def mean(sums: np.ndarray, counts: np.ndarray, least: float = -math.inf, most: float = math.inf) -> Figure:
    """Of each person's sum over their `counts` pairs, with the cluster-robust error of a ratio."""
    value, variance, t = _ratio(sums, counts)
    margin = t * math.sqrt(variance)
    return Figure(value, max(value - margin, least), min(value + margin, most))


def rate(hits: np.ndarray, counts: np.ndarray) -> Figure:
    """Wilson's interval at the effective number of pairs, which is the number of people if nothing varies."""
    value, variance, t = _ratio(hits, counts)
    size = min(value * (1 - value) / variance, counts.sum()) if variance > 1e-24 else np.count_nonzero(counts)
    pull = t * t / float(size)
    centre, margin = value + pull / 2, math.sqrt(pull * value * (1 - value) + pull * pull / 4)
    return Figure(value, min(max((centre - margin) / (1 + pull), 0), value), min((centre + margin) / (1 + pull), 1))


def difference(a: Figure, b: Figure) -> Figure:
    """a - b, by recovering each one's variance from its limits (MOVER)."""
    (a_below, a_above), (b_below, b_above), value = _arms(a), _arms(b), a.value - b.value
    return Figure(value, value - math.hypot(a_below, b_above), value + math.hypot(a_above, b_below))


def quotient(a: Figure, b: Figure) -> Figure:
    """a / b for b above zero: the multiples of b from which `difference` cannot tell a."""
    (a_below, a_above), (b_below, b_above), product = _arms(a), _arms(b), a.value * b.value

    def root(a_arm: float, b_arm: float) -> tuple[float, float, float]:
        a_rest, b_rest = a.value**2 - a_arm**2, b.value**2 - b_arm**2
        return a_rest, b_rest, product + math.sqrt(max(product**2 - a_rest * b_rest, 0))

    a_rest, _, lower = root(a_below, b_above)
    _, b_rest, upper = root(a_above, b_below)
    return Figure(a.value / b.value, a_rest / lower if a.value else 0.0, upper / b_rest if b_rest > 0 else None)


def _ratio(sums: np.ndarray, counts: np.ndarray) -> tuple[float, float, float]:
    """The mean over pairs, its variance, and Student's quantile. At least two people must have a pair."""
    people, total = int(np.count_nonzero(counts)), float(counts.sum())
    value = float(sums.sum()) / total
    variance = people / (people - 1) * float(np.square(sums - value * counts).sum()) / total**2
    return value, variance, float(special.stdtrit(people - 1, 0.975))


def _arms(figure: Figure) -> tuple[float, float]:
    return figure.value - figure.low, math.inf if figure.high is None else figure.high - figure.value
