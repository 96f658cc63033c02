"""A dry run of an import: everything but the understanding of prose, and nothing stored."""

import datetime
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property

from msgspec.structs import asdict, replace

from hrmatch.documents import Column, Columns
from hrmatch.errors import InputError, NotFoundError
from hrmatch.extraction.extractor import Extractor
from hrmatch.profiles import Kind
from hrmatch.profiles.sources import Failure
from hrmatch.store.snapshot import Snapshot, Stored
from hrmatch.workspace.generations import reader_for
from hrmatch.workspace.importing import Batch, Run
from hrmatch.workspace.matching import temporary_knowledge
from hrmatch.workspace.opening import Input, documents_of
from hrmatch.workspace.results import Preview
from hrmatch.workspace.session import Session
from hrmatch.workspace.workers import Reader


class _DryRun(Run):
    def __init__(self, session: Session, snapshot: Snapshot | None, kind: Kind) -> None:
        super().__init__(snapshot, kind)
        self._session = session
        self._done = 0

    @cached_property
    def _extractor(self) -> Extractor:
        if self._snapshot:
            return reader_for(self._session, self._snapshot.generation).extractor
        taxonomy, name, fingerprint = temporary_knowledge((), self._session.encoder, self._session.progress)
        return Reader(taxonomy.folder, name, fingerprint).extractor

    def _take(self, batch: Batch) -> None:
        for document, stored, known in batch:
            record = stored.record
            try:
                if record.entries or record.terms.right_to_work:
                    self._extractor.profile(replace(record, text=""), self._kind, stored.added)
            except InputError as error:
                self._failed.append(Failure(document.source, str(error)))
            else:
                self._count(document, known, record.warnings)
        self._done += len(batch)
        if self._session.progress:
            self._session.progress(f"Checking {self._kind}s", self._done, 0)

    def _found_elsewhere(self, stored: Stored) -> None:
        pass


def preview(
    session: Session, inputs: Iterable[Input], kind: Kind, columns: Mapping[str, str] | None, today: datetime.date
) -> Preview:
    """Columns that fare alike in several files are listed once, with the first file."""
    seen: dict[tuple[str, str | None, str], Column] = {}

    def note(found: Columns) -> None:
        for column in found.columns:
            key = column.name, column.field, column.note
            seen[key] = replace(seen[key], filled=seen[key].filled + column.filled) if key in seen else column

    documents = documents_of(inputs, kind, columns, session.scheduler, note)
    with ExitStack() as stack:
        try:
            snapshot = stack.enter_context(session.store.reading())
        except NotFoundError:
            snapshot = None
        done = _DryRun(session, snapshot, kind).run(documents, today)
    return Preview(**asdict(done), columns=tuple(seen.values()))
