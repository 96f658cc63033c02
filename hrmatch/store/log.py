"""The log of decisions: who was given what, when, and by which knowledge base, cost model and encoder."""

import datetime
import sqlite3
from collections.abc import Callable
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from hrmatch.errors import NotFoundError, WorkspaceError
from hrmatch.profiles import Kind
from hrmatch.scoring.costs import Costs
from hrmatch.store.journal import Journal
from hrmatch.store.redaction import Name, names_in, possible_ids, without
from hrmatch.store.snapshot import Snapshot
from hrmatch.users import current_user, now

Action = Literal["top", "skyline", "assign", "letter", "label", "override", "costs"]

ACTIONS: tuple[Action, ...] = get_args(Action)
ERASED = "(erased)"

_COLUMNS = "number, time, user, action, job, cv, taxonomy, costs, costs_version, encoder, encoder_version, erased"
_decode_names = msgspec.json.Decoder(list[Name]).decode


class Logged(Struct, frozen=True):
    """`job` and `cv` are what was asked about. `erased` counts the records since taken out of the entry."""

    number: int
    time: str
    user: str
    action: Action
    job: str | None
    cv: str | None
    taxonomy: str
    costs: str
    costs_version: str
    encoder: str
    encoder_version: str
    erased: int


def record(
    journal: Journal,
    snapshot: Snapshot,
    costs: Costs,
    action: Action,
    result: Struct | dict[str, Any],
    *,
    job: str | None = None,
    cv: str | None = None,
    **asked: Any,
) -> int:
    """Log `result`, and return the entry's number. Raises if it cannot: no decision is given unlogged.

    Call it while `snapshot` is still open. An erasure waits for older snapshots before it clears the log, so
    an entry cannot slip in behind it. Ids in `result` and `asked` must stand under the keys `cv` and `job`.
    """
    if not snapshot.connection.in_transaction:
        raise RuntimeError("A decision must be logged inside the `reading` block that made it.")
    given = {name: value for name, value in asked.items() if value is not None}
    content = msgspec.to_builtins({"asked": given, "result": result}, enc_hook=_plain)
    noted = people_in(content["result"].get("reason") or "", snapshot)
    names = list(dict.fromkeys([*names_in(content | {"job": job, "cv": cv}), *(("cv", id) for id in noted)]))
    made = snapshot.generation
    versions = (made.taxonomy, costs.name, costs.version, made.encoder, made.fingerprint)
    row = (now(), current_user(), action, job, cv, *versions, *map(msgspec.json.encode, (names, content)))
    try:
        with journal.transaction(synced=False) as database:
            query = "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)"
            return database.execute(query, row).lastrowid or 0
    except (sqlite3.Error, OSError) as error:
        raise WorkspaceError(
            f"The decision cannot be logged in {journal.path} ({error}), so it is not given. "
            "Check the disk's free space and the file's permissions, or work on a copy of the workspace."
        ) from error


def people_in(note: str, snapshot: Snapshot) -> list[str]:
    """The stored CVs whose ids a user's note mentions."""
    query = "SELECT 1 FROM records WHERE kind = 'cv' AND id = ?"
    return [id for id in sorted(possible_ids(note)) if snapshot.connection.execute(query, (id,)).fetchone()]


def _plain(value: Any) -> Any:
    """Callers pass numpy's numbers and arrays where Python's would do."""
    return value.tolist()


def find(
    journal: Journal,
    names: dict[Kind, str],
    *,
    user: str | None = None,
    action: str | None = None,
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    before: int | None = None,
    limit: int | None = None,
) -> list[Logged]:
    """Newest first, the entries that name all of `names` anywhere. The days are in UTC, and are included."""
    tests = [
        ("user = ?", user),
        ("action = ?", action),
        ("time >= ?", since and since.isoformat()),
        ("substr(time, 1, 10) <= ?", until and until.isoformat()),
        ("number < ?", before),
        *(("instr(names, ?)", msgspec.json.encode(name)) for name in names.items()),
    ]
    given = [(test, value) for test, value in tests if value is not None]
    where = " AND ".join(test for test, _ in given) or "1"
    query = f"SELECT {_COLUMNS} FROM log WHERE {where} ORDER BY number DESC LIMIT ?"
    return [Logged(*row) for row in journal.rows(query, *(value for _, value in given), limit or -1)]


def entry(journal: Journal, number: int) -> tuple[Logged, dict[str, Any]]:
    """An entry, and what was `asked` and its `result` as plain data."""
    query = f"SELECT {_COLUMNS}, content FROM log WHERE number = ?"
    rows = journal.rows(query, number) if 0 < number < 1 << 63 else []
    if not rows:
        raise NotFoundError(f"The log has no entry {number}. `hrmatch log` lists the entries.")
    return Logged(*rows[0][:-1]), msgspec.json.decode(rows[0][-1])


def names_of(journal: Journal, number: int) -> list[Name]:
    return _decode_names(journal.rows("SELECT names FROM log WHERE number = ?", number)[0][0])


def reasons(journal: Journal) -> dict[int, str]:
    """By entry, every reason that was ever given for an override."""
    rows = journal.rows("SELECT number, content FROM log WHERE action = 'override'")
    return {number: result["reason"] for number, content in rows if (result := msgspec.json.decode(content)["result"])}


def reword(journal: Journal, number: int, reason: str) -> None:
    """Replace a reason that named someone who is being erased."""
    content = entry(journal, number)[1]
    content["result"]["reason"] = reason
    query = "UPDATE log SET content = ?, erased = max(erased, 1) WHERE number = ?"
    journal.connection.execute(query, (msgspec.json.encode(content), number))


def forget(database: sqlite3.Connection, is_erased: Callable[[Kind, str], bool]) -> set[Name]:
    """Take the erased records out of every entry, and return them. A decision about one keeps only its heading."""
    forgotten: set[Name] = set()
    affected = [
        number
        for number, names in database.execute("SELECT number, names FROM log")
        if any(is_erased(*name) for name in _decode_names(names))
    ]
    for number in affected:
        query = "SELECT job, cv, names, content FROM log WHERE number = ?"
        job, cv, names, content = database.execute(query, (number,)).fetchone()
        gone = {name for name in _decode_names(names) if is_erased(*name)}
        forgotten |= gone
        subject = {kind: None if (kind, id) in gone else id for kind, id in (("job", job), ("cv", cv))}
        if subject == {"job": job, "cv": cv}:
            left = without(msgspec.json.decode(content), gone, ERASED)
            kept = [name for name in _decode_names(names) if name not in gone]
        else:
            left = {"asked": {}, "result": None}
            kept = [name for name in names_in(subject) if name[1] != ERASED]
        database.execute(
            "UPDATE log SET job = ?, cv = ?, erased = erased + ?, names = ?, content = ? WHERE number = ?",
            (
                job and (subject["job"] or ERASED),
                cv and (subject["cv"] or ERASED),
                len(gone),
                *map(msgspec.json.encode, (kept, left)),
                number,
            ),
        )
    return forgotten
