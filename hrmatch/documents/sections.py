"""Write the sections of a structured CV or advert as the plain text that a person would type."""

import re
from collections.abc import Mapping
from typing import Any

from hrmatch.documents import limits
from hrmatch.documents.fields import by_field
from hrmatch.documents.text import check_length, clean_text
from hrmatch.documents.values import is_placeholder
from hrmatch.errors import InputError

_ISO_DATE = re.compile(r"(\d{4})-(\d\d)(?:-\d\d(?:T.*)?)?")
_TAG = re.compile(r"<(?:/(?:p|li|div|ul|ol|b|i|em|strong|span|h\d)|br\s?/?|p|li)>", re.IGNORECASE)
_HEAD_FIELDS = ("title", "field", "name", "organisation", "level", "start", "end", "date")


def prose(text: str) -> str:
    """Clean text from a field, which may hold HTML."""
    check_length(text)
    if _TAG.search(text):
        from hrmatch.documents.html import element_text, parse_html

        text = element_text(parse_html(text), is_fragment=True)
    return clean_text(text)


def section(heading: str, value: Any, *, ongoing: bool = False) -> str:
    """The value under its heading. In an `ongoing` section, a start without an end runs to the present."""
    body = "\n".join(line for line in _lines(value, ongoing, 0) if line)
    return f"{heading}\n{body}".strip() if body else ""


def _lines(value: Any, ongoing: bool, depth: int) -> list[str]:
    if depth > limits.NESTING:
        raise InputError(f"nested more than {limits.NESTING} deep; flatten it")
    if isinstance(value, Mapping):
        return _object_lines(value, ongoing, depth + 1)
    if isinstance(value, list | tuple):
        lines = []
        for item in value:
            inner = _lines(item, ongoing, depth + 1)
            bulleted = isinstance(item, str) and len(inner) == 1 and not (ongoing and depth == 0)
            lines += [f"- {inner[0].removeprefix('- ')}"] if bulleted else inner
        return lines
    return [] if is_placeholder(value) or isinstance(value, bool) else prose(str(value)).splitlines()


def _object_lines(item: Mapping[Any, Any], ongoing: bool, depth: int) -> list[str]:
    head: dict[str, str] = {}
    lists: list[str] = []
    body: list[str] = []
    for field, key, value in by_field("detail", item):
        lines = [] if field in ("private", "ignored") else _lines(value, ongoing, depth)
        joined = ", ".join(line.removeprefix("- ") for line in lines)
        if not lines:
            continue
        if field in _HEAD_FIELDS and field not in head:
            head[field] = joined
        elif field == "list":
            lists.append(joined)
        elif field is not None:
            body += lines
        elif len(lines) == 1 or all(len(line) <= 40 for line in lines):
            body.append(f"{key}: {joined}")
        else:
            body += [f"{key}:", *lines]
    dates = _dates(head, ongoing)
    title = " in ".join(head[field] for field in ("title", "field") if field in head)
    line = ", ".join(filter(None, (title, head.get("name"), head.get("organisation"), dates)))
    if "level" in head:
        line = f"{line} ({head['level']})"
    if line and lists and not dates and not body:
        return [f"{line}: {', '.join(lists)}"]
    return [line, *body, *(f"- {names}" for names in lists)]


def _dates(head: dict[str, str], ongoing: bool) -> str:
    start, end, date = (_month(head.get(field, "")) for field in ("start", "end", "date"))
    if start and (end or ongoing):
        return f"{start} - {end or 'present'}"
    return start or end or date


def _month(date: str) -> str:
    match = _ISO_DATE.fullmatch(date)
    return f"{match[2]}/{match[1]}" if match else date
