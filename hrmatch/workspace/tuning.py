"""The verbs of the cost model: show, check, save, use, list and range."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from hrmatch.errors import InputError
from hrmatch.scoring.costs import Costs, costs_file, load_costs, presets, read_tables
from hrmatch.scoring.prices import PriceList, unknown_concepts
from hrmatch.store import cost_models, log
from hrmatch.workspace.knowledge import Knowledge
from hrmatch.workspace.session import CostsName, Day, require_positive, several

if TYPE_CHECKING:
    from hrmatch.learning.ranges import Range


class ListedCosts(Struct, frozen=True):
    """A preset has no time and no user."""

    name: str
    version: str
    in_use: bool
    time: str | None = None
    user: str | None = None


class Tuning(Knowledge):
    def costs_show(self, costs: CostsName = None) -> Costs:
        """A model with all that it inherits filled in; by default the one in use."""
        return self.costs_of(costs)

    def costs_check(self, costs: CostsName = None) -> Costs:
        """Raise an InputError that lists all of a model's mistakes, unknown concepts among them."""
        taxonomy = self._knowledge(optional=True)[0]
        if costs and not isinstance(costs, Costs) and not cost_models.find(self.store.journal, str(costs)):
            costs = load_costs(costs, unknown_concepts(read_tables(costs_file(costs)), taxonomy))
        model = self.costs_of(costs)
        PriceList(model, taxonomy)
        return model

    def costs_list(self) -> Sequence[ListedCosts]:
        """The presets, and every version of the models saved in the workspace."""
        journal = self.store.journal
        used = cost_models.in_use(journal)
        models = [(None, None, self.costs_of(name)) for name in presets()] + list(cost_models.saved(journal))
        return [ListedCosts(own.name, own.version, own.name == used, time, user) for time, user, own in models]

    def costs_save(self, costs: CostsName, *, name: str | None = None) -> Costs:
        """Keep a copy in the workspace as the next version of `name`, by default the file's own name."""
        model = self.costs_check(costs)
        with self.store.reading():
            return cost_models.save(self.store.journal, name or _name_of(model), model)

    def costs_use(self, costs: CostsName = None, *, name: str | None = None, back: bool = False) -> Costs:
        """Make a model the workspace's default, saving it first if it is a file. `back` returns to the one before."""
        if back == (costs is not None):
            raise InputError("Name a cost model, or go back, but not both.")
        journal = self.store.journal
        with self.store.reading() as snapshot, journal.transaction():
            before = cost_models.in_use(journal)
            if back:
                cost_models.go_back(journal)
            else:
                model = self.costs_check(costs)
                known = {(own.name, own.version) for own in self.costs_list()}
                if name or (model.name, model.version) not in known:
                    model = self.costs_save(model, name=name)
                cost_models.use(journal, model.name)
            model = self.costs_of()
            if model.name != before:
                log.record(journal, snapshot, model, "costs", {"before": before, "after": model.name})
        return model

    def costs_range(
        self,
        *,
        job: str,
        parameter: str | Sequence[str] = (),
        k: int = 10,
        order: bool = False,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> "Sequence[Range]":
        """How far each parameter can move, alone, before the job's top k changes: its members, or its `order` too."""
        from hrmatch.learning.ranges import keys_of, range_of

        require_positive(k)
        with self.scoring(costs, as_of) as (snapshot, scorer):
            offer, keys, found = snapshot.profile("job", job), keys_of(scorer.costs, list(several(parameter))), []
            for key in keys:
                found.append(range_of(snapshot, scorer, offer, key, k, order))
                if self.progress:
                    self.progress("Trying parameters", len(found), len(keys))
            return found


def _name_of(model: Costs) -> str:
    name = "-".join(Path(model.name).name.removesuffix(".toml").partition("@")[0].split())
    return f"own-{name}" if name in presets() else name
