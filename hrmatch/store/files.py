"""The index segments and taxonomies that a process has mapped, shared by its threads."""

import errno
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from hrmatch.arrays import CHECKSUMS, DAMAGE, load_arrays, require_arrays, stamp_of
from hrmatch.errors import WorkspaceError
from hrmatch.profiles import KINDS, Kind
from hrmatch.scoring.pool import Pool, pack
from hrmatch.store.snapshot import Segment
from hrmatch.taxonomy.taxonomy import Taxonomy

T = TypeVar("T")
Segments = dict[Kind, list[Segment]]

_TRUSTED_SECONDS = 1  # after which a query looks again whether a mapped file was touched
_NO_DAMAGE = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EACCES)  # a rebuilt file would fail alike


class DamageError(WorkspaceError):
    """A segment or a taxonomy that the manifest names cannot be read, or is not what was written."""


class MappedFiles:
    """Folders are immutable and never share a name, and a revision fixes the manifest, so no entry can be stale."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.RLock()
        self._opened: dict[tuple[str, str], tuple[str, Any]] = {}  # by place and name, a stamp and what was opened
        self._segments: dict[tuple[int, int], Segments] = {}  # by revision and generation
        self._checked = time.monotonic()

    def drop_changed(self, at_once: bool = False) -> None:
        """Let go of the folders that were removed or touched since they were opened."""
        with self._lock:
            if at_once or time.monotonic() - self._checked > _TRUSTED_SECONDS:
                same = {
                    key: own for key, own in self._opened.items() if own[0] == stamp_of(self._folder.joinpath(*key))
                }
                if len(same) < len(self._opened):
                    self._opened, self._segments = same, {}
                self._checked = time.monotonic()

    def clear(self) -> None:
        with self._lock:
            self._opened, self._segments = {}, {}

    def taxonomy(self, version: str) -> Taxonomy:
        return self._open("taxonomies", version, Taxonomy)

    def segment(self, connection: sqlite3.Connection, name: str) -> Segment:
        pool = self._open("index", name, _open_pool)
        live = np.ones(len(pool), bool)
        live[[row for (row,) in connection.execute("SELECT row FROM tombstones WHERE segment = ?", (name,))]] = False
        return Segment(name, pool, live)

    def segments(self, connection: sqlite3.Connection, generation: int) -> Segments:
        """As `connection` sees them. It must have no uncommitted change to the manifest."""
        key = connection.execute("SELECT revision FROM state").fetchone()[0], generation
        with self._lock:
            if key not in self._segments:
                query = "SELECT name, kind FROM segments WHERE generation = ? ORDER BY name"
                named = connection.execute(query, (generation,)).fetchall()
                if len(named) > 10:
                    _allow_many_files()
                found = {kind: [self.segment(connection, name) for name, own in named if own == kind] for kind in KINDS}
                self._segments = dict(list(self._segments.items())[-2:]) | {key: found}
            return self._segments[key]

    def _open(self, place: str, name: str, opener: Callable[[Path], T]) -> T:
        with self._lock:
            if (place, name) not in self._opened:
                folder = self._folder / place / name
                try:
                    stamp, opened = stamp_of(folder), opener(folder)
                    (folder / CHECKSUMS).stat()
                except DAMAGE as error:
                    if getattr(error, "errno", None) in _NO_DAMAGE:
                        raise
                    what = "index segment" if place == "index" else "taxonomy"
                    raise DamageError(f"The {what} in {folder} is damaged ({error}).") from error
                self._opened[place, name] = stamp, opened
            return self._opened[place, name][1]

    def forget(self, name: str) -> None:
        """Unmap a removed segment, so that its space is freed."""
        with self._lock:
            self._opened.pop(("index", name), None)


def _open_pool(folder: Path) -> Pool:
    return Pool(require_arrays(load_arrays(folder), pack((), 0).arrays))


def _allow_many_files() -> None:
    """Each mapped array keeps a descriptor, and the usual limit of 1,024 is reached by a million CVs."""
    if os.name == "posix":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 24_000 if hard == resource.RLIM_INFINITY else hard
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
