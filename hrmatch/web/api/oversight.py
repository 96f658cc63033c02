"""The log, ranking quality, fairness, job categories and the encoder."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from pydantic import Field

from hrmatch.evaluation.fairness import Audit
from hrmatch.evaluation.report import Evaluation
from hrmatch.evaluation.swaps import SwapAudit
from hrmatch.learning.category_results import Predictions, Training
from hrmatch.store.log import Action, Logged
from hrmatch.web.api.requests import Asked, Count, Day, Grades, ScoringRequest, Seed
from hrmatch.web.api.verbs import verb
from hrmatch.web.service import Served
from hrmatch.workspace.encoders import EncoderShown


class LogRequest(Asked):
    job: str | None = None
    cv: str | None = None
    user: str | None = None
    action: Action | None = None
    since: Day | None = None
    until: Day | None = None
    before: int | None = Field(None, description="Only entries with a lower number.")
    limit: Count = 50


class EvaluateRequest(Asked):
    qrels: Grades | None = None
    costs: tuple[str, ...] = ()
    baselines: list[str] | None = None
    adverts: str = "both"
    pooling: str = "mean"
    pool: str = "judged"
    relevant: int = Field(1, ge=1, le=100)
    metrics: tuple[str, ...] = ("nDCG@10",)
    split: str = "all"
    seed: Seed = 0
    ablate: tuple[str, ...] = ()
    self_match: bool = False
    sample: Count = 200
    as_of: Day | None = None


class AuditRequest(ScoringRequest):
    groups: dict[str, dict[str, str]] = Field(description="By CV, its label for each attribute. It is not kept.")
    by: tuple[str, ...] = ()
    k: Count = 10
    job: tuple[str, ...] = ()
    qrels: Grades | None = None
    relevant: int = Field(1, ge=1, le=100)
    pool: Literal["all", "judged"] = "all"
    min_size: Count = 30


class SwapsRequest(ScoringRequest):
    cv: tuple[str, ...] = ()
    job: tuple[str, ...] = ()
    sample: int = Field(200, ge=0, le=10**9)
    seed: Seed = 0


class TrainRequest(Asked):
    labels: dict[str, str] | None = Field(None, description="Each CV's category. Default: those kept or stated.")


class PredictRequest(Asked):
    cv: tuple[str, ...] = ()
    job: tuple[str, ...] = ()
    records: list[dict[str, Any]] = Field([], description="CVs that are not stored, and are not kept.")
    adverts: bool = Field(False, description="The records are adverts.")
    words: int | None = Field(None, ge=0, le=1000)


@verb("/log")
def log(service: Served, asked: LogRequest) -> Sequence[Logged]:
    """Who was given what, newest first."""
    return service.workspace.log(**dict(asked))


@verb("/log/{number}", "GET")
def decision(service: Served, number: int) -> dict[str, Any]:
    """One past decision: its `entry`, what was `asked`, and the `result` as it was given."""
    return msgspec.to_builtins(service.workspace.log(number))


@verb("/evaluate", lane="market")
def evaluate(service: Served, asked: EvaluateRequest) -> Evaluation:
    """Compare cost models and baselines on graded pairs."""
    models: dict[str, Any] = {"costs": [service.costs(name) for name in asked.costs]}
    return service.workspace.evaluate(**dict(asked) | models)


@verb("/audit", lane="market")
def audit(service: Served, asked: AuditRequest) -> Audit:
    """Compare groups over every vacancy's top k."""
    return service.workspace.audit(**asked.options(service))


@verb("/audit/swaps", lane="market")
def audit_swaps(service: Served, asked: SwapsRequest) -> SwapAudit:
    """Read CVs again under other names, pronouns and birth dates, and compare their scores."""
    return service.workspace.audit_swaps(**asked.options(service))


@verb("/classify/train", lane="market")
def classify_train(service: Served, asked: TrainRequest) -> Training:
    """Learn the agency's categories, and use them from now on."""
    return service.workspace.classify_train(asked.labels)


@verb("/classify/predict", lane="reading")
def classify_predict(service: Served, asked: PredictRequest) -> Predictions:
    """The categories of CVs and jobs; by default of all stored CVs."""
    options = dict(asked)
    return service.workspace.classify_predict(options.pop("records"), **options)


@verb("/classify/forget", lane="change")
def classify_forget(service: Served) -> None:
    """Delete the trained categories and their labels."""
    service.workspace.classify_forget()


@verb("/encoder/show", "GET")
def encoder_show(service: Served) -> EncoderShown:
    """The encoder in use, and the generations beside it."""
    return service.workspace.encoder_show()
