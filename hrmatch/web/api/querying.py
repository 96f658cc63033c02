"""The graph: the SPARQL 1.1 protocol's query operation, the saved queries, and the export."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, Annotated, Any, Literal, NamedTuple

import msgspec
from fastapi import Depends, HTTPException, Query, Request
from pydantic import Field
from pyoxigraph import QueryResultsFormat, RdfFormat, Triple, parse_query_results, serialize
from starlette.responses import Response, StreamingResponse

from hrmatch.errors import InputError, NotFoundError
from hrmatch.rdf.answers import Answer
from hrmatch.rdf.saved import SavedQuery, declared
from hrmatch.rdf.vocabulary import PREFIXES
from hrmatch.web.api.requests import Day, ScoringRequest
from hrmatch.web.api.verbs import verb
from hrmatch.web.downloads import csv_text
from hrmatch.web.service import Served

_ROWS = 10_000
_LONGEST_QUERY = 100_000
_JSON = "application/sparql-results+json"
_TABLES = (_JSON, "application/json", "application/sparql-results+xml", "text/csv", "text/tab-separated-values")
_GRAPHS = ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json")
_EXPORTS = {"turtle": _GRAPHS[0], "ntriples": _GRAPHS[1], "jsonld": _GRAPHS[3], "graphml": "application/graphml+xml"}
_FORM, _DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
_ANSWERS: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {name: {} for name in (*_TABLES, *_GRAPHS)}}},
}
_TEXT = {"type": "string", "examples": ["SELECT (COUNT(*) AS ?cvs) { ?cv a hr:CV }"]}
_BODY = {_FORM: {"schema": {"type": "object", "properties": {"query": _TEXT}, "required": ["query"]}}}

Best = Annotated[int, Field(ge=0, le=1000)]
Seconds = Annotated[float, Field(gt=0, le=600)]
Limit = Annotated[int, Field(ge=1, le=1_000_000)]


class Protocol(NamedTuple):
    query: SavedQuery
    accept: str
    options: dict[str, Any]


class SavedQueryRequest(ScoringRequest):
    name: str
    params: dict[str, str | float] = Field({})
    best: Best | None = None
    personal: bool = False
    timeout: Seconds = 30
    limit: Limit = _ROWS


class ExportRequest(ScoringRequest):
    format: Literal["turtle", "ntriples", "jsonld", "graphml"] = "turtle"
    only: list[Literal["taxonomy", "cvs", "jobs", "courses"]] | None = None
    best: Best = 0
    personal: bool = False


async def _protocol(
    request: Request,
    best: Best | None = None,
    personal: bool = False,
    timeout: Seconds = 30,
    limit: Annotated[Limit | None, Query(description=f"Cut the result here. Otherwise over {_ROWS} rows fail.")] = None,
    costs: str | None = None,
    as_of: Day | None = None,
) -> Protocol:
    """A field `$name` binds that parameter of the query."""
    fields, kind = request.query_params.multi_items(), request.headers.get("content-type", "").partition(";")[0]
    if request.method == "POST" and kind.strip().lower() == _FORM:
        fields += [(name, str(value)) for name, value in (await request.form()).multi_items()]
    elif request.method == "POST" and kind.strip().lower() == _DIRECT:
        try:
            fields.append(("query", (await request.body()).decode("utf-8-sig")))
        except UnicodeDecodeError:
            raise InputError("The query is not in UTF-8, as the protocol requires.") from None
    elif request.method == "POST":
        raise HTTPException(415, f"Send the query as {_DIRECT} or {_FORM}. Updates are not taken.")
    if refused := [name for name, _ in fields if name in ("update", "default-graph-uri", "named-graph-uri")]:
        raise InputError(f"`{refused[0]}` is not taken: queries only read, and only the workspace's own graph.")
    queries = [value for name, value in fields if name == "query"]
    if len(queries) != 1 or len(queries[0]) > _LONGEST_QUERY:
        raise InputError(f"Give one `query`, of at most {_LONGEST_QUERY:,} characters.")
    params = {name: value for name, value in fields if name.startswith("$")}
    options = {"params": params, "best": best, "personal": personal, "timeout": timeout, "as_of": as_of}
    query = declared("The query", queries[0].replace("\r\n", "\n"))
    return Protocol(query, request.headers.get("accept", ""), options | {"limit": limit, "costs": costs})


def _run(service: Served, asked: Protocol) -> Response:
    """The standard formats cannot say that a result is cut, so only a caller who names a limit gets one that is."""
    limit, options = asked.options["limit"], dict(asked.options)
    options.update(limit=limit or _ROWS, costs=service.costs(options["costs"]))
    answer = service.workspace.sparql(asked.query, **options)
    if answer.truncated and limit is None:
        raise InputError(f"The result has over {_ROWS:,} rows. Narrow the query, or add `limit=N` to the address.")
    kind = _negotiated(asked.accept, _GRAPHS if answer.form == "graph" else _TABLES)
    return Response(
        _written(answer, kind), headers={"Hrmatch-Truncated": str(answer.truncated).lower()}, media_type=kind
    )


def _negotiated(accept: str, offered: Sequence[str]) -> str:
    """The client's favourite among the types offered; the first if it names none of them."""
    likings: dict[str, float] = {}
    for name, *parameters in (map(str.strip, part.split(";")) for part in accept.lower().split(",")):
        quality = next((own[2:] for own in parameters if own.startswith("q=")), "1")
        likings[name] = float(quality) if re.fullmatch(r"[01](\.[0-9]*)?", quality) else 0
    return max(
        offered, key=lambda name: likings.get(name, likings.get(f"{name.partition('/')[0]}/*", likings.get("*/*", 0)))
    )


