"""From documents to stored profiles under settled ids."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import msgspec
from msgspec.structs import replace

from hrmatch.documents import Document, Failure
from hrmatch.errors import InputError
from hrmatch.profiles import Kind
from hrmatch.progress import Progress
from hrmatch.store.snapshot import Snapshot, Stored
from hrmatch.store.writer import Writer, digest_of, wording_of
from hrmatch.workspace.opening import Input as Input
from hrmatch.workspace.opening import documents_of as documents_of
from hrmatch.workspace.results import Added
from hrmatch.workspace.workers import Reader, Task

Batch = list[tuple[Document, Stored, bool]]  # with whether the id is already stored

_BATCH = 20_000  # records in one transaction; a record with text counts as many
_TEXT_WEIGHT = 50


def day_read(document: Document, today: datetime.date) -> datetime.date:
    """An exported profile keeps the day of its first import."""
    if document.format != "rdf":
        return today
    return datetime.date.fromisoformat(msgspec.json.decode(document.original)["added"])


class Ids:
    """Only an explicit id, or the same file, updates a record; another file of that name gets its own id."""

    def __init__(self, is_taken: Callable[[Document, str], bool] = lambda document, id: False) -> None:
        self._is_taken = is_taken
        self._given: dict[str, tuple[str, int]] = {}
        self._wordings: dict[bytes, str] = {}
        self.warnings: list[str] = []

    def settle(self, document: Document, known_as: str | None = None) -> Document | Failure | None:
        """The document under its final id; None if this import has already had the very same."""
        record = document.record
        content = hash((record, document.explicit_id or document.path))
        for id in [known_as or record.id] if known_as or document.explicit_id else _qualified(document):
            if id in self._given and self._given[id][1] == content:
                return None
            if id in self._given and document.explicit_id:
                return Failure(
                    document.source,
                    f"The id {id!r} is also that of {self._given[id][0]}. Give each record its own.",
                )
            if known_as or document.explicit_id or not (id in self._given or self._is_taken(document, id)):
                break
        if id != record.id and not known_as:
            self.warnings.append(f"{document.source}: another file has the id {record.id!r}, so this one is {id!r}.")
        self._given[id] = document.source, content
        return replace(document, record=replace(record, id=id))

    def flag_twin(self, document: Document, stored: Callable[[bytes], str | None] = lambda wording: None) -> None:
        """Warn if an earlier CV, or a `stored` one, has the same words."""
        wording, id = wording_of(document.record), document.record.id
        if wording and (twin := stored(wording) or self._wordings.setdefault(wording, id)) != id:
            self.warnings.append(f"{document.source}: Likely a duplicate of {twin!r}: it has the same words.")


def _qualified(document: Document) -> Iterator[str]:
    folders = PurePath(document.path).parts[1:-1]
    for depth in range(len(folders) + 1):
        yield "/".join([*folders[len(folders) - depth :], document.record.id])
        if depth == 1:
            yield f"{folders[-1]}/{PurePath(document.path).name}"
    yield from (f"{document.record.id}-{number}" for number in range(2, 1_000_000))


class Run(ABC):
    """Sorts documents into new, changed, unchanged and failed. A subclass says what becomes of the first two."""

    def __init__(self, snapshot: Snapshot | None, kind: Kind, width: int = 1) -> None:
        self._snapshot, self._kind, self._width = snapshot, kind, width
        self._ids = Ids(self._is_taken)
        self._counts = {"added": 0, "updated": 0, "unchanged": 0}
        self._failed: list[Failure] = []

    def run(self, documents: Iterable[Document | Failure], today: datetime.date) -> Added:
        batch: Batch = []
        weight = repeats = closed = 0
        for found in documents:
            origin = "" if isinstance(found, Failure) or found.explicit_id else f"{found.path}\n{found.record.id}"
            known_as = self._lookup("id", "path", origin) if origin else None
            document = found if isinstance(found, Failure) else self._ids.settle(found, known_as)
            if isinstance(document, Failure):
                self._failed.append(document)
                continue
            if document is None:
                self._counts["unchanged"] += 1
                repeats += 1
                continue
            stored = Stored(document.record, day_read(document, today), document.original, document.format, origin)
            before = self._lookup("digest", "id", stored.record.id)
            if before and self._is_unchanged(stored, before):
                if origin and not known_as:
                    self._found_elsewhere(stored)
                self._counts["unchanged"] += 1
                continue
            closed += self._kind == "job" and (stored.record.terms.expires or today) < today
            batch.append((document, stored, before is not None))
            weight += _TEXT_WEIGHT if document.record.text else 1
            if weight >= _BATCH * self._width:
                self._take(batch)
                batch, weight = [], 0
        self._take(batch)
        warnings = (*_summary(repeats, closed, today), *self._ids.warnings)
        return Added(**self._counts, failed=tuple(self._failed), warnings=warnings)

    @abstractmethod
    def _take(self, batch: Batch) -> None: ...

    @abstractmethod
    def _found_elsewhere(self, stored: Stored) -> None:
        """A stored record has come again, unchanged, from another file."""

    def _count(self, document: Document, known: bool, warnings: Iterable[str]) -> None:
        self._counts["updated" if known else "added"] += 1
        self._ids.warnings += [f"{document.source}: {warning}" for warning in warnings]
        if self._kind == "cv":
            self._ids.flag_twin(document, partial(self._lookup, "id", "wording"))

    def _is_unchanged(self, stored: Stored, digest: bytes) -> bool:
        if stored.format != "rdf" or digest == digest_of(stored) or self._snapshot is None:
            return digest == digest_of(stored)
        from hrmatch.rdf.reading import is_stored

        return is_stored(stored.original, self._kind, self._snapshot)

    def _lookup(self, column: str, by: str, value: object) -> Any:
        partial = " AND path != ''" if by == "path" else ""
        query = f"SELECT {column} FROM records WHERE kind = ? AND {by} = ?{partial} LIMIT 1"
        row = self._snapshot and self._snapshot.connection.execute(query, (self._kind, value)).fetchone()
        return row[0] if row else None

    def _is_taken(self, document: Document, id: str) -> bool:
        """The same bytes under the same name are the same document, even if its folder has moved."""
        return self._lookup("original", "id", id) not in (None, document.original)


def _summary(repeats: int, closed: int, today: datetime.date) -> Iterator[str]:
    if repeats:
        yield f"Records that repeat an earlier one, id and all: {repeats:,}. They are counted as unchanged."
    if closed:
        yield (
            f"Vacancies that closed before {today}: {closed:,}. They match nobody, "
            "unless `top` and the like are given an earlier day with --as-of."
        )


class Import(Run):
    """One run of `add`. Each batch is one transaction, so a run that is killed can simply be repeated."""

    _snapshot: Snapshot

    def __init__(
        self, writer: Writer, snapshot: Snapshot, reader: Reader, kind: Kind, progress: Progress | None
    ) -> None:
        super().__init__(snapshot, kind, reader.width)
        self._writer, self._reader, self._progress = writer, reader, progress
        self._done = 0

    def _found_elsewhere(self, stored: Stored) -> None:
        """If the file that a record came from is gone, its twin here updates the record from now on."""
        old = self._lookup("path", "id", stored.record.id).partition("\n")[0]
        if old and not any(place.is_file() for place in (Path(old), *Path(old).parents)):
            with self._writer.transaction() as database:
                query = "UPDATE records SET path = ? WHERE kind = ? AND id = ?"
                database.execute(query, (stored.path, self._kind, stored.record.id))

    def _take(self, batch: Batch) -> None:
        tasks = [
            Task(
                stored.record,
                stored.added,
                self._snapshot.corrections(self._kind, stored.record.id) if known else (),
            )
            for _, stored, known in batch
        ]
        profiles, records, total = [], [], self._done + len(batch)
        for (document, stored, known), profile in zip(batch, self._reader.profiles(self._kind, tasks), strict=True):
            self._done += 1
            if self._progress:
                self._progress(f"Reading {self._kind}s", self._done, total)
            if stored.format == "rdf" and not isinstance(profile, InputError):
                from hrmatch.rdf.reading import restored

                profile = restored(stored.original, profile, self._snapshot.taxonomy)
            if isinstance(profile, InputError):
                self._failed.append(Failure(document.source, str(profile)))
                continue
            profiles.append(profile)
            records.append(stored)
            self._count(document, known, profile.warnings)
        self._writer.put(self._kind, profiles, records)
