"""The parameters that learning may turn. A setting of the dials is a change from the starting model."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from hrmatch.profiles import Facet
from hrmatch.scoring.costs import Costs, cost_lines
from hrmatch.scoring.costs_text import Key, parameters_of, with_values
from hrmatch.scoring.prices import costs_by_concept, owning_lines
from hrmatch.taxonomy.taxonomy import Taxonomy

OPERATIONS = ("insertion", "deletion")
CAP = ("prices", "reward_cap")

_CAP_SHARE = 0.98  # of the cheapest insertion cost
_LIMITS = {"sections": 1.0, "prices": 1.0, "paths": 100.0}  # the greatest value that a table takes


class Dial(NamedTuple):
    """`scale` is the size of change that the prior expects; `proof` the standard errors that a change needs."""

    key: Key
    scale: float
    proof: float


def top_subtrees(taxonomy: Taxonomy) -> list[int]:
    """The roots that have children. A root that holds much of a large facet gives way to its children."""
    children, starts, facets = (taxonomy.arrays[name] for name in ("children", "child_starts", "facets"))
    found: list[int] = []
    for root in np.setdiff1d(np.flatnonzero(np.diff(starts)), children).tolist():
        size = len(taxonomy.subtree(root))
        is_vast = size > 100 and size > 0.15 * np.count_nonzero(facets == facets[root])
        found += children[starts[root] : starts[root + 1]].tolist() if is_vast else [root]
    return [number for number in dict.fromkeys(found) if starts[number + 1] - starts[number] > 1]


def subtree_lines(start: Costs, taxonomy: Taxonomy) -> dict[Key, float]:
    """A line for each top-level subtree that the model does not name, at the cost that it has now."""
    lines: dict[Key, float] = {}
    subtrees = top_subtrees(taxonomy)
    for operation in OPERATIONS:
        table = getattr(start, operation)
        named = {taxonomy.require(name) for name in (*table.subtrees, *table.concepts)}
        costs = costs_by_concept(table, taxonomy)
        for number in (number for number in subtrees if number not in named):
            label = taxonomy.labels[number]
            name = label if taxonomy.find(label) == number else taxonomy.uris[number]
            lines[operation, "subtrees", name] = float(costs[number])
    return lines


class Panel:
    """A model and its dials. A facet's dial moves the costs of that facet's subtrees and concepts with it."""

    def __init__(self, start: Costs, taxonomy: Taxonomy, dials: Collection[Dial]) -> None:
        self.start, self.dials = start, list(dials)
        known = {key: value for key, value in parameters_of(start).items() if isinstance(value, int | float)}
        self.keys = list(known)
        self.places = {key: place for place, key in enumerate(self.keys)}
        self._values = np.array(list(known.values()), float)
        self._signed = np.array([key[0] == "deletion" for key in self.keys])
        self._limits = np.array([_LIMITS.get(key[0], 1000.0) for key in self.keys])
        self.lines = {
            operation: np.array([self.places[operation, *line] for line in cost_lines(getattr(start, operation))])
            for operation in OPERATIONS
        }
        self.owners = {operation: owning_lines(getattr(start, operation), taxonomy) for operation in OPERATIONS}
        facets: dict[Key, Facet] = {key: taxonomy.facet(taxonomy.require(key[2])) for key in self.keys if len(key) == 3}
        self._moves = np.zeros((len(self.keys), len(self.dials)))
        for column, dial in enumerate(self.dials):
            below = [key for key, facet in facets.items() if (key[0], facet) == dial.key]
            self._moves[[self.places[key] for key in (dial.key, *below)], column] = 1
        own = [self.places[dial.key] for dial in self.dials]
        bounded = [dial.key[0] in ("sections", "prices") and dial.key != CAP for dial in self.dials]
        self.highest = np.where(bounded, -np.log(np.maximum(np.abs(self._values[own]), 1e-9)), np.inf)

    def values(self, setting: np.ndarray) -> np.ndarray:
        """Deletion costs move by addition and all else by a factor. A rising cap lifts the cheapest insertions."""
        moves = self._moves @ setting
        scaled = np.clip(self._values * np.exp(np.clip(moves, -20, 20)), np.minimum(self._values, 0.001), self._limits)
        values = np.where(self._signed, np.clip(self._values + moves, -1000, 1000), scaled)
        cap, insertions = self.places[CAP], self.lines["insertion"]
        values[cap] = min(self._values[cap], _CAP_SHARE * values[insertions].min()) * np.exp(min(moves[cap], 3))
        if moves[cap] > 0:
            values[insertions] = np.maximum(values[insertions], values[cap] / _CAP_SHARE)
        return values

    def costs(self, setting: np.ndarray, **prices: Any) -> Costs:
        """The model at this setting, to three digits."""
        values = self.values(setting)
        moved = values != self._values
        moved[self.places[CAP]] &= values[self.lines["deletion"]].min() < 0
        changes: Mapping[Key, Any] = {self.keys[at]: float(f"{values[at]:.3g}") for at in np.flatnonzero(moved)}
        return with_values(self.start, {**changes, **{("prices", name): value for name, value in prices.items()}})
