"""Choose the reader for a file, and turn what it finds into documents and failures."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name

from msgspec.structs import replace

from hrmatch.documents import archives, limits
from hrmatch.documents.fields import field_of, fields_of, folded
from hrmatch.documents.json_files import read_json, read_json_lines
from hrmatch.documents.mapping import build_record
from hrmatch.documents.results import Document, Failure, Part
from hrmatch.documents.sources import Source, StrPath
from hrmatch.documents.table_records import read_table_records
from hrmatch.errors import InputError
from hrmatch.profiles.records import Kind

_SUFFIXES = {
    "text": ".txt .text",
    "markdown": ".md .markdown",
    "pdf": ".pdf",
    "docx": ".docx .docm .dotx",
    "odt": ".odt .ott",
    "rtf": ".rtf",
    "html": ".html .htm .xhtml",
    "xml": ".xml",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    "json": ".json .jsonld",
    "jsonl": ".jsonl .ndjson",
    "csv": ".csv .tsv .tab",
    "xlsx": ".xlsx .xlsm",
    "xls": ".xls",
    "ods": ".ods",
    "zip": ".zip",
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf"}
_WORD_SIGNATURES = {archives.ZIP_SIGNATURE: "docx", b"<html": "html", b"<!doctype html": "html"}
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


def read_file(path: StrPath, kind: Kind, columns: Mapping[str, str] | None = None) -> Iterator[Document | Failure]:
    """Every record in a file, or why it cannot be read. Bad input never raises.

    `columns` maps a table's column names, or a JSON record's keys, to fields: `{"Blurb": "text"}`.
    """
    return _read(Source.of(path), kind, columns or {})


def _read(source: Source, kind: Kind, columns: Mapping[str, str]) -> Iterator[Document | Failure]:
    count = 0
    try:
        name = _format(source)
        if name == "zip":
            for member in archives.members(source):
                count += 1
                yield from _read(member, kind, columns)
        else:
            mapped = _mapped_fields(columns, kind)
            for count, part in enumerate(_parts(source, name, kind, mapped), 1):
                yield _document(source, name, part, count, kind, mapped)
        if not count:
            raise InputError("holds no records; check that it is the right file")
    except Exception as error:
        yield Failure(source.label, _reason(error))


def _reason(error: Exception) -> str:
    """Parsers raise all manner of errors on damaged files, and none of them may stop a batch."""
    if isinstance(error, InputError):
        return str(error)
    return f"cannot be read ({type(error).__name__}: {str(error)[:200]}); save it again, or in another format"


def _format(source: Source) -> str:
    """The format by the file's first bytes where they leave no doubt, else by its name."""
    with source.open() as stream:
        head = stream.read(16)
    if not head:
        raise InputError("the file is empty; get a fresh copy")
    is_word = source.suffix in (".doc", ".docx")
    for signature, name in (_SIGNATURES | _WORD_SIGNATURES if is_word else _SIGNATURES).items():
        if head.lower().startswith(signature.lower()):
            return name
    if source.suffix == ".doc" or (is_word and head.startswith(archives.OLE_SIGNATURE)):
        raise InputError("a legacy or password-protected Word file; save it as DOCX or PDF, without a password")
    if source.suffix not in _FORMATS:
        known = ", ".join(suffixes.split()[0] for suffixes in _SUFFIXES.values())
        raise InputError(f"the file type {source.suffix or '(none)'} is not supported; use one of {known}")
    is_array = head.removeprefix(BOM_UTF8).lstrip().startswith(b"[")
    return "json" if is_array and _FORMATS[source.suffix] == "jsonl" else _FORMATS[source.suffix]


def _mapped_fields(columns: Mapping[str, str], kind: Kind) -> dict[str, str]:
    mapped = {}
    for column, name in columns.items():
        field = "ignored" if name == "ignore" else field_of(kind, name)
        if field is None:
            raise InputError(f"cannot map {column!r} to {name!r}; use ignore, {', '.join(fields_of(kind))}")
        mapped[folded(column)] = field
    return mapped


def _parts(source: Source, name: str, kind: Kind, columns: Mapping[str, str]) -> Iterator[Part]:
    if name in _DOCUMENT_READERS:
        yield resolve_name(f"{__package__}.{_DOCUMENT_READERS[name]}")(source.read(limits.DOCUMENT_BYTES))
    elif name == "html":
        from hrmatch.documents.web_pages import read_page

        yield from read_page(source.read(limits.DOCUMENT_BYTES))
    elif name == "jsonl":
        yield from read_json_lines(source)
    elif name == "json":
        yield from read_json(source, kind)
    else:
        yield from read_table_records(source.read(limits.COLLECTION_BYTES), kind, columns)


def _document(
    source: Source, name: str, part: Part, number: int, kind: Kind, columns: Mapping[str, str]
) -> Document | Failure:
    label = f"{source.label}, {part.place}" if part.place else source.label
    if isinstance(part.fields, InputError):
        return Failure(label, str(part.fields))
    whole_text = name in _DOCUMENT_READERS or name == "html"
    try:
        record = build_record(part.fields, kind, {} if whole_text else columns)
    except Exception as error:
        return Failure(label, _reason(error))
    identifier, warnings = record.id or source.plain_name.stem, part.warnings + record.warnings
    if part.place and not record.id:
        identifier = f"{identifier}-{number}"
        warnings += ("no id is given, so the record is known by its position; add an `id` field",)
    named = replace(record, id=identifier, warnings=warnings)
    return Document(named, label, source.identity, bool(record.id), part.original, name)
