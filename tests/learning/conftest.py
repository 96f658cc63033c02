import shutil

import pytest

from hrmatch import Workspace


@pytest.fixture
def agency(demo, tmp_path):
    """A copy of the demo, to change."""
    with Workspace(shutil.copytree(demo.path, tmp_path / "agency", ignore=shutil.ignore_patterns("journal.*"))) as own:
        yield own
