"""Builds an integer programme row by row, for HiGHS."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array


class Programme:
    """Minimises a cost over variables that are 0 or 1."""

    def __init__(self) -> None:
        self._costs: list[float] = []
        self._rows: list[tuple[Mapping[int, float], float]] = []

    def variable(self, cost: float = 0.0) -> int:
        self._costs.append(cost)
        return len(self._costs) - 1

    def at_most(self, terms: Mapping[int, float], limit: float) -> None:
        self._rows.append((terms, limit))

    def solve(self) -> np.ndarray | None:
        """The optimum, or None if nothing is feasible."""
        cells = [(row, column, value) for row, (terms, _) in enumerate(self._rows) for column, value in terms.items()]
        rows, columns, values = zip(*cells, strict=True)
        matrix = coo_array((np.array(values, float), (rows, columns)), shape=(len(self._rows), len(self._costs)))
        limits = LinearConstraint(matrix, ub=[limit for _, limit in self._rows])
        options = {"mip_rel_gap": 0}
        return milp(self._costs, integrality=1, bounds=Bounds(0, 1), constraints=limits, options=options).x
