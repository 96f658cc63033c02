"""The vacancies, candidates and courses, a page at a time."""

import re
import secrets
from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from hrmatch.profiles import KINDS, Kind
from hrmatch.web.pages.page import Page, WorkspacePage
from hrmatch.workspace.results import Listed

router = APIRouter()

PATHS = {"job": "/", "cv": "/candidates", "course": "/courses"}
ROWS = 25

_CODE = re.compile(r"(?:candidate +)?([0-9a-f]{4})-([0-9a-f]{4})")
_MOST_SEARCHES = 200

Start = Annotated[int, Query(ge=0, le=10**9)]


@router.get("/")
def vacancies(page: WorkspacePage, search: str = "", start: Start = 0) -> Response:
    return _listing(page, "job", search, start)


@router.get("/candidates")
def candidates(page: WorkspacePage, search: str = "", start: Start = 0) -> Response:
    return _listing(page, "cv", search, start)


@router.get("/courses")
def courses(page: WorkspacePage, search: str = "", start: Start = 0) -> Response:
    return _listing(page, "course", search, start)


@router.post("/search")
async def search(
    page: WorkspacePage, kind: Annotated[Kind, Form()], words: Annotated[str, Form(max_length=200)] = ""
) -> Response:
    """The words are often a name, so the address gets a key to them instead."""
    key, service = secrets.token_hex(8), page.service
    service.searches = dict(list(service.searches.items())[-_MOST_SEARCHES:]) | {key: words.strip()}
    return page.redirect(PATHS[kind], search=key if words.strip() else None)


def _listing(page: Page, kind: Kind, search: str, start: int) -> Response:
    workspace, words = page.workspace, page.service.searches.get(search, "")
    with workspace.store.reading():
        counts = {own: workspace.count(own) for own in KINDS}
        if kind == "cv" and (code := _CODE.fullmatch(words.lower())):
            shown = [workspace.show(kind, id) for id in page.service.names.starting_with(code[1] + code[2])]
            rows, total = [Listed(own.id, own.title, len(own.items), own.warnings) for own in shown], len(shown)
        else:
            rows = list(workspace.list(kind, search=words, offset=start, limit=ROWS))
            total = workspace.count(kind, search=words) if words else counts[kind]
        paging = {"start": start, "size": ROWS, "total": total}
        return page.render("list.html", kind=kind, rows=rows, words=words, counts=counts, paging=paging)
