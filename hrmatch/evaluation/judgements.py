"""Reading qrels and reference alignments, and splitting jobs."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.documents import read_table, read_text
from hrmatch.documents.sources import StrPath, naming
from hrmatch.documents.tables import NoHeaderError
from hrmatch.documents.text import clean_label
from hrmatch.documents.values import as_number, quoted
from hrmatch.errors import InputError, NotFoundError
from hrmatch.store.snapshot import Snapshot

Qrels = dict[str, dict[str, int]]

SPLITS = ("train", "validation", "test")
HIGHEST_GRADE = 10

_HEADINGS = {
    "job": ("job", "vacancy", "offer", "advert", "query", "topic", "q"),
    "cv": ("cv", "resume", "candidate", "applicant", "doc", "document", "corpus", "docno"),
    "grade": ("grade", "relevance", "rel", "label", "rating", "score", "judgement", "judgment"),
    "need": ("need", "requirement"),
    "have": ("have", "item"),
    "rank": ("rank", "ranking", "order"),
    "outcome": ("outcome", "decision", "accepted", "hired", "shortlisted", "status", "result"),
    "response": ("response", "applicantresponse", "candidateresponse"),
    "better": ("better", "preferred", "winner", "chosen"),
    "worse": ("worse", "other", "loser", "rejected"),
    "side": ("side",),
}


class Judgement(NamedTuple):
    place: str
    job: str
    cv: str
    grade: object


class ReferenceLink(NamedTuple):
    """An empty `have` says that nothing in the CV meets `need`."""

    place: str
    job: str
    cv: str
    need: str
    have: str


def read_qrels(given: StrPath | Mapping[str, Mapping[str, int]], snapshot: Snapshot) -> Qrels:
    """Grades by job and CV, in id order, from TREC qrels, a spreadsheet or a mapping. Every id is in `snapshot`."""
    if isinstance(given, Mapping):
        rows = [Judgement(f"job {job}, CV {cv}", job, cv, g) for job, own in given.items() for cv, g in own.items()]
    else:
        rows = _judgements_in(given)
    if not rows:
        raise InputError("The qrels hold no judgements. Give rows of job, CV and grade.")
    require_ids(rows, snapshot)
    seen: dict[tuple[str, str], tuple[int, str]] = {}
    for row in rows:
        with naming(row.place):
            grade = grade_of(row.grade)
            before, place = seen.setdefault((row.job, row.cv), (grade, row.place))
            if before != grade:
                raise InputError(f"{row.cv!r} has grade {grade} for {row.job!r}, but {before} at {place}. Keep one.")
    qrels: Qrels = {}
    for (job, cv), (grade, _) in sorted(seen.items()):
        qrels.setdefault(job, {})[cv] = grade
    return qrels


def read_reference(path: StrPath, snapshot: Snapshot) -> list[ReferenceLink]:
    """A spreadsheet of job, cv, need and have."""
    try:
        links = [ReferenceLink(*row) for row in _table(path, ("job", "cv", "need", "have"))]
    except InputError as error:
        raise InputError(f"{error}. A reference alignment has the columns job, cv, need and have.") from error
    if not links:
        raise InputError(f"{path} holds no rows. Give one for each requirement and the item that meets it.")
    if blank := [link for link in links if not link.need]:
        raise InputError(f"{blank[0].place}: `need` is empty. Name the requirement by label or URI.")
    require_ids(links, snapshot)
    return links


def split_jobs(jobs: Iterable[str], seed: int) -> dict[str, list[str]]:
    """Three fifths of the jobs for training, and a fifth each for validation and test."""
    ordered = sorted(jobs)
    shuffled = np.random.RandomState(seed).permutation(len(ordered))
    parts = np.split(shuffled, [round(0.6 * len(ordered)), round(0.8 * len(ordered))])
    return {name: [ordered[place] for place in sorted(part)] for name, part in zip(SPLITS, parts, strict=True)}


def _judgements_in(path: StrPath) -> list[Judgement]:
    try:
        return [Judgement(*row) for row in _table(path, ("job", "cv", "grade"))]
    except InputError as error:
        if not isinstance(error.__cause__, NoHeaderError):
            raise
        if is_workbook(path):
            raise InputError(f"{error}. Head the columns job, cv and grade.") from error
    return list(trec_lines(path))


def is_workbook(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith((".xlsx", ".xls", ".ods"))


def trec_lines(path: StrPath, columns: str = "job, cv and grade") -> Iterator[Judgement]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        fields = line.split() if len(line.split()) == 4 else line.strip().split("\t")
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if len(fields) != 4 or not re.fullmatch(r"Q?\d+", fields[1].strip()):
            raise InputError(
                f"{path}, line {number}: {quoted(line)} is not a TREC line (JOB 0 CV GRADE). "
                f"If this is a table, head its columns {columns}."
            )
        yield Judgement(f"{path}, line {number}", clean_label(fields[0]), clean_label(fields[2]), fields[3])


def column_of(field: str, cells: Sequence[str]) -> str | None:
    """The heading that stands for `field`. Its own name goes before its other headings."""
    names = {cell: re.sub(r"[\W_]|id$", "", cell) for cell in cells}
    own = [cell for cell in cells if names[cell] == field] or [c for c in cells if names[c] in _HEADINGS[field]]
    if len(own) > 1:
        raise InputError(f"the columns {' and '.join(map(repr, own))} could both be the {field}; rename one")
    return own[0] if own else None


def _table(path: StrPath, fields: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each row's place and `fields`."""
    columns: list[str] = []

    def is_header(cells: list[str]) -> bool:
        if not all(any(column_of(field, [cell]) for cell in cells) for field in fields):
            return False
        columns[:] = [str(column_of(field, cells)) for field in fields]
        return True

    for number, cells in read_table(path, is_header):
        yield f"{path}, row {number}", *(clean_label(cells[column]) for column in columns)


def grade_of(value: object) -> int:
    is_plain = re.fullmatch(r"\+?\d+([.,]0{1,2})?", str(value).strip())
    if not is_plain or (grade := as_number(value)) > HIGHEST_GRADE:
        raise InputError(f"the grade is {quoted(value)}. Write a whole number from 0 to {HIGHEST_GRADE}.")
    return int(grade)


def require_ids(rows: Sequence[Judgement] | Sequence[ReferenceLink], snapshot: Snapshot) -> None:
    for kind, name in (("job", "job"), ("cv", "CV")):
        stored = set(snapshot.ids(kind))  # type: ignore[arg-type]
        strangers = [row for row in rows if getattr(row, kind) not in stored]
        if ids := list(dict.fromkeys(getattr(row, kind) for row in strangers)):
            others = f", nor {len(ids) - 1} more such as {ids[1]!r}" if len(ids) > 1 else ""
            raise NotFoundError(
                f"{strangers[0].place}: the workspace has no {name} {ids[0]!r}{others}. "
                f"Add what is missing with `hrmatch add {kind}s`, or mend the ids."
            )
