"""A workspace's folder: many readers, and one writer at a time."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hrmatch.arrays import DAMAGE, load_arrays, require_arrays
from hrmatch.errors import NotFoundError, WorkspaceError
from hrmatch.profiles import KINDS, Kind
from hrmatch.resources import cache_folder
from hrmatch.scoring.pool import Pool, pack
from hrmatch.store.journal import Journal
from hrmatch.store.schema import DATABASE, connect, create, refuse_foreign_folders
from hrmatch.store.snapshot import Generation, Segment, Snapshot
from hrmatch.taxonomy.taxonomy import Taxonomy

if TYPE_CHECKING:
    from hrmatch.store.writer import Writer


class DamagedIndexError(WorkspaceError):
    """A segment that the manifest names cannot be read."""


class Store:
    def __init__(self, folder: Path, language: str | None = None) -> None:
        self.folder, self.language = folder, language
        self.journal = Journal(folder)
        self._threads = threading.local()
        self._pools: dict[str, Pool] = {}
        self._taxonomy: Taxonomy | None = None
        self._segments: tuple[tuple[int, int], dict[Kind, list[Segment]]] | None = None

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._threads, "connection"):
            if not (self.folder / DATABASE).is_file():
                raise self._missing()
            self._threads.connection = connect(self.folder)
        return self._threads.connection

    def _missing(self) -> NotFoundError:
        return NotFoundError(
            f"There is no workspace at {self.folder}. Start one with `hrmatch add cvs FOLDER`, "
            "name another with -w, or try `hrmatch demo`."
        )

    def close(self) -> None:
        """Close this thread's connection, and let go of the mapped files."""
        if hasattr(self._threads, "connection"):
            self._threads.connection.close()
            del self._threads.connection
        self.journal.close()
        self._pools, self._taxonomy, self._segments = {}, None, None

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        """A snapshot that no writer disturbs until the block ends."""
        with self._reported():
            connection = self.connection
            if connection.in_transaction:
                yield self.snapshot()
                return
            snapshot = self._begin()
            try:
                yield snapshot
            finally:
                connection.rollback()

    def _begin(self) -> Snapshot:
        """A writer may remove files between the reading of the manifest and their opening: then read again."""
        failed_at = None
        while True:
            self.connection.execute("BEGIN")
            revision = self.connection.execute("SELECT revision FROM state").fetchone()[0]
            try:
                return self.snapshot()
            except BaseException as error:
                self.connection.rollback()
                if not isinstance(error, WorkspaceError):
                    raise
                if revision == failed_at:
                    if not isinstance(error, DamagedIndexError):
                        raise
                    with self.writing():
                        pass
                failed_at = revision

    def snapshot(self, number: int | None = None) -> Snapshot:
        """The current generation, or the one with this number, as the connection sees it now."""
        revision, current = self.connection.execute("SELECT revision, generation FROM state").fetchone()
        row = self.connection.execute("SELECT * FROM generations WHERE number = ?", (number or current,)).fetchone()
        if row is None:
            raise self._missing()
        generation = Generation(*row)
        taxonomy, cached = self.taxonomy(generation), self._segments
        if cached is None or cached[0] != (revision, generation.number):
            cached = self._segments = (revision, generation.number), self._open_segments(generation)
        return Snapshot(self.connection, revision, generation, taxonomy, cached[1])

    def taxonomy(self, generation: Generation) -> Taxonomy:
        taxonomy = self._taxonomy
        if taxonomy is None or taxonomy.version != generation.taxonomy:
            folder = self.folder / "taxonomies" / generation.taxonomy
            try:
                taxonomy = self._taxonomy = Taxonomy(folder)
            except DAMAGE as error:
                raise WorkspaceError(
                    f"The taxonomy in {folder} is damaged ({error}). Restore it from a backup, "
                    f"or copy it from {cache_folder('taxonomies')} if a folder of its name is there."
                ) from error
        return taxonomy

    def _open_segments(self, generation: Generation) -> dict[Kind, list[Segment]]:
        segments: dict[Kind, list[Segment]] = {kind: [] for kind in KINDS}
        pools = {}
        query = "SELECT name, kind FROM segments WHERE generation = ? ORDER BY name"
        for name, kind in self.connection.execute(query, (generation.number,)).fetchall():
            try:
                pools[name] = self._pools.get(name) or self._open_pool(name)
            except DAMAGE as error:
                raise DamagedIndexError(f"The index segment {name} cannot be read ({error}).") from error
            live = np.ones(len(pools[name]), bool)
            buried = self.connection.execute("SELECT row FROM tombstones WHERE segment = ?", (name,))
            live[[row for (row,) in buried]] = False
            segments[kind].append(Segment(name, pools[name], live))
        self._pools = pools
        return segments

    def _open_pool(self, name: str) -> Pool:
        return Pool(require_arrays(load_arrays(self.folder / "index" / name), pack((), 0).arrays))

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        """Wait for any other writer, and clear up after one that was killed. Creates the workspace."""
        from filelock import FileLock

        from hrmatch.store.writer import Writer

        with self._reported():
            refuse_foreign_folders(self.folder)
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self.folder / "writer.lock", mode=0o600):
                if not (self.folder / DATABASE).exists():
                    create(self.folder)
                writer = Writer(self)
                writer.recover()
                yield writer

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise WorkspaceError(
                f"The workspace {self.folder} cannot be used: {error}. Check the disk's free space and the folder's "
                "permissions. What was stored before is unchanged."
            ) from error
        except sqlite3.DatabaseError as error:
            raise WorkspaceError(f"{self.folder / DATABASE} is damaged ({error}). Restore it from a backup.") from error
