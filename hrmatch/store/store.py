"""A workspace's folder: many readers, and one writer at a time."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hrmatch.errors import NotFoundError, WorkspaceError
from hrmatch.store.files import DamageError, MappedFiles
from hrmatch.store.journal import Journal
from hrmatch.store.schema import DATABASE, connect, create, make_private, refuse_foreign_folders
from hrmatch.store.snapshot import Generation, Snapshot

if TYPE_CHECKING:
    from hrmatch.store.writer import Writer


class Generations(NamedTuple):
    """The one that queries use, the one being built, and the one that a change of encoder left to go back to."""

    current: Generation | None
    building: Generation | None
    kept: Generation | None


class _Thread(threading.local):
    connection: sqlite3.Connection | None = None
    snapshot: Snapshot | None = None
    writer: "Writer | None" = None


class Store:
    def __init__(self, folder: Path, language: str | None = None) -> None:
        self.folder, self.language = folder, language
        self.journal, self.files = Journal(folder), MappedFiles(folder)
        self._thread = _Thread()

    @property
    def connection(self) -> sqlite3.Connection:
        if self._thread.connection is None:
            if not (self.folder / DATABASE).is_file():
                raise self._missing()
            with self._reported():
                self._thread.connection = connect(self.folder)
        return self._thread.connection

    def _missing(self) -> NotFoundError:
        return NotFoundError(
            f"There is no workspace at {self.folder}. Start one with `hrmatch add cvs FOLDER`, "
            "name another with -w, or try `hrmatch demo`."
        )

    def close(self) -> None:
        """Close this thread's connection, and let go of the mapped files."""
        if self._thread.connection is not None:
            self._thread.connection.close()
            self._thread.connection = None
        self.journal.close()
        self.files.clear()

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        """A snapshot that no writer disturbs until the block ends. One block inside another has the same."""
        with self._reported():
            if self._thread.snapshot is not None:
                yield self._thread.snapshot
                return
            connection = self.connection
            try:
                self._thread.snapshot = self._begin().in_language(self.language)
                yield self._thread.snapshot
            finally:
                self._thread.snapshot = None
                connection.rollback()

    def _begin(self) -> Snapshot:
        """A writer may remove files between the reading of the manifest and their opening: then read again."""
        self.files.drop_changed()
        failed_at, repairs = None, 0
        while True:
            self.connection.execute("BEGIN")
            revision = self.connection.execute("SELECT revision FROM state").fetchone()[0]
            try:
                return self.snapshot()
            except DamageError as error:
                self.connection.rollback()
                if revision == failed_at:
                    if repairs == 2:
                        raise WorkspaceError(f"{error} Rebuilding it did not help. Check the disk.") from error
                    with self.writing(urgent=True) as writer:
                        writer.recover()  # this thread may have been the writer already
                    repairs += 1
                failed_at = revision

    def generations(self) -> Generations:
        query = (
            "SELECT number, taxonomy, encoder, fingerprint, extractor, generation, building, kept "
            "FROM state JOIN generations ON number IN (generation, building, kept)"
        )
        rows = self.connection.execute(query).fetchall()
        by_number = {row[0]: Generation(*row[:5]) for row in rows}
        return Generations(*map(by_number.get, rows[0][5:] if rows else [None] * 3))

    def linked(self, generation: Generation) -> tuple[int, int]:
        """How many records have a profile in a generation, and how many there are."""
        query = "SELECT (SELECT count(*) FROM profiles WHERE generation = ?), (SELECT count(*) FROM records)"
        return self.connection.execute(query, (generation.number,)).fetchone()

    def snapshot(self) -> Snapshot:
        """The current generation. Outside `reading`, only the writer may call this."""
        generation = self.generations().current
        if generation is None:
            raise self._missing()
        revision = self.connection.execute("SELECT revision FROM state").fetchone()[0]
        taxonomy = self.files.taxonomy(generation.taxonomy)
        segments = self.files.segments(self.connection, generation.number)
        return Snapshot(self.connection, revision, generation, taxonomy, segments)

    @contextmanager
    def writing(self, urgent: bool = False, repair: bool = True) -> Iterator["Writer"]:
        """Wait for any other writer, and clear up after one that was killed. Creates the workspace.

        An `urgent` writer goes in between the batches of an import. It may erase and repair, and nothing else.
        """
        from hrmatch.store.locks import Locks
        from hrmatch.store.writer import Writer

        if self._thread.writer is not None:
            yield self._thread.writer
            return
        with self._reported():
            refuse_foreign_folders(self.folder)
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            locks = Locks(self.folder)
            if not (self.folder / DATABASE).exists():
                with locks.writing(urgent=True):
                    if not (self.folder / DATABASE).exists():
                        create(self.folder)
            writer = Writer(self, locks)
            with locks.writing(urgent):
                self._thread.writer = writer
                try:
                    make_private(self.folder)
                    if repair and self._thread.snapshot is None:  # by an old manifest, new files look like leftovers
                        writer.recover()
                    yield writer
                finally:
                    self._thread.writer = None

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise WorkspaceError(
                f"The workspace {self.folder} cannot be used: {error}. Check the disk's free space and the folder's "
                "permissions, and run the command again. Nothing that was stored is lost."
            ) from error
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            raise WorkspaceError(f"{self.folder / DATABASE} is damaged ({error}). Restore it from a backup.") from error
