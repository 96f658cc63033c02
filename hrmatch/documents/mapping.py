"""The one place where loose structured input becomes a `Record`."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from hrmatch.documents import values
from hrmatch.documents.entries import entries_from
from hrmatch.documents.fields import by_field, field_match, field_of, folded, key_text, near_field
from hrmatch.documents.sections import prose, section
from hrmatch.documents.sources import naming
from hrmatch.documents.terms import Given, course_terms_from, terms_from
from hrmatch.documents.text import check_length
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
REPEATABLE = {"text", "section", *_HEADINGS, *_LISTS}
_NARRATIVE = ("experience", "projects", "other")
_NOT_TERMS = {"id", "title", "name", "first_name", "last_name", "wishes", "category"}
_SENTENCE_END = re.compile(r"[a-z]{3}[.!?:](?:\s+[A-Z][a-z]+ [a-z]|\s*$)")
_FORMULA_ERROR = re.compile(r"(?:ERROR: ?)?#(?:[A-ZÀ-Ü¡¿][A-ZÀ-Ü/0]+[!?])|Err:5\d\d")
_LOCALE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2})?")  # the language of the record, not one that is spoken
_LONGEST_LABEL_WORDS = 10
_NO_TERMS = Terms()

Item = tuple[str, str, Any]  # field, key, value


def record_from_mapping(mapping: Mapping[str, Any], kind: Kind) -> Record:
    """A record from the forms that `docs/input-formats.md` lists. Raises `InputError`.

    >>> record_from_mapping({"ID": 7, "Skills": ["Java"]}, "cv").entries[0].names
    ('Java',)
    """
    record = build_record(mapping, kind, {})
    if not record.id:
        raise InputError("the record has no id; add an `id` field")
    return record


def build_record(mapping: Mapping[str, Any], kind: Kind, columns: Mapping[str, str]) -> Record:
    """As `record_from_mapping`, but the id may be empty, and `columns` gives the fields of folded keys."""
    given = Given()
    items = _sort_fields(mapping, kind, columns, given)
    text, entries = _content(items, kind, given.warnings)
    check_length(text)
    title = _label(given, "title")
    if not (text or any(entries.values()) or (title and kind != "cv")):
        hints = "".join(f" ({warning})" for warning in given.warnings[:3])
        raise InputError(f"holds no text and no skills{hints}; supply a filled-in document or a `text` field")
    has_terms = kind != "course" and not given.values.keys() <= _NOT_TERMS
    return Record(
        id=_label(given, "id"),
        text=text,
        title=title,
        name=_name(given),
        entries=tuple(chain.from_iterable(entries.values())),
        wishes=given.get("wishes", values.as_labels) or (),
        terms=terms_from(given, kind) if has_terms else _NO_TERMS,
        course=course_terms_from(given) if kind == "course" else None,
        warnings=tuple(dict.fromkeys(given.warnings)),
        category=_category(given),
    )


def _from_standard(mapping: Mapping[str, Any], kind: Kind) -> Mapping[str, Any]:
    """Europass and JobPosting in our own fields. JSON Resume needs no translation."""
    if "SkillsPassport" in mapping:
        from hrmatch.documents.europass import europass_fields

        if kind != "cv":
            raise InputError("this is a cv; add it with the cvs")
        return europass_fields(mapping["SkillsPassport"])
    if "@type" in mapping:
        from hrmatch.documents.job_posting import is_posting, posting_fields

        if is_posting(mapping):
            if kind != "job":
                raise InputError("this is a vacancy (a JobPosting); add it with the jobs")
            return posting_fields(mapping)
    return mapping


def _label(given: Given, field: str) -> str:
    if field not in given.values:
        return ""
    with naming(given.keys[field]):
        return values.as_label(given.values[field])


def _category(given: Given) -> str:
    """Of several, the first. One that is not text is no reason to refuse the record."""
    first = next(iter(values.listed(given.values.get("category"))), None)
    is_label = isinstance(first, str | int | float) and not isinstance(first, bool)
    return values.as_label(first) if is_label and not values.is_placeholder(first) else ""


def _name(given: Given) -> str:
    name = _label(given, "name")
    first, last = _label(given, "first_name"), _label(given, "last_name")
    return " ".join(filter(None, (first if first not in name else "", name, last if last not in name else "")))


def loose_items(mapping: Any, kind: Kind) -> Iterator[tuple[str, Any]]:
    """The keys and values, with those of a `terms` object or of a CV's personal details among them."""
    if not isinstance(mapping, Mapping):
        raise InputError(f'{values.quoted(mapping)} is not a record; give an object such as {{"id": ..., "text": ...}}')
    for key, value in _from_standard(mapping, kind).items():
        if isinstance(value, dict) and field_of(kind, key) in ("terms", "personal"):
            yield from ((key_text(name), part) for name, part in value.items())
        else:
            yield key_text(key), value


