"""Which column or key of a file becomes which field, for a dry run to show."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from hrmatch.documents import values
from hrmatch.documents.fields import near_field
from hrmatch.documents.mapping import REPEATABLE, field_and_looseness, loose_items
from hrmatch.documents.results import Column, Columns
from hrmatch.errors import InputError
from hrmatch.profiles.records import Kind

_MOST_COLUMNS = 500
_EXAMPLE_LENGTH = 60


class Survey:
    def __init__(self, kind: Kind, mapped: Mapping[str, str]) -> None:
        self._kind, self._mapped = kind, mapped
        self._filled: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def add(self, fields: Any) -> None:
        try:
            items = list(loose_items(fields, self._kind))
        except InputError:
            return
        for name, value in items:
            if name in self._filled or len(self._filled) < _MOST_COLUMNS:
                self._filled[name] += not values.is_blank(value)
                if name not in self._examples and isinstance(value, str | int | float) and not values.is_blank(value):
                    self._examples[name] = values.as_label(str(value)[:_EXAMPLE_LENGTH])

    def columns(self, source: str) -> Columns:
        matches = {name: field_and_looseness(name, self._kind, self._mapped) for name in self._filled}
        first: dict[str | None, str] = {}
        for name in sorted(matches, key=lambda name: matches[name][1]):
            first.setdefault(matches[name][0], name)
        return Columns(tuple(self._column(source, name, field, first[field]) for name, (field, _) in matches.items()))

    def _column(self, source: str, name: str, field: str | None, preferred: str) -> Column:
        note, example = "", self._examples.get(name, "")
        if field == "private":
            field, note, example = None, "personal, so never read", ""
        elif field == "ignored":
            field = None
        elif field is None and (near := near_field(self._kind, name)):
            note = f"did you mean {near}?"
        elif field == "section":
            field, note = "text", "under its own heading"
        elif field and field not in REPEATABLE and name != preferred:
            note = f"where {preferred!r} is empty"
        return Column(source, values.as_label(name), field, note, self._filled[name], example)
