"""Gaps, training plans, assignments and letters."""

from typing import Annotated

from pydantic import Field

from hrmatch.planning.results import Assignment, Letter, MarketGaps, Objective, PairGaps, PersonGaps, Plan, VacancyGaps
from hrmatch.web.api.requests import PairRequest, ScoringRequest
from hrmatch.web.api.verbs import verb
from hrmatch.web.service import Served


class GapsRequest(ScoringRequest):
    job: str | None = None
    cv: str | None = None
    k: int = Field(10, ge=1, le=100)
    isco_digits: int = Field(2, ge=1, le=4)


class PlanRequest(ScoringRequest):
    budget: float = Field(ge=0, le=1e15)
    max_courses: int = Field(3, ge=1, le=100)
    seconds: float = Field(60, ge=1, le=3600)
    curve: bool = True


class AssignRequest(ScoringRequest):
    objective: Objective = "score"
    qualified: bool = False
    min_score: float | None = Field(None, ge=0, le=1)
    pin: list[tuple[str, str]] = Field([], description="Pairs of a CV and a job.")
    forbid: tuple[tuple[str, str], ...] = ()
    openings: dict[str, Annotated[int, Field(ge=0, le=1_000_000)]] = Field({})
    exact: bool = False


class LetterRequest(PairRequest):
    html: bool = False


@verb("/gaps", lane=lambda asked: "market" if asked.job is None and asked.cv is None else "quick")
def gaps(service: Served, asked: GapsRequest) -> PairGaps | PersonGaps | VacancyGaps | MarketGaps:
    """The gaps of a pair, a person, a vacancy or, with neither named, the market."""
    return service.workspace.gaps(**asked.options(service))


@verb("/plan", lane="market")
def plan(service: Served, asked: PlanRequest) -> Plan:
    """Who should take which courses, for the most additional placements within a budget."""
    return service.workspace.plan(**asked.options(service))


@verb("/assign", lane="market")
def assign(service: Served, asked: AssignRequest) -> Assignment:
    """Match people to openings."""
    return service.workspace.assign(**asked.options(service))


@verb("/letter")
def letter(service: Served, asked: LetterRequest) -> Letter:
    """Feedback for an applicant, from the workspace's template."""
    return service.workspace.letter(**asked.options(service))