def field_and_looseness(key: str, kind: Kind, columns: Mapping[str, str]) -> tuple[str | None, int]:
    """A column that the user mapped is named more exactly than any other."""
    if columns and folded(key) in columns:
        return columns[folded(key)], -1
    return field_match(kind, key) or (None, 0)


def _sort_fields(mapping: Mapping[str, Any], kind: Kind, columns: Mapping[str, str], given: Given) -> list[Item]:
    """Put single-valued fields into `given`, the most exactly named winning, and return the others."""
    repeatable: list[Item] = []
    unread: list[str] = []
    looseness: dict[str, int] = {}
    for key, value in loose_items(mapping, kind):
        if values.is_blank(value) or (key.lower() == "language" and _LOCALE.fullmatch(str(value))):
            continue
        field, loose = field_and_looseness(key, kind, columns)
        if field is None:
            if near := near_field(kind, key):
                given.warnings.append(f"the field {key!r} was ignored; did you mean {near!r}?")
            elif isinstance(value, str) and len(value.split()) > _LONGEST_LABEL_WORDS:
                unread.append(key)
        elif field in ("private", "ignored"):
            continue
        elif isinstance(value, str) and _FORMULA_ERROR.fullmatch(value):
            problem = f"{key}: {value} is a spreadsheet's error"
            if field == "text" or field not in (*REPEATABLE, "category"):
                raise InputError(f"{problem}; correct the cell")
            given.warnings.append(f"{problem}, so what the cell said is missing; correct it")
        elif field in REPEATABLE:
            repeatable.append((field, key, value))
        elif loose < looseness.get(field, 3):
            given.values[field], given.keys[field], looseness[field] = value, key, loose
    if not any(field == "text" for field, _, _ in repeatable):
        given.warnings += [f"the text in {key!r} was ignored; if it matters, call the field `text`" for key in unread]
    return repeatable


def _content(items: list[Item], kind: Kind, warnings: list[str]) -> tuple[str, dict[Facet, list[Entry]]]:
    """The text and the entries. A CV told in sections keeps its lists as text too, for their context."""
    narrative = kind == "cv" and any(field in _NARRATIVE and not str(value)[:9].isdigit() for field, _, value in items)
    has_text = False
    blocks: list[str] = []
    entries: dict[Facet, list[Entry]] = {facet: [] for facet in FACETS}
    for field, key, value in items:
        with naming(key):
            if field == "text" and not has_text:
                blocks.insert(0, _paragraphs(value))
                has_text = True
                continue
            listed = field in _LISTS and _is_listed(field, value, narrative)
            if listed and not values.is_placeholder(value):
                facet, priority = _LISTS[field]
                entries[facet] += entries_from(facet, value, priority, warnings)
            if not listed or (narrative and field == "languages"):
                heading = "" if field == "teaches" else _HEADINGS.get(field) or _heading(key)
                blocks.append(section(heading, value, ongoing=field in ("experience", "volunteering")))
    return "\n\n".join(filter(None, blocks)), entries


def _paragraphs(value: Any) -> str:
    paragraphs = values.listed(value)
    if all(isinstance(item, str) for item in paragraphs):
        return "" if values.is_placeholder(value) else prose("\n".join(paragraphs))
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
