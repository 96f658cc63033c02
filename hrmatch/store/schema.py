"""The workspace's database and its format version."""

import os
import sqlite3
from pathlib import Path

from hrmatch.errors import WorkspaceError

FORMAT = 1
DATABASE = "records.sqlite"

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


def connect(folder: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(folder / DATABASE, timeout=60, isolation_level=None)
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version != FORMAT:
        connection.close()
        advice = "Upgrade hrmatch to open it." if version > FORMAT else "It was not written by hrmatch."
        raise WorkspaceError(f"The workspace {folder} has format {version}, and this is format {FORMAT}. {advice}")
    connection.executescript("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
    return connection


def refuse_foreign_folders(folder: Path) -> None:
    """A writer clears out what it does not know in its own folders, so a new workspace must not adopt any."""
    taken = [name for name in ("index", "taxonomies", "derived") if (folder / name).exists()]
    if taken and not (folder / DATABASE).exists():
        raise WorkspaceError(
            f"{folder} is not a workspace, and holds {taken[0]!r}, which a workspace would overwrite. "
            "Name a new folder with -w."
        )


def create(folder: Path) -> None:
    """The database appears whole, with its version, or not at all."""
    draft = folder / f"draft-{DATABASE}"
    for leftover in folder.glob(f"{draft.name}*"):
        leftover.unlink()
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
    connection = sqlite3.connect(draft, isolation_level=None)
    connection.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT; PRAGMA journal_mode = WAL;")
    connection.close()
    draft.replace(folder / DATABASE)
