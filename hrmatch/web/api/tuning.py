"""Cost models, labels and learning."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from hrmatch.learning.comparing import Difference
from hrmatch.learning.learn import Learned
from hrmatch.learning.ranges import Range
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.terms import Side
from hrmatch.store.labels import Label
from hrmatch.web.api.requests import Asked, CostsRequest, Count, Day, Grades, ScoringRequest, Seed
from hrmatch.web.api.verbs import verb
from hrmatch.web.service import Served, Service
from hrmatch.workspace.teaching import Suggested
from hrmatch.workspace.tuning import ListedCosts

Labels = Grades | list[dict[str, str | int | bool]]


class SaveRequest(CostsRequest):
    name: str


class UseRequest(Asked):
    costs: str | None = None
    back: bool = Field(False, description="Return to the model that was in use before.")


class DiffRequest(Asked):
    before: str
    after: str
    job: tuple[str, ...] = ()
    k: Count = 10
    labels: Labels | None = None
    as_of: Day | None = None


class RangeRequest(ScoringRequest):
    job: str
    parameter: tuple[str, ...] = ()
    k: Count = 10
    order: bool = False


class TeachingRequest(ScoringRequest):
    labels: Labels | None = Field(None, description="Grades by job and CV, or rows. Default: the kept labels.")
    user: str | None = None

    def call(self, verb: Any, service: Service) -> Any:
        options = self.options(service)
        return verb(*([] if options.pop("labels") is None else [self.labels]), **options)


class LearnRequest(TeachingRequest):
    name: str | None = Field(None, description="Save the result under this name.")
    use: bool = Field(False, description="Put it in use, if it is better than the start.")


class SuggestRequest(TeachingRequest):
    job: tuple[str, ...] = ()
    k: int = Field(20, ge=1, le=500)
    seed: Seed | None = None


class LabelRequest(Asked):
    job: str
    cv: str
    accept: bool
    side: Side = "employer"
    reason: str = Field("", description="With a reason, it is logged as an override.")


class LabelsRequest(Asked):
    job: str | None = None
    cv: str | None = None
    user: str | None = None


@verb("/costs/list", "GET")
def costs_list(service: Served) -> Sequence[ListedCosts]:
    """The presets, and every version of the saved models."""
    return service.workspace.costs_list()


@verb("/costs/show")
def costs_show(service: Served, asked: CostsRequest) -> Costs:
    """A model with all its values."""
    return asked.model(service)


@verb("/costs/check")
def costs_check(service: Served, asked: CostsRequest) -> Costs:
    """The model, or an error that lists its mistakes."""
    return service.workspace.costs_check(asked.model(service))


@verb("/costs/save")
def costs_save(service: Served, asked: SaveRequest) -> Costs:
    """Keep a model as the next version of a name."""
    return service.workspace.costs_save(**asked.options(service))


@verb("/costs/use")
def costs_use(service: Served, asked: UseRequest) -> Costs:
    """Make a model the workspace's default."""
    return service.workspace.costs_use(service.costs(asked.costs) if asked.costs else None, back=asked.back)


@verb("/costs/diff", lane="market")
def costs_diff(service: Served, asked: DiffRequest) -> Difference:
    """What changes from one model to another: parameters, shortlists and quality."""
    models: dict[str, Any] = {"before": service.costs(asked.before), "after": service.costs(asked.after)}
    return service.workspace.costs_diff(**dict(asked) | models)


@verb("/costs/range", lane="market")
def costs_range(service: Served, asked: RangeRequest) -> Sequence[Range]:
    """How far each parameter can move before a job's top k changes."""
    return service.workspace.costs_range(**asked.options(service))


@verb("/costs/learn", lane="market")
def costs_learn(service: Served, asked: LearnRequest) -> Learned:
    """Fit a model to labels, and say what was learned."""
    return asked.call(service.workspace.costs_learn, service)


@verb("/costs/suggest", lane="market")
def costs_suggest(service: Served, asked: SuggestRequest) -> Sequence[Suggested]:
    """The pairs most worth labelling next, in random order."""
    return asked.call(service.workspace.costs_suggest, service)


@verb("/label")
def label(service: Served, asked: LabelRequest) -> Label:
    """Keep a verdict on a pair for learning, and log it."""
    return service.workspace.label(**dict(asked))


@verb("/labels")
def labels(service: Served, asked: LabelsRequest) -> Sequence[Label]:
    """The kept verdicts, oldest first."""
    return service.workspace.labels(**dict(asked))
