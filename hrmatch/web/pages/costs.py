"""Tuning the cost model beside a shortlist that follows it, saving versions, and learning from decisions."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request
from starlette.responses import Response

from hrmatch.errors import InputError, NotFoundError
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.costs_text import as_toml
from hrmatch.web.downloads import download
from hrmatch.web.pages.dials import NAMED_TABLES, PANELS, turned
from hrmatch.web.pages.page import Page, WorkspacePage
from hrmatch.web.tasks import Task

router = APIRouter()

_SHOWN, _COMPARED = 10, 30
_MOST_VACANCIES = 200  # in the menu; any other is reached from its own shortlist


async def _fields(request: Request) -> Mapping[str, str]:
    return {name: str(value) for name, value in (await request.form()).items()}


Fields = Annotated[Mapping[str, str], Depends(_fields)]


@router.get("/costs")
def costs(page: WorkspacePage) -> Response:
    return _tuning(page, page.request.query_params)


def _tuning(page: Page, fields: Mapping[str, str], status: int = 200, **values: Any) -> Response:
    with page.workspace.store.reading():
        vacancies = page.workspace.list("job", limit=_MOST_VACANCIES)
        job = fields.get("job") or next((vacancy.id for vacancy in vacancies), "")
        values |= _preview(page, {**fields, "job": job}) | {"vacancies": vacancies, "fields": fields}
        values |= {"models": page.workspace.costs_list(), "labels": len(page.workspace.labels())}
        return page.render("costs.html", status, panels=PANELS, tables=NAMED_TABLES, **values)


@router.get("/costs/preview")
def preview(page: WorkspacePage) -> Response:
    with page.workspace.store.reading():
        return page.render("preview.html", **_preview(page, page.request.query_params))


def _preview(page: Page, fields: Mapping[str, str]) -> dict[str, Any]:
    """The shortlist under the changed model, and where its members stood before. A trial is no decision to log."""
    start, job = page.service.costs(fields.get("costs")), fields.get("job", "")
    values: dict[str, Any] = {"start": start, "job": job}
    try:
        model = turned(start, fields)
        if job:
            top = partial(page.workspace.top, job=job, log=False)
            values["found"] = top(costs=model, k=_SHOWN, penalties=True)
            before = values["found"] if model == start else top(costs=start, k=_COMPARED)
            values["before"] = {match.cv: (place, match.score) for place, match in enumerate(before, 1)}
        return values | {"is_changed": model != start}
    except (InputError, NotFoundError) as error:
        return values | {"mistake": str(error)}


@router.post("/costs/save")
def save(page: WorkspacePage, fields: Fields) -> Response:
    try:
        return _keep(page, turned(page.service.costs(fields.get("costs")), fields), fields)
    except InputError as error:
        return _tuning(page, fields, 400, refusal=str(error))


def _keep(page: Page, model: Costs, fields: Mapping[str, str]) -> Response:
    if not (name := "-".join(fields.get("name", "").split())):
        raise InputError("Give the model a name, such as your team's.")
    saved = page.workspace.costs_save(model, name=name)
    if "use" in fields:
        page.workspace.costs_use(saved)
    return page.redirect("/costs", costs=saved.name, job=fields.get("job"), done="used" if "use" in fields else "saved")


@router.post("/costs/use")
def use(page: WorkspacePage, costs: Annotated[str, Form()] = "", back: Annotated[bool, Form()] = False) -> Response:
    page.workspace.costs_use(None if back else page.service.costs(costs), back=back)
    return page.redirect("/costs", done="used")


@router.get("/costs/download")
def download_costs(page: WorkspacePage, costs: str = "") -> Response:
    return download(as_toml(page.service.costs(costs)).encode(), "costs.toml")


@router.post("/costs/learn")
async def learn(page: WorkspacePage) -> Response:
    return await page.start(Task("market", "Learning from your decisions", _learned), page.workspace.costs_learn)


def _learned(page: Page, task: Task) -> Response:
    return page.render("learned.html", task=task, learned=task.future.result())


@router.post("/costs/keep")
def keep_learned(page: WorkspacePage, task: str, fields: Fields) -> Response:
    found = page.service.tasks.find(task)
    if found.show is not _learned or not found.is_done:
        raise NotFoundError("That is no learned model. Learn again.")
    learned = found.future.result()
    if "use" in fields and not learned.better:
        raise InputError("This model did no better than the one it started from, so it is not put in use.")
    return _keep(page, learned.costs, fields)


@router.post("/costs/suggest")
async def suggest(page: WorkspacePage) -> Response:
    return await page.start(Task("market", "Choosing pairs to judge", _suggested), page.workspace.costs_suggest)


def _suggested(page: Page, task: Task) -> Response:
    judged = {(label.job, label.cv) for label in page.workspace.labels()}
    return page.render("suggested.html", pairs=task.future.result(), judged=judged)
