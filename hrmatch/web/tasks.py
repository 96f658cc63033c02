"""Long work, away from the threads that answer requests. Results are held in memory only, and not for long."""

import asyncio
import contextvars
import datetime
import secrets
import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field
from typing import Any, Literal

from hrmatch.errors import HrmatchError, NotFoundError

Lane = Literal["import", "change", "quick", "query", "reading", "market"]

_AT_ONCE: dict[Lane, int] = {"import": 1, "change": 1, "quick": 4, "query": 2, "reading": 1, "market": 1}
_WRITING = ("import", "change")
_MOST_WAITING = 32
_MOST_KEPT = 10  # in each lane
_KEPT_SECONDS = 3600

_current: contextvars.ContextVar["Task"] = contextvars.ContextVar("task")


class BusyError(HrmatchError):
    """Too much work is waiting."""


class StoppedError(HrmatchError):
    """Someone stopped the task."""


@dataclass
class Task:
    """`show` renders the result as a page; a task of the API has none."""

    lane: Lane
    title: str
    show: Callable[..., Any] | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    started: datetime.datetime = field(default_factory=lambda: datetime.datetime.now().astimezone())
    future: futures.Future = field(default_factory=futures.Future)
    progress: tuple[str, int, int] = ("Waiting for earlier work", 0, 0)
    stopping: bool = False
    expires: float = float("inf")
    erasures: object = None  # their mark when the result was read

    @property
    def is_done(self) -> bool:
        return self.future.done()

    @property
    def may_name_people(self) -> bool:
        """A page's correction or erasure only leads on to another page."""
        return not (self.lane == "change" and self.show)

    async def wait(self, seconds: float | None = None) -> None:
        finished = asyncio.wrap_future(self.future)
        finished.add_done_callback(lambda own: own.exception())  # or asyncio would log it, message and all
        await asyncio.wait([finished], timeout=seconds)


def report_progress(stage: str, done: int, total: int) -> None:
    """The workspace's callback. It is also where a task that is told to stop does so."""
    if task := _current.get(None):
        task.progress = stage, done, total
        if task.stopping:
            raise StoppedError("This was stopped before it finished. Whatever was stored by then is kept.")


class Tasks:
    """`erasures` gives a mark that changes whenever any program erases a record."""

    def __init__(self, erasures: Callable[[], object]) -> None:
        self._erasures = erasures
        self._tasks: dict[str, Task] = {}
        self._lock = threading.Lock()
        self._lanes = {lane: threading.Semaphore(count) for lane, count in _AT_ONCE.items()}

    def start(self, task: Task, work: Callable[[], Any]) -> Task:
        """`work` keeps the caller's context, and so its user."""
        if sum(not own.is_done for own in self.of(task.lane)) >= _MOST_WAITING:
            raise BusyError("Too much work of this kind is waiting. Try again when some of it has finished.")
        with self._lock:
            self._tasks[task.id] = task
        task.future.set_running_or_notify_cancel()
        threading.Thread(target=contextvars.copy_context().run, args=(self._run, task, work), daemon=True).start()
        return task

    def _run(self, task: Task, work: Callable[[], Any]) -> None:
        _current.set(task)
        with self._lanes[task.lane]:
            try:
                report_progress("Working", 0, 0)
                task.erasures = self._erasures()
                result = work()
                if task.lane in _WRITING:
                    task.erasures = self._erasures()
                task.future.set_result(result)
            except BaseException as error:
                task.future.set_exception(error)
        task.expires = time.monotonic() + _KEPT_SECONDS

    def of(self, lane: Lane | None = None) -> list[Task]:
        """The latest first."""
        with self._lock:
            kept = dict.fromkeys(_AT_ONCE, 0)
            for task in sorted(self._tasks.values(), key=lambda own: -own.expires):
                kept[task.lane] += task.is_done
                if task.is_done and (task.expires < time.monotonic() or kept[task.lane] > _MOST_KEPT):
                    del self._tasks[task.id]
            return [task for task in reversed(self._tasks.values()) if lane in (None, task.lane)]

    def find(self, id: str, of_page: bool = True) -> Task:
        for task in self.of():
            if task.id == id and bool(task.show) == of_page:
                has_result = task.is_done and not task.future.exception()
                if not (has_result and task.may_name_people) or task.erasures == self._erasures():
                    return task
                self.drop(task)
        raise NotFoundError("That result is no longer held: results go after an hour, or when a record is erased.")

    def drop(self, task: Task) -> None:
        with self._lock:
            self._tasks.pop(task.id, None)

    def forget_results(self) -> None:
        """After an erasure. Work that began before it may still name the person, unless it only writes."""
        for task in self.of():
            if task.may_name_people and (task.is_done or task.lane not in _WRITING):
                task.stopping = task.stopping or task.show is not None
                self.drop(task)

    def stop_all(self, seconds: float) -> None:
        for task in (tasks := self.of()):
            task.stopping = True
        futures.wait([task.future for task in tasks], seconds)
