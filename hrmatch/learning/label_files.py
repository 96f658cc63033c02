"""Reading verdicts: grades, rankings, pairwise choices and outcomes, told apart by their columns."""

import os
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from hrmatch.documents import read_table
from hrmatch.documents.fields import folded
from hrmatch.documents.sources import StrPath, naming
from hrmatch.documents.tables import NoHeaderError
from hrmatch.documents.text import clean_label
from hrmatch.documents.values import as_flag, as_number, quoted
from hrmatch.errors import InputError
from hrmatch.evaluation.judgements import Judgement, column_of, grade_of, is_workbook, require_ids, trec_lines
from hrmatch.learning.feedback import Choice, Grade, Pair, Verdict, choices_of
from hrmatch.resources import shipped
from hrmatch.scoring.terms import Side
from hrmatch.store.snapshot import Snapshot

Labels = StrPath | Mapping[str, Mapping[str, int]] | Iterable[Mapping[str, Any]]
Row = tuple[str, dict[str, str]]  # its place, and its cells by field

_FORMS = "job, cv and one of grade, rank, outcome or response; or job (or cv), better and worse"


def read_verdicts(given: Labels, snapshot: Snapshot) -> list[Verdict]:
    """From a file, `{job: {cv: grade}}` or rows as dicts. A row whose verdict is still blank is passed over."""
    rankings: dict[tuple[Side, str], list[tuple[int, Pair]]] = defaultdict(list)
    verdicts: list[Verdict] = []
    named: list[Judgement] = []
    for place, cells in _rows(given):
        with naming(place):
            own = list(_verdicts(cells))
        for verdict in own:
            named += [Judgement(place, *pair, None) for pair in verdict.pairs]
            if isinstance(verdict, Grade) and verdict.scale == "rank":
                rankings[verdict.side, verdict.pair.decider(verdict.side)].append((verdict.grade, verdict.pair))
            else:
                verdicts.append(verdict)
    require_ids(named, snapshot)
    verdicts += [choice for (side, _), ranking in rankings.items() for choice in choices_of(side, set(ranking))]
    if not verdicts:
        source = given if isinstance(given, str | os.PathLike) else "The labels"
        raise InputError(f"{source}: no row holds a verdict. Give the columns {_FORMS}.")
    return list(dict.fromkeys(verdicts))


def _rows(given: Labels) -> Iterable[Row]:
    if isinstance(given, str | os.PathLike):
        return _rows_of_file(given)
    if isinstance(given, Mapping):
        given = [{"job": job, "cv": cv, "grade": grade} for job, own in given.items() for cv, grade in own.items()]
    rows = []
    for number, row in enumerate(given, 1):
        cells = {folded(name): "" if value is None else str(value) for name, value in row.items()}
        if not (columns := _columns(list(cells))):
            raise InputError(f"Label {number} is incomplete. Give it {_FORMS}.")
        rows.append((f"label {number}", {field: cells[column] for field, column in columns.items()}))
    return rows


def _rows_of_file(path: StrPath) -> list[Row]:
    columns: dict[str, str] = {}

    def is_header(cells: list[str]) -> bool:
        if found := _columns(cells):
            columns.clear()
            columns.update(found)
        return bool(found)

    try:
        return [
            (f"{path}, row {number}", {field: clean_label(cells[column]) for field, column in columns.items()})
            for number, cells in read_table(path, is_header)
        ]
    except InputError as error:
        if not isinstance(error.__cause__, NoHeaderError):
            raise
        if is_workbook(path):
            raise InputError(f"{error}. Head the columns {_FORMS}.") from error
    return [(row.place, {"job": row.job, "cv": row.cv, "grade": str(row.grade)}) for row in trec_lines(path, _FORMS)]


def _columns(cells: list[str]) -> dict[str, str]:
    """By field. A shortlist that someone has graded also has our rank and score, so those come last."""
    found = {field: column for field in ("job", "cv", "better", "worse") if (column := column_of(field, cells))}
    if {"better", "worse"} < found.keys():
        return found
    if not {"job", "cv"} <= found.keys():
        return {}
    unscored = [cell for cell in cells if cell != "score"]
    tried = (("grade", unscored), ("outcome", cells), ("rank", cells), ("grade", cells))
    verdicts = next(({field: column} for field, among in tried if (column := column_of(field, among))), {})
    verdicts |= {"response": column} if (column := column_of("response", cells)) else {}
    side = {"side": column} if (column := column_of("side", cells)) else {}
    return verdicts and {"job": found["job"], "cv": found["cv"]} | verdicts | side


def _verdicts(cells: dict[str, str]) -> Iterator[Verdict]:
    if "better" in cells:
        yield from _choice(cells)
        return
    pair, side = Pair(cells["job"], cells["cv"]), _side(cells.get("side") or "employer")
    if cells.get("grade"):
        yield Grade(side, pair, grade_of(cells["grade"]), "grade")
    if cells.get("rank"):
        rank = as_number(cells["rank"])
        if rank < 0 or not rank.is_integer():
            raise InputError(f"the rank is {quoted(cells['rank'])}. Write 1 for the best, 2 for the next, and so on.")
        yield Grade(side, pair, int(rank), "rank")
    for field, own in (("outcome", side), ("response", _side("applicant"))):
        if cells.get(field) and (accepted := _accepted(cells[field])) is not None:
            yield Grade(own, pair, int(accepted))


def _choice(cells: dict[str, str]) -> Iterator[Choice]:
    """Between two CVs for a job, or between two jobs for a CV."""
    job, cv, options = cells.get("job"), cells.get("cv"), (cells["better"], cells["worse"])
    if not any(options):
        return
    if bool(job) == bool(cv) or not all(options) or options[0] == options[1]:
        raise InputError("a choice needs either a job or a CV, and two different ids as better and worse.")
    better, worse = (Pair(job, option) if job else Pair(option, str(cv)) for option in options)
    yield Choice("employer" if job else "applicant", better, worse)


@cache
def _meanings(group: str) -> dict[str, str]:
    words = tomllib.loads(shipped("kb", "language", "outcomes.toml").read_text("utf-8"))[group]
    return {folded(word): meaning for meaning, own in words.items() for word in own}


def _side(text: str) -> Side:
    if folded(text) not in _meanings("side"):
        raise InputError(f"the side is {quoted(text)}. Write employer or applicant.")
    return "employer" if _meanings("side")[folded(text)] == "employer" else "applicant"


def _accepted(text: str) -> bool | None:
    if meaning := _meanings("outcome").get(folded(text)):
        return None if meaning == "open" else meaning == "accepted"
    try:
        return as_flag(text)
    except InputError as error:
        raise InputError(f"the outcome is {quoted(text)}. Write accepted or rejected, or leave it blank.") from error
