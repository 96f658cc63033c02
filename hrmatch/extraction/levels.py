"""Reading levels: CEFR, ISCED, proficiency and seniority."""

from typing import NamedTuple

from hrmatch.encoding.languages import full_languages
from hrmatch.encoding.words import normalised, reading_in
from hrmatch.errors import InputError
from hrmatch.extraction.patterns import patterns
from hrmatch.profiles import LADDERS, Facet


class Level(NamedTuple):
    value: int
    start: int
    end: int


def find_levels(text: str, *ladders: str) -> list[Level]:
    """The levels named in `text`, in order, by the first of `ladders` that names any."""
    for ladder in ladders:
        found: list[Level] = []
        for value, level in patterns("levels", ladder).items():
            found += [
                Level(int(value), *match.span())
                for match in level.finditer(text)
                if not any(match.start() < other.end and other.start < match.end() for other in found)
            ]
        if found:
            return sorted(found, key=lambda level: level.start)
    return []


def read_level(facet: Facet, text: str) -> int | None:
    """The level that a whole field gives, by name or by number, in any language that has level words."""
    ladder, text = LADDERS[facet], text.strip()
    for value, name in ladder.items():
        if text.lower().removeprefix("isced").strip() in (name.lower(), str(value)):
            return value
    ladders = {"education": ("education", "schooling", "degree"), "languages": ("languages",), "licences": ()}
    for code in full_languages():
        with reading_in(code):
            if found := find_levels(normalised(text), *ladders.get(facet, ("skills",))):
                return found[0].value
    return None


def require_level(facet: Facet, text: str) -> int:
    level = read_level(facet, text)
    if level is None:
        choices = ", ".join(LADDERS[facet].values())
        advice = f"Use one of: {choices}." if choices else "Name the licence's class in the concept instead."
        raise InputError(f"{text!r} is no level of {facet}. {advice}")
    return level


def title_seniority(title: str) -> int | None:
    return next((int(rank) for rank, words in patterns("seniority").items() if words.search(title)), None)
