"""The matches of one vacancy or one candidate: the shortlist, the skyline and the gaps."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query
from msgspec.structs import replace
from pydantic import BaseModel, Field
from starlette.responses import Response

from hrmatch.errors import InputError, NotFoundError
from hrmatch.reports.views import report_of
from hrmatch.web.downloads import Format, report_download
from hrmatch.web.pages.page import Page, Subject, WorkspacePage
from hrmatch.web.plots import scatter
from hrmatch.web.tasks import Task
from hrmatch.workspace.results import Shortlist

router = APIRouter()

_LAYERS = 5


class Choices(BaseModel):
    """What the form above a shortlist or a skyline sends."""

    job: str = ""
    cv: str = ""
    costs: str = ""
    has: str = Field("", max_length=1000)
    place: str = ""
    hours: str = ""
    contract: str = ""
    seniority: str = ""
    k: int = Field(10, ge=1, le=500)
    least: int = Field(0, ge=0, le=100)
    exact: bool = False
    x: str = "employer"
    y: str = "applicant"
    format: Format = "csv"

    @property
    def is_filtered(self) -> bool:
        return bool(self.has or self.place or self.hours or self.contract or self.seniority or self.least)

    def options(self, page: Page) -> dict[str, Any]:
        return {
            "costs": page.service.costs(self.costs),
            "has": [name.strip() for name in self.has.split(";") if name.strip()],
            "place": self.place.strip() or None,
            "hours": self.hours or None,
            "contract": self.contract or None,
            "seniority": [self.seniority] if self.seniority else [],
        }


Chosen = Annotated[Choices, Query()]


def _top(page: Page, subject: Subject, chosen: Choices) -> Shortlist:
    limits: dict[str, Any] = {"k": chosen.k, "exact": chosen.exact, "min_score": chosen.least / 100}
    return page.workspace.top(**subject.key, **limits, **chosen.options(page), penalties=True)


def _heading(page: Page, chosen: Choices) -> dict[str, Any]:
    """What all of a subject's pages show above their results."""
    subject = page.subject(job=chosen.job, cv=chosen.cv)
    other = "cv" if subject.kind == "job" else "job"
    return {
        "subject": subject,
        "shown": page.workspace.show(*subject),
        "other": other,
        "pool": page.workspace.count(other),
        "chosen": chosen,
    }


@router.get("/shortlist")
def shortlist(page: WorkspacePage, chosen: Chosen) -> Response:
    with page.workspace.store.reading():
        heading = _heading(page, chosen)
        try:
            found = _top(page, heading["subject"], chosen)
        except (InputError, NotFoundError) as error:
            return page.render("shortlist.html", 400, **heading, mistake=str(error))
        labels = page.workspace.labels(**heading["subject"].key)
        verdicts = {(label.job, label.cv): label.accepted for label in labels if label.side == "employer"}
        return page.render("shortlist.html", **heading, found=found, verdicts=verdicts)


@router.get("/shortlist/download")
def download_shortlist(page: WorkspacePage, chosen: Chosen) -> Response:
    found = _top(page, page.subject(job=chosen.job, cv=chosen.cv), chosen)
    results = tuple(replace(match, cv=page.written_as(match.cv)) for match in found)
    report = report_of(replace(found, results=results))
    return report_download(report, "shortlist", chosen.format, page.workspace.store.language)


@router.get("/skyline")
def skyline(page: WorkspacePage, chosen: Chosen) -> Response:
    with page.workspace.store.reading():
        heading = _heading(page, chosen)
        try:
            if chosen.x.strip().lower() == chosen.y.strip().lower() or not (chosen.x.strip() and chosen.y.strip()):
                raise InputError("Choose two different things to compare.")
            found = page.workspace.skyline(
                **heading["subject"].key, by=(chosen.x, chosen.y), layers=_LAYERS, **chosen.options(page)
            )
        except (InputError, NotFoundError) as error:
            return page.render("skyline.html", 400, **heading, mistake=str(error))
        return page.render("skyline.html", **heading, found=found, plot=scatter(found))


@router.get("/gaps")
async def gaps(page: WorkspacePage, chosen: Chosen) -> Response:
    """A vacancy's gaps take a look at everyone for each change, so they are a task."""

    def work() -> tuple[object, object]:
        with page.workspace.store.reading():
            heading = _heading(page, chosen)
            found = page.workspace.gaps(**heading["subject"].key) if heading["pool"] else None
            return found, page.service.state()

    return await page.start(Task("quick", "Working out the gaps", partial(_gaps, chosen)), work)


def _gaps(chosen: Choices, page: Page, task: Task) -> Response:
    found, state = task.future.result()
    return page.render("gaps.html", **_heading(page, chosen), found=found, is_stale=state != page.service.state())
