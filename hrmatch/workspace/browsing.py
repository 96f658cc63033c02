"""The verbs that show what is stored: list, count and show."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hrmatch.errors import InputError
from hrmatch.profiles import SENIORITIES, UNLINKED, Entry, Kind, Profile, Record, level_name
from hrmatch.store.snapshot import Snapshot
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.workspace.results import Listed, Shown, ShownItem
from hrmatch.workspace.session import Session, kind_of


def label_of(uri: str, taxonomy: Taxonomy) -> str:
    return taxonomy.labels[taxonomy.numbers[uri]] if uri in taxonomy.numbers else uri.rpartition(":")[2]


def title_of(profile: Profile, taxonomy: Taxonomy) -> str:
    held = (item.label for item in profile.items if item.facet == "occupations")
    return profile.title or (label_of(profile.occupation, taxonomy) if profile.occupation else next(held, ""))


class _Searched(Struct, gc=False):
    """The parts of a stored record that a search reads."""

    id: str
    text: str = ""
    title: str = ""
    name: str = ""
    category: str = ""
    entries: tuple[Entry, ...] = ()

    def holds(self, words: Sequence[str]) -> bool:
        names = (name for entry in self.entries for name in entry.names)
        said = "\n".join((self.id, self.name, self.title, self.category, self.text, *names)).casefold()
        return all(word in said for word in words)


class Browsing(Session):
    _last_search: tuple[object, Sequence[str]] = (None, ())

    def list(self, kind: str, *, search: str = "", offset: int = 0, limit: int | None = None) -> Sequence[Listed]:
        """The records of a kind, in id order; with `search`, those that hold all its words, in any letter case."""
        own = kind_of(kind)
        if min(offset, limit or 0) < 0:
            raise InputError("The offset and the limit cannot be negative.")
        with self.store.reading() as snapshot:
            profiles: Iterable[Profile] = snapshot.profiles(own)
            if search.strip() or offset or limit is not None:
                ids = self._found_ids(snapshot, own, search)[offset:][:limit]
                profiles = (snapshot.profile(own, id) for id in ids)
            return [
                Listed(p.id, title_of(p, snapshot.taxonomy), len(p.items or p.requirements), p.warnings)
                for p in profiles
            ]

    def count(self, kind: str, *, search: str = "") -> int:
        """How many records `list` would give."""
        own = kind_of(kind)
        with self.store.reading() as snapshot:
            return len(self._found_ids(snapshot, own, search)) if search.strip() else snapshot.count(own)

    def _found_ids(self, snapshot: Snapshot, kind: Kind, search: str) -> Sequence[str]:
        """A search reads every record, so the last one is kept for its further pages."""
        words = search.casefold().split()
        if not words:
            return snapshot.ids(kind)
        key, (last, ids) = (snapshot.revision, kind, words), self._last_search
        if key != last:
            decode = msgspec.msgpack.Decoder(_Searched).decode
            rows = snapshot.connection.execute("SELECT record FROM records WHERE kind = ? ORDER BY id", (kind,))
            plain = [word.encode() for word in words if word.isascii() and "ss" not in word]  # "ß" folds to "ss"
            likely = (blob for (blob,) in rows if all(map(blob.lower().__contains__, plain)))
            ids = [record.id for record in map(decode, likely) if record.holds(words)]
            self._last_search = key, ids
        return ids

    def show(self, kind: str, id: str, *, anonymous: bool = False) -> Shown:
        """What was understood of a record, each item with its passage.

        With `anonymous`, a CV's text is as it was scored: without the name and the personal details.
        """
        from hrmatch.workspace.passages import Passages

        own = kind_of(kind)
        with self.store.reading() as snapshot:
            profile, stored = snapshot.profile(own, id), snapshot.stored(own, id)
        record = stored.record
        if anonymous and own == "cv":
            record = replace(record, name="", text=self._redacted(record, snapshot))
        passages = Passages(record.text)
        return Shown(
            id,
            own,
            title_of(profile, snapshot.taxonomy),
            record.text,
            profile.warnings,
            tuple(replace(item, places=passages.places(item.evidence)) for item in _items(profile)),
            None if profile.seniority is None else SENIORITIES[profile.seniority],
            tuple(label_of(wish, snapshot.taxonomy) for wish in profile.wishes),
            profile.terms,
            profile.course,
            stored.added,
            record.name,
            record.category,
        )

    def _redacted(self, record: Record, snapshot: Snapshot) -> str:
        from hrmatch.workspace.generations import reader_for

        return reader_for(self, snapshot.generation).extractor.redacted(record)


def _items(profile: Profile) -> Iterator[ShownItem]:
    for item in sorted(profile.items, key=lambda item: (item.facet, -item.confidence, item.label.casefold())):
        yield ShownItem(
            item.facet, item.concept, item.label, level_name(item.facet, item.level), item.months, None, item.origin,
            item.evidence, item.confidence, item.linked, item.last_used, item.expires,
        )  # fmt: skip
    for need in sorted(profile.requirements, key=lambda need: (need.facet, -need.steps[0].weight)):
        first, higher = need.steps[0], need.steps[1:]
        yield ShownItem(
            need.facet, need.concepts[0], need.label, level_name(need.facet, first.level), first.months, first.priority,
            need.origin, need.evidence, need.confidence, not need.concepts[0].startswith(UNLINKED),
            weight=first.weight,
            any_of=need.concepts if len(need.concepts) > 1 else (),
            preferred_level=level_name(need.facet, higher[0].level) if higher else None,
            preferred_months=higher[0].months if higher else None,
            mandatory=need.mandatory,
        )  # fmt: skip
