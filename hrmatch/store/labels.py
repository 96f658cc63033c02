"""Decisions on single pairs, kept for learning."""

from typing import Literal

from msgspec import Struct, structs

from hrmatch.store.journal import Journal


class Label(Struct, frozen=True):
    """An employer's verdict on an applicant, or an applicant's on a job."""

    job: str
    cv: str
    side: Literal["employer", "applicant"]
    accepted: bool
    reason: str
    user: str
    time: str


def put(journal: Journal, label: Label) -> None:
    """A user's later verdict on a pair replaces their earlier one."""
    with journal.transaction() as database:
        database.execute("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)", structs.astuple(label))


def find(journal: Journal, job: str | None = None, cv: str | None = None, user: str | None = None) -> list[Label]:
    query = "SELECT * FROM labels WHERE job = ifnull(?, job) AND cv = ifnull(?, cv) AND user = ifnull(?, user)"
    rows = journal.rows(f"{query} ORDER BY rowid", job, cv, user)
    return [Label(job, cv, side, bool(accepted), *rest) for job, cv, side, accepted, *rest in rows]
