"""Understanding records: in this process, on every core when there are enough of them, or on a cluster."""

import datetime
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor
from threadpoolctl import threadpool_limits

from hrmatch.encoding.encoder import DEFAULT_ENCODER, Encoder, load_encoder
from hrmatch.encoding.models import full_name
from hrmatch.errors import EncoderError, HrmatchError, InputError
from hrmatch.extraction.extractor import Extractor
from hrmatch.profiles import Correction, Kind, Profile, Record
from hrmatch.taxonomy.taxonomy import Taxonomy

if TYPE_CHECKING:
    from hrmatch.workspace.cluster import Cluster

T = TypeVar("T")
R = TypeVar("R")

_WORTH_WORKERS = 40
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Task(NamedTuple):
    record: Record
    today: datetime.date
    corrections: Sequence[Correction] = ()
    was_english: bool = False  # how a stored record was last read


def encoder_name(chosen: str | None) -> str:
    return full_name(chosen or os.environ.get("HRMATCH_ENCODER") or DEFAULT_ENCODER)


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
    scheduler: str | None = None
    stamp: str = ""  # of the taxonomy's files, so that a repaired copy is opened anew

    @property
    def width(self) -> int:
        """How many times the usual batch keeps all workers busy."""
        return max(cluster_at(self.scheduler).threads // 4, 1) if self.scheduler else 1

    @property
    def extractor(self) -> Extractor:
        return _extractor(self)

    def profiles(self, kind: Kind, tasks: Sequence[Task]) -> Iterator[Profile | InputError]:
        heavy = sum(bool(task.record.text) for task in tasks)
        return mapped(partial(_understand, self, kind), tasks, heavy >= _WORTH_WORKERS, self.scheduler, self.taxonomy)


@lru_cache(maxsize=2)
def _extractor(reader: Reader) -> Extractor:
    taxonomy = Taxonomy(reader.taxonomy)
    encoder: Encoder = LazyEncoder(reader.encoder, reader.fingerprint, taxonomy.arrays["space"].shape[1])  # type: ignore[assignment]
    return Extractor(taxonomy, encoder)


def _understand(reader: Reader, kind: Kind, task: Task) -> Profile | InputError:
    try:
        return reader.extractor.profile(task.record, kind, task.today, task.corrections, task.was_english)
    except InputError as error:
        return error


def _worker_count() -> int:
    given = os.environ.get("HRMATCH_WORKERS", "").strip()
    if given and not given.isdecimal():
        raise HrmatchError(f"HRMATCH_WORKERS is {given!r}. Set it to a number of processes, or unset it.")
    return int(given or min(cpu_count(), 8))


def cluster_at(scheduler: str) -> "Cluster":
    try:
        from hrmatch.workspace import cluster
    except ModuleNotFoundError as error:
        raise HrmatchError("--scheduler needs Dask. Install it with `pip install 'hrmatch[cluster]'`.") from error
    return cluster.cluster_at(scheduler)


def mapped(
    function: Callable[[T], R],
    tasks: Sequence[T],
    in_parallel: bool,
    scheduler: str | None = None,
    taxonomy: Path | None = None,
) -> Iterator[R]:
    """In the order of `tasks`. A cluster's workers can open no path but that of `taxonomy`, which is sent to them."""
    workers = _worker_count()
    if scheduler and tasks:
        yield from cluster_at(scheduler).mapper(function, taxonomy)(tasks)
    elif in_parallel and workers > 1:
        warnings.filterwarnings("ignore", "A worker stopped", module=".*loky")  # an idle one, which loky replaces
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
