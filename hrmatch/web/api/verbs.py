"""Turning a function into a route of the API, and following the verbs that take long."""

import functools
import inspect
from collections.abc import Callable
from concurrent.futures import Future
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from fastapi import APIRouter, Query
from msgspec import Struct
from starlette.responses import Response

from hrmatch.errors import HrmatchError
from hrmatch.web.problems import described, log_fault
from hrmatch.web.service import Served
from hrmatch.web.tasks import Lane, Task

F = TypeVar("F", bound=Callable[..., Any])
Lanes = Lane | Callable[[Any], Lane]  # one lane, or the lane for what is `asked`

router = APIRouter()
RESULTS: dict[str, Any] = {}  # the type of each operation's result, for the description

_BACKGROUND = inspect.Parameter(
    "background",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, Query(description="Answer 202 at once, with a task to follow.")],
)


class TaskState(Struct, frozen=True):
    """`total` is 0 while it is unknown. `result` is what the verb returns."""

    id: str
    state: Literal["running", "done", "failed"]
    stage: str
    done: int
    total: int
    result: Any = None
    error: str | None = None


def encoded(result: Any, status: int = 200) -> Response:
    if isinstance(result, Response):
        return result
    return Response(msgspec.json.encode(result), status, media_type="application/json")


def verb(path: str, method: str = "POST", lane: Lanes | None = None, **options: Any) -> Callable[[F], F]:
    """The function returns the workspace's own result, or a response. With a `lane` it runs as a task.

    Ids go in the body and never in the address, where a proxy would log them; so most verbs are POSTs.
    """

    def register(function: F) -> F:
        signature = inspect.signature(function)
        endpoint: Any = _at_once(function) if lane is None else _as_task(function, lane)
        if signature.return_annotation is not Response:
            RESULTS[function.__name__] = signature.return_annotation
            if lane:
                endpoint.__signature__ = signature.replace(parameters=[*signature.parameters.values(), _BACKGROUND])
        router.add_api_route(
            f"/api{path}",
            endpoint,
            methods=[method],
            response_model=None,
            operation_id=function.__name__,
            tags=[function.__module__.rpartition(".")[2].replace("verbs", "tasks")],
            **options,
        )
        return function

    return register


def _at_once(function: Callable[..., Any]) -> Callable[..., Response]:
    @functools.wraps(function)
    def endpoint(**arguments: Any) -> Response:
        return encoded(function(**arguments))

    return endpoint


def _as_task(function: Callable[..., Any], lane: Lanes) -> Callable[..., Any]:
    async def endpoint(background: bool = False, **arguments: Any) -> Response:
        tasks, own = arguments["service"].tasks, lane(arguments["asked"]) if callable(lane) else lane
        task = tasks.start(Task(own, function.__name__), functools.partial(function, **arguments))
        if background:
            task.future.add_done_callback(_log_if_faulty)
            return encoded(_state(task), 202)
        await task.wait()
        tasks.drop(task)
        return encoded(task.future.result())

    endpoint.__name__, endpoint.__doc__ = function.__name__, function.__doc__
    endpoint.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return endpoint


def _log_if_faulty(future: Future) -> None:
    if (error := future.exception()) and not isinstance(error, HrmatchError):
        log_fault(error)


def _state(task: Task) -> TaskState:
    if not task.is_done:
        return TaskState(task.id, "running", *task.progress)
    if error := task.future.exception():
        return TaskState(task.id, "failed", *task.progress, error=described(error)[1])
    return TaskState(task.id, "done", *task.progress, result=task.future.result())


@verb("/tasks/{id}", "GET")
def task(service: Served, id: str) -> TaskState:
    """The progress of a verb that was started in the background, and then its result."""
    return _state(service.tasks.find(id, of_page=False))


@verb("/tasks/{id}/stop")
def stop_task(service: Served, id: str) -> TaskState:
    """Stop a task at its next step. What it has stored is kept."""
    found = service.tasks.find(id, of_page=False)
    found.stopping = True
    return _state(found)
