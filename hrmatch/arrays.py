"""Folders of immutable, memory-mapped numpy arrays with their checksums, and ragged tables within them."""

import hashlib
import os
import shutil
import tempfile
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tokenize import TokenError
from types import SimpleNamespace
from typing import BinaryIO

import numpy as np

Arrays = dict[str, np.ndarray]

DAMAGE = (OSError, ValueError, EOFError)  # what opening missing, truncated or altered arrays raises
CHECKSUMS = "checksums"

_VERIFIED = "verified"  # holds the folder's stamp at the time when its checksums last held
_WEEK = 7 * 24 * 3600
_SETTLED = 2  # seconds; a file's times may be too coarse to show a change sooner than this after another
_LOADING = threading.Lock()  # numpy parses headers with `ast`, which is not thread-safe in some releases of Python


def save_arrays(folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write `folder` whole or not at all, readable by its owner alone."""
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="draft-"))
    try:
        for name, array in arrays.items():
            with _private_file(draft / f"{name}.npy") as file:
                # Given a real file, numpy writes through C's stdio and can miss that the disk is full.
                np.lib.format.write_array(SimpleNamespace(write=file.write), np.asanyarray(array), allow_pickle=False)
        seal_arrays(draft)
        draft.rename(folder)
        sync_folder(folder.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _private_file(path: Path) -> Iterator[BinaryIO]:
    with open(path, "wb", opener=partial(os.open, mode=0o600)) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def seal_arrays(folder: Path) -> None:
    """Record the checksums of the arrays as they are now."""
    with _private_file(folder / CHECKSUMS) as file:
        file.write("".join(map(_checksum, _files(folder))).encode())
    (folder / _VERIFIED).touch(0o600)
    sync_folder(folder)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.npy"))


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 18):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x} {path.name}\n"


def stamp_of(folder: Path) -> str:
    """Changes when a file is written, replaced or removed; and once a week, since a disk decays without telling."""
    try:
        with os.scandir(folder) as entries:
            states = sorted((entry.name, entry.stat()) for entry in entries if entry.name != _VERIFIED)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    week = int(time.time() + zlib.crc32(folder.name.encode())) // _WEEK  # folders fall due on different days
    facts = [(name, own.st_ino, own.st_size, own.st_mtime_ns, own.st_ctime_ns) for name, own in states]
    return hashlib.sha256(repr((week, facts)).encode()).hexdigest()


def verify_arrays(folder: Path, afresh: bool = False) -> None:
    """Compare the files with their checksums. Unless `afresh`, a folder that passed under its present stamp passes."""
    stamp, started = stamp_of(folder), time.time()
    with suppress(OSError):
        if not afresh and stamp.encode() == (folder / _VERIFIED).read_bytes():
            return
    files = _files(folder)
    written = (folder / CHECKSUMS).read_text("utf-8").splitlines(keepends=True)
    wrong = set(written).symmetric_difference(map(_checksum, files))
    is_settled = all(started - path.stat().st_ctime > _SETTLED for path in files)
    if wrong or is_settled:
        with suppress(OSError), (folder / _VERIFIED).open("r+b") as file:  # never creates: a writer may be removing it
            file.write(b"-" if wrong else stamp.encode())
    if wrong:
        raise ValueError(f"{min(wrong)[9:].strip()} is missing, or is not what was written")


def load_arrays(folder: Path) -> Arrays:
    """Map every array now, so that they stay readable if a writer removes the folder."""
    if (folder / CHECKSUMS).exists():  # an older hrmatch left none in the cache
        verify_arrays(folder)
    try:
        with _LOADING:
            return {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in _files(folder)}
    except (SyntaxError, TokenError) as error:
        raise ValueError("an array's header cannot be read") from error


def require_arrays(arrays: Arrays, names: Iterable[str]) -> Arrays:
    if missing := sorted(set(names) - arrays.keys()):
        raise FileNotFoundError(f"{missing[0]}.npy is missing")
    return arrays


def read_only(array: np.ndarray) -> np.ndarray:
    """Give an array the type of a mapped one, so that numba compiles each kernel once."""
    array.setflags(write=False)
    return array


def starts_of(lengths: object) -> np.ndarray:
    """Where each row of a ragged table starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(np.asarray(lengths, np.int64))])


def ragged_take(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of `rows`' values in a ragged table, and the starts of the table that they form."""
    lengths = starts[rows + 1] - starts[rows]
    taken = starts_of(lengths)
    return np.repeat(starts[rows] - taken[:-1], lengths) + np.arange(taken[-1]), taken


def find_sorted(haystack: np.ndarray, needles: np.ndarray) -> np.ndarray:
    """The place of each needle in a sorted array, or -1."""
    if not len(haystack):
        return np.full(len(needles), -1)
    places = np.minimum(np.searchsorted(haystack, needles), len(haystack) - 1)
    return np.where(haystack[places] == needles, places, -1)
