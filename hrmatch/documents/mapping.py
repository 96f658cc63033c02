"""The one place where loose structured input becomes a `Record`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hrmatch.documents import values
from hrmatch.documents.entries import entries_from
from hrmatch.documents.fields import by_field, field_match, field_of, near_field
from hrmatch.documents.sections import prose, section
from hrmatch.documents.sources import naming
from hrmatch.documents.terms import Given, course_terms_from, terms_from
from hrmatch.errors import InputError
from hrmatch.profiles.records import FACETS, Entry, Facet, Kind, Priority, Record
from hrmatch.profiles.terms import Terms

_HEADINGS = {
    "summary": "Summary",
    "experience": "Experience",
    "projects": "Projects",
    "volunteering": "Volunteering",
    "awards": "Awards",
    "publications": "Publications",
    "interests": "Interests",
    "other": "Additional information",
    "skills": "Skills",
    "occupations": "Experience",
    "education": "Education",
    "languages": "Languages",
    "licences": "Certifications",
    "required_skills": "Required skills",
    "preferred_skills": "Preferred skills",
}
_LISTS: dict[str, tuple[Facet, Priority]] = {
    **{facet: (facet, "required") for facet in FACETS},
    "required_skills": ("skills", "required"),
    "preferred_skills": ("skills", "preferred"),
    "teaches": ("skills", "required"),
}
_REPEATABLE = {"text", "section", *_HEADINGS, *_LISTS}
_NARRATIVE = ("experience", "projects", "other")
_NOT_TERMS = {"id", "title", "name", "first_name", "last_name", "wishes"}
_SENTENCE_END = re.compile(r"[a-z]{3}[.!?:](?:\s+[A-Z][a-z]+ [a-z]|\s*$)")
_LONGEST_LABEL_WORDS = 10
_NO_TERMS = Terms()

Item = tuple[str, str, Any]  # field, key, value


def record_from_mapping(mapping: Mapping[str, Any], kind: Kind) -> Record:
    """A record from the forms that `docs/input-formats.md` lists. Raises `InputError`.

    >>> record_from_mapping({"ID": 7, "Skills": ["Java"]}, "cv").entries[0].names
    ('Java',)
    """
    record = build_record(mapping, kind)
    if not record.id:
        raise InputError("the record has no id; add an `id` field")
    return record


def build_record(mapping: Mapping[str, Any], kind: Kind) -> Record:
    """As `record_from_mapping`, but the id is empty if the mapping gives none."""
    if not isinstance(mapping, Mapping):
        raise InputError(
            f'{values.quoted(mapping)} is not a record; give an object such as {{"id": ..., "text": ...}}'
        )
    given = Given()
    text, entries = _content(_sort_fields(mapping, kind, given), kind, given.warnings)
    title = _label(given, "title")
    if not (text or entries or (title and kind != "cv")):
        hints = "".join(f" ({warning})" for warning in given.warnings[:3])
        raise InputError(
            f"there is no text and no skill or other entry{hints}; add a `text` field or a facet"
        )
    has_terms = kind != "course" and not given.values.keys() <= _NOT_TERMS
    return Record(
        id=_label(given, "id"),
        text=text,
        title=title,
        name=_name(given),
        entries=tuple(entries),
        wishes=given.get("wishes", values.as_labels) or (),
        terms=terms_from(given, kind) if has_terms else _NO_TERMS,
        course=course_terms_from(given) if kind == "course" else None,
        warnings=tuple(dict.fromkeys(given.warnings)),
    )


def _label(given: Given, field: str) -> str:
    if field not in given.values:
        return ""
    with naming(given.keys[field]):
        return values.as_label(given.values[field])


def _name(given: Given) -> str:
    name = _label(given, "name")
    first, last = _label(given, "first_name"), _label(given, "last_name")
    return " ".join(
        filter(None, (first if first not in name else "", name, last if last not in name else ""))
    )


def _flattened(mapping: Mapping[str, Any], kind: Kind) -> Iterator[tuple[Any, Any]]:
    """The items, with those of a `terms` object or of a CV's personal details among them."""
    for key, value in mapping.items():
        if isinstance(value, dict) and field_of(kind, key) in ("terms", "personal"):
            yield from value.items()
        else:
            yield key, value


def _sort_fields(mapping: Mapping[str, Any], kind: Kind, given: Given) -> list[Item]:
    """Put single-valued fields into `given`, the most exactly named winning, and return the others."""
    repeatable: list[Item] = []
    looseness: dict[str, int] = {}
    for name, value in _flattened(mapping, kind):
        key = str(name)
        if values.is_blank(value):
            continue
        field, loose = field_match(kind, key) or (None, 0)
        if field is None:
            if near := near_field(kind, key):
                given.warnings.append(f"the field {key!r} was ignored; did you mean {near!r}?")
        elif field in _REPEATABLE:
            repeatable.append((field, key, value))
        elif field not in ("private", "ignored") and loose < looseness.get(field, 3):
            given.values[field], given.keys[field], looseness[field] = value, key, loose
    return repeatable


def _content(items: list[Item], kind: Kind, warnings: list[str]) -> tuple[str, list[Entry]]:
    """The text and the entries. A CV told in sections keeps its lists as text too, for their context."""
    narrative = any(field in _NARRATIVE and not str(value)[:9].isdigit() for field, _, value in items)
    blocks: list[str] = []
    entries: list[Entry] = []
    for field, key, value in items:
        with naming(key):
            if field == "text":
                blocks.append(prose(value) if isinstance(value, str) else _paragraphs(value))
                continue
            listed = field in _LISTS and _is_listed(field, value, narrative)
            if listed:
                facet, priority = _LISTS[field]
                entries += entries_from(facet, value, priority, warnings) if _has_value(value) else []
            if not listed or (narrative and field == "languages"):
                heading = "" if field == "teaches" else _HEADINGS.get(field) or _heading(key)
                blocks.append(section(heading, value, ongoing=field in ("experience", "volunteering")))
    return "\n\n".join(filter(None, blocks)), entries


def _has_value(value: Any) -> bool:
    return not values.is_placeholder(value)


def _paragraphs(value: Any) -> str:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return prose("\n".join(value))
    raise InputError(f"{values.quoted(value)} is not text; give a string")


def _heading(key: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", key).split()).capitalize()


def _is_listed(field: str, value: Any, narrative: bool) -> bool:
    """Whether a facet's value is a list of entries, rather than prose for the extractor."""
    if isinstance(value, str):
        if field not in FACETS or (narrative and field != "languages") or _SENTENCE_END.search(value):
            return False
        return all(len(label.split()) <= _LONGEST_LABEL_WORDS for label in values.as_list(value))
    if field == "languages":
        return True
    if not narrative and isinstance(value, list) and isinstance(value[0], str):
        return True
    items = values.as_list(value)
    if any(map(_is_explicit, items)):
        return True
    return not narrative and not any(map(_is_described, items))


def _is_explicit(item: Any) -> bool:
    if isinstance(item, Mapping):
        return any(str(key).lower() in ("concept", "any_of", "months") for key in item)
    return isinstance(item, str) and item.startswith(("http://", "https://", "urn:"))


def _is_described(item: Any) -> bool:
    """Whether an object tells of a school or a group of keywords, as a CV's own section does."""
    fields = by_field("detail", item) if isinstance(item, Mapping) else ()
    return any(field in ("organisation", "list", "prose") for field, _, _ in fields)
