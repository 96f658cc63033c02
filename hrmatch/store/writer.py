"""Changing a workspace. Files are written first; one transaction then names them and the records together."""

import hashlib
import shutil
import sqlite3
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager

import msgspec

from hrmatch.arrays import save_arrays, sync_folder
from hrmatch.encoding.words import words
from hrmatch.errors import WorkspaceError
from hrmatch.profiles import KINDS, Correction, Kind, Profile, Record
from hrmatch.store.erasure import PENDING, remove_traces
from hrmatch.store.index import Index
from hrmatch.store.locks import Locks
from hrmatch.store.snapshot import Generation, Stored
from hrmatch.store.store import Store
from hrmatch.taxonomy.taxonomy import Taxonomy

_PURGE_BATCH = 2000
_ABANDONED = "SELECT number FROM generations, state WHERE ifnull(number IN (generation, building, kept), 0) = 0"
_PROFILES_OF_ALL = "profiles WHERE generation IN (SELECT number FROM generations) AND"  # so that the key is used

_encode = msgspec.msgpack.encode


def digest_of(stored: Stored) -> bytes:
    return hashlib.sha256(_encode((stored.record, stored.original))).digest()[:16]


def wording_of(record: Record) -> bytes | None:
    """The same for one text in two formats, whatever its layout."""
    said = sorted(words(record.text))
    return hashlib.sha256(" ".join(said).encode()).digest()[:16] if len(said) >= 10 else None


