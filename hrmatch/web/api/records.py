"""Adding, browsing, correcting and erasing records, and the knowledge base."""

import io
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import Query
from pydantic import Field
from starlette.responses import Response

from hrmatch.profiles import Facet, Priority
from hrmatch.web.api.requests import AnyKind, Asked, CostsRequest, Count, Day, Files, Phrase
from hrmatch.web.api.verbs import verb
from hrmatch.web.downloads import download
from hrmatch.web.service import Served
from hrmatch.workspace.privacy import Aged, Erased
from hrmatch.workspace.results import Added, ConceptPath, KnowledgeBase, Linked, Listed, Ranked, Shown
from hrmatch.workspace.session import kind_of


class AddRequest(Asked):
    kind: AnyKind
    records: list[dict[str, Any]] = Field(description="Each has an `id`, and `text` or structured fields.")
    as_of: Day | None = None
    dry_run: bool = False


class CountRequest(Asked):
    kind: AnyKind
    search: Phrase = ""


class ListRequest(CountRequest):
    offset: int = Field(0, ge=0, le=10**9)
    limit: Count = 100


class RecordRequest(Asked):
    kind: AnyKind
    id: str


class ShowRequest(RecordRequest):
    anonymous: bool = False


class CorrectRequest(RecordRequest):
    add: tuple[Phrase, ...] = ()
    remove: tuple[Phrase, ...] = ()
    facet: Facet | None = None
    terms: dict[str, Any] = Field({})
    level: str | None = None
    months: int | None = Field(None, ge=0, le=1200)
    expires: Day | None = None
    priority: Priority | None = None
    weight: float | None = None
    mandatory: bool | None = None


class EraseRequest(Asked):
    kind: AnyKind
    ids: list[str] = Field(min_length=1)
    older_than: str | None = Field(None, description="Spare those of `ids` that are newer than this.")


class AgeRequest(Asked):
    kind: AnyKind
    age: str = Field(examples=["24m"])


class PersonRequest(Asked):
    cv: str


class SearchRequest(Asked):
    text: Phrase
    k: Count = 10
    facet: Facet | None = None


class PathRequest(CostsRequest):
    have: Phrase
    need: Phrase


class LinkRequest(Asked):
    facet: Literal["skills", "occupations"]
    texts: list[Phrase] = Field(max_length=1000)
    k: int = Field(10, ge=1, le=100)


@verb("/add", lane="import")
def add(service: Served, asked: AddRequest) -> Added:
    """Import records given as JSON. One bad record stops no other."""
    return service.workspace.add(asked.kind, asked.records, as_of=asked.as_of, dry_run=asked.dry_run)


@verb("/add/files", lane="import")
def add_files(
    service: Served,
    files: Files,
    kind: AnyKind,
    column: Annotated[list[str], Query(description="HEADING=FIELD maps a table's column.")] = [],  # noqa: B006
    as_of: Day | None = None,
    dry_run: bool = False,
) -> Added:
    """Import uploaded documents, tables and archives."""
    columns = dict(pair.rpartition("=")[::2] for pair in column)
    return service.workspace.add(kind, files, columns=columns or None, as_of=as_of, dry_run=dry_run)


@verb("/list")
def list_records(service: Served, asked: ListRequest) -> Sequence[Listed]:
    """A page of the records of a kind, in id order."""
    return service.workspace.list(**dict(asked))


@verb("/count")
def count(service: Served, asked: CountRequest) -> int:
    """How many records `list` would give in all."""
    return service.workspace.count(**dict(asked))


@verb("/show")
def show(service: Served, asked: ShowRequest) -> Shown:
    """What was understood of a record, each item with its passage."""
    return service.workspace.show(**dict(asked))


@verb("/correct", lane="change")
def correct(service: Served, asked: CorrectRequest) -> Shown:
    """Add, change or remove items, or set terms. Returns the corrected record."""
    service.workspace.correct(**asked.model_dump(mode="json", exclude_none=True))
    return service.workspace.show(asked.kind, asked.id)


@verb("/erase", lane="change")
def erase(service: Served, asked: EraseRequest) -> Erased:
    """Remove records from every file of the workspace, for good."""
    return service.erase(kind_of(asked.kind), *asked.ids, older_than=asked.older_than)


@verb("/older-than")
def older_than(service: Served, asked: AgeRequest) -> Sequence[Aged]:
    """The records imported before a date or an age: what to pass to `erase`."""
    return service.workspace.older_than(**dict(asked))


@verb("/export-person", response_class=Response, responses={200: {"content": {"application/zip": {}}}})
def export_person(service: Served, asked: PersonRequest) -> Response:
    """All that is held on one person, as a ZIP archive."""
    archive = io.BytesIO()
    service.workspace.export_person(asked.cv, archive)
    return download(archive.getvalue(), "person.zip")


@verb("/kb/show", "GET")
def kb_show(service: Served) -> KnowledgeBase:
    """The knowledge base's counts and versions."""
    return service.workspace.kb_show()


@verb("/kb/search")
def kb_search(service: Served, asked: SearchRequest) -> Sequence[Ranked]:
    """The concepts with a name spelt most like a text."""
    return service.workspace.kb_search(**dict(asked))


@verb("/kb/path")
def kb_path(service: Served, asked: PathRequest) -> ConceptPath:
    """The shortest path from what a person has to what is needed."""
    return service.workspace.kb_path(**asked.options(service))


@verb("/link", lane="reading")
def link(service: Served, asked: LinkRequest) -> Sequence[Linked]:
    """Rank skills or occupations for each text."""
    return service.workspace.link(**dict(asked))
