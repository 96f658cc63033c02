"""Shortlists, explanations and skylines."""

from typing import Annotated

from fastapi import Depends, UploadFile
from pydantic import Field

from hrmatch.documents import Upload
from hrmatch.profiles import FACETS
from hrmatch.scoring.explanation import Explanation
from hrmatch.web.api.requests import Count, Day, PairRequest, Phrase, ScoringRequest
from hrmatch.web.api.verbs import verb
from hrmatch.web.service import Served
from hrmatch.web.uploads import uploaded
from hrmatch.workspace import matching
from hrmatch.workspace.results import Shortlist
from hrmatch.workspace.skylines import Skyline


class SideRequest(ScoringRequest):
    job: str | None = Field(None, description="Find CVs for this job.")
    cv: str | None = Field(None, description="Find jobs for this CV.")
    among: list[str] | None = Field(None, description="Only these ids.")
    has: list[Phrase] = Field([], max_length=100)
    place: str | None = None
    hours: str | None = None
    contract: str | None = None
    seniority: tuple[str, ...] = ()


class TopRequest(SideRequest):
    k: Count = 10
    exact: bool = False
    min_score: float = Field(0.0, ge=0, le=1)
    penalties: bool = False


class SkylineRequest(SideRequest):
    by: tuple[str, ...] = FACETS
    layers: int = Field(1, ge=1, le=100)


@verb("/top")
def top(service: Served, asked: TopRequest) -> Shortlist:
    """The best CVs for a job, or jobs for a CV. Whoever fails a hard constraint is left out."""
    return service.workspace.top(**asked.options(service))


@verb("/explain")
def explain(service: Served, asked: PairRequest) -> Explanation:
    """A pair's constraints, criteria and alignment."""
    return service.workspace.explain(**asked.options(service))


@verb("/skyline")
def skyline(service: Served, asked: SkylineRequest) -> Skyline:
    """The CVs for a job, or jobs for a CV, that no other beats on every criterion."""
    return service.workspace.skyline(**asked.options(service))


async def _documents(job: UploadFile, cvs: list[UploadFile]) -> list[Upload]:
    return [*await uploaded([job]), *await uploaded(cvs)]


@verb("/match", lane="reading")
def match(
    service: Served,
    documents: Annotated[list[Upload], Depends(_documents)],
    k: Count = 10,
    costs: str | None = None,
    as_of: Day | None = None,
) -> Shortlist:
    """Rank uploaded CVs for an uploaded advert, with the core vocabulary. Nothing is kept."""
    job, *cvs = documents
    return matching.match(job, cvs, k=k, costs=service.costs(costs), as_of=as_of, encoder=service.workspace.encoder)