def _written(answer: Answer, kind: str) -> bytes | str | None:
    if answer.form == "graph":
        triples = [Triple(*row) for row in answer.terms]
        return serialize(triples, format=RdfFormat.from_media_type(kind), prefixes=PREFIXES)
    if kind == "text/csv":
        rows = [[answer.boolean]] if answer.form == "ask" else (row.values() for row in answer)
        return csv_text([answer.variables or ("boolean",), *rows])
    found = answer.as_json()
    if kind.endswith("json"):
        return msgspec.json.encode(found)
    standard = msgspec.json.encode({key: found[key] for key in ("head", "results", "boolean") if key in found})
    results = parse_query_results(standard, QueryResultsFormat.JSON)
    return results.serialize(format=QueryResultsFormat.from_media_type(kind))


_QUERY = {"name": "query", "in": "query", "required": True, "schema": _TEXT}


@verb("/sparql", "GET", lane="query", openapi_extra={"parameters": [_QUERY]}, **_ANSWERS)
def sparql_by_get(service: Served, asked: Annotated[Protocol, Depends(_protocol)]) -> Response:
    """The SPARQL 1.1 protocol's query operation. It only reads, and never calls the network."""
    return _run(service, asked)


@verb("/sparql", lane="query", openapi_extra={"requestBody": {"required": True, "content": _BODY}}, **_ANSWERS)
def sparql(service: Served, asked: Annotated[Protocol, Depends(_protocol)]) -> Response:
    """The same, with the query in a form, or as the whole body (application/sparql-query)."""
    return _run(service, asked)


@verb("/saved-queries", "GET")
def saved_queries(service: Served) -> Sequence[SavedQuery]:
    """The saved queries, with their parameters."""
    return service.workspace.saved_queries()


@verb("/saved-queries/run", lane="query")
def run_saved_query(service: Served, asked: SavedQueryRequest) -> dict[str, Any]:
    """A saved query's answer, as W3C SPARQL results JSON with `truncated` and `warnings`."""
    options, saved = asked.options(service), {query.name: query for query in service.workspace.saved_queries()}
    if options.pop("name") not in saved:
        raise NotFoundError(f"There is no saved query {asked.name!r}. Choose from {', '.join(saved)}.")
    return service.workspace.sparql(saved[asked.name], **options).as_json()


@verb(
    "/export",
    lane="market",
    response_class=Response,
    responses={200: {"content": {name: {} for name in _EXPORTS.values()}}},
)
def export(service: Served, asked: ExportRequest) -> Response:
    """The workspace as RDF, or the taxonomy as GraphML."""
    with service.workspace.store.reading():
        file = tempfile.TemporaryFile(dir=service.workspace.path)  # noqa: SIM115 (nameless, and closed once sent)
        service.workspace.export(file, **asked.options(service))
    return StreamingResponse(_blocks(file), media_type=_EXPORTS[asked.format])


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")
