"""Adding files."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from starlette.responses import Response

from hrmatch.profiles import KINDS, Kind
from hrmatch.web.pages.lists import PATHS
from hrmatch.web.pages.page import AnyPage, Page
from hrmatch.web.tasks import Task
from hrmatch.web.uploads import MOST_FILES, uploaded
from hrmatch.web.wording import counted

router = APIRouter()

_PLURALS = {"cv": "CVs", "job": "vacancies", "course": "courses"}


@router.get("/intake")
def intake(page: AnyPage, kind: Kind = "cv") -> Response:
    counts = {own: page.workspace.count(own) for own in KINDS} if page.has_workspace else {}
    imports = [task for task in page.service.tasks.of("import") if task.show]
    return page.render("intake.html", kind=kind, counts=counts, imports=imports, most_files=MOST_FILES)


@router.post("/intake")
async def import_files(
    page: AnyPage, kind: Annotated[Kind, Form()], files: list[UploadFile], dry_run: Annotated[bool, Form()] = False
) -> Response:
    uploads = await uploaded(files)
    title = f"{'Checking' if dry_run else 'Adding'} {_PLURALS[kind]} from {counted(len(uploads), 'file')}"
    work = partial(page.workspace.add, kind, uploads, dry_run=dry_run)
    return await page.start(Task("import", title, partial(_outcome, kind, dry_run)), work)


def _outcome(kind: Kind, dry_run: bool, page: Page, task: Task) -> Response:
    result = task.future.result()
    return page.render("imported.html", task=task, kind=kind, path=PATHS[kind], dry_run=dry_run, result=result)
