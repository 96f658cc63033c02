"""Running a query in a worker process, within limits of time and rows."""

import atexit
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hrmatch.errors import HrmatchError, InputError
from hrmatch.rdf.answers import Answer
from hrmatch.rdf.query_text import HIDDEN, Query
from hrmatch.rdf.vocabulary import Term
from hrmatch.rdf.worker import IDLE_SECONDS, send

Functions = Mapping[str, Callable[..., Term | None]]


class StoreError(HrmatchError):
    """The store was removed, or cannot be read."""


class _Worker:
    def __init__(self) -> None:
        self.idle_since = time.monotonic()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    @property
    def is_ready(self) -> bool:
        return time.monotonic() - self.idle_since < IDLE_SECONDS / 2 and self._process.poll() is None

    def exchange(self, message: object) -> tuple:
        send(self._process.stdin, message)
        return pickle.load(self._process.stdout)

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


_idle: list[_Worker] = []


@atexit.register
def stop_idle_workers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


def _take_worker() -> _Worker:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_ready:
            worker.stop()
        return worker
    return _Worker()


def run_query(query: Query, folder: Path, functions: Functions, seconds: float, limit: int) -> Answer:
    """A function runs in this process, so that its error ends the query; pyoxigraph would swallow it."""
    identity = _identity(folder)
    request = {"store": (str(folder), identity), "functions": list(functions), "seconds": seconds, "rows": limit + 1}
    worker, started = _take_worker(), time.monotonic()
    try:
        reply = worker.exchange(request | query.request())
        while reply[0] == "call":
            reply = worker.exchange(functions[reply[1]](*reply[2]))
    except BaseException as error:
        worker.stop()
        if not isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise
        if time.monotonic() - started >= seconds:
            raise InputError(f"The query was stopped after {seconds:g} s. Narrow it, or raise --timeout.") from None
        raise InputError("The query ran out of memory or is nested too deeply. Narrow it or simplify it.") from None
    worker.idle_since = time.monotonic()
    _idle.append(worker)
    if _identity(folder) != identity or reply[:2] == ("failed", "OSError"):
        raise StoreError(reply[2] if reply[0] == "failed" else "it was removed during the query")
    if reply[0] == "failed":
        raise query.error(*reply[1:])
    variables, found = reply[1]
    if isinstance(found, bool):
        return Answer("ask", boolean=found)
    names = ("subject", "predicate", "object") if variables is None else variables
    shown = [place for place, name in enumerate(names) if not name.startswith(HIDDEN)]
    rows = found[:limit] if len(shown) == len(names) else [tuple(row[p] for p in shown) for row in found[:limit]]
    form = "graph" if variables is None else "select"
    return Answer(form, tuple(names[place] for place in shown), tuple(rows), truncated=len(found) > limit)


def _identity(folder: Path) -> tuple[int, int]:
    """Tells a store from a later one of the same name, which a worker must open anew."""
    try:
        found = folder.stat()
    except FileNotFoundError as error:
        raise StoreError("it was removed during the query") from error
    return found.st_ino, found.st_mtime_ns
