"""Open files and archives, and have each file parsed where it can do no harm."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from hrmatch.documents import archives, limits
from hrmatch.documents.fields import field_of, fields_of, folded
from hrmatch.documents.formats import format_of
from hrmatch.documents.isolation import parse_apart
from hrmatch.documents.json_files import read_json_lines
from hrmatch.documents.parsing import NO_RECORDS, Parcel, documents_from, parse, reason_of
from hrmatch.documents.results import Columns, Document, Failure, Found, Part
from hrmatch.documents.sources import Source, StrPath, Upload
from hrmatch.errors import InputError
from hrmatch.profiles.records import Kind


def read_file(
    file: StrPath | Upload, kind: Kind, columns: Mapping[str, str] | None = None
) -> Iterator[Document | Failure]:
    """Every record in a file, or why it cannot be read. Bad input never raises.

    `columns` maps a table's column names, or a JSON record's keys, to fields: `{"Blurb": "text"}`.
    """
    for found in unpack(file, kind, columns):
        if isinstance(found, Parcel):
            yield from read_parcel(found)
        elif not isinstance(found, Columns):
            yield found


def unpack(
    file: StrPath | Upload, kind: Kind, columns: Mapping[str, str] | None = None, *, survey: bool = False
) -> Iterator[Found | Parcel]:
    """As `read_file`, but documents that take some work come unread, for `read_parcel` to read anywhere.

    With `survey`, each file of records is followed by its columns.
    """
    return _unpack(Source.of(file), kind, columns or {}, survey)


def read_parcel(parcel: Parcel) -> list[Document | Failure]:
    return [found for found in parse_apart(parcel) if not isinstance(found, Columns)]


def _unpack(source: Source, kind: Kind, columns: Mapping[str, str], survey: bool) -> Iterator[Found | Parcel]:
    try:
        name = format_of(source)
        if name == "zip":
            member = None
            for member in archives.members(source):
                yield from _unpack(member, kind, columns, survey)
            if member is None:
                raise InputError(NO_RECORDS)
            return
        stem = source.plain_name.stem
        parcel = Parcel(source.label, source.identity, stem, name, kind, _mapped_fields(columns, kind), survey)
        if name == "jsonl":
            yield from documents_from(_lines(source), parcel)
        elif name == "text":
            yield from parse(replace(parcel, data=source.read(limits.TEXT_BYTES)))
        elif parcel.is_collection:
            yield from parse_apart(replace(parcel, data=source.read(limits.COLLECTION_BYTES)))
        else:
            yield replace(parcel, data=source.read(limits.DOCUMENT_BYTES))
    except Exception as error:
        yield Failure(source.label, reason_of(error))


def _lines(source: Source) -> Iterator[Part]:
    with source.open() as stream:
        yield from read_json_lines(stream)


def _mapped_fields(columns: Mapping[str, str], kind: Kind) -> dict[str, str]:
    mapped = {}
    for column, name in columns.items():
        field = "ignored" if name == "ignore" else field_of(kind, name)
        if field is None:
            raise InputError(f"cannot map {column!r} to {name!r}; use ignore, {', '.join(fields_of(kind))}")
        mapped[folded(column)] = field
    return mapped
