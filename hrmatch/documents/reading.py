"""Choose the reader for a file, and turn what it finds into documents and failures."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from msgspec.structs import replace

from hrmatch.documents import limits
from hrmatch.documents.json_files import read_json, read_json_lines
from hrmatch.documents.mapping import build_record
from hrmatch.documents.results import Document, Failure, Part
from hrmatch.documents.sources import Source, StrPath
from hrmatch.documents.text import decode
from hrmatch.errors import InputError
from hrmatch.profiles.records import Kind

_FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".pdf": "pdf",
    ".docx": "docx",
    ".json": "json",
    ".jsonl": "jsonl",
}
_MODULES = {"markdown": "html", "pdf": "pdf", "docx": "docx"}


def read_file(
    path: StrPath, kind: Kind, columns: Mapping[str, str] | None = None
) -> Iterator[Document | Failure]:
    """Every record in a file, or why it cannot be read. Bad input never raises."""
    source = Source.of(path)
    try:
        name = _FORMATS.get(source.suffix)
        if name is None:
            raise InputError("unsupported file type")
        for number, part in enumerate(_parts(source, name, kind), 1):
            yield _document(source, name, part, number, kind)
    except InputError as error:
        yield Failure(source.label, str(error))


def _parts(source: Source, name: str, kind: Kind) -> Iterator[Part]:
    if name in ("json", "jsonl"):
        yield from (read_json if name == "json" else read_json_lines)(source, kind)
        return
    data = source.read(limits.DOCUMENT_BYTES)
    if name == "text":
        yield Part({"text": decode(data)}, data)
    else:
        yield getattr(import_module(f"hrmatch.documents.{_MODULES[name]}"), f"read_{name}")(data)


def _document(source: Source, name: str, part: Part, number: int, kind: Kind) -> Document | Failure:
    label = f"{source.label}, {part.place}" if part.place else source.label
    try:
        if isinstance(part.fields, InputError):
            raise part.fields
        record = build_record(part.fields, kind)
    except InputError as error:
        return Failure(label, str(error))
    made = source.plain_name.stem + (f"-{number}" if part.place else "")
    named = replace(record, id=record.id or made, warnings=part.warnings + record.warnings)
    return Document(named, label, source.identity, bool(record.id), part.original, name)
