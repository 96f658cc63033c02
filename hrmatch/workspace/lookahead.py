"""Reading ahead of an import, so that its progress has a total."""

from collections import deque
from collections.abc import Iterable, Iterator

from hrmatch.documents import Document, Failure
from hrmatch.progress import Progress

_MOST_BYTES = 100_000_000
_RECORD_BYTES = 4000  # what a record takes in memory besides its original


class Lookahead:
    """The total is exact if the documents fit in the buffer. Otherwise it grows as they are read."""

    def __init__(self, documents: Iterable[Document | Failure], progress: Progress) -> None:
        self._documents, self._progress = documents, progress
        self._waiting: deque[Document | Failure] = deque()

    def __iter__(self) -> Iterator[Document | Failure]:
        held, is_filling = 0, True
        for document in self._documents:
            self._waiting.append(document)
            held += _size(document)
            if is_filling:
                self._progress("Opening documents", len(self._waiting), 0)
            while held > _MOST_BYTES:
                held, is_filling = held - _size(self._waiting[0]), False
                yield self._waiting.popleft()
        while self._waiting:
            yield self._waiting.popleft()

    def progress(self, task: str, done: int, total: int) -> None:
        self._progress(task, done, total + len(self._waiting))


def _size(document: Document | Failure) -> int:
    return _RECORD_BYTES + (len(document.original) if isinstance(document, Document) else 0)
