"""Files that verbs write outside the workspace."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hrmatch.errors import InputError
from hrmatch.workspace.session import StrPath


@contextmanager
def opened(output: StrPath | IO[bytes]) -> Iterator[IO[bytes]]:
    """A named file appears whole or not at all, readable by its owner alone."""
    if not isinstance(output, str | os.PathLike):
        yield output
        return
    path = Path(output).resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{output} is not a regular file. Name a file with -o.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
            draft = Path(folder, path.name)
            draft.touch(0o600)
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{output} cannot be written ({error.strerror}). Check its folder and the free space."
        ) from error