class Writer:
    """A profile, in any generation, is that of its record as it stands. Only the current generation has them all."""

    def __init__(self, store: Store, locks: Locks) -> None:
        self.store, self.locks = store, locks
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

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Let other writers work during the block. Afterwards anything may have changed."""
        with self.locks.released():
            yield
        self.recover()

    def indexes(self) -> list[Index]:
        """The current generation's comes first."""
        return [Index(self.store, own, self.transaction) for own in self.store.generations() if own]

    def recover(self) -> None:
        """Finish what a killed writer left, and repair what cannot be opened."""
        self.store.files.drop_changed(at_once=True)
        self._sweep()
        self._purge_some()
        for index in self.indexes():
            try:
                index.repair()
            except WorkspaceError:
                if index.generation.number == self.current:
                    raise
                self.abandon(index.generation)  # its taxonomy is lost, and it must not hold up an erasure
                self._sweep()
        if (self.store.folder / PENDING).exists():
            self._scrub()

    def start_generation(self, taxonomy: Taxonomy, encoder: str, fingerprint: str, extractor: int) -> Generation:
        """A generation that no query sees until `switch_to`; the half-built one, if that is the same."""
        fields, building = (taxonomy.version, encoder, fingerprint, extractor), self.store.generations().building
        if building and building[1:] == fields:
            return building
        folder = self.store.folder / "taxonomies" / taxonomy.version
        if not folder.exists():
            save_arrays(folder, taxonomy.arrays)
        with self.transaction() as database:
            added = database.execute("INSERT INTO generations VALUES (NULL, ?, ?, ?, ?) RETURNING number", fields)
            generation = Generation(added.fetchall()[0][0], *fields)
            database.execute("UPDATE state SET building = ?", (generation.number,))
        return generation

    def switch_to(self, generation: Generation, keep: bool = False) -> None:
        """With `keep`, the generation in use until now can be gone back to. Any other is abandoned."""
        with self.transaction() as database:
            query = "UPDATE state SET kept = CASE WHEN ? THEN generation END, generation = ?, building = NULL"
            database.execute(query, (keep, generation.number))

    def rename_encoder(self, generation: Generation, name: str) -> Generation:
        """The same model has moved."""
        with self.transaction() as database:
            database.execute("UPDATE generations SET encoder = ? WHERE number = ?", (name, generation.number))
        return generation._replace(encoder=name)

    def unlinked(self, generation: Generation, kinds: Sequence[Kind] = KINDS, after: str = "") -> Generator[str]:
        """In order, the ids of the records that have no profile in a generation."""
        query = (
            "SELECT id FROM records WHERE kind = ? AND id > ? AND NOT EXISTS (SELECT 1 FROM profiles "
            "WHERE generation = ? AND profiles.kind = records.kind AND profiles.id = records.id) ORDER BY id"
        )
        for kind in kinds:
            with closing(self._connection.execute(query, (kind, after, generation.number))) as rows:
                yield from (id for (id,) in rows)

    def abandon(self, generation: Generation) -> None:
        with self.transaction() as database:
            query = "UPDATE state SET building = nullif(building, :number), kept = nullif(kept, :number)"
            database.execute(query, {"number": generation.number})

    def purge(self) -> None:
        """Delete the abandoned generations, a little at a time, so that nobody waits long."""
        while self._purge_some():
            with self.paused():
                time.sleep(0.06)  # a waiting writer tries the lock every 0.05 s

    def _purge_some(self) -> bool:
        """Whether more remains."""
        if not self._connection.execute(_ABANDONED).fetchone():
            return False
        with self.transaction() as database:
            some = f"SELECT rowid FROM profiles WHERE generation IN ({_ABANDONED}) LIMIT {_PURGE_BATCH}"
            remains = database.execute(f"DELETE FROM profiles WHERE rowid IN ({some})").rowcount == _PURGE_BATCH
            if not remains:
                database.execute(f"DELETE FROM generations WHERE number IN ({_ABANDONED})")
        self._sweep()
        return remains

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
        number, indexes = generation or self.current, self.indexes()
        index = next(own for own in indexes if own.generation.number == number)
        profiles = sorted(profiles, key=lambda profile: profile.id)
        ids, outdated = [profile.id for profile in profiles], indexes if records or corrections else [index]
        buried = [row for own in outdated for row in own.rows_of(kind, ids)]
        name = index.save(profiles)
        with self.transaction() as database:
            database.executemany("INSERT INTO tombstones VALUES (?, ?)", buried)
            database.executemany(
                "DELETE FROM profiles WHERE generation = ? AND kind = ? AND id = ?",
                ((own.generation.number, kind, id) for own in outdated if own is not index for id in ids),
            )
            database.execute("INSERT INTO segments VALUES (?, ?, ?)", (name, number, kind))
            database.executemany(
                "INSERT OR REPLACE INTO profiles VALUES (?, ?, ?, ?)",
                ((number, kind, p.id, _encode(p)) for p in profiles),
            )
            database.executemany(
                "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (_row(kind, own) for own in records),
            )
            database.executemany(
                "INSERT INTO corrections VALUES (NULL, ?, ?, ?)",
                ((kind, id, msgspec.json.encode(c)) for id, c in corrections),
            )
        index.compact(kind)
        if self.locks.give_way():
            self.recover()

    def erase(self, kind: Kind, ids: Sequence[str]) -> None:
        """Remove records, and then every trace of them. The next writer finishes an erasure that is cut short."""
        self.store.snapshot().require(kind, ids)
        buried = [row for index in self.indexes() for row in index.rows_of(kind, ids)]
        (self.store.folder / PENDING).touch(0o600)
        sync_folder(self.store.folder)
        with self.transaction() as database:
            database.executemany("INSERT INTO tombstones VALUES (?, ?)", buried)
            for rows in ("records WHERE", "corrections WHERE", _PROFILES_OF_ALL):
                database.executemany(f"DELETE FROM {rows} kind = ? AND id = ?", ((kind, id) for id in ids))
        self._scrub()

    def _scrub(self) -> None:
        for index in self.indexes():
            index.drop_buried()
        self._sweep()
        remove_traces(self.store.folder, self._connection, self.store.journal)
        (self.store.folder / PENDING).unlink()

    def _sweep(self) -> None:
        """Remove the folders that no generation in use, being built or kept names."""
        for place, query in (
            ("index", f"SELECT name FROM segments WHERE generation NOT IN ({_ABANDONED})"),
            ("taxonomies", f"SELECT taxonomy FROM generations WHERE number NOT IN ({_ABANDONED})"),
        ):
            named = {name for (name,) in self._connection.execute(query)}
            for folder in (self.store.folder / place).glob("*"):
                if folder.name not in named and folder.is_dir():
                    shutil.rmtree(folder)


def _row(kind: Kind, stored: Stored) -> tuple[object, ...]:
    record = stored.record
    source = (stored.path, digest_of(stored), wording_of(record), stored.format, stored.added.isoformat())
    return kind, record.id, *source, _encode(record), stored.original
