"""Find input files and get their bytes, whether plain, gzipped or inside an archive."""

import gzip
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from msgspec import Struct

from hrmatch.documents import limits
from hrmatch.documents.results import Failure
from hrmatch.documents.text import decode
from hrmatch.errors import InputError

StrPath = str | os.PathLike[str]

_LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "icon\r"}


class Source(Struct, frozen=True):
    label: str
    identity: str
    name: str
    opener: Callable[[], IO[bytes]]
    depth: int = 0  # how many archives enclose it

    @classmethod
    def of(cls, path: StrPath) -> "Source":
        file = Path(path)
        return cls(
            _printable(file), _printable(os.path.realpath(file)), _printable(file.name), partial(_open_file, file)
        )

    @property
    def plain_name(self) -> PurePosixPath:
        name = PurePosixPath(self.name)
        return PurePosixPath(name.stem) if name.suffix.lower() == ".gz" else name

    @property
    def suffix(self) -> str:
        return self.plain_name.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, gunzipped if need be. Faults in getting it become `InputError`."""
        try:
            with self.opener() as stream:
                packed = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"the compressed data is damaged ({error}); get a fresh copy") from error
        except OSError as error:
            raise InputError(_unreadable(error)) from error

    def read(self, limit: int) -> bytes:
        with self.open() as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise InputError(f"larger than the limit of {limit // limits.MEGABYTE} MB; split or shrink it")
        return data


def _printable(path: StrPath) -> str:
    """A file name that can be stored and shown, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _unreadable(error: OSError) -> str:
    return f"cannot be opened ({error.strerror or error}); check the path and its permissions"


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the place in front of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def read_text(path: StrPath) -> str:
    """A text file's content in whatever encoding it has, gzipped or not, with `\\n` line ends."""
    with naming(path):
        text = decode(Source.of(path).read(limits.COLLECTION_BYTES))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def find_files(paths: Iterable[StrPath]) -> tuple[list[Path], list[Failure]]:
    """The files that the paths name, each once, with folders expanded in sorted order."""
    files: dict[str, Path] = {}
    failures: list[Failure] = []
    for path in map(Path, paths):
        found = list(_walk(path, frozenset())) or [Failure(_printable(path), "the folder holds no files")]
        for item in found:
            if isinstance(item, Failure):
                failures.append(item)
            else:
                files.setdefault(os.path.realpath(item), item)
    return list(files.values()), failures


def _walk(path: Path, ancestors: frozenset[Path]) -> Iterator[Path | Failure]:
    try:
        if path.is_file():
            yield path
        elif not path.is_dir():
            reason = "not a regular file" if path.exists() else "no such file or folder"
            yield Failure(_printable(path), f"{reason}; check the path")
        elif (real := path.resolve()) not in ancestors:
            for child in sorted(path.iterdir()):
                if not is_litter(child.name):
                    yield from _walk(child, ancestors | {real})
    except OSError as error:
        yield Failure(_printable(path), _unreadable(error))
