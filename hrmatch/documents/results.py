"""What reading gives: documents and failures, and the parts that format readers hand over."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from hrmatch.errors import InputError
from hrmatch.profiles.records import Kind, Record
from hrmatch.profiles.sources import Column, Failure


class Document(Struct, frozen=True):
    record: Record
    source: str  # for messages: the path as given, with the archive member and the line or row
    path: str  # the resolved path, with the archive member: the identity of the source file
    explicit_id: bool  # False when the id was made from the file's name
    original: bytes  # the file, or only this record's share of a file of many
    format: str

    def __reduce__(self) -> tuple[Any, ...]:
        """A plain pickle copies default values, which would then be stored, and change the record's digest."""
        return _unpacked, (msgspec.msgpack.encode(self),)


def _unpacked(packed: bytes) -> Document:
    return msgspec.msgpack.decode(packed, type=Document)


class Columns(Struct, frozen=True):
    columns: tuple[Column, ...]


Found = Document | Failure | Columns


class Part(Struct, frozen=True):
    """One record's loose fields as a format reader found them, or why it could not."""

    fields: Mapping[str, Any] | InputError
    original: bytes
    place: str = ""  # "line 3"; empty when the record is the whole file
    warnings: tuple[str, ...] = ()
    kind: Kind | None = None  # where the format holds only one kind of record


def hidden_text_warnings(hidden: Iterable[str], doubtful: Iterable[str] = ()) -> tuple[str, ...]:
    """Flag text that a reader of the page would not see, or may not. It is counted and never quoted."""
    warnings = []
    if words := _counted(hidden):
        warnings.append(f"hidden text ({words}: invisible, tiny or in the background's colour) was left out")
    if words := _counted(doubtful):
        warnings.append(f"white text ({words}) was kept, since it may lie on a coloured shape; check that it shows")
    return tuple(warnings)


def _counted(pieces: Iterable[str]) -> str:
    count = sum(any(map(str.isalnum, word)) for word in "".join(pieces).split())
    return "" if not count else "1 word" if count == 1 else f"{count} words"
