"""Running work on Dask distributed. Workers share no files with the client, and write none about people.

All that travels is one opaque type under random keys, and no task raises, since Dask logs the keys, arguments
and exceptions of failed tasks.
"""

import io
import math
import pickle
import shutil
import threading
import time
import traceback
import uuid
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dask import config
from distributed import Client, Future, KilledWorker, Worker, WorkerPlugin
from distributed.client import FutureCancelledError
from filelock import FileLock
from threadpoolctl import threadpool_limits

from hrmatch.arrays import CHECKSUMS, DAMAGE, load_arrays, save_arrays, verify_arrays
from hrmatch.errors import HrmatchError
from hrmatch.extraction import EXTRACTOR_VERSION
from hrmatch.resources import cache_folder
from hrmatch.scoring.pool import Pool
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.version import VERSION

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 30  # how long a cluster may be without workers
_TASKS_A_THREAD = 8  # enough to even out the load, and few enough for the scheduler
_LARGEST_TASK = 500  # items

_clusters: dict[str, "Cluster"] = {}
_connecting = threading.Lock()


def cluster_at(address: str) -> "Cluster":
    """A process keeps its connection."""
    with _connecting:
        if address not in _clusters or _clusters[address].client.status != "running":
            _clusters[address] = Cluster(address)
        return _clusters[address]


class _Client(Client):
    def __del__(self) -> None:
        with suppress(Exception):  # one that could not connect would print that error again, with a traceback
            super().__del__()


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address
        config.set({"distributed.admin.large-graph-warning-threshold": "1PB"})
        try:
            self.client = _Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="hrmatch")
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise HrmatchError(
                f"No Dask scheduler answers at {address} ({error}). Check the address, such as tls://host:8786, "
                "and the certificates, or leave out --scheduler."
            ) from error
        try:
            self._wait_for_workers(_CONNECT_SECONDS)
            self.client.register_plugin(_MemoryOnly())
        except Exception as error:  # whatever a worker raised on importing this module
            self.client.close()
            raise error if isinstance(error, HrmatchError) else self._unlike(error) from None

    def _unlike(self, error: Exception) -> HrmatchError:
        return HrmatchError(
            f"The cluster at {self.address} cannot run hrmatch ({type(error).__name__}). Install hrmatch[cluster] "
            f"{VERSION} on the scheduler and every worker, with the same Python as here."
        )

    @property
    def threads(self) -> int:
        try:
            return sum(self.client.nthreads().values())
        except (OSError, RuntimeError) as error:
            raise self._lost() from error

    def _lost(self) -> HrmatchError:
        return HrmatchError(
            f"The scheduler at {self.address} was lost or gave up the work. What was stored is safe: "
            "see its log, and run the command again."
        )

    def _wait_for_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self.threads:
            if time.monotonic() > deadline:
                raise HrmatchError(f"The scheduler has no workers. Start some with `dask worker {self.address}`.")
            time.sleep(0.1)

    def _submit(self, function: Callable[..., Any], *arguments: object) -> Future:
        return self.client.submit(function, *arguments, key=f"hrmatch{function.__name__}-{uuid.uuid4().hex}")

    def _share(self, value: object, taxonomy: Path | None = None) -> Future:
        """Unlike scattered data, the result of a task is made again when the workers that hold it die."""
        return self._submit(_keep, _Parcel(value, taxonomy))

    def mapper(self, work: Callable[[T], R], taxonomy: Path | None) -> Callable[[Sequence[T]], Iterator[R]]:
        """Sends `work`, with all that it refers to, once. The workers forget it when the result is let go.

        The taxonomy follows only if a worker says that it lacks it.
        """
        name = taxonomy and f"{zlib.crc32((taxonomy / CHECKSUMS).read_bytes()):08x}/{taxonomy.name}"
        submit = partial(self._submit, _run, _release(), self._share(work, taxonomy), name)

        def mapped(items: Sequence[T]) -> Iterator[R]:
            size = min(math.ceil(len(items) / (_TASKS_A_THREAD * max(self.threads, 1))), _LARGEST_TASK) or 1
            parts = [_Parcel(items[start : start + size]) for start in range(0, len(items), size)]
            futures = deque((part, submit(None, part)) for part in parts)
            try:
                while futures:
                    found = self._result(futures[0][1])
                    if found is None and taxonomy:
                        arrays = self._share(load_arrays(taxonomy))
                        futures = deque(
                            own if own[1].type is _Parcel else (own[0], submit(arrays, own[0])) for own in futures
                        )
                    else:
                        futures.popleft()
                        yield from found or ()
            finally:
                futures.clear()  # a traceback must not keep them on the cluster

        return mapped

    def _result(self, future: Future) -> list[Any] | None:
        while True:
            try:
                parcel = future.result(timeout=2)
                break
            except TimeoutError:
                self._wait_for_workers(_WORKER_SECONDS)
            except KilledWorker:
                raise HrmatchError(
                    "Several workers died on one task, perhaps for want of memory. What was stored is safe. "
                    "Give them more with `dask worker --memory-limit`, and run the command again."
                ) from None
            except (FutureCancelledError, OSError) as error:
                raise self._lost() from error
            except Exception as error:  # a task never raises, so it could not be loaded
                raise self._unlike(error) from error
        outcome = parcel and parcel.opened()
        if isinstance(outcome, HrmatchError):
            raise type(outcome)(f"On a worker of {self.address}: {outcome}")
        return outcome


