"""A record: what a user's file says, before anything is linked to the knowledge base."""

import datetime
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from hrmatch.profiles.terms import CourseTerms, Terms

Kind = Literal["cv", "job", "course"]
Facet = Literal["skills", "occupations", "education", "languages", "licences"]
Priority = Literal["required", "preferred"]

KINDS: tuple[Kind, ...] = get_args(Kind)
FACETS: tuple[Facet, ...] = get_args(Facet)


class Entry(Struct, frozen=True, omit_defaults=True):
    """A structured item or requirement. `names` are labels or URIs; several mean "any of"."""

    facet: Facet
    names: tuple[str, ...]
    level: str | None = None  # as written: "B2", "fluent", "bachelor", "6", "expert"
    months: Annotated[int, Meta(ge=0, le=1200)] | None = None
    last_used: datetime.date | None = None
    expires: datetime.date | None = None
    priority: Priority = "required"
    weight: Annotated[float, Meta(gt=0, le=100)] = 1.0
    mandatory: bool = False  # a licence without which nobody may do the job
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0


class Correction(Struct, frozen=True, omit_defaults=True):
    """Entries to take out, entries to put in or replace, and fields of `Terms` to set."""

    removed: tuple[Entry, ...] = ()
    added: tuple[Entry, ...] = ()
    terms: dict[str, Any] = {}


class Record(Struct, frozen=True, omit_defaults=True):
    id: str
    text: str = ""
    title: str = ""  # a vacancy's or course's title, or a CV's headline
    name: str = ""  # the person's name, if a field gives it; used only to keep it out of scoring
    entries: tuple[Entry, ...] = ()
    wishes: tuple[str, ...] = ()  # occupations that a person wants
    terms: Terms = Terms()
    course: CourseTerms | None = None
    warnings: tuple[str, ...] = ()
    category: str = ""  # the job category that the file gives; a label to learn from, which no criterion reads
