"""Run a format's reader, and turn what it finds into documents and failures."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name

from msgspec import Struct
from msgspec.structs import replace

from hrmatch.documents import limits
from hrmatch.documents.columns import Survey
from hrmatch.documents.formats import COLLECTIONS
from hrmatch.documents.json_files import read_json
from hrmatch.documents.mapping import build_record
from hrmatch.documents.results import Document, Failure, Found, Part
from hrmatch.documents.table_records import read_table_records
from hrmatch.errors import InputError
from hrmatch.profiles.records import Kind

_DOCUMENT_READERS = {
    "text": "text:read_plain",
    "markdown": "html:read_markdown",
    "pdf": "pdf:read_pdf",
    "docx": "docx:read_docx",
    "odt": "odt:read_odt",
    "rtf": "rtf:read_rtf",
    "xml": "europass:read_xml",
    "image": "ocr:read_image",
}
_SCAN_WEIGHT = 20
NO_RECORDS = "holds no records; check that it is the right file"


class Parcel(Struct, frozen=True):
    """A file's bytes with all that is needed to read them, in another process or on another machine."""

    label: str
    identity: str
    stem: str
    format: str
    kind: Kind
    columns: dict[str, str]  # fields by folded column name
    survey: bool  # whether to report the columns too
    data: bytes = b""

    @property
    def is_collection(self) -> bool:
        return self.format in COLLECTIONS

    @property
    def weight(self) -> int:
        """Roughly how many ordinary documents could be read in the time that this one takes."""
        is_scan = self.format == "image" or (
            self.format == "pdf" and b"/Font" not in self.data and b"/Image" in self.data
        )
        return _SCAN_WEIGHT if is_scan else 1


def parse(parcel: Parcel) -> Iterator[Found]:
    """Every record in the parcel, or why it cannot be read. Only a want of memory raises."""
    return documents_from(_parts(parcel), parcel)


def documents_from(parts: Iterable[Part], parcel: Parcel) -> Iterator[Found]:
    survey = Survey(parcel.kind, parcel.columns) if parcel.survey and parcel.is_collection else None
    count = failures = 0
    try:
        for count, part in enumerate(parts, 1):
            if survey:
                survey.add(part.fields)
            found = _document(parcel, part, count)
            yield found
            failures = failures + 1 if isinstance(found, Failure) else 0
            if failures == limits.FAILURES_IN_A_ROW:
                raise InputError(f"{failures:,} records in a row failed, so reading stopped; correct them")
        if not count:
            raise InputError(NO_RECORDS)
    except Exception as error:
        yield Failure(parcel.label, reason_of(error))
    if survey:
        yield survey.columns(parcel.label)


def reason_of(error: Exception) -> str:
    """Parsers raise all manner of errors on damaged files, and none of them may stop a batch."""
    if isinstance(error, MemoryError):
        raise error
    if isinstance(error, InputError):
        return str(error).encode(errors="backslashreplace").decode()
    return f"cannot be read ({error!r:.200}); save it again, or in another format"


def _parts(parcel: Parcel) -> Iterator[Part]:
    if parcel.format in _DOCUMENT_READERS:
        yield resolve_name(f"{__package__}.{_DOCUMENT_READERS[parcel.format]}")(parcel.data)
    elif parcel.format == "html":
        from hrmatch.documents.web_pages import read_page

        yield from read_page(parcel.data)
    elif parcel.format == "json":
        yield from read_json(parcel.data, parcel.kind)
    else:
        yield from read_table_records(parcel.data, parcel.kind, parcel.columns)


def _document(parcel: Parcel, part: Part, number: int) -> Document | Failure:
    label = f"{parcel.label}, {part.place}" if part.place else parcel.label
    if isinstance(part.fields, InputError):
        return Failure(label, reason_of(part.fields))
    if part.kind not in (None, parcel.kind):
        return Failure(label, f"this is a {part.kind}; add it with the {part.kind}s")
    try:
        record = build_record(part.fields, parcel.kind, parcel.columns if parcel.is_collection else {})
    except Exception as error:
        return Failure(label, reason_of(error))
    identifier, warnings = record.id or parcel.stem, part.warnings + record.warnings
    if part.place and not record.id:
        identifier = f"{identifier}-{number}"
        warnings += ("no id is given, so the record is known by its position; add an `id` field",)
    named = replace(record, id=identifier, warnings=warnings)
    return Document(named, label, parcel.identity, bool(record.id), part.original, parcel.format)
