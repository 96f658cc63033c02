"""What the verbs return. `msgspec.to_builtins` turns each into the command line's JSON."""

import datetime
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from hrmatch.profiles import CourseTerms, Facet, Kind, Origin, Priority, Terms
from hrmatch.profiles.sources import Column, Failure


class Added(Struct, frozen=True):
    added: int
    updated: int
    unchanged: int
    failed: tuple[Failure, ...]
    warnings: tuple[str, ...]


class Preview(Added, frozen=True):
    """What an import would do."""

    columns: tuple[Column, ...]


class Match(Struct, frozen=True):
    """`title` is the other side's: a person's latest role, or a job's title. The labels are the dearest first."""

    cv: str
    job: str
    score: float
    title: str
    met: tuple[str, ...]
    partly_met: tuple[str, ...]
    missing: tuple[str, ...]
    unconfirmed: tuple[str, ...]  # hard constraints that are neither known to pass nor to fail
    warnings: tuple[str, ...]
    penalties: dict[str, float] = {}  # by criterion, if asked for; they sum to -ln score


class Shortlist(Struct, frozen=True):
    """`exact` says that this is provably the list that scoring every pair would give."""

    results: tuple[Match, ...]
    exact: bool
    excluded: int  # left out for failing a hard constraint
    warnings: tuple[str, ...] = ()
    failed: tuple[Failure, ...] = ()

    def __iter__(self) -> Iterator[Match]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, place: Any) -> Any:
        return self.results[place]


class Listed(Struct, frozen=True):
    id: str
    title: str
    items: int
    warnings: tuple[str, ...]


class ShownItem(Struct, frozen=True):
    """An item or a requirement. `any_of` lists all the concepts of a requirement that has several."""

    facet: Facet
    concept: str
    label: str
    level: str | None
    months: int | None
    priority: Priority | None
    origin: Origin
    evidence: str
    confidence: float
    linked: bool
    last_used: datetime.date | None = None
    expires: datetime.date | None = None
    weight: float | None = None
    any_of: tuple[str, ...] = ()
    preferred_level: str | None = None
    preferred_months: int | None = None
    mandatory: bool = False
    places: tuple[tuple[int, int], ...] = ()  # where the passage starts and ends in the record's text


class Shown(Struct, frozen=True):
    id: str
    kind: Kind
    title: str
    text: str
    warnings: tuple[str, ...]
    items: tuple[ShownItem, ...]
    seniority: str | None
    wishes: tuple[str, ...]
    terms: Terms
    course: CourseTerms | None
    added: datetime.date
    name: str = ""
    category: str = ""


class Ranked(Struct, frozen=True):
    uri: str
    label: str
    score: float
    facet: Facet


class Linked(Struct, frozen=True):
    text: str
    concepts: tuple[Ranked, ...]


class KnowledgeBase(Struct, frozen=True):
    version: str
    encoder: str
    concepts: dict[str, int]  # by facet
    sources: dict[str, int]
    notices: tuple[str, ...]
    warnings: tuple[str, ...]


class ConceptPath(Struct, frozen=True):
    """From what a person has to what is needed. `cost` is the share of the need's price left to pay."""

    path: tuple[str, ...]
    uris: tuple[str, ...]
    length: float | None
    similarity: float
    cost: float