class _MemoryOnly(WorkerPlugin):
    """Turns off spilling to disk, on the present workers and on those that join, before they get any data."""

    name, idempotent = "hrmatch-memory-only", True

    def setup(self, worker: Worker) -> None:
        worker.memory_manager.memory_spill_fraction = False
        if hasattr(worker.data, "evict"):
            worker.data.n = math.inf  # type: ignore[attr-defined]


class _Parcel:
    """A value in transit, which the scheduler never opens. It names the taxonomy, of which each worker has a copy.

    It does not tell Dask its size, or the work would stay on the one worker that holds a large pool.
    """

    def __init__(self, value: object, taxonomy: Path | None = None) -> None:
        buffer = io.BytesIO()
        _Packer(buffer, taxonomy).dump(value)
        self._content = buffer.getvalue()

    def __getstate__(self) -> dict[str, bytes]:
        return {"_content": self._content}

    def opened(self, taxonomy: Path | None = None) -> Any:
        if "_value" not in vars(self):
            self._value = _Unpacker(io.BytesIO(self._content), taxonomy).load()
        return self._value


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, taxonomy: Path | None) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._taxonomy = taxonomy

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Taxonomy):
            return Taxonomy, (value.folder,)
        if isinstance(value, Pool):
            return Pool, (value.arrays,)
        return NotImplemented

    def persistent_id(self, value: object) -> str | None:
        return "taxonomy" if isinstance(value, Path) and value == self._taxonomy else None


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, taxonomy: Path | None) -> None:
        super().__init__(file)
        self._taxonomy = taxonomy

    def persistent_load(self, _: str) -> Path | None:
        return self._taxonomy


def _release() -> str:
    return f"{VERSION} (extractor {EXTRACTOR_VERSION})"


def _keep(parcel: _Parcel) -> _Parcel:
    return parcel


def _run(release: str, work: _Parcel, taxonomy: str | None, arrays: _Parcel | None, items: _Parcel) -> _Parcel | None:
    """On a worker: the results, an error for the client alone, or None to ask for the taxonomy's arrays."""
    try:
        if release != _release():
            raise HrmatchError(f"It has hrmatch {_release()}, and this is {release}. Install the same everywhere.")
        folder = cache_folder("received") / taxonomy if taxonomy else None
        if folder and not _has_taxonomy(folder, arrays):
            return None
        threadpool_limits(1)
        return _Parcel(list(map(work.opened(folder), items.opened())))
    except HrmatchError as error:
        return _Parcel(error)
    except Exception:  # see the module's docstring
        return _Parcel(HrmatchError(f"The work failed.\n{traceback.format_exc()}"))


def _has_taxonomy(folder: Path, arrays: _Parcel | None) -> bool:
    """Workers keep the client's own arrays: a taxonomy compiled on another machine could differ in its last digits."""
    with FileLock(cache_folder("received") / "writer.lock"):
        try:
            verify_arrays(folder)
        except DAMAGE:
            if arrays is None:
                return False
            shutil.rmtree(folder, ignore_errors=True)
            save_arrays(folder, arrays.opened())
    return True
