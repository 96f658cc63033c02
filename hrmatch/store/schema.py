"""The workspace's database, its format version, and the migration from older formats."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from hrmatch.arrays import seal_arrays, sync_folder
from hrmatch.errors import WorkspaceError
from hrmatch.store.journal import JOURNAL

FORMAT = 2
DATABASE = "records.sqlite"

_FOLDERS = ("index", "taxonomies", "derived", "models")
_FILES = (DATABASE, JOURNAL, "demo", "classifier.json", "builder.lock", "turn.lock", "door.lock", "writer.lock")
_PATIENCE = 60  # seconds

# Format 1.
_SCHEMA = """
CREATE TABLE state (revision INTEGER NOT NULL, generation INTEGER);
INSERT INTO state VALUES (0, NULL);

-- What users gave. Everything else can be rebuilt from these two tables.
CREATE TABLE records (
    kind TEXT NOT NULL, id TEXT NOT NULL, path TEXT NOT NULL, digest BLOB NOT NULL, wording BLOB,
    format TEXT NOT NULL, added TEXT NOT NULL, record BLOB NOT NULL, original BLOB NOT NULL,
    UNIQUE (kind, id)
);
CREATE INDEX records_by_path ON records (kind, path) WHERE path != '';
CREATE INDEX records_by_wording ON records (kind, wording) WHERE wording IS NOT NULL;
CREATE TABLE corrections (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, correction BLOB NOT NULL);
CREATE INDEX corrections_by_id ON corrections (kind, id);

-- What was derived, by generation.
CREATE TABLE generations (
    number INTEGER PRIMARY KEY AUTOINCREMENT, taxonomy TEXT NOT NULL, encoder TEXT NOT NULL,
    fingerprint TEXT NOT NULL, extractor INTEGER NOT NULL
);
CREATE TABLE profiles (
    generation INTEGER NOT NULL REFERENCES generations ON DELETE CASCADE,
    kind TEXT NOT NULL, id TEXT NOT NULL, profile BLOB NOT NULL,
    UNIQUE (generation, kind, id)
);
-- The manifest of the index. It changes in the same transaction as the profiles.
CREATE TABLE segments (
    name TEXT PRIMARY KEY, generation INTEGER NOT NULL REFERENCES generations ON DELETE CASCADE, kind TEXT NOT NULL
);
CREATE TABLE tombstones (segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE, row INTEGER NOT NULL);
"""

# By format, what makes the next. A new workspace goes through all of them too.
_MIGRATIONS = {
    1: """
    -- Besides the generation that queries use: the one being built, and the one to go back to.
    ALTER TABLE state ADD COLUMN building INTEGER REFERENCES generations;
    ALTER TABLE state ADD COLUMN kept INTEGER REFERENCES generations;
    """,
}


class Connection(sqlite3.Connection):
    """A half-read cursor would outlive a rollback, pinning its thread to an old state and erased rows in the WAL."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def execute(self, query: str, parameters: Any = (), /) -> sqlite3.Cursor:
        cursor = super().execute(query, parameters)
        self._cursors.add(cursor)
        return cursor

    def rollback(self) -> None:
        for cursor in list(self._cursors):
            cursor.close()
        super().rollback()


def connect(folder: Path) -> Connection:
    """Brings an older format up to date, since even a query writes to the journal."""
    connection = sqlite3.connect(folder / DATABASE, timeout=_PATIENCE, isolation_level=None, factory=Connection)
    try:
        connection.executescript("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
        if _format(connection, folder) < FORMAT:
            _migrate(connection, folder)
    except BaseException:
        connection.close()
        raise
    return connection


def _format(connection: sqlite3.Connection, folder: Path) -> int:
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if not 1 <= version <= FORMAT:
        advice = "Upgrade hrmatch to open it." if version > FORMAT else "It was not written by hrmatch."
        raise WorkspaceError(f"The workspace {folder} has format {version}, and this is format {FORMAT}. {advice}")
    return version


def _migrate(connection: sqlite3.Connection, folder: Path) -> None:
    """No row is rewritten. The checksums, which format 1 ignores, come first; one transaction does the rest."""
    from hrmatch.store.locks import Locks

    with Locks(folder).writing(urgent=True):
        version = _format(connection, folder)
        if version < FORMAT:
            for arrays in (*folder.glob("index/*/"), *folder.glob("taxonomies/*/")):
                seal_arrays(arrays)
            connection.executescript(f"BEGIN IMMEDIATE; {_steps_from(version)} COMMIT;")


def _steps_from(version: int) -> str:
    return f"{''.join(_MIGRATIONS[step] for step in range(version, FORMAT))} PRAGMA user_version = {FORMAT};"


def vacuum(connection: sqlite3.Connection) -> bool:
    """Leave no byte of deleted rows. False if a reader has kept old pages in the WAL for a whole minute."""
    connection.execute("VACUUM")  # secure_delete alone leaves copies of keys in inner pages
    deadline = time.monotonic() + _PATIENCE
    connection.execute("PRAGMA busy_timeout = 100")  # one long wait is for a reader's slot, which others keep taking
    try:
        while (is_busy := connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]) and (
            time.monotonic() < deadline
        ):
            time.sleep(0.01)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {_PATIENCE * 1000}")
    return not is_busy


def refuse_foreign_folders(folder: Path) -> None:
    """A writer clears out what it does not know in its own folders, so a new workspace must not adopt any."""
    taken = [name for name in _FOLDERS if (folder / name).exists()]
    if taken and not (folder / DATABASE).exists():
        raise WorkspaceError(
            f"{folder} is not a workspace, and holds {taken[0]!r}, which a workspace would overwrite. "
            "Name a new folder with -w."
        )


def make_private(folder: Path) -> None:
    """A copy may have lost its permissions. A folder that holds the user's other files keeps its own."""
    entries = list(folder.iterdir())
    own = [path for path in entries if path.name.removesuffix("-wal").removesuffix("-shm") in (*_FOLDERS, *_FILES)]
    for path in (*own, *([folder] if len(own) == len(entries) else [])):
        with suppress(FileNotFoundError):  # SQLite's side files come and go
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


def create(folder: Path) -> None:
    """The database appears whole, with its version, or not at all."""
    draft = folder / f"draft-{DATABASE}"
    for leftover in folder.glob(f"{draft.name}*"):
        leftover.unlink()
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        connection.executescript(f"BEGIN; {_SCHEMA} {_steps_from(1)} COMMIT; PRAGMA journal_mode = WAL;")
    draft.replace(folder / DATABASE)
    sync_folder(folder)
