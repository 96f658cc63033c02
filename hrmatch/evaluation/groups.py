"""Reading the group labels of an audit. They are held in memory only, and meet the scores after the scoring."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hrmatch.documents import read_table
from hrmatch.documents.sources import StrPath
from hrmatch.documents.text import clean_label
from hrmatch.errors import InputError, NotFoundError
from hrmatch.evaluation.judgements import column_of

GroupLabels = StrPath | Mapping[str, Mapping[str, object]]

UNLABELLED = "(not given)"
MOST_ATTRIBUTES = 6
MOST_VALUES = 50

_NO_ANSWER = re.compile(r"[-–?]*|#?n/a|nan|null|unknown|\(?not (given|stated|known)\)?|prefer not to (say|answer)")


class Grouping(NamedTuple):
    """An attribute or an intersection. `members` gives each person's place in `names`; the unlabelled come last."""

    attributes: tuple[str, ...]
    names: list[str]
    members: np.ndarray


class Groups(NamedTuple):
    """By attribute and CV, the labels of the people who are stored."""

    labels: dict[str, dict[str, str]]
    warnings: tuple[str, ...]

    def groupings(self, ids: Sequence[str]) -> Iterator[Grouping]:
        """Each attribute, each two, and all together."""
        for size in sorted({1, min(2, len(self.labels)), len(self.labels)}):
            for attributes in combinations(self.labels, size):
                own = [tuple(self.labels[name].get(id, "") for name in attributes) for id in ids]
                places = {values: place for place, values in enumerate(sorted(filter(all, set(own))))}
                members = np.array([places.get(values, len(places)) for values in own], np.int64)
                yield Grouping(attributes, [*(" & ".join(values) for values in places), UNLABELLED], members)


def read_groups(given: GroupLabels, stored: Collection[str], by: Sequence[str] = ()) -> Groups:
    """Spellings that differ only in case are one group. `by` chooses among the attributes."""
    rows = list(_mapped(given) if isinstance(given, Mapping) else _tabled(given))
    present = list(dict.fromkeys(name for _, _, cells in rows for name, cell in cells.items() if cell))
    if missing := [name for name in by if name not in present]:
        raise InputError(f"No group label is given under {missing[0]!r}. Choose from: {', '.join(present)}.")
    attributes = list(dict.fromkeys(by)) or present
    if not 0 < len(attributes) <= MOST_ATTRIBUTES:
        raise InputError(
            f"The group labels have {len(attributes)} attributes. Give from 1 to {MOST_ATTRIBUTES} columns "
            "beside the CV's id, or choose some with --by."
        )
    strangers = list(dict.fromkeys(id for _, id, _ in rows if id not in stored))
    known = [row for row in rows if row[1] in stored]
    if not known:
        raise NotFoundError(f"{rows[0][0]}: the workspace has no CV {rows[0][1]!r}, nor any other that has a label.")
    warnings = [f"{len(strangers):,} labelled ids, such as {id!r}, name no stored CV." for id in strangers[:1]]
    return Groups({name: _labels(name, known) for name in attributes}, tuple(warnings))


def _labels(attribute: str, rows: Sequence[tuple[str, str, dict[str, str]]]) -> dict[str, str]:
    spellings: dict[str, str] = {}
    labels: dict[str, str] = {}
    for place, id, cells in rows:
        cell = cells.get(attribute, "")
        if not _NO_ANSWER.fullmatch(cell.casefold()):
            label = spellings.setdefault(cell.casefold(), cell)
            if labels.setdefault(id, label) != label:
                raise InputError(f"{place}: {id!r} has another {attribute} in an earlier row. Keep one.")
    if len(spellings) > MOST_VALUES:
        raise InputError(
            f"{attribute!r} has {len(spellings):,} different values, and the most is {MOST_VALUES}. "
            "Put them into bands, or choose the other columns with --by."
        )
    return labels


def _mapped(given: Mapping[str, Mapping[str, object]]) -> Iterator[tuple[str, str, dict[str, str]]]:
    for id, labels in given.items():
        if not isinstance(labels, Mapping):
            raise InputError(f"The labels of {id!r} have no attribute. Write them as {{'sex': 'female'}}.")
        cells = {name.lower(): "" if label is None else clean_label(str(label)) for name, label in labels.items()}
        yield f"CV {id}", str(id), cells


def _tabled(path: StrPath) -> Iterator[tuple[str, str, dict[str, str]]]:
    column = ""

    def is_header(cells: list[str]) -> bool:
        nonlocal column
        column = column_of("cv", cells) or ("id" if "id" in cells else "")
        if column and (twice := [cell for cell in cells if cell and cells.count(cell) > 1]):
            raise InputError(f"two columns are headed {twice[0]!r}; rename one")
        return bool(column) and sum(map(bool, cells)) > 1

    try:
        rows = list(read_table(path, is_header))
    except InputError as error:
        raise InputError(
            f"{error}. Group labels are a table with the column cv, and one for each attribute."
        ) from error
    for number, cells in rows:
        labels = {name: clean_label(cell) for name, cell in cells.items() if name not in (column, "id")}
        yield f"{path}, row {number}", clean_label(cells[column]), labels
