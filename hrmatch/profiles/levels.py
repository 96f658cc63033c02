"""The ladders on which levels are numbered."""

from hrmatch.profiles.records import Facet

_PROFICIENCY = {1: "basic", 2: "intermediate", 3: "advanced", 4: "expert"}

LADDERS: dict[Facet, dict[int, str]] = {
    "skills": _PROFICIENCY,
    "occupations": _PROFICIENCY,
    "education": {
        0: "early childhood",
        1: "primary",
        2: "lower secondary",
        3: "upper secondary",
        4: "post-secondary",
        5: "short-cycle tertiary",
        6: "bachelor",
        7: "master",
        8: "doctorate",
    },
    "languages": {1: "A1", 2: "A2", 3: "B1", 4: "B2", 5: "C1", 6: "C2"},
    "licences": {},
}


def level_name(facet: Facet, level: int | None) -> str | None:
    """The name of an ISCED 2011, CEFR or proficiency level."""
    return None if level is None else LADDERS[facet][level]
