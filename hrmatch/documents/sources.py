"""Find input files and get their bytes, whether plain, gzipped or inside an archive."""

import gzip
import hashlib
import io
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
_LONGEST_NAME = 200

GZIP_SIGNATURE = b"\x1f\x8b"
BOMB = (
    f"unpacks to more than {limits.EXPANSION} times its size, as an archive bomb does; "
    "if you trust it, unpack it or export its content first"
)


class Upload(Struct, frozen=True):
    """A file that is in memory. Only the same name with the same content counts as the same file."""

    name: str
    content: bytes

    def __repr__(self) -> str:
        """The name without folders or characters that do not print."""
        name = self.name.replace("\\", "/").rpartition("/")[2]
        return "".join(filter(str.isprintable, name)).strip()[-_LONGEST_NAME:] or "upload"


class _Gunzipped(gzip.GzipFile):
    """Stops at the first read that goes past `most` bytes."""

    most = 0.0

    def read(self, size: int | None = -1) -> bytes:
        room = int(self.most) - self.tell() + 1
        return self._checked(super().read(room if size is None or size < 0 else min(size, room)))

    def read1(self, size: int = -1) -> bytes:
        return self._checked(super().read1(size))

    def _checked(self, data: bytes) -> bytes:
        if self.tell() > self.most:
            raise InputError(BOMB)
        return data


class Source(Struct, frozen=True):
    label: str
    identity: str
    name: str
    opener: Callable[[], IO[bytes]]
    depth: int = 0  # how many archives enclose it
    packed: float | None = None  # its share of the bytes of the outermost archive

    @classmethod
    def of(cls, file: StrPath | Upload) -> "Source":
        if isinstance(file, Upload):
            identity = f"upload:{hashlib.sha256(file.content).hexdigest()[:16]}"
            return cls(str(file), identity, str(file), partial(io.BytesIO, file.content))
        path = Path(file)
        return cls(
            _printable(path), _printable(os.path.realpath(path)), _printable(path.name), partial(_open_file, path)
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
                is_packed = stream.read(2) == GZIP_SIGNATURE
                stream.seek(0)
                yield self._gunzipped(stream) if is_packed else stream
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"the compressed data is damaged ({error}); get a fresh copy") from error
        except OSError as error:
            raise InputError(_unreadable(error)) from error

    def packed_size(self) -> float:
        if self.packed is not None:
            return self.packed
        with self.opener() as stream:
            return stream.seek(0, io.SEEK_END)

    def _gunzipped(self, stream: IO[bytes]) -> IO[bytes]:
        unpacked = _Gunzipped(fileobj=stream)
        unpacked.most = most_unpacked(self.packed_size())
        return cast(IO[bytes], unpacked)

    def read(self, limit: int) -> bytes:
        with self.open() as stream:
            data = stream.read(limit + 1)
        check_size(len(data), limit)
        return data


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"larger than the limit of {limit // limits.MEGABYTE:,} MB; split or shrink it")


def most_unpacked(packed: float) -> float:
    return max(limits.EXPANSION_FLOOR, limits.EXPANSION * packed)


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
