"""Bytes to records, a module per format."""

from hrmatch.documents.mapping import record_from_mapping
from hrmatch.documents.reading import read_file
from hrmatch.documents.results import Document, Failure
from hrmatch.documents.sources import find_files, read_text
from hrmatch.documents.tables import read_table
from hrmatch.documents.values import parse_date

__all__ = [
    "Document",
    "Failure",
    "find_files",
    "parse_date",
    "read_file",
    "read_table",
    "read_text",
    "record_from_mapping",
]
