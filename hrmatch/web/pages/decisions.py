"""The log: who was given what, and each decision as it was given."""

from fastapi import APIRouter
from starlette.responses import Response

from hrmatch.web.pages.lists import ROWS
from hrmatch.web.pages.page import WorkspacePage

router = APIRouter()

_ACTIONS = {
    "top": "Shortlist",
    "skyline": "Trade-offs",
    "assign": "Assignment",
    "letter": "Letter",
    "label": "Decision",
    "override": "Override",
    "costs": "Change of cost model",
}


@router.get("/log")
def log(page: WorkspacePage, action: str = "", before: int | None = None) -> Response:
    entries = page.workspace.log(action=action or None, before=before, limit=ROWS + 1)
    older = entries[ROWS - 1].number if entries[ROWS:] else None
    return page.render("log.html", entries=entries[:ROWS], older=older, action=action, actions=_ACTIONS)


@router.get("/log/{number}")
def decision(page: WorkspacePage, number: int) -> Response:
    return page.render("decision.html", decision=page.workspace.log(number), actions=_ACTIONS)
