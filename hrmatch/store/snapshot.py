"""A view of one generation at one moment. Queries read nothing else, so none can mix two."""

import bisect
import copy
import datetime
import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import msgspec
import numpy as np
from msgspec.structs import replace

from hrmatch.errors import NotFoundError
from hrmatch.profiles import Correction, Kind, Profile, Record
from hrmatch.scoring.pool import Pool
from hrmatch.taxonomy.taxonomy import Taxonomy

_decode_profile = msgspec.msgpack.Decoder(Profile).decode
_decode_record = msgspec.msgpack.Decoder(Record).decode


class Generation(NamedTuple):
    number: int
    taxonomy: str
    encoder: str
    fingerprint: str
    extractor: int


class Stored(NamedTuple):
    """A record with its source. `path` names the file and the place in it, where the record gave no id."""

    record: Record
    added: datetime.date
    original: bytes = b""
    format: str = "record"
    path: str = ""


class Segment(NamedTuple):
    """An immutable pool, and which of its rows still stand."""

    name: str
    pool: Pool
    live: np.ndarray

    def row_of(self, id: str) -> int | None:
        row = bisect.bisect_left(range(len(self.pool)), id, key=self.pool.id)
        return row if row < len(self.pool) and self.live[row] and self.pool.id(row) == id else None

    def only(self, ids: Sequence[str]) -> "Segment":
        live = np.zeros(len(self.pool), bool)
        live[[row for id in ids if (row := self.row_of(id)) is not None]] = True
        return self._replace(live=live)


class Corpus(Protocol):
    """What a search needs: a snapshot of a workspace, or profiles in memory."""

    def profile(self, kind: Kind, id: str) -> Profile: ...


def labelled(profile: Profile, taxonomy: Taxonomy) -> Profile:
    """`profile` with its labels in the taxonomy's language."""
    if taxonomy.language == "en":
        return profile

    def label(uri: str, stored: str) -> str:
        return taxonomy.labels[taxonomy.numbers[uri]] if uri in taxonomy.numbers else stored

    items = (replace(item, label=label(item.concept, item.label)) for item in profile.items)
    needs = (replace(need, labels=tuple(map(label, need.concepts, need.labels))) for need in profile.requirements)
    return replace(profile, items=tuple(items), requirements=tuple(needs))


class Snapshot:
    def __init__(
        self,
        connection: sqlite3.Connection,
        revision: int,
        generation: Generation,
        taxonomy: Taxonomy,
        segments: dict[Kind, list[Segment]],
    ) -> None:
        self.connection, self.revision, self.generation, self.taxonomy = (
            connection,
            revision,
            generation,
            taxonomy,
        )
        self._segments = segments

    def in_language(self, language: str | None) -> "Snapshot":
        """A view with labels in `language`, for showing and never for storing. None gives the stored labels."""
        view = copy.copy(self)
        view.taxonomy = self.taxonomy.in_language(language)
        return view

    def segments(self, kind: Kind) -> Sequence[Segment]:
        return self._segments[kind]

    def count(self, kind: Kind) -> int:
        return sum(int(np.count_nonzero(segment.live)) for segment in self.segments(kind))

    def profile(self, kind: Kind, id: str) -> Profile:
        query = "SELECT profile FROM profiles WHERE generation = ? AND kind = ? AND id = ?"
        return labelled(_decode_profile(self._one(kind, id, query, self.generation.number, kind, id)[0]), self.taxonomy)

    def profiles(self, kind: Kind) -> Iterator[Profile]:
        """In id order."""
        query = "SELECT profile FROM profiles WHERE generation = ? AND kind = ? ORDER BY id"
        rows = self.connection.execute(query, (self.generation.number, kind))
        return (labelled(_decode_profile(blob), self.taxonomy) for (blob,) in rows)

    def stored(self, kind: Kind, id: str) -> Stored:
        query = "SELECT record, added, original, format, path FROM records WHERE kind = ? AND id = ?"
        record, added, *rest = self._one(kind, id, query, kind, id)
        return Stored(_decode_record(record), datetime.date.fromisoformat(added), *rest)

    def ids(self, kind: Kind) -> list[str]:
        return [id for (id,) in self.connection.execute("SELECT id FROM records WHERE kind = ? ORDER BY id", (kind,))]

    def require(self, kind: Kind, ids: Iterable[str]) -> None:
        for id in ids:
            self._one(kind, id, "SELECT 1 FROM records WHERE kind = ? AND id = ?", kind, id)

    def corrections(self, kind: Kind, id: str) -> list[Correction]:
        query = "SELECT correction FROM corrections WHERE kind = ? AND id = ? ORDER BY number"
        return [msgspec.json.decode(blob, type=Correction) for (blob,) in self.connection.execute(query, (kind, id))]

    def digest(self) -> str:
        """Equal for two workspaces with the same records, days of import and corrections."""
        total = hashlib.sha256()
        for query in (
            "SELECT kind, id, digest, added FROM records ORDER BY kind, id",
            "SELECT kind, id, correction FROM corrections ORDER BY kind, id, number",
        ):
            for row in self.connection.execute(query):
                total.update(msgspec.msgpack.encode(row))
        return total.hexdigest()[:12]

    def _one(self, kind: Kind, id: str, query: str, *parameters: object) -> tuple:
        try:
            row = self.connection.execute(query, parameters).fetchone()
        except UnicodeEncodeError:  # an argument in another encoding is nobody's id
            row = None
        if row is None:
            name = "CV" if kind == "cv" else kind
            raise NotFoundError(f"There is no {name} with the id {id!r}. `hrmatch list {kind}s` shows the ids.")
        return row
