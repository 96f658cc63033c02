import shutil

import pytest
from agency import JOB, person

from hrmatch import Workspace


@pytest.fixture
def plain(tmp_path):
    """An empty workspace without an encoder."""
    with Workspace(tmp_path / "plain", encoder="none") as empty:
        yield empty


@pytest.fixture(scope="session")
def _staffed_folder(tmp_path_factory, _own_environment):
    with Workspace(tmp_path_factory.mktemp("staffed"), encoder="none") as own:
        own.add("jobs", JOB)
        own.add("cvs", map(person, range(20)))
    return own.path


@pytest.fixture
def staffed(_staffed_folder, tmp_path):
    """One job and twenty CVs, without an encoder."""
    with Workspace(shutil.copytree(_staffed_folder, tmp_path / "staffed")) as own:
        yield own
