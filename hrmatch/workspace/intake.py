"""The verbs that change records: add and correct."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from hrmatch.profiles import Facet
from hrmatch.workspace.results import Added
from hrmatch.workspace.session import Day, Session, day_of, facet_of, kind_of, several

if TYPE_CHECKING:
    from hrmatch.workspace.opening import Input


class Intake(Session):
    def add(
        self,
        kind: str,
        *inputs: "Input | Iterable[Input]",
        columns: Mapping[str, str] | None = None,
        as_of: Day = None,
        dry_run: bool = False,
    ) -> Added:
        """Import files, folders, uploads or dicts as "cvs", "jobs" or "courses". One bad input stops no other.

        `as_of` is the day that "present" means in these documents. `columns` maps a table's headings to fields.
        A `dry_run` stores nothing and returns a `Preview`, which also says what becomes of each column.
        """
        from hrmatch.documents import Upload
        from hrmatch.workspace.generations import reader_for, up_to_date
        from hrmatch.workspace.importing import Import
        from hrmatch.workspace.lookahead import Lookahead
        from hrmatch.workspace.opening import documents_of

        own, today = kind_of(kind), day_of(as_of)
        each = chain.from_iterable([given] if isinstance(given, Upload) else several(given) for given in inputs)
        if dry_run:
            from hrmatch.workspace.previewing import preview

            return preview(self, each, own, columns, today)
        documents = documents_of(each, own, columns, self.scheduler)
        ahead = Lookahead(documents, self.progress) if self.progress else None
        with self.store.writing() as writer:
            snapshot = up_to_date(self, writer)
            run = Import(
                writer, snapshot, reader_for(self, snapshot.generation), own, ahead.progress if ahead else None
            )
            return run.run(ahead or documents, today)

    def correct(
        self,
        kind: str,
        id: str,
        *,
        add: Sequence[str] = (),
        remove: Sequence[str] = (),
        facet: Facet | None = None,
        terms: Mapping[str, Any] | None = None,
        **details: Any,
    ) -> None:
        """Add, change or remove items by label or URI, or set terms. Corrections outlast every later reading.

        `details` describe what is added, as in a structured record: level, months, expires, priority,
        weight and mandatory. Adding what is already there changes it, and keeps the details not given.
        """
        from hrmatch.workspace.correcting import correction_of
        from hrmatch.workspace.generations import reader_for, up_to_date

        own, facet = kind_of(kind), facet_of(facet)
        add, remove = list(several(add)), list(several(remove))
        with self.store.reading() as snapshot:
            snapshot.require(own, [id])
        with self.store.writing() as writer:
            snapshot = up_to_date(self, writer)
            extractor = reader_for(self, snapshot.generation).extractor
            before = snapshot.profile(own, id)
            correction = correction_of(before, own, extractor.linker, add, remove, facet, terms or {}, details)
            stored = snapshot.stored(own, id)
            corrections = [*snapshot.corrections(own, id), correction]
            profile = extractor.profile(
                stored.record, own, stored.added, corrections, was_english=before.language == "en"
            )
            writer.put(own, [profile], corrections=[(id, correction)])
