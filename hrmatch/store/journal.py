"""What people decided: cost models, labels and the log.

It is a database apart from the records, so that writing to it never waits for an import.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

JOURNAL = "journal.sqlite"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS cost_models (
    name TEXT NOT NULL, number INTEGER NOT NULL, time TEXT NOT NULL, user TEXT NOT NULL, tables BLOB NOT NULL,
    PRIMARY KEY (name, number)
);
-- A stack: the last row names the model in use.
CREATE TABLE IF NOT EXISTS cost_uses (place INTEGER PRIMARY KEY, model TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS labels (
    job TEXT NOT NULL, cv TEXT NOT NULL, side TEXT NOT NULL, accepted INTEGER NOT NULL, reason TEXT NOT NULL,
    user TEXT NOT NULL, time TEXT NOT NULL,
    UNIQUE (job, cv, side, user)
);
CREATE TABLE IF NOT EXISTS categories (cv TEXT PRIMARY KEY, category TEXT NOT NULL);
-- At most one row: the classifier in use.
CREATE TABLE IF NOT EXISTS classifier (folder TEXT NOT NULL, fine_tuned INTEGER NOT NULL);
-- `names` lists, as JSON, the [kind, id] of every record that the entry mentions.
CREATE TABLE IF NOT EXISTS log (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, user TEXT NOT NULL, action TEXT NOT NULL, job TEXT, cv TEXT,
    taxonomy TEXT NOT NULL, costs TEXT NOT NULL, costs_version TEXT NOT NULL,
    encoder TEXT NOT NULL, encoder_version TEXT NOT NULL,
    erased INTEGER NOT NULL, names BLOB NOT NULL, content BLOB NOT NULL
);
"""


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / JOURNAL
        self._threads = threading.local()

    @property
    def connection(self) -> sqlite3.Connection:
        """Creates the file. The workspace must exist."""
        if not hasattr(self._threads, "connection"):
            with suppress(FileExistsError):  # closing a second descriptor would drop this process's locks
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; {_SCHEMA}")
            self._threads.connection = connection
        return self._threads.connection

    def rows(self, query: str, *parameters: object) -> list[tuple]:
        """Empty where nothing has been written yet."""
        return self.connection.execute(query, parameters).fetchall() if self.path.exists() else []

    @contextmanager
    def transaction(self, synced: bool = True) -> Iterator[sqlite3.Connection]:
        """One inside another is part of it. Unless `synced`, it outlasts a kill but perhaps not a power cut."""
        connection = self.connection
        if connection.in_transaction:
            yield connection
            return
        connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            yield connection

    def close(self) -> None:
        if hasattr(self._threads, "connection"):
            self._threads.connection.close()
            del self._threads.connection
