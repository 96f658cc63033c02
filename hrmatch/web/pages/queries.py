"""SPARQL: the saved queries, an editor and the results."""

from functools import partial
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote

from fastapi import APIRouter, Form
from pyoxigraph import Literal, NamedNode, Triple
from starlette.responses import Response

from hrmatch.errors import InputError, NotFoundError
from hrmatch.rdf.answers import Answer
from hrmatch.rdf.saved import SavedQuery, declared
from hrmatch.rdf.vocabulary import PREFIXES, XSD
from hrmatch.web.downloads import csv_download
from hrmatch.web.pages.page import Page, WorkspacePage
from hrmatch.web.tasks import Task

router = APIRouter()

_FIRST = """\
# The ten skills that most people have.
SELECT ?skill (COUNT(DISTINCT ?cv) AS ?people) WHERE {
  ?cv a hr:CV ; hr:item ?item .
  ?item hr:facet hr:skills ; rdfs:label ?skill .
}
GROUP BY ?skill
ORDER BY DESC(?people) ?skill
LIMIT 10
"""
_MATCH = "urn:hrmatch:match:"
_SHOWN_ROWS = 200


class Cell(NamedTuple):
    """`cv` is the id of the person that it names, if it names one."""

    value: Any
    cv: str | None = None


@router.get("/queries")
def editor(page: WorkspacePage, saved: str = "") -> Response:
    chosen = next((query for query in page.workspace.saved_queries() if query.name == saved), None)
    return _editor(page, chosen or declared("The query", _FIRST), {})


def _editor(page: Page, query: SavedQuery, params: dict[str, str], status: int = 200, **values: Any) -> Response:
    saved = page.workspace.saved_queries()
    return page.render("queries.html", status, saved=saved, query=query, params=params, **values)


@router.post("/queries")
async def run(page: WorkspacePage, text: Annotated[str, Form(max_length=100_000)]) -> Response:
    query, form = declared("The query", text.replace("\r\n", "\n")), await page.request.form()
    params = {own.name: value for own in query.parameters if (value := str(form.get(f"${own.name}", "")).strip())}
    work = partial(page.workspace.sparql, query, params, personal=page.shows_names and "personal" in form)
    return await page.start(
        Task("query", "Running the query", partial(_results, query, params, "personal" in form)), work
    )


def _results(query: SavedQuery, params: dict[str, str], personal: bool, page: Page, task: Task) -> Response:
    if personal and not page.shows_names:
        return _editor(page, query, params)
    try:
        answer: Answer = task.future.result()
    except (InputError, NotFoundError) as error:
        return _editor(page, query, params, 400, mistake=str(error), personal=personal)
    with page.workspace.store.reading() as snapshot:
        people = set(snapshot.ids("cv"))
        others = {*snapshot.ids("job"), *snapshot.ids("course")}
    cell = partial(_cell, page, people, others)
    rows = (list(map(cell, terms, plain)) for terms, plain in zip(answer.terms, answer.abbreviated(), strict=True))
    if "download" in page.request.query_params:
        return csv_download([answer.variables, *([own.value for own in row] for row in rows)], "results")
    shown = [row for _, row in zip(range(_SHOWN_ROWS), rows, strict=False)]
    return _editor(page, query, params, answer=answer, rows=shown, personal=personal)


def _cell(page: Page, people: set[str], others: set[str], term: Any, plain: Any) -> Cell:
    """A CV's id or IRI is hidden like any name. An id that a vacancy or a course has too could be either's."""
    if isinstance(term, Literal) and term.datatype == XSD.string and term.value in people:
        if term.value in others:
            return Cell(plain if page.shows_names else "(a hidden id)")
        return Cell(page.written_as(term.value), term.value)
    if isinstance(term, NamedNode | Literal) and term.value.startswith(PREFIXES["cv"]):
        id, slash, part = term.value.removeprefix(PREFIXES["cv"]).partition("/")
        return Cell(plain if page.shows_names else page.written_as(unquote(id)) + slash + part, unquote(id))
    if not page.shows_names and (isinstance(term, Triple) or _MATCH in str(plain) or PREFIXES["cv"] in str(plain)):
        return Cell("(hidden)")
    return Cell(plain)
