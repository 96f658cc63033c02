"""A facet's labels, URIs and objects as entries."""

import re
from collections.abc import Mapping
from typing import Any

from hrmatch.documents import limits, values
from hrmatch.documents.fields import by_field, field_of, fields_of, meanings_within, near_field, word_meaning
from hrmatch.documents.text import clean_label
from hrmatch.errors import InputError
from hrmatch.profiles.records import Entry, Facet, Priority

_LANGUAGE_LEVEL = re.compile(r"(.+?)(?:\s*[(:]\s*|\s+-\s+|\s+(?=[ABCabc][12]\b))([^()]+)\)?")
_IDENTIFYING = {"concept", "any_of", "level", "field", "degree"}


def entries_from(facet: Facet, value: Any, priority: Priority, warnings: list[str]) -> list[Entry]:
    entries, items = [], _items(value)
    if len(items) > limits.ENTRIES:
        raise InputError(f"lists more than the limit of {limits.ENTRIES:,} entries; split the record")
    for item in items:
        if isinstance(item, str):
            if label := clean_label(item):
                entries.append(_from_label(facet, label, priority))
        elif isinstance(item, Mapping):
            entries.append(_from_object(facet, item, priority, warnings))
        elif facet == "education" and isinstance(item, int):
            entries.append(Entry(facet, (), values.as_label(item), priority=priority))
        elif item is not None:
            raise InputError(f'{values.quoted(item)} is not a label; give text or {{"concept": ...}}')
    return entries


def _items(value: Any) -> list[Any]:
    """The items of a list, of text, of `{"German": "B2"}` or of `{"Tools": ["Excel"]}`."""
    if not isinstance(value, Mapping) or any(field_of("entry", key) in _IDENTIFYING for key in value):
        return values.as_list(value)
    items: list[Any] = []
    for name, detail in value.items():
        if isinstance(detail, list | tuple):
            items += detail
        elif isinstance(detail, Mapping):
            items.append({"concept": name, **detail})
        elif detail is not False:
            items.append({"concept": name, "level": None if detail is True else detail})
    return items


def _from_label(facet: Facet, label: str, priority: Priority) -> Entry:
    if facet == "languages" and "://" not in label and (match := _LANGUAGE_LEVEL.fullmatch(label[:200])):
        return Entry(facet, (match[1],), match[2], priority=priority)
    return Entry(facet, (label,), priority=priority)


def _from_object(facet: Facet, item: Mapping[Any, Any], priority: Priority, warnings: list[str]) -> Entry:
    given: dict[str, Any] = {}
    for field, key, value in by_field("entry", item):
        if field is None:
            near = near_field("entry", key)
            hint = f"did you mean {near!r}?" if near else f"the keys are {', '.join(fields_of('entry'))}"
            warnings.append(f"{facet}: the key {key!r} was ignored; {hint}")
        elif not values.is_blank(value):
            given.setdefault(field, value)
    names = values.as_labels(given.get("any_of"))
    for field in ("concept", "field"):
        names += values.as_labels(values.listed(given.get(field)))
    level = given.get("level", given.get("degree"))
    if not names and (level is None or facet != "education"):
        raise InputError(f"{values.quoted(item)} names no concept; add a `concept` or `any_of` key")
    fields = {"facet": facet, "names": names, "priority": priority, **_details(given)}
    return values.checked(fields if level is None else {**fields, "level": values.as_label(level)}, Entry)


def _details(given: dict[str, Any]) -> dict[str, Any]:
    details: dict[str, Any] = {}
    for field, value in given.items():
        if values.is_placeholder(value):
            continue
        match field:
            case "months" | "years":
                unit = meanings_within("period", value) if isinstance(value, str) else []
                in_years = unit == ["year"] or (field == "years" and unit != ["month"])
                months = round(values.as_number(value) * (12 if in_years else 1))
                details["months"] = max(details.get("months", months), months)
            case "last_used" | "expires":
                if not (word_meaning("present", str(value)) or word_meaning("never", str(value))):
                    details[field] = values.as_date(value)
            case "priority":
                details[field] = word_meaning("priority", str(value))
                if details[field] is None:
                    raise InputError(f"the priority {values.quoted(value)} is unknown; use required or preferred")
            case "required":
                details.setdefault("priority", "required" if values.as_flag(value) else "preferred")
            case "weight":
                details[field] = values.as_number(value)
            case "mandatory":
                details[field] = values.as_flag(value)
    return details
