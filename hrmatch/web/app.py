"""The application: its routes behind the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from hrmatch.errors import HrmatchError
from hrmatch.web import api, pages, problems
from hrmatch.web.guard import Guard
from hrmatch.web.service import Service
from hrmatch.web.settings import Settings
from hrmatch.web.uploads import MOST_FILES
from hrmatch.workspace import Workspace

_SECONDS_TO_STOP = 5


def create_app(workspace: Workspace, settings: Settings) -> FastAPI:
    """The application takes over the workspace's `progress`."""
    service = Service(workspace, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(service.tasks.stop_all, _SECONDS_TO_STOP)

    app = FastAPI(
        openapi_url=None,  # and with it the pages that load Swagger from another host
        redirect_slashes=False,
        lifespan=lifespan,
        form_limits={"max_files": MOST_FILES},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys((HrmatchError, HTTPException, RequestValidationError), problems.handle),
    )
    app.state.service = service
    app.include_router(api.router)
    for router in pages.ROUTERS:
        app.include_router(router, include_in_schema=False)
    app.add_middleware(Guard, settings=settings)
    return app
