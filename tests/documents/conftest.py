"""Fixtures that write fictional files and read them back."""

from pathlib import Path

import pytest
from hostile import zipped

from hrmatch.documents import Document, Failure, read_file


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name, content, kind="cv", columns=None):
        return list(read_file(self.write(name, content), kind, columns))

    def records(self, name, content, kind="cv", columns=None):
        results = self.read(name, content, kind, columns)
        assert all(isinstance(result, Document) for result in results), results
        return [result.record for result in results]

    def record(self, name, content, kind="cv"):
        (record,) = self.records(name, content, kind)
        return record

    def refusal(self, name, content, kind="cv", columns=None) -> str:
        (result,) = self.read(name, content, kind, columns)
        assert isinstance(result, Failure), result
        return result.reason

    zip = staticmethod(zipped)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
