"""Reading which CV belongs to which category."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hrmatch.documents import limits, read_table
from hrmatch.documents.fields import field_of, folded
from hrmatch.documents.json_files import read_json, read_json_lines
from hrmatch.documents.results import Part
from hrmatch.documents.sources import Source, StrPath, naming
from hrmatch.documents.tables import NoHeaderError
from hrmatch.documents.values import as_label, is_blank, listed
from hrmatch.errors import InputError
from hrmatch.scoring.categories import category_key

Labels = dict[str, str]

_OTHER_HEADINGS = {"id": ("cv", "cvid", "resume", "candidate", "applicant"), "category": ("label", "class")}
_LONGEST = 200


def read_labels(given: StrPath | Mapping[str, str]) -> Labels:
    """Categories by CV id, from a table, JSON, JSON Lines or a mapping. A CV with an empty category is unlabelled."""
    rows = ((f"CV {cv}", cv, name) for cv, name in given.items()) if isinstance(given, Mapping) else _rows(given)
    seen: dict[str, tuple[str, str]] = {}
    for place, given_id, given_name in rows:
        if is_blank(given_name) or not listed(given_name):
            continue
        with naming(place):
            cv, name = "" if is_blank(given_id) else as_label(given_id), as_label(listed(given_name)[0])
            if not cv:
                raise InputError("the CV's id is empty. Fill it in, or remove the row.")
            if len(name) > _LONGEST:
                raise InputError(f"the category is over {_LONGEST} characters long. Give its name alone.")
            before, first = seen.setdefault(cv, (name, place))
            if category_key(before) != category_key(name):
                raise InputError(f"the CV {cv!r} is in {name!r}, but in {before!r} at {first}. Keep one.")
    return {cv: name for cv, (name, _) in seen.items()}


def one_spelling(labels: Labels) -> Labels:
    """In id order, each category under its commonest spelling."""
    counts = Counter(labels.values())
    spellings = {category_key(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    return {cv: spellings[category_key(labels[cv])] for cv in sorted(labels)}


def _rows(path: StrPath) -> Iterator[tuple[str, Any, Any]]:
    source = Source.of(path)
    if source.suffix in (".jsonl", ".ndjson"):
        with naming(path), source.open() as stream:
            rows = list(map(_json_row, read_json_lines(stream)))
    elif source.suffix == ".json":
        with naming(path):
            rows = list(map(_json_row, read_json(source.read(limits.COLLECTION_BYTES), "cv")))
    else:
        rows = _table_rows(path)
    return ((f"{path}, {place}", cv, name) for place, cv, name in rows)


def _table_rows(path: StrPath) -> list[tuple[str, Any, Any]]:
    try:
        table = list(read_table(path, lambda cells: all(_heading(field, cells) for field in _OTHER_HEADINGS)))
    except InputError as error:
        if isinstance(error.__cause__, NoHeaderError):
            raise InputError(f"{error}. Head the columns id and category.") from error
        raise
    id, category = (_heading(field, table[0][1] if table else ()) or "" for field in _OTHER_HEADINGS)
    return [(f"row {number}", cells[id], cells[category]) for number, cells in table]


def _json_row(part: Part) -> tuple[str, Any, Any]:
    with naming(part.place or "its one record"):
        if isinstance(part.fields, InputError):
            raise part.fields
        if not isinstance(part.fields, Mapping) or not _heading("id", part.fields):
            raise InputError('it has no id. Write each label as {"id": "c1", "category": "Care"}.')
        cv, name = (part.fields.get(_heading(field, part.fields) or "") for field in _OTHER_HEADINGS)
    return part.place, cv, name


def _heading(field: str, names: Iterable[str]) -> str | None:
    """A field's own name goes before those that `add` knows, and those before the others."""
    names = list(names)
    found = (
        [name for name in names if folded(name) == field]
        or [name for name in names if field_of("cv", name) == field]
        or [name for name in names if re.sub(r"[\W_]", "", folded(name)) in _OTHER_HEADINGS[field]]
    )
    if len(found) > 1:
        raise InputError(f"{' and '.join(map(repr, found))} could both be the {field}. Rename or remove one.")
    return found[0] if found else None
