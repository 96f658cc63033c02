"""One candidate for one vacancy: why, what is missing, the caseworker's decision and the letter."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form
from starlette.responses import Response

from hrmatch.errors import InputError
from hrmatch.web.pages.page import WorkspacePage

router = APIRouter()


@router.get("/pair")
def pair(page: WorkspacePage, job: str, cv: str, costs: str = "") -> Response:
    workspace, id, model = page.workspace, page.service.names.id_of(cv), page.service.costs(costs)
    with workspace.store.reading():
        found = workspace.explain(job=job, cv=id, costs=model)
        return page.render(
            "pair.html",
            found=found,
            penalties={criterion.name: criterion.penalty for criterion in found.criteria},
            gaps=workspace.gaps(job=job, cv=id, k=5, costs=model),
            labels=workspace.labels(job=job, cv=id),
        )


@router.post("/pair/label")
def label(
    page: WorkspacePage,
    job: str,
    cv: str,
    accept: Annotated[bool, Form()],
    side: Annotated[Literal["employer", "applicant"], Form()] = "employer",
    override: Annotated[bool, Form()] = False,
    reason: Annotated[str, Form(max_length=2000)] = "",
    costs: str = "",
) -> Response:
    if override and not reason.strip():
        raise InputError("An override needs its reason. Say what you know that the score does not.")
    id = page.service.names.id_of(cv)
    page.workspace.label(job=job, cv=id, accept=accept, side=side, reason=reason.strip())
    return page.redirect("/pair", job=job, cv=id, costs=costs, done="labelled")


@router.post("/pair/letter")
def letter(page: WorkspacePage, job: str, cv: str, costs: str = "") -> Response:
    """A letter is addressed by name, and is logged, so it is written only when asked for."""
    id = page.service.names.id_of(cv)
    found = page.workspace.letter(job=job, cv=id, costs=page.service.costs(costs))
    verdicts = [label.accepted for label in page.workspace.labels(job=job, cv=id) if label.side == "employer"]
    return page.render("letter.html", letter=found, is_overruled=verdicts[-1:] == [not found.feedback.qualifies])
