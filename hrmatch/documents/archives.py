"""ZIP archives, and the office formats that are ZIP archives inside."""

import gzip
import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from hrmatch.documents import limits
from hrmatch.documents.sources import BOMB, Source, is_litter, most_unpacked
from hrmatch.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_TAIL_BYTES = 66_000  # the end records and the longest comment
_UTF8_FLAG = 0x800


def _open_archive(stream: IO[bytes]) -> zipfile.ZipFile:
    """`zipfile` never unpacks more than a member declares, so the declared sizes can be trusted."""
    size = stream.seek(0, io.SEEK_END)
    too_many = InputError(f"holds more than {limits.ARCHIVE_MEMBERS:,} files; split the archive")
    stream.seek(max(size - _TAIL_BYTES, 0))
    if _directory_size(stream.read()) > limits.ARCHIVE_DIRECTORY_BYTES:
        raise too_many
    try:
        archive = zipfile.ZipFile(stream)
    except zipfile.BadZipFile as error:
        raise InputError("damaged, or not of the type that its name says; save or copy it again") from error
    if len(archive.infolist()) > limits.ARCHIVE_MEMBERS:
        raise too_many
    if sum(member.compress_size for member in archive.infolist()) > size:  # members that share their bytes
        raise InputError(BOMB)
    return archive


def _directory_size(tail: bytes) -> int:
    """What the end records say, since `zipfile` loads the whole list of members before it can be counted."""
    short, long = (tail.rpartition(signature) for signature in (b"PK\x05\x06", b"PK\x06\x06"))
    if long[1] and tail[-len(short[2]) - 24 :].startswith(b"PK\x06\x07"):
        return int.from_bytes(long[2][36:44], "little")
    return int.from_bytes(short[2][8:12], "little") if short[1] else 0


def open_package(data: bytes, limit: int) -> zipfile.ZipFile:
    """Open an office file whose parts, pictures aside, must fit in memory."""
    package = _open_archive(io.BytesIO(data))
    if sum(part.file_size for part in package.infolist()) > most_unpacked(len(data)):
        raise InputError(BOMB)
    if not all(map(_is_plain, package.infolist())):
        raise InputError("protected by a password or packed by an unusual method; save it again")
    if sum(part.file_size for part in package.infolist() if part.filename.endswith(".xml")) > limit:
        raise InputError(f"unpacks to more than the limit of {limit // limits.MEGABYTE} MB; split it")
    return package


def members(source: Source) -> Iterator[Source]:
    """The files of an archive, in sorted order. Nothing is written to disk."""
    if source.depth >= limits.ARCHIVE_DEPTH:
        raise InputError(f"archives are nested more than {limits.ARCHIVE_DEPTH} deep; unpack them first")
    with source.open() as stream:
        if source.depth or isinstance(stream, gzip.GzipFile):
            yield from _members(source, io.BytesIO(source.read(limits.COLLECTION_BYTES)))
        else:
            yield from _members(source, stream)


def _members(source: Source, stream: IO[bytes]) -> Iterator[Source]:
    """The members that expand too far fail, once they pass the floor together, and the others are read."""
    scale = source.packed_size() / stream.seek(0, io.SEEK_END)
    archive = _open_archive(stream)
    swollen = {own for own in archive.infolist() if own.file_size > limits.EXPANSION * scale * own.compress_size}
    is_bomb = sum(member.file_size for member in swollen) > limits.EXPANSION_FLOOR
    seen: Counter[PurePosixPath] = Counter()
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = PurePosixPath(_name(member).replace("\\", "/").lstrip("/"))
        if not member.is_dir() and not any(is_litter(part) and part != ".." for part in path.parts):
            seen[path] += 1
            place = f"{path} ({seen[path]})" if seen[path] > 1 else path
            opener = partial(_open_member, archive, member, is_bomb and member in swollen)
            names = f"{source.label}/{place}", f"{source.identity}/{place}", path.name
            yield Source(*names, opener, source.depth + 1, scale * member.compress_size)


def _name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without saying so."""
    try:
        return member.filename if member.flag_bits & _UTF8_FLAG else member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _is_plain(member: zipfile.ZipInfo) -> bool:
    """Unencrypted, and packed by a method that `zipfile` unpacks in bounded steps."""
    return not member.flag_bits & 1 and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, is_bomb: bool) -> IO[bytes]:
    if is_bomb:
        raise InputError(BOMB)
    if not _is_plain(member):
        raise InputError("protected by a password or packed by an unusual method; unpack the archive first")
    return archive.open(member)
