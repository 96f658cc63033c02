"""Who may change a workspace. The locks are taken in the order builder, turn, door, writer, and die with a process."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


class Locks:
    """One writer's hold on a workspace.

    A command keeps `turn` from start to end, and `writer` while it changes files. An urgent one needs no turn:
    it waits for `writer` holding `door`, which is how a long command knows to let it in between two batches.
    """

    def __init__(self, folder: Path) -> None:
        self.builder, self._turn, self._door, self._writer = (
            FileLock(folder / f"{name}.lock", mode=0o600) for name in ("builder", "turn", "door", "writer")
        )

    @contextmanager
    def writing(self, urgent: bool = False) -> Iterator[None]:
        with ExitStack() as held:
            if not urgent:
                held.enter_context(self._turn)
            held.callback(self._writer.release)
            self._enter()
            yield

    def _enter(self) -> None:
        with self._door:
            self._writer.acquire()

    @contextmanager
    def released(self) -> Iterator[None]:
        """If the block fails, the locks stay free: Ctrl-C must not wait for another writer."""
        self._writer.release()
        self._turn.release()
        yield
        self._turn.acquire()
        self._enter()

    def give_way(self) -> bool:
        """Let an urgent writer go first, if one waits."""
        if not is_taken(self._door):
            return False
        self._writer.release()
        self._enter()
        return True


def is_taken(lock: BaseFileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True
