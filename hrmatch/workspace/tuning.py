"""The verbs of the cost model: show, check, save, use and list."""

from hrmatch.scoring.costs import Costs, costs_file, load_costs, read_tables
from hrmatch.scoring.prices import PriceList, unknown_concepts
from hrmatch.workspace.knowledge import Knowledge
from hrmatch.workspace.session import CostsName


class Tuning(Knowledge):
    def costs_show(self, costs: CostsName = None) -> Costs:
        """A model with all that it inherits filled in; by default the one in use."""
        return self.costs_of(costs)

    def costs_check(self, costs: CostsName = None) -> Costs:
        """Raise an InputError that lists all of a model's mistakes, unknown concepts among them."""
        taxonomy = self._knowledge(optional=True)[0]
        if not isinstance(costs, Costs):
            costs = load_costs(
                costs or "default", unknown_concepts(read_tables(costs_file(costs or "default")), taxonomy)
            )
        PriceList(costs, taxonomy)
        return costs
