"""One CV, vacancy or course: what was read of it, correcting it, and erasing it."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Depends, Form
from pydantic import BaseModel, Field
from starlette.responses import Response

from hrmatch.errors import InputError
from hrmatch.profiles import Facet, Kind
from hrmatch.web.downloads import download
from hrmatch.web.pages.lists import PATHS
from hrmatch.web.pages.page import Page, Subject, WorkspacePage
from hrmatch.web.tasks import Task
from hrmatch.web.wording import TERMS, VACANCY_TERMS
from hrmatch.workspace.results import Shown

router = APIRouter()


def _subject(page: WorkspacePage, job: str | None = None, cv: str | None = None, course: str | None = None) -> Subject:
    return page.subject(job=job, cv=cv, course=course)


Record = Annotated[Subject, Depends(_subject)]


class Stretch(NamedTuple):
    """Some of a text, and the numbers of the items whose passage it belongs to."""

    text: str
    items: list[int]


class ItemForm(BaseModel):
    """`was` names the item that is being changed, and the other `was` fields are what the form showed."""

    action: Literal["save", "remove"] = "save"
    was: str = ""
    was_label: str = ""
    was_priority: str = ""
    label: str = Field("", max_length=2000)
    facet: Facet | Literal[""] = ""
    level: str = ""
    months: int | None = None
    expires: str = ""
    priority: Literal["", "required", "preferred", "mandatory"] = ""

    def correction(self) -> dict[str, Any]:
        facet, label = self.facet or None, self.label.strip()
        if self.action == "remove":
            return {"remove": [self.was], "facet": facet}
        if not label:
            raise InputError("Say which skill, occupation, qualification, language or licence it is.")
        is_same = label == self.was_label
        details: dict[str, Any] = {"level": self.level or None, "months": self.months, "expires": self.expires or None}
        if self.priority and not (is_same and self.priority == self.was_priority):  # it would drop a preferred step
            details["mandatory"] = self.priority == "mandatory"
            details["priority"] = "preferred" if self.priority == "preferred" else "required"
        removed = [self.was] if self.was and not is_same else []
        return {"add": [self.was if is_same else label], "remove": removed, "facet": facet, **details}


@router.get("/record")
def record(page: WorkspacePage, subject: Record) -> Response:
    with page.workspace.store.reading():
        shown = page.workspace.show(*subject, anonymous=not page.shows_names)
        terms = {name: own for name, own in TERMS.items() if subject.kind == "job" or name not in VACANCY_TERMS}
        return page.render("record.html", subject=subject, shown=shown, stretches=_stretches(shown), terms=terms)


def _stretches(shown: Shown) -> Iterator[Stretch]:
    places = [(number, *place) for number, item in enumerate(shown.items) for place in item.places]
    for start, end in pairwise(sorted({0, len(shown.text), *(edge for _, *edges in places for edge in edges)})):
        yield Stretch(shown.text[start:end], [number for number, first, last in places if first <= start < last])


@router.post("/record/item")
async def correct_item(page: WorkspacePage, subject: Record, form: Annotated[ItemForm, Form()]) -> Response:
    return await _correct(page, subject, form.correction())


@router.post("/record/term")
async def correct_term(
    page: WorkspacePage,
    subject: Record,
    name: Annotated[str, Form()],
    value: Annotated[str, Form(max_length=200)] = "",
    was: Annotated[str, Form()] = "",
) -> Response:
    if value.strip() == was:  # a place is shown without its coordinates, and would lose them
        return page.redirect("/record", **subject.key)
    return await _correct(page, subject, {"terms": {name: value}})


async def _correct(page: Page, subject: Subject, correction: dict[str, Any]) -> Response:
    work = partial(page.workspace.correct, *subject, **correction)
    return await page.start(Task("change", "Saving the correction", partial(_corrected, subject)), work)


def _corrected(subject: Subject, page: Page, task: Task) -> Response:
    task.future.result()
    return page.redirect("/record", **subject.key, done="corrected")


@router.get("/record/erase")
def confirm_erasure(page: WorkspacePage, subject: Record) -> Response:
    return page.render("erase.html", subject=subject, shown=page.workspace.show(*subject))


@router.post("/record/erase")
async def erase(page: WorkspacePage, subject: Record) -> Response:
    work = partial(page.service.erase, *subject)
    return await page.start(Task("change", "Erasing", partial(_erased, subject.kind)), work)


def _erased(kind: Kind, page: Page, task: Task) -> Response:
    task.future.result()
    return page.redirect(PATHS[kind], done="erased")


@router.post("/record/export")
def export_person(page: WorkspacePage, cv: str) -> Response:
    id, archive = page.service.names.id_of(cv), io.BytesIO()
    page.workspace.export_person(id, archive)
    return download(archive.getvalue(), f"candidate-{page.code(id)}.zip")
