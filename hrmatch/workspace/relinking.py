"""Giving a generation a profile of every stored record, while other writers go on."""

from collections.abc import Iterator
from contextlib import closing, nullcontext

from hrmatch.arrays import DAMAGE
from hrmatch.encoding.languages import ENGLISH
from hrmatch.errors import InputError, NotFoundError, WorkspaceError
from hrmatch.profiles import KINDS, Kind, Profile
from hrmatch.progress import Progress
from hrmatch.store.snapshot import Generation, Snapshot
from hrmatch.store.writer import Writer
from hrmatch.workspace.workers import Reader, Task

_BATCH = 10_000  # records in one transaction; a record with text counts as many
_TEXT_WEIGHT = 50
_MOST_REFUSED = 100  # beyond this the encoder is the wrong one, and the rest of the work would be wasted


def relink(writer: Writer, generation: Generation, reader: Reader, progress: Progress | None) -> None:
    """What is left to do is whatever has no profile, so this resumes any earlier run.

    Full batches are read without the lock. It ends with a round in which nobody else could add or correct.
    """
    run = _Relinking(writer, generation, reader, progress)
    while run.round():
        pass
    run.require_all()


class _Relinking:
    def __init__(self, writer: Writer, generation: Generation, reader: Reader, progress: Progress | None) -> None:
        self._writer, self._generation, self._reader, self._progress = writer, generation, reader, progress
        self._refused: list[tuple[Kind, str, InputError]] = []
        self._unreadable: dict[tuple[Kind, str], tuple[Task, InputError]] = {}  # so that no round tries them again
        self._done = self._total = 0

    def round(self) -> bool:
        """Whether other writers had a turn."""
        self._refused, has_paused = [], False
        if self._progress:
            self._done, self._total = self._writer.store.linked(self._generation)
        for kind in KINDS:
            after, is_full = "", True
            while is_full:
                tasks, is_full = self._batch(kind, after)
                if tasks:
                    self._store(kind, tasks, is_full)
                    after, has_paused = tasks[-1].record.id, has_paused or is_full
                if len(self._refused) > _MOST_REFUSED:
                    self.require_all()
        return has_paused

    def _batch(self, kind: Kind, after: str) -> tuple[list[Task], bool]:
        snapshot, tasks, weight = self._writer.store.snapshot(), [], 0
        with closing(self._writer.unlinked(self._generation, [kind], after)) as ids:
            for id in ids:
                task, tried = _task(snapshot, kind, id), self._unreadable.get((kind, id))
                if tried and tried[0] == task:
                    self._refused.append((kind, id, tried[1]))
                    continue
                tasks.append(task)
                weight += _TEXT_WEIGHT if task.record.text else 1
                if weight >= _BATCH * self._reader.width:
                    return tasks, True
        return tasks, False

    def _store(self, kind: Kind, tasks: list[Task], pause: bool) -> None:
        try:
            with self._writer.paused() if pause else nullcontext():
                results = list(self._read(kind, tasks))
        except DAMAGE:
            self._require_wanted()  # calling a build off removes its taxonomy
            raise
        self._require_wanted()
        snapshot, profiles = self._writer.store.snapshot(), []
        for task, result in zip(tasks, results, strict=True):
            if pause and not _still_stands(snapshot, kind, task):
                continue
            if isinstance(result, InputError):
                self._refused.append((kind, task.record.id, result))
                self._unreadable[kind, task.record.id] = task, result
            else:
                profiles.append(result)
        self._writer.put(kind, profiles, generation=self._generation.number)

    def _read(self, kind: Kind, tasks: list[Task]) -> Iterator[Profile | InputError]:
        for result in self._reader.profiles(kind, tasks):
            self._done += 1
            if self._progress:
                self._progress("Linking the records again", self._done, max(self._done, self._total))
            yield result

    def _require_wanted(self) -> None:
        if self._generation not in self._writer.store.generations():
            raise WorkspaceError("Another program called this build off. The generation in use is unchanged.")

    def require_all(self) -> None:
        """Nobody silently drops out of the shortlists, or sinks in them because their CV was not understood."""
        self._require_wanted()
        if self._refused:
            many, reason = len(self._refused), str(self._refused[0][2]).partition(". ")[0].removesuffix(".")
            count = f"Over {_MOST_REFUSED} records" if many > _MOST_REFUSED else f"{many} record{'s' * (many > 1)}"
            names = ", ".join(f"{kind} {id!r}" for kind, id, _ in self._refused[:_MOST_REFUSED])
            is_new = self._generation == self._writer.store.generations().building
            raise WorkspaceError(
                f"{count} cannot be read with the encoder {self._generation.encoder}, so nothing was switched: "
                f"{names}. {'The first: ' * (many > 1)}{reason}. Replace or erase them and repeat the command, which "
                f"resumes{', or call the build off with `hrmatch encoder use --undo`' * is_new}."
            )


def _task(snapshot: Snapshot, kind: Kind, id: str) -> Task:
    stored = snapshot.stored(kind, id)
    was_english = snapshot.profile(kind, id).language == ENGLISH
    return Task(stored.record, stored.added, snapshot.corrections(kind, id), was_english)


def _still_stands(snapshot: Snapshot, kind: Kind, task: Task) -> bool:
    try:
        return _task(snapshot, kind, task.record.id) == task
    except NotFoundError:
        return False
