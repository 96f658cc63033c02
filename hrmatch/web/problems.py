"""Errors as answers: JSON for programs, and a page for people."""

import logging
import traceback
from collections.abc import Mapping

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from hrmatch.errors import EncoderError, HrmatchError, NotFoundError, WorkspaceError
from hrmatch.web.rendering import TEMPLATES
from hrmatch.web.settings import Settings
from hrmatch.web.tasks import BusyError

UNEXPECTED = "Something went wrong on the server. Try again; if it happens again, the server's log says where."

_STATUSES = {NotFoundError: 404, BusyError: 429, WorkspaceError: 503, EncoderError: 503, HrmatchError: 400}
_HEADINGS = {401: "Sign in", 404: "Not found", 403: "Not allowed", 413: "Too large", 429: "The server is busy"}

_log = logging.getLogger("hrmatch.web")


def route_path(request: Request) -> str:
    return request.scope["path"].removeprefix(request.scope["root_path"])


def _is_for_a_program(request: Request) -> bool:
    return route_path(request).startswith("/api/")


def problem(
    request: Request, status: int, message: str, bare: bool = False, headers: Mapping[str, str] | None = None
) -> Response:
    """A `bare` page is for someone who is not signed in, and so cannot load the style sheet."""
    message = message.encode(errors="backslashreplace").decode()
    if _is_for_a_program(request):
        return JSONResponse({"detail": message}, status, headers)
    page = TEMPLATES.get_template("door.html" if bare else "problem.html").render(
        root=request.scope["root_path"], heading=_HEADINGS.get(status, "That did not work"), message=message
    )
    return HTMLResponse(page, status, headers)


def sign_in(request: Request, settings: Settings, wrong: bool = False) -> Response:
    headers = {"WWW-Authenticate": "Bearer"}
    if _is_for_a_program(request):
        return problem(
            request, 401, "Send the server's token in the header `Authorization: Bearer TOKEN`.", True, headers
        )
    if settings.user_header:
        return problem(request, 401, "Open hrmatch through your agency's own sign-in.", True, headers)
    message = "That token is not the server's present one. " if wrong else ""
    message += "Open the link that the server printed when it started, or paste its token here."
    page = TEMPLATES.get_template("door.html").render(root=settings.root, heading="Sign in", message=message, ask=True)
    return HTMLResponse(page, 401, headers)


def described(error: BaseException) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, "There is nothing at this address." if error.status_code == 404 else error.detail
    if isinstance(error, RequestValidationError):
        places = ((".".join(map(str, own["loc"][1:])), own["msg"]) for own in error.errors()[:10])
        return 422, " ".join(
            f"{place or 'The request'}: {text.removeprefix('Value error, ')}." for place, text in places
        )
    return next(
        ((status, str(error)) for kind, status in _STATUSES.items() if isinstance(error, kind)), (500, UNEXPECTED)
    )


async def handle(request: Request, error: Exception) -> Response:
    return problem(request, *described(error), headers=getattr(error, "headers", None))


def log_fault(error: BaseException) -> None:
    """Where it happened, without its message, which may quote a CV."""
    _log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
