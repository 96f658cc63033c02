"""What surrounds the pages: styles and scripts, suggestions while typing, the API's reference, and signing out."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from starlette.responses import FileResponse, JSONResponse, Response

from hrmatch.web.api.description import description
from hrmatch.web.guard import cookie_name
from hrmatch.web.pages.page import AnyPage, WorkspacePage
from hrmatch.web.rendering import STATIC

router = APIRouter()


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in STATIC:
        raise HTTPException(404)
    return FileResponse(STATIC[name], headers={"Cache-Control": "private, max-age=86400"})


@router.get("/concepts")
def concepts(page: WorkspacePage, text: Annotated[str, Query(max_length=200)]) -> Response:
    return JSONResponse([concept.label for concept in page.workspace.kb_search(text, k=8)])


@router.get("/reference")
def reference(page: AnyPage) -> Response:
    return page.render("reference.html", api=description(page.service.settings.root))


@router.post("/sign-out")
def sign_out(page: AnyPage) -> Response:
    response = page.redirect("/")
    response.delete_cookie(cookie_name(page.request), page.service.settings.root or "/")
    return response
