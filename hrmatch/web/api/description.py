"""The OpenAPI description, whose result schemas come from the Python API's own types, and the health check."""

from functools import cache
from itertools import chain
from types import UnionType
from typing import Any, get_args

import msgspec
from fastapi.openapi.utils import get_openapi
from msgspec import Struct
from starlette.responses import JSONResponse, Response

from hrmatch.version import VERSION
from hrmatch.web.api.verbs import RESULTS, TaskState, router
from hrmatch.web.guard import HEALTH
from hrmatch.web.service import Served

_SUMMARY = "The verbs of hrmatch.Workspace under their own names, with their keywords as JSON fields."


class Problem(Struct, frozen=True):
    """`detail` names the input, the problem and the remedy."""

    detail: str


@router.get(HEALTH, tags=["server"], operation_id="health", openapi_extra={"security": []})
async def health() -> dict[str, str]:
    """Whether the server is up. It alone needs no token, and it says nothing of the workspace."""
    return {"status": "ok"}


@router.get("/api/openapi.json", include_in_schema=False)
def openapi(service: Served) -> Response:
    return JSONResponse(description(service.settings.root))


@cache
def description(root: str) -> dict[str, Any]:
    found = get_openapi(
        title="hrmatch", version=VERSION, summary=_SUMMARY, routes=router.routes, servers=[{"url": root or "/"}]
    )
    choices = {name: get_args(own) if isinstance(own, UnionType) else (own,) for name, own in RESULTS.items()}
    types = [Problem, TaskState, *chain.from_iterable(choices.values())]  # msgspec takes no union of structs
    described, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(types, described, strict=True))
    schemas = {
        name: {"anyOf": [schema_of[one] for one in own]} if own[1:] else schema_of[own[0]]
        for name, own in choices.items()
    }
    problem, task = schema_of[Problem], schema_of[TaskState]
    for operation in (operation for path in found["paths"].values() for operation in path.values()):
        answers = operation["responses"]
        answers.pop("422", None)
        if operation["operationId"] in schemas:
            answers["200"] = _json("The result", schemas[operation["operationId"]])
        if any(parameter["name"] == "background" for parameter in operation.get("parameters", ())):
            answers["202"] = _json("Started in the background", task)
        answers["4XX"] = _json("Refused, and why", problem)
        answers["503"] = _json("The workspace or its encoder cannot be used", problem)
    requests = {name: own for name, own in found["components"]["schemas"].items() if "ValidationError" not in name}
    token = {"token": {"type": "http", "scheme": "bearer"}}
    return found | {
        "components": {"schemas": requests | components, "securitySchemes": token},
        "security": [{"token": []}],
    }


def _json(meaning: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
