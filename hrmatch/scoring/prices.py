"""A cost model's insertion and deletion costs, laid over a taxonomy."""

from typing import Any

import msgspec
import numpy as np

from hrmatch.errors import NotFoundError
from hrmatch.profiles import FACETS, Requirement
from hrmatch.scoring.assignment import UNIT
from hrmatch.scoring.costs import Costs, Deletion, Insertion, cost_lines, report
from hrmatch.scoring.pool import Pool
from hrmatch.taxonomy.taxonomy import Taxonomy


class PriceList:
    def __init__(self, costs: Costs, taxonomy: Taxonomy) -> None:
        self._costs, self._taxonomy = costs, taxonomy
        report(costs.name, unknown_concepts(msgspec.to_builtins(costs), taxonomy))
        self._insertion = costs_by_concept(costs.insertion, taxonomy)
        self._deletion = np.append(np.rint(costs_by_concept(costs.deletion, taxonomy) * UNIT), 0)
        self.penalises = max(cost_lines(costs.deletion).values()) > 0
        self.rewards = min(cost_lines(costs.deletion).values()) < 0

    def prices(self, needs: np.ndarray, concepts: np.ndarray, facets: np.ndarray) -> np.ndarray:
        """The price of each step of each packed requirement, given all their concepts (-1 if unlinked).

        Of several concepts that would do, the cheapest to acquire sets the price. Where there are two
        steps, additive weighting shares the insertion cost between them.
        """
        if not len(needs):
            return np.zeros((0, 2), np.int64)
        by_facet = np.array([getattr(self._costs.insertion, facet) for facet in FACETS])
        options = np.where(concepts >= 0, self._insertion[concepts], by_facet[facets])
        insertion = np.minimum.reduceat(options, np.cumsum(needs["options"]) - needs["options"])[:, None]
        weights = needs["weight"] * np.where(needs["preferred"], self._costs.prices.preferred, 1.0)
        if self._costs.prices.weighting == "additive":
            prices = weights + insertion * weights / weights.sum(axis=1, keepdims=True)
        else:
            prices = insertion * weights
        return np.ceil(np.round(prices * UNIT, 3)).astype(np.int64)

    def reward_cap(self, needs: np.ndarray) -> int:
        """R: below every required price, and independent of the insertion costs."""
        return int(self._costs.prices.reward_cap * self.lightest(needs) * UNIT) if self.rewards else 0

    @staticmethod
    def lightest(needs: np.ndarray) -> float:
        """The least weight of what is required, and at most 1."""
        return needs["weight"][~needs["preferred"][:, 0], 0].min(initial=1.0)

    def cheapest(self, need: Requirement) -> int:
        """The concept that sets a requirement's price, or -1 if its facet does."""
        numbers = [self._taxonomy.numbers.get(uri, -1) for uri in need.concepts]
        unlinked = getattr(self._costs.insertion, need.facet)
        return min(numbers, key=lambda number: self._insertion[number] if number >= 0 else unlinked)

    def deletions(self, pool: Pool) -> np.ndarray:
        """The deletion cost of each of a pool's concepts."""
        if not (self.penalises or self.rewards):
            return np.zeros(len(pool.keys), np.int64)
        return self._deletion[self._taxonomy.numbers_of_keys(pool.keys)].astype(np.int64)


def unknown_concepts(tables: dict[str, Any], taxonomy: Taxonomy) -> list[str]:
    """A mistake for each name in a model's tables, checked or not, that is no concept or repeats one."""
    mistakes = []
    for operation, kind in ((o, k) for o in ("insertion", "deletion") for k in ("subtrees", "concepts")):
        named = tables[operation].get(kind) if isinstance(tables[operation], dict) else None
        seen: dict[int, tuple[str, Any]] = {}
        for name, cost in named.items() if isinstance(named, dict) else ():
            try:
                first, its_cost = seen.setdefault(taxonomy.require(name), (name, cost))
            except NotFoundError as error:
                mistakes.append(f"{operation}.{kind}: {error}")
                continue
            if first != name and its_cost != cost:
                mistakes.append(
                    f"{operation}.{kind}: {first!r} and {name!r} are one concept. Give it one name and cost."
                )
    return mistakes


def owning_lines(table: Insertion | Deletion, taxonomy: Taxonomy) -> np.ndarray:
    """For each concept, the place among `cost_lines(table)` of the most specific line that covers it."""
    lines = [(place, *line, cost) for place, (line, cost) in enumerate(cost_lines(table).items()) if len(line) == 2]
    owners = taxonomy.arrays["facets"].astype(np.int64)
    subtrees = [(taxonomy.subtree(taxonomy.require(n)), cost, at) for at, kind, n, cost in lines if kind == "subtrees"]
    for members, _, place in sorted(subtrees, key=lambda subtree: (-len(subtree[0]), subtree[1])):
        owners[members] = place
    for place, kind, name, _ in lines:
        if kind == "concepts":
            owners[taxonomy.require(name)] = place
    return owners


def costs_by_concept(table: Insertion | Deletion, taxonomy: Taxonomy) -> np.ndarray:
    return np.array(list(cost_lines(table).values()), float)[owning_lines(table, taxonomy)]
