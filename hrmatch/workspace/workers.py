"""Reading and understanding documents, on every core when there are enough of them."""

import datetime
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor
from threadpoolctl import threadpool_limits

from hrmatch.documents import Document, Failure, read_file
from hrmatch.encoding.encoder import DEFAULT_ENCODER, NO_ENCODER, Encoder, load_encoder
from hrmatch.errors import EncoderError, HrmatchError, InputError
from hrmatch.extraction.extractor import Extractor
from hrmatch.profiles import Correction, Kind, Profile, Record
from hrmatch.taxonomy.taxonomy import Taxonomy

T = TypeVar("T")
R = TypeVar("R")

_WORTH_WORKERS = 40
_SLOW_FORMATS = (".pdf", ".docx")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Task(NamedTuple):
    record: Record
    today: datetime.date
    corrections: Sequence[Correction] = ()


def encoder_name(chosen: str | None) -> str:
    name = chosen or os.environ.get("HRMATCH_ENCODER") or DEFAULT_ENCODER
    return NO_ENCODER if name.lower() == NO_ENCODER else str(Path(name).resolve()) if Path(name).is_dir() else name


class LazyEncoder:
    """Loads its model when a text needs it, so that structured records never do."""

    def __init__(self, name: str, fingerprint: str, dimensions: int) -> None:
        self._name, self.fingerprint, self.dimensions = name, fingerprint, dimensions

    def __getattr__(self, attribute: str) -> object:
        encoder = load_encoder(self._name)
        if encoder.fingerprint != self.fingerprint:
            raise EncoderError(
                f"The model in {self._name} is not the one that the workspace was built with. Restore it."
            )
        return getattr(encoder, attribute)


class Reader(NamedTuple):
    """All that a worker process needs to understand records as one generation does."""

    taxonomy: Path
    encoder: str
    fingerprint: str

    @property
    def extractor(self) -> Extractor:
        return _extractor(self)

    def profiles(self, kind: Kind, tasks: Sequence[Task]) -> Iterator[Profile | InputError]:
        heavy = sum(bool(task.record.text) for task in tasks)
        return _map(partial(_understand, self, kind), tasks, heavy >= _WORTH_WORKERS)


@lru_cache(maxsize=2)
def _extractor(reader: Reader) -> Extractor:
    taxonomy = Taxonomy(reader.taxonomy)
    encoder: Encoder = LazyEncoder(reader.encoder, reader.fingerprint, taxonomy.arrays["space"].shape[1])  # type: ignore[assignment]
    return Extractor(taxonomy, encoder)


def _understand(reader: Reader, kind: Kind, task: Task) -> Profile | InputError:
    try:
        return reader.extractor.profile(task.record, kind, task.today, task.corrections)
    except InputError as error:
        return error


def read_files(files: Sequence[Path], kind: Kind, columns: Mapping[str, str] | None) -> Iterator[Document | Failure]:
    """In the order of `files`. Those that may hold many records are streamed."""
    for start in range(0, len(files), 500):
        batch = files[start : start + 500]
        slow = [file for file in batch if file.suffix.lower() in _SLOW_FORMATS]
        read = _map(partial(_read_whole, kind), slow, len(slow) >= _WORTH_WORKERS)
        for file in batch:
            yield from next(read) if file.suffix.lower() in _SLOW_FORMATS else read_file(file, kind, columns)


def _read_whole(kind: Kind, file: Path) -> list[Document | Failure]:
    return list(read_file(file, kind))


def _worker_count() -> int:
    given = os.environ.get("HRMATCH_WORKERS", "").strip()
    if given and not given.isdecimal():
        raise HrmatchError(f"HRMATCH_WORKERS is {given!r}. Set it to a number of processes, or unset it.")
    return int(given or min(cpu_count(), 8))


def _map(function: Callable[[T], R], tasks: Iterable[T], in_parallel: bool) -> Iterator[R]:
    workers = _worker_count()
    if in_parallel and workers > 1:
        try:
            yield from get_reusable_executor(workers, env=_ONE_THREAD).map(function, tasks, chunksize=2)
        except BrokenProcessPool as error:
            raise HrmatchError(
                "A worker process died, perhaps for want of memory. What was stored is safe. "
                "Run the command again with HRMATCH_WORKERS=1."
            ) from error
    else:
        with threadpool_limits(1):
            yield from map(function, tasks)
