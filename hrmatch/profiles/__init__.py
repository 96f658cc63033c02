"""Frozen types: records as read, and profiles as understood."""

from hrmatch.profiles.levels import LADDERS, level_name
from hrmatch.profiles.profile import (
    SECTIONS,
    SHARED_FACETS,
    UNLINKED,
    Chunk,
    Item,
    Origin,
    Profile,
    Requirement,
    Section,
    Step,
)
from hrmatch.profiles.records import FACETS, KINDS, Correction, Entry, Facet, Kind, Priority, Record
from hrmatch.profiles.terms import SENIORITIES, CourseTerms, Pay, Place, Terms

__all__ = [
    "FACETS",
    "KINDS",
    "LADDERS",
    "SECTIONS",
    "SENIORITIES",
    "SHARED_FACETS",
    "UNLINKED",
    "Chunk",
    "Correction",
    "CourseTerms",
    "Entry",
    "Facet",
    "Item",
    "Kind",
    "Origin",
    "Pay",
    "Place",
    "Priority",
    "Profile",
    "Record",
    "Requirement",
    "Section",
    "Step",
    "Terms",
    "level_name",
]
