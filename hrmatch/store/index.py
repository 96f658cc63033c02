"""Keeping a generation's index: adding segments, burying rows, merging, and rebuilding what is damaged."""

import shutil
import sqlite3
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec
import numpy as np

from hrmatch.arrays import DAMAGE, save_arrays, verify_arrays
from hrmatch.encoding.encoder import load_encoder
from hrmatch.errors import HrmatchError, WorkspaceError
from hrmatch.profiles import KINDS, Kind, Profile
from hrmatch.resources import cache_folder
from hrmatch.scoring.pool import Pool, merge, pack
from hrmatch.store.files import DamageError, Segments
from hrmatch.store.snapshot import Generation, Segment, Snapshot
from hrmatch.store.store import Store
from hrmatch.taxonomy.concepts import Source
from hrmatch.taxonomy.taxonomy import Taxonomy

_LARGEST_SEGMENT = 350_000_000  # bytes; merging holds about three times this in memory
_MERGE_AT = 4
_BATCH = 5000


class Index:
    """Of one generation, for the writer. It follows from the profiles, so whatever is damaged is simply made again."""

    def __init__(
        self,
        store: Store,
        generation: Generation,
        transaction: Callable[[], AbstractContextManager[sqlite3.Connection]],
    ) -> None:
        self.generation, self._store, self._transaction = generation, store, transaction

    def repair(self) -> None:
        self.taxonomy()
        self.segments()

    def taxonomy(self) -> Taxonomy:
        version = self.generation.taxonomy
        try:
            return self._store.files.taxonomy(version)
        except DamageError as error:
            folder = self._store.folder / "taxonomies" / version
            twin = _twin_of(folder, self.generation.encoder)
            if twin is None:
                raise WorkspaceError(
                    f"{error} It cannot be made again from what is left. Restore that folder from a backup, or "
                    "`kb add` the same sources to a new workspace with the same encoder and try again."
                ) from error
        shutil.rmtree(folder, ignore_errors=True)
        save_arrays(folder, twin.arrays)
        return self._store.files.taxonomy(version)

    def segments(self) -> Segments:
        try:
            return self._store.files.segments(self._store.connection, self.generation.number)
        except DamageError:
            self._rebuild()
            return self._store.files.segments(self._store.connection, self.generation.number)

    def save(self, profiles: Sequence[Profile]) -> str:
        """A segment that counts once the manifest names it. The profiles are in id order."""
        return self._save(pack(profiles, self.taxonomy().dimensions))

    def _save(self, pool: Pool) -> str:
        name = uuid.uuid4().hex
        save_arrays(self._store.folder / "index" / name, pool.arrays)
        return name

    def rows_of(self, kind: Kind, ids: Sequence[str]) -> list[tuple[str, int]]:
        """The tombstones that would bury these ids."""
        query = "SELECT 1 FROM profiles WHERE generation = ? AND kind = ? AND id = ?"
        known = [
            id for id in ids if self._store.connection.execute(query, (self.generation.number, kind, id)).fetchone()
        ]
        segments = self.segments()[kind] if known else ()
        return [(own.name, row) for id in known for own in segments if (row := own.row_of(id)) is not None]

    def compact(self, kind: Kind) -> bool:
        """Merge segments of like size, so that a row is rewritten only a few times, and drop half-dead ones."""
        segments = self.segments()[kind]
        sizes = {s.name: s.live.mean() * sum(a.nbytes for a in s.pool.arrays.values()) for s in segments}
        ordered = sorted(segments, key=lambda segment: sizes[segment.name])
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
            self._merge(kind, group)
        return bool(group)

    def drop_buried(self) -> None:
        for kind in KINDS:
            while holed := next((segment for segment in self.segments()[kind] if not segment.live.all()), None):
                self._merge(kind, [holed])

    def _merge(self, kind: Kind, segments: Sequence[Segment]) -> None:
        """The parts are verified first, or a damaged byte would get a new, valid checksum."""
        parts = [segment for segment in segments if segment.live.any()]
        if damaged := [part.name for part in parts if not is_intact(self._store.folder / "index" / part.name)]:
            self._rebuild(damaged)
            return
        saved = [self._save(merge([(part.pool, np.flatnonzero(part.live)) for part in parts]))] if parts else []
        self._replace([segment.name for segment in segments], [(name, kind) for name in saved])

    def _replace(self, old: Sequence[str], new: Sequence[tuple[str, Kind]]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM segments WHERE name = ?", ((name,) for name in old))
            query = "INSERT INTO segments VALUES (?, ?, ?)"
            database.executemany(query, ((name, self.generation.number, kind) for name, kind in new))
        for name in old:
            self._store.files.forget(name)
            with suppress(FileNotFoundError):
                shutil.rmtree(self._store.folder / "index" / name)

    def _named(self) -> list[tuple[str, Kind]]:
        query = "SELECT name, kind FROM segments WHERE generation = ?"
        return self._store.connection.execute(query, (self.generation.number,)).fetchall()

    def _rebuild(self, distrusted: Sequence[str] = ()) -> None:
        """Drop these segments and the unreadable, and index the profiles that no other segment has."""
        held: dict[Kind, set[str]] = {kind: set() for kind in KINDS}
        lost = list(distrusted)
        for name, kind in (own for own in self._named() if own[0] not in distrusted):
            try:
                segment = self._store.files.segment(self._store.connection, name)
                held[kind].update(map(segment.pool.id, np.flatnonzero(segment.live).tolist()))
            except DamageError:
                lost.append(name)
        missing = {kind: [id for id in self._ids(kind) if id not in held[kind]] for kind in KINDS}
        self._replace(
            lost, [(self.save(batch), kind) for kind in KINDS for batch in self._batches(kind, missing[kind])]
        )
        for kind in KINDS:
            while self.compact(kind):
                pass

    def _ids(self, kind: Kind) -> list[str]:
        query = "SELECT id FROM profiles WHERE generation = ? AND kind = ? ORDER BY id"
        return [id for (id,) in self._store.connection.execute(query, (self.generation.number, kind))]

    def _batches(self, kind: Kind, ids: Sequence[str]) -> Iterator[list[Profile]]:
        snapshot = Snapshot(self._store.connection, 0, self.generation, self.taxonomy(), {})
        for start in range(0, len(ids), _BATCH):
            yield [snapshot.profile(kind, id) for id in ids[start : start + _BATCH]]

    def check(self) -> Iterator[str]:
        """Read every byte, and compare every row with its profile. Yields what was wrong and is now repaired."""
        taxonomy = self._store.folder / "taxonomies" / self.generation.taxonomy
        folders = [taxonomy, *(self._store.folder / "index" / name for name, _ in self._named())]
        damaged = [folder for folder in folders if not is_intact(folder)]
        self._store.files.clear()
        self.repair()
        yield from (f"{folder} was damaged." for folder in damaged)
        if wrong := [kind for kind in KINDS if not self._agrees(kind)]:
            self._rebuild([name for name, kind in self._named() if kind in wrong])
            yield from (f"The index of {kind}s disagreed with the profiles." for kind in wrong)

    def _agrees(self, kind: Kind) -> bool:
        segments = self.segments()[kind]
        live = [[own.pool.id(row) for row in np.flatnonzero(own.live).tolist()] for own in segments]
        if sorted(id for ids in live for id in ids) != self._ids(kind):
            return False
        for segment, ids in zip(segments, live, strict=True):
            rows = np.flatnonzero(segment.live)
            for number, batch in enumerate(self._batches(kind, ids)):
                stored = merge([(segment.pool, rows[number * _BATCH :][:_BATCH])]).tables
                fresh = pack(batch, self.taxonomy().dimensions).tables
                if any(stored[name].tobytes() != array.tobytes() for name, array in fresh.items()):
                    return False
        return True


def is_intact(folder: Path) -> bool:
    try:
        verify_arrays(folder, afresh=True)
    except DAMAGE:
        return False
    return True


def _twin_of(folder: Path, encoder: str) -> Taxonomy | None:
    """The same taxonomy from the user's cache, or compiled again. A version is a digest of all that went into it."""
    from hrmatch.taxonomy.compiler import compile_taxonomy

    cached = cache_folder("taxonomies") / folder.name
    if is_intact(cached):
        return Taxonomy(cached)
    sources: list[Source] = []
    with suppress(*DAMAGE):
        sources = msgspec.msgpack.decode(np.load(folder / "sources.npy").data, type=list[Source])
    with suppress(HrmatchError):
        compiled = compile_taxonomy(sources, load_encoder(encoder))
        return compiled if compiled.version == folder.name else None
    return None
