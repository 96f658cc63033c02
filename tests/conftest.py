import datetime
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from hrmatch import Workspace
from hrmatch.cli import cli
from hrmatch.encoding.encoder import DEFAULT_ENCODER, load_encoder
from hrmatch.extraction.extractor import Extractor
from hrmatch.taxonomy.compiler import compile_taxonomy

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """The tests use their own cache, unless HRMATCH_CACHE names one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HRMATCH_CACHE", os.environ.get("HRMATCH_CACHE") or str(tmp_path_factory.mktemp("cache")))
        patch.delenv("HRMATCH_WORKSPACE", raising=False)
        patch.delenv("HRMATCH_ENCODER", raising=False)
        yield


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def today():
    return datetime.date(2024, 2, 29)


@pytest.fixture(scope="session")
def taxonomy(_own_environment):
    """The core vocabulary, with the default encoder."""
    return compile_taxonomy([], load_encoder(DEFAULT_ENCODER))


@pytest.fixture(scope="session")
def extractor(taxonomy):
    return Extractor(taxonomy, load_encoder(DEFAULT_ENCODER))


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace") as empty:
        yield empty


@pytest.fixture(scope="session")
def demo(tmp_path_factory, _own_environment):
    """The demo agency. Tests must not change it."""
    with Workspace(tmp_path_factory.mktemp("demo") / "agency") as agency:
        agency.demo()
        yield agency


@pytest.fixture(scope="session")
def run():
    """run(workspace, *arguments) calls the command line; with parse=True it returns the command's JSON."""

    def call(workspace, *arguments, status=0, parse=False, input=None):
        words = [
            *(["-w", workspace.path] if workspace else []),
            *arguments,
            *(["--format", "json"] if parse else []),
        ]
        result = CliRunner().invoke(cli, list(map(str, words)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if parse else result

    return call
