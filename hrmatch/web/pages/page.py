"""One request for a page: its links, what it calls people, and its answer."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse, RedirectResponse, Response

from hrmatch.errors import InputError, NotFoundError
from hrmatch.profiles import Kind
from hrmatch.store.log import ERASED
from hrmatch.web.problems import route_path
from hrmatch.web.rendering import TEMPLATES
from hrmatch.web.service import Service
from hrmatch.web.tasks import Task
from hrmatch.web.wording import NOTICES

CODE_LENGTH = 8  # how much of a pseudonym is shown

_PATIENCE_SECONDS = 1.5


class Subject(NamedTuple):
    """The record that a page is about."""

    kind: Kind
    id: str

    @property
    def key(self) -> dict[str, Any]:
        """As a keyword for a verb or for `Page.url`."""
        return {self.kind: self.id}


class Page:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.service: Service = request.app.state.service
        self.workspace = self.service.workspace
        self.shows_names = request.query_params.get("names") == "shown"

    def url(self, path: str, **query: Any) -> str:
        """`cv` is an id, and goes into the address as its pseudonym. Names stay shown once they are asked for."""
        query = {"names": "shown" if self.shows_names else None} | query
        if query.get("cv") is not None:
            query["cv"] = self.service.names.pseudonym(query["cv"])
        return self._address(path, query)

    def here(self, path: str | None = None, **changes: Any) -> str:
        """This page's address with some changes, or another page's with the same query."""
        return self._address(path or route_path(self.request), {**self.request.query_params, "done": None, **changes})

    def _address(self, path: str, query: dict[str, Any]) -> str:
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        return self.service.settings.root + path + (f"?{given}" if given else "")

    def subject(self, **given: str | None) -> Subject:
        """From the address: one of `job`, `cv` and `course`."""
        named = [(kind, value) for kind, value in given.items() if value]
        if len(named) != 1:
            raise InputError("The address must name one vacancy or one candidate. Choose one from its list.")
        kind, value = named[0]
        return Subject(kind, self.service.names.id_of(value) if kind == "cv" else value)  # type: ignore[arg-type]

    def code(self, cv: str) -> str:
        start = self.service.names.pseudonym(cv)[:CODE_LENGTH].upper()
        return f"{start[:4]}-{start[4:]}"

    def name(self, kind: Kind, id: str) -> str:
        if kind == "cv" and not self.shows_names and id != ERASED:
            return f"Candidate {self.code(id)}"
        return self.service.names.name(kind, id) or ERASED

    def written_as(self, cv: str) -> str:
        """What stands for a CV's id in a download."""
        return cv if self.shows_names else self.name("cv", cv)

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = NOTICES.get(self.request.query_params.get("done", ""))
        values |= {"page": self, "root": self.service.settings.root, "notice": notice}
        return HTMLResponse(TEMPLATES.get_template(template).render(values), status)

    def redirect(self, path: str, **query: Any) -> Response:
        return RedirectResponse(self.url(path, **query), 303)

    async def start(self, task: Task, work: Callable[[], Any]) -> Response:
        """Go to the task's page, which shows its progress unless it is done in a moment."""
        await self.service.tasks.start(task, work).wait(_PATIENCE_SECONDS)
        return self.redirect(f"/tasks/{task.id}")

    @property
    def has_workspace(self) -> bool:
        try:
            with self.workspace.store.reading():
                return True
        except NotFoundError:
            return False


async def _any_page(request: Request) -> Page:
    return Page(request)


async def _workspace_page(request: Request) -> Page:
    page = Page(request)
    if not await run_in_threadpool(lambda: page.has_workspace):
        raise HTTPException(303, "Add some files first.", {"Location": page.url("/intake")})
    return page


AnyPage = Annotated[Page, Depends(_any_page)]
WorkspacePage = Annotated[Page, Depends(_workspace_page)]
