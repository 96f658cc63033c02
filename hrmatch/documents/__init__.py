"""Bytes to records, a module per format."""

from hrmatch.documents.mapping import record_from_mapping
from hrmatch.documents.parsing import Parcel
from hrmatch.documents.reading import read_file, read_parcel, unpack
from hrmatch.documents.results import Column, Columns, Document, Failure
from hrmatch.documents.sources import Upload, find_files, read_text
from hrmatch.documents.tables import read_table
from hrmatch.documents.values import parse_date

__all__ = [
    "Column",
    "Columns",
    "Document",
    "Failure",
    "Parcel",
    "Upload",
    "find_files",
    "parse_date",
    "read_file",
    "read_parcel",
    "read_table",
    "read_text",
    "record_from_mapping",
    "unpack",
]
