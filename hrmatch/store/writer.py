"""Changing a workspace. Files are written first; one transaction then names them and the records together."""

import hashlib
import shutil
import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import msgspec
import numpy as np

from hrmatch.arrays import save_arrays
from hrmatch.encoding.words import words
from hrmatch.errors import WorkspaceError
from hrmatch.profiles import KINDS, Correction, Kind, Profile, Record
from hrmatch.scoring.pool import Pool, merge, pack
from hrmatch.store.snapshot import Generation, Segment, Snapshot, Stored
from hrmatch.store.store import DamagedIndexError, Store
from hrmatch.taxonomy.taxonomy import Taxonomy

_LARGEST_SEGMENT = 350_000_000  # bytes; merging holds about three times this in memory
_MERGE_AT = 4
_REBUILD_BATCH = 5000
_SCRUB = "scrub"  # a file that says an erasure has not yet reached every byte

_encode = msgspec.msgpack.encode


def digest_of(stored: Stored) -> bytes:
    return hashlib.sha256(_encode((stored.record, stored.original))).digest()[:16]


def wording_of(record: Record) -> bytes | None:
    """The same for one text in two formats, whatever its layout."""
    said = sorted(words(record.text))
    return hashlib.sha256(" ".join(said).encode()).digest()[:16] if len(said) >= 10 else None


