"""The whole market: shortages, the training plan and the assignment. Each is worked out as a task."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from fastapi.concurrency import run_in_threadpool
from msgspec.structs import replace
from starlette.responses import Response

from hrmatch.planning.results import Assignment, Objective, Placement, Plan, Unplaced
from hrmatch.reports.views import report_of
from hrmatch.web.downloads import report_download
from hrmatch.web.pages.lists import ROWS
from hrmatch.web.pages.page import Page, WorkspacePage
from hrmatch.web.tasks import Task
from hrmatch.web.wording import sentence

router = APIRouter()

View = Literal["shortages", "plan", "assignment"]

_TITLES = {"shortages": "Finding the shortages", "plan": "Planning the training", "assignment": "Placing people"}
_RIVAL = re.compile(r"^.*(?= \(\d\.\d+\) can fill )", re.DOTALL)


@dataclass(frozen=True)
class _Result:
    """Shows a finished task. `state` tells whether what it was worked out from has changed since."""

    view: View
    asked: dict[str, Any]
    state: object

    def __call__(self, page: Page, task: Task) -> Response:
        found, query = task.future.result(), page.request.query_params
        if "download" in query:
            return report_download(report_of(_written(found, page)), self.view, "xlsx", page.workspace.store.language)
        start = query.get("start", "")
        paging = {"start": int(start) if start.isdecimal() and len(start) < 10 else 0, "size": 2 * ROWS}
        values = {"task": task, "found": found, "paging": paging, "is_stale": self.state != page.service.state()}
        return page.render(f"{self.view}.html", view=self.view, asked=self.asked, why=partial(_why, page), **values)


def _without_rival(reason: str) -> str:
    """A reason may start with the id of whoever got the place."""
    return _RIVAL.sub("another candidate", reason)


def _why(page: Page, row: Placement | Unplaced) -> str:
    """With scores in points and the vacancy by its title, as elsewhere on the pages."""
    reason = re.sub(r"\b[01]\.\d+\b", lambda score: f"{100 * float(score[0]):.0f}", _without_rival(row.reason))
    if row.best_job:
        title = page.name("job", row.best_job)
        reason = re.sub(rf"(^|(?<=can fill )){re.escape(row.best_job)}(?=[ ,])", lambda _: title, reason, count=1)
    return sentence(reason.replace("hard constraints", "firm conditions"))


def _written(found: Any, page: Page) -> Any:
    """The result with people as a download names them."""

    def renamed(rows: tuple) -> tuple:
        return tuple(replace(row, cv=page.written_as(row.cv)) for row in rows)

    def explained(rows: tuple) -> tuple:
        return renamed(rows if page.shows_names else tuple(replace(r, reason=_without_rival(r.reason)) for r in rows))

    if isinstance(found, Assignment):
        return replace(found, results=explained(found.results), unplaced=explained(found.unplaced))
    return replace(found, trainees=renamed(found.trainees)) if isinstance(found, Plan) else found


async def _work_out(page: Page, view: View, verb: Callable[..., Any], **asked: Any) -> Response:
    """The same question of the same data is not worked out twice."""
    result = _Result(view, asked, await run_in_threadpool(page.service.state))
    for task in page.service.tasks.of("market"):
        if task.show == result and not task.stopping and not (task.is_done and task.future.exception()):
            return page.redirect(f"/tasks/{task.id}")
    return await page.start(Task("market", _TITLES[view], result), partial(verb, **asked))


@router.get("/market")
async def shortages(page: WorkspacePage) -> Response:
    if not await run_in_threadpool(lambda: page.workspace.count("cv") and page.workspace.count("job")):
        return page.render("shortages.html", view="shortages")
    return await _work_out(page, "shortages", page.workspace.gaps)


@router.get("/market/plan")
def plan_form(page: WorkspacePage) -> Response:
    return page.render("plan.html", view="plan", asked={})


@router.post("/market/plan")
async def plan(
    page: WorkspacePage, budget: Annotated[float, Form()], max_courses: Annotated[int, Form()] = 3
) -> Response:
    return await _work_out(page, "plan", page.workspace.plan, budget=budget, max_courses=max_courses)


@router.get("/market/assignment")
def assignment_form(page: WorkspacePage) -> Response:
    return page.render("assignment.html", view="assignment", asked={})


@router.post("/market/assignment")
async def assignment(
    page: WorkspacePage, objective: Annotated[Objective, Form()] = "score", qualified: Annotated[bool, Form()] = False
) -> Response:
    return await _work_out(page, "assignment", page.workspace.assign, objective=objective, qualified=qualified)
