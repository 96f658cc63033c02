"""Keeping users' text from steering a terminal or running in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Without the characters that steer a terminal."""
    return _CONTROL.sub(" ", text)


def write_csv(rows: Sequence[Mapping[str, Any]], stream: IO[str]) -> None:
    write_rows([rows[0], *(row.values() for row in rows)] if rows else [], stream)


def write_rows(rows: Iterable[Iterable[Any]], stream: IO[str]) -> None:
    csv.writer(stream, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from reading text as a formula."""
    if isinstance(value, tuple | list):
        value = "; ".join(map(str, value))
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
