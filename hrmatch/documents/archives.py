"""ZIP archives, and the office formats that are ZIP archives inside."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from hrmatch.documents import limits
from hrmatch.documents.sources import Source, is_litter
from hrmatch.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def open_archive(stream: IO[bytes]) -> zipfile.ZipFile:
    """Open an archive unless it is a bomb. `zipfile` never unpacks more than a member declares."""
    packed = stream.seek(0, io.SEEK_END)
    try:
        archive = zipfile.ZipFile(stream)
    except zipfile.BadZipFile as error:
        raise InputError("damaged, or not of the type that its name says; save or copy it again") from error
    members = archive.infolist()
    if len(members) > limits.ARCHIVE_MEMBERS:
        raise InputError(f"holds more than {limits.ARCHIVE_MEMBERS:,} files; split the archive")
    unpacked = sum(member.file_size for member in members)
    if unpacked > max(limits.EXPANSION_FLOOR, limits.EXPANSION * packed):
        raise InputError(
            f"unpacks to more than {limits.EXPANSION} times its size, as an archive bomb does; "
            "if you trust it, unpack it or export its content first"
        )
    return archive


def open_package(data: bytes, limit: int) -> zipfile.ZipFile:
    """Open an office file whose parts, pictures aside, must fit in memory."""
    package = open_archive(io.BytesIO(data))
    if not all(map(_is_plain, package.infolist())):
        raise InputError("protected by a password or packed by an unusual method; save it again")
    if sum(part.file_size for part in package.infolist() if part.filename.endswith(".xml")) > limit:
        raise InputError(f"unpacks to more than the limit of {limit // limits.MEGABYTE} MB; split it")
    return package


def members(source: Source) -> Iterator[Source]:
    """The files of an archive, in sorted order. Nothing is written to disk."""
    if source.depth >= limits.ARCHIVE_DEPTH:
        raise InputError(f"archives are nested more than {limits.ARCHIVE_DEPTH} deep; unpack them first")
    if source.depth or source.name.lower().endswith(".gz"):
        yield from _members(source, io.BytesIO(source.read(limits.COLLECTION_BYTES)))
    else:
        with source.open() as stream:
            yield from _members(source, stream)


def _members(source: Source, stream: IO[bytes]) -> Iterator[Source]:
    archive = open_archive(stream)
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
        if not member.is_dir() and not any(is_litter(part) and part != ".." for part in path.parts):
            opener = partial(_open_member, archive, member)
            yield Source(f"{source.label}/{path}", f"{source.identity}/{path}", path.name, opener, source.depth + 1)


def _is_plain(member: zipfile.ZipInfo) -> bool:
    """Unencrypted, and packed by a method that `zipfile` unpacks in bounded steps."""
    return not member.flag_bits & 1 and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if not _is_plain(member):
        raise InputError("protected by a password or packed by an unusual method; unpack the archive first")
    return archive.open(member)
