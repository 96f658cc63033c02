"""Records from the rows of a table: by named columns, or with a JSON record in a cell."""

import ast
import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from hrmatch.documents.fields import field_of, folded
from hrmatch.documents.json_files import as_bytes, parse_json
from hrmatch.documents.results import Part
from hrmatch.documents.tables import Cells, NoHeaderError, Row, table_rows
from hrmatch.documents.terms import last_day_of
from hrmatch.documents.values import is_placeholder
from hrmatch.errors import InputError
from hrmatch.profiles.records import FACETS, Kind

_CONTENT = {"text", "title", "section", "summary", "experience", "teaches", "required_skills", *FACETS}
_JSON = re.compile(r"""\{\s*["']|\[\s*(?:\{|["'].*\]$|\]$)""", re.DOTALL)
_NUMERIC_DATE = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})\b")
_POSTED_AGAIN = "The vacancy is listed twice with different closing dates; the later one counts."


def read_table_records(data: bytes, kind: Kind, columns: Mapping[str, str]) -> Iterator[Part]:
    @cache
    def field(name: str) -> str | None:
        return columns.get(folded(name)) or field_of(kind, name)

    rows = _rows(data, kind, columns)
    names = {name for row in rows for name, _ in row.cells}
    if missing := columns.keys() - set(map(folded, names)) if names else None:
        raise InputError(f"no column {min(missing)!r} to map; the columns are {', '.join(sorted(names))}")
    day_first = _day_first([cell for row in rows for name, cell in row.cells if field(name) == "expires"])
    last_days = _last_days(rows, field, day_first) if kind == "job" else {}
    for position, row in enumerate(rows):
        cells = _distinct(row.cells)
        fields: dict[str, Any] = {}
        try:
            if row.problem:
                raise InputError(row.problem)
            for name, cell in cells.items():
                fields |= _cell_fields(name, cell, field(name), day_first)
            ids = [name for name in fields if field(name) == "id"]
            if ids and not any(fields[name] for name in ids):
                raise InputError(f"the {ids[0]!r} cell is empty; fill it in, or delete the row")
            if position in last_days:
                fields = {name: "" if field(name) == "expires" else value for name, value in fields.items()}
                fields |= last_days[position]
            yield Part(fields, as_bytes(cells), row.place, (_POSTED_AGAIN,) if position in last_days else ())
        except InputError as error:
            yield Part(error, b"", row.place)


def _last_days(
    rows: list[Row], field: Callable[[str], str | None], day_first: bool | None
) -> dict[int, dict[str, str]]:
    """Rows that differ only in their closing date are one vacancy, posted several times. It is open while any is."""
    postings: defaultdict[tuple[str, ...], dict[int, tuple[str, str]]] = defaultdict(dict)
    for position, row in enumerate(rows):
        closing = [(name, cell) for name, cell in row.cells if field(name) == "expires"]
        if len(closing) == 1 and any(cell and field(name) == "id" for name, cell in row.cells):
            read = tuple(cell for name, cell in row.cells if field(name) not in (None, "ignored", "private", "expires"))
            postings[read][position] = closing[0]

    def last_day(closing: tuple[str, str]) -> datetime.date:
        day = _cell_fields(*closing, "expires", day_first)[closing[0]]
        return (None if is_placeholder(day) else last_day_of(day)) or datetime.date.max

    found: dict[int, dict[str, str]] = {}
    for closings in postings.values():
        if len(set(closings.values())) > 1:
            with suppress(InputError):
                latest = _cell_fields(*max(closings.values(), key=last_day), "expires", day_first)
                found |= dict.fromkeys(closings, latest)
    return found


def _rows(data: bytes, kind: Kind, columns: Mapping[str, str]) -> list[Row]:
    def known(row: Cells) -> set[str]:
        return {field for name in row if (field := columns.get(name) or field_of(kind, name))} - {"ignored"}

    attempts = (
        (lambda row: len(known(row)) > 1 and bool(known(row) & _CONTENT), False),
        (lambda row: any(cell.endswith("}") and cell[0] == "{" for cell in row), True),
        (lambda row: bool(known(row) & _CONTENT), False),
    )
    for accepts, first_record in attempts:
        try:
            return list(table_rows(data, accepts, first_record=first_record))
        except NoHeaderError as error:
            problem = error
    raise InputError(f"{problem}; name the columns `id` and `text`, or map them to fields with --column")


def _distinct(cells: list[tuple[str, str]]) -> dict[str, str]:
    distinct: dict[str, str] = {}
    for position, (name, cell) in enumerate(cells, 1):
        distinct[f"{name} ({position})" if name in distinct else name] = cell
    return distinct


def _cell_fields(name: str, cell: str, field: str | None, day_first: bool | None) -> dict[str, Any]:
    """A cell as a field; or as many, if it holds a whole record."""
    if field == "expires" and day_first is not None and (date := _NUMERIC_DATE.match(cell)):
        day, month = (date[1], date[2]) if day_first else (date[2], date[1])
        return {name: f"{date[3]}-{month:0>2}-{day:0>2}"}
    if field in ("private", "ignored") or not _JSON.match(cell):
        return {name: cell}
    value = _structure(name, cell)
    return value if isinstance(value, dict) and field in (None, "text") else {name: value}


def _structure(name: str, cell: str) -> Any:
    """JSON, or the Python literal that a data frame writes in its place."""
    try:
        return parse_json(cell)
    except InputError as error:
        try:
            return ast.literal_eval(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InputError(f"{name}: {error}") from error


def _day_first(cells: list[str]) -> bool | None:
    """The order of day and month in a column, if some of its dates show it and none contradicts them."""
    dates = filter(None, map(_NUMERIC_DATE.match, cells))
    orders = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[2])) > 12}
    return orders.pop() if len(orders) == 1 else None
