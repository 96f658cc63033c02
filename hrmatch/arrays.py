"""Folders of immutable, memory-mapped numpy arrays, and ragged tables within them."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

Arrays = dict[str, np.ndarray]

DAMAGE = (OSError, ValueError, EOFError)  # what opening missing or truncated arrays raises

_LOADING = threading.Lock()  # numpy parses headers with `ast`, which is not thread-safe in some releases of Python


def save_arrays(folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write `folder` whole or not at all, readable by its owner alone."""
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="draft-"))
    try:
        for name, array in arrays.items():
            with os.fdopen(os.open(draft / f"{name}.npy", os.O_CREAT | os.O_WRONLY, 0o600), "wb") as file:
                np.save(file, array, allow_pickle=False)
                file.flush()
                os.fsync(file.fileno())
        _sync_folder(draft)
        draft.rename(folder)
        _sync_folder(folder.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def load_arrays(folder: Path) -> Arrays:
    """Map every array now, so that they stay readable if a writer removes the folder."""
    with _LOADING:
        return {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("[!.]*.npy")}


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
