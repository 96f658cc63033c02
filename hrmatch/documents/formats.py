"""Tell a file's format."""

from codecs import BOM_UTF8

from hrmatch.documents import archives
from hrmatch.documents.sources import Source
from hrmatch.errors import InputError

COLLECTIONS = ("json", "jsonl", "csv", "xlsx", "xls", "ods")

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


def format_of(source: Source) -> str:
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