class Writer:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._connection = store.connection

    @property
    def current(self) -> int | None:
        """The number of the generation that queries use."""
        return self._connection.execute("SELECT generation FROM state").fetchone()[0]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield self._connection
            self._connection.execute("UPDATE state SET revision = revision + 1")

    def recover(self) -> None:
        if self._connection.execute("SELECT 1 FROM generations WHERE number IS NOT ?", (self.current,)).fetchone():
            with self.transaction() as database:
                database.execute("DELETE FROM generations WHERE number IS NOT ?", (self.current,))
        if self.current is not None:
            try:
                self.store.snapshot()
            except DamagedIndexError:
                self._rebuild_index(self.current)
        self._sweep()
        if (self.store.folder / _SCRUB).exists():
            self._scrub()

    def start_generation(self, taxonomy: Taxonomy, encoder: str, fingerprint: str, extractor: int) -> Generation:
        """A generation that no query sees until `switch_to`. It has its own copy of the taxonomy."""
        folder = self.store.folder / "taxonomies" / taxonomy.version
        if not folder.exists():
            save_arrays(folder, taxonomy.arrays)
        fields = (taxonomy.version, encoder, fingerprint, extractor)
        with self.transaction() as database:
            number = database.execute("INSERT INTO generations VALUES (NULL, ?, ?, ?, ?) RETURNING number", fields)
            return Generation(number.fetchall()[0][0], *fields)

    def switch_to(self, generation: Generation) -> None:
        with self.transaction() as database:
            database.execute("UPDATE state SET generation = ?", (generation.number,))
            database.execute("DELETE FROM generations WHERE number != ?", (generation.number,))
        self._sweep()

    def put(
        self,
        kind: Kind,
        profiles: Sequence[Profile],
        records: Sequence[Stored] = (),
        corrections: Sequence[tuple[str, Correction]] = (),
        generation: int | None = None,
    ) -> None:
        """Store profiles of distinct ids, with the records or corrections behind them. This is the bulk path."""
        if not profiles:
            return
        snapshot = self.store.snapshot(generation)
        number = snapshot.generation.number
        profiles = sorted(profiles, key=lambda profile: profile.id)
        name = self._save(pack(profiles, snapshot.taxonomy.dimensions))
        with self.transaction() as database:
            known = "SELECT 1 FROM profiles WHERE generation = ? AND kind = ? AND id = ?"
            self._bury(
                snapshot,
                kind,
                [p.id for p in profiles if database.execute(known, (number, kind, p.id)).fetchone()],
            )
            database.execute("INSERT INTO segments VALUES (?, ?, ?)", (name, number, kind))
            database.executemany(
                "INSERT OR REPLACE INTO profiles VALUES (?, ?, ?, ?)",
                ((number, kind, p.id, _encode(p)) for p in profiles),
            )
            database.executemany(
                "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (
                        kind,
                        s.record.id,
                        s.path,
                        digest_of(s),
                        wording_of(s.record),
                        s.format,
                        s.added.isoformat(),
                        _encode(s.record),
                        s.original,
                    )
                    for s in records
                ),
            )
            database.executemany(
                "INSERT INTO corrections VALUES (NULL, ?, ?, ?)",
                ((kind, id, msgspec.json.encode(c)) for id, c in corrections),
            )
        self._compact(self.store.snapshot(generation), kind)

    def erase(self, kind: Kind, ids: Sequence[str]) -> None:
        """Remove records, and then every trace of them. The next writer finishes an erasure that is cut short."""
        snapshot = self.store.snapshot()
        snapshot.require(kind, ids)
        (self.store.folder / _SCRUB).touch(0o600)
        with self.transaction() as database:
            self._bury(snapshot, kind, ids)
            for table in ("records", "corrections", "profiles"):
                database.executemany(f"DELETE FROM {table} WHERE kind = ? AND id = ?", ((kind, id) for id in ids))
        self._scrub()

    def _scrub(self) -> None:
        snapshot = self.store.snapshot()
        for kind in KINDS:
            for segment in snapshot.segments(kind):
                if not segment.live.all():
                    self._replace(snapshot, kind, [segment])
        shutil.rmtree(self.store.folder / "derived", ignore_errors=True)
        self._connection.execute("VACUUM")  # secure_delete alone leaves copies of keys in inner pages
        if self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise WorkspaceError(
                f"Another program is still reading {self.store.folder}, so erased data remains in its log. "
                "Close that program; the next change to the workspace completes the erasure."
            )
        (self.store.folder / _SCRUB).unlink()

    def _bury(self, snapshot: Snapshot, kind: Kind, ids: Sequence[str]) -> None:
        rows = ((s.name, row) for id in ids for s in snapshot.segments(kind) if (row := s.row_of(id)) is not None)
        self._connection.executemany("INSERT INTO tombstones VALUES (?, ?)", rows)

    def _save(self, pool: Pool) -> str:
        name = uuid.uuid4().hex
        save_arrays(self.store.folder / "index" / name, pool.arrays)
        return name

    def _compact(self, snapshot: Snapshot, kind: Kind) -> bool:
        """Merge segments of like size, so that a row is rewritten only a few times, and drop half-dead ones."""
        sizes = {s.name: s.live.mean() * sum(a.nbytes for a in s.pool.arrays.values()) for s in snapshot.segments(kind)}
        ordered = sorted(snapshot.segments(kind), key=lambda segment: sizes[segment.name])
        group: list[Segment] = []
        for segment in ordered:
            total = sum(sizes[member.name] for member in group)
            if sizes[segment.name] > max(2 * total, 2_000_000) or total + sizes[segment.name] > _LARGEST_SEGMENT:
                if len(group) >= _MERGE_AT:
                    break
                group = []
            group.append(segment)
        if len(group) < _MERGE_AT:
            group = [segment for segment in ordered if segment.live.mean() <= 0.5][:1]
        if group:
            self._replace(snapshot, kind, group)
        return bool(group)

    def _replace(self, snapshot: Snapshot, kind: Kind, segments: Sequence[Segment]) -> None:
        parts = [(segment.pool, np.flatnonzero(segment.live)) for segment in segments if segment.live.any()]
        names = [self._save(merge(parts))] if parts else []
        with self.transaction() as database:
            database.executemany("DELETE FROM segments WHERE name = ?", ((segment.name,) for segment in segments))
            database.executemany(
                "INSERT INTO segments VALUES (?, ?, ?)",
                ((n, snapshot.generation.number, kind) for n in names),
            )
        self._sweep()

    def _rebuild_index(self, number: int) -> None:
        row = self._connection.execute("SELECT * FROM generations WHERE number = ?", (number,)).fetchone()
        taxonomy = self.store.taxonomy(Generation(*row))
        snapshot = Snapshot(self._connection, 0, Generation(*row), taxonomy, {})
        rebuilt = []
        for kind in KINDS:
            profiles = snapshot.profiles(kind)
            while batch := list(islice(profiles, _REBUILD_BATCH)):
                rebuilt.append((self._save(pack(batch, taxonomy.dimensions)), number, kind))
        with self.transaction() as database:
            database.execute("DELETE FROM segments WHERE generation = ?", (number,))
            database.executemany("INSERT INTO segments VALUES (?, ?, ?)", rebuilt)
        for kind in KINDS:
            while self._compact(self.store.snapshot(number), kind):
                pass

    def _sweep(self) -> None:
        """Remove the folders that the manifest does not name."""
        for place, query in (
            ("index", "SELECT name FROM segments"),
            ("taxonomies", "SELECT taxonomy FROM generations"),
        ):
            named = {name for (name,) in self._connection.execute(query)}
            for folder in (self.store.folder / place).glob("*"):
                if folder.name not in named and folder.is_dir():
                    shutil.rmtree(folder)
