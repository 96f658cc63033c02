"""The last step of an erasure: whatever names a record that is no longer stored goes, down to the bytes.

Nothing lists who was erased, so there is no list to leak, and the step can be repeated after a kill.
"""

import shutil
import sqlite3
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

import msgspec

from hrmatch.errors import WorkspaceError
from hrmatch.profiles import Kind
from hrmatch.store import log
from hrmatch.store.journal import Journal
from hrmatch.store.redaction import masked, possible_ids
from hrmatch.store.schema import vacuum

PENDING = "scrub"  # a file that says an erasure has not yet reached every byte

_JOURNAL_COLUMNS: tuple[tuple[str, Kind], ...] = (("labels", "cv"), ("labels", "job"), ("categories", "cv"))


def remove_traces(folder: Path, records: sqlite3.Connection, journal: Journal) -> None:
    """Call it with the writer's lock, once the records, their profiles and their index rows are gone.

    Emptying the records' WAL waits for every snapshot that still shows them. Whatever was logged or labelled
    from such a snapshot is therefore in the journal by the time that it is cleared.
    """

    @cache
    def is_erased(kind: Kind, id: str) -> bool:
        return not records.execute("SELECT 1 FROM records WHERE kind = ? AND id = ?", (kind, id)).fetchone()

    if (folder / "derived").exists():
        shutil.rmtree(folder / "derived")
    whole = vacuum(records)
    if journal.path.exists():
        _clear(journal, is_erased)
        whole &= vacuum(journal.connection)
    for model in (folder / "models").glob("*"):  # after the journal: a model is published only while its labels stand
        cvs = learned_from(model)
        if model.is_dir() and (cvs is None or any(is_erased("cv", id) for id in cvs)):
            (model / "cvs.json").unlink(missing_ok=True)  # first, so that half a folder is never taken for a model
            shutil.rmtree(model)
    if not whole:
        raise WorkspaceError(
            f"Another program is still reading {folder}, so some of the erased data remains. "
            "Close that program; the next change to the workspace completes the erasure."
        )


def erasure_mark(records: sqlite3.Connection) -> int:
    """It changes with every erasure, by any program: SQLite counts a VACUUM as a change of schema."""
    return records.execute("PRAGMA schema_version").fetchone()[0]


def learned_from(model: Path) -> list[str] | None:
    """The CVs behind a model's folder; None if it does not say, and so may have learned from anyone."""
    try:
        return msgspec.json.decode((model / "cvs.json").read_bytes(), type=list[str])
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None


def _clear(journal: Journal, is_erased: Callable[[Kind, str], bool]) -> None:
    with journal.transaction() as database:
        for table, kind in _JOURNAL_COLUMNS:
            gone = [row for row in database.execute(f"SELECT DISTINCT {kind} FROM {table}") if is_erased(kind, *row)]
            database.execute(
                f"DELETE FROM {table} WHERE {kind} IN (SELECT value FROM json_each(?))",
                (msgspec.json.encode([id for (id,) in gone]).decode(),),
            )
        ids = {id for _, id in log.forget(database, is_erased)}
        _reword_labels(database, lambda reason: masked(reason, ids & possible_ids(reason), log.ERASED))


def mask_in_reasons(journal: Journal, names: Collection[str]) -> None:
    with journal.transaction() as database:
        _reword_labels(database, lambda reason: masked(reason, names, log.ERASED))
        for number, reason in log.reasons(journal).items():
            if (left := masked(reason, names, log.ERASED)) != reason:
                log.reword(journal, number, left)


def _reword_labels(database: sqlite3.Connection, reworded: Callable[[str], str]) -> None:
    rows = database.execute("SELECT rowid, reason FROM labels WHERE reason != ''").fetchall()
    changes = [(left, row) for row, reason in rows if (left := reworded(reason)) != reason]
    database.executemany("UPDATE labels SET reason = ? WHERE rowid = ?", changes)
