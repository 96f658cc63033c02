"""A profile: what was understood of a record, in the knowledge base's concepts."""

import datetime
from typing import Literal, get_args

from msgspec import Struct

from hrmatch.profiles.levels import level_name
from hrmatch.profiles.records import Facet, Priority
from hrmatch.profiles.terms import CourseTerms, Terms

Origin = Literal["stated", "inferred", "corrected"]
Section = Literal["title", "summary", "experience", "skills", "education", "other", "duties", "requirements"]

SECTIONS: tuple[Section, ...] = get_args(Section)
UNLINKED = "urn:hrmatch:phrase:"
SHARED_FACETS: tuple[Facet, ...] = ("education", "languages", "licences")  # an item may meet several needs


class Item(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Something that a person has or a course teaches. None means that the document does not say."""

    facet: Facet
    concept: str
    label: str
    level: int | None = None
    months: int | None = None
    last_used: datetime.date | None = None
    expires: datetime.date | None = None
    origin: Origin = "stated"
    confidence: float = 1.0
    section: Section | None = None
    evidence: str = ""

    @property
    def linked(self) -> bool:
        return not self.concept.startswith(UNLINKED)


class Step(Struct, frozen=True, array_like=True):
    """One rung of a requirement: "bachelor required, master preferred" has two."""

    priority: Priority = "required"
    weight: float = 1.0
    level: int | None = None
    months: int | None = None


class Requirement(Struct, frozen=True, array_like=True):
    """Something that an offer asks for. Any one of `concepts` meets it."""

    facet: Facet
    concepts: tuple[str, ...]
    labels: tuple[str, ...]
    steps: tuple[Step, ...] = (Step(),)
    origin: Origin = "stated"
    confidence: float = 1.0
    mandatory: bool = False
    evidence: str = ""

    @property
    def label(self) -> str:
        return " or ".join(self.labels)

    @property
    def short_label(self) -> str:
        """With its level, and at most two of its alternatives."""
        label = " or ".join(self.labels[:2]) + (" etc." if len(self.labels) > 2 else "")
        level = level_name(self.facet, self.steps[0].level)
        if level is None:
            return label
        return f"{level} in {label}" if self.facet == "education" else f"{label} {level}"

    @property
    def priority(self) -> Priority:
        return self.steps[0].priority


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    """A title, achievement or requirement, free of identifying details."""

    text: str
    section: Section
    weight: float = 1.0


class Profile(Struct, frozen=True, omit_defaults=True):
    """A CV or course has `items`; an offer has `requirements`."""

    id: str
    title: str = ""
    occupation: str = ""  # the concept of an offer's title, or of a person's latest role
    items: tuple[Item, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    wishes: tuple[str, ...] = ()  # concept URIs
    chunks: tuple[Chunk, ...] = ()
    vectors: bytes = b""  # int8, a row for each chunk
    words: bytes = b""  # uint32 keys of the chunks' distinct stems, sorted
    emphasis: bytes = b""  # a byte for each word: how much of the text is about it
    terms: Terms = Terms()  # from structured fields, so they may exclude
    seniority: int | None = None  # a place in SENIORITIES, from the terms or else read from the text
    complete: tuple[Facet, ...] = ()  # facets given as structured lists, where absence means "has none"
    course: CourseTerms | None = None
    warnings: tuple[str, ...] = ()
    language: str = "en"  # of the text, as an ISO 639 code
    title_words: bytes = b""  # as `words` and `emphasis`, of the headline and the job titles alone
    title_emphasis: bytes = b""
    category: str = ""  # an offer's, if a field states it
