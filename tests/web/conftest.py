import shutil
import threading
from contextlib import ExitStack
from typing import NamedTuple

import httpx
import pytest

from hrmatch import Workspace
from hrmatch.web.server import Server
from hrmatch.web.settings import Settings


class Site(NamedTuple):
    """`client` has the token and follows redirects; `stranger` has none and does not."""

    workspace: Workspace
    server: Server
    token: str
    client: httpx.Client
    stranger: httpx.Client

    def api(self, path, status=200, **body):
        response = self.client.post(f"/api/{path}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    def page(self, path, status=200, form=None, files=None, **query):
        """The page that a request leads to, once any task has finished."""
        method = "GET" if form is None else "POST"
        response = self.client.request(method, path, params=query or None, data=form, files=files)
        while "data-follow" in response.text:
            self.service.tasks.find(response.url.path.rpartition("/")[2]).future.exception(60)
            response = self.client.get(response.url)
        assert response.status_code == status, response.text
        return response

    @property
    def service(self):
        return self.server.config.app.state.service

    def pseudonym(self, id):
        return self.service.names.pseudonym(id)


def started(stack, path, **options):
    settings, workspace = Settings(**options), stack.enter_context(Workspace(path))
    server = Server(workspace, settings, 0)
    thread = threading.Thread(target=server.run, args=([server.socket],), daemon=True)
    thread.start()
    stack.callback(thread.join, 20)
    stack.callback(setattr, server, "should_exit", True)
    common = {"base_url": server.address, "timeout": 120, "trust_env": False}
    signed = httpx.Client(headers={"Authorization": f"Bearer {settings.token}"}, follow_redirects=True, **common)
    return Site(workspace, server, settings.token, *map(stack.enter_context, (signed, httpx.Client(**common))))


@pytest.fixture(scope="session")
def site(demo, tmp_path_factory):
    """A served copy of the demo. Tests may add to its log, and change nothing else."""
    with ExitStack() as stack:
        yield started(stack, shutil.copytree(demo.path, tmp_path_factory.mktemp("site") / "agency"))


@pytest.fixture
def serve(tmp_path):
    """serve(**settings) serves a workspace that does not exist yet, or a copy of `like`."""
    with ExitStack() as stack:

        def start(like=None, **options):
            path = tmp_path / "served"
            return started(stack, shutil.copytree(like.path, path) if like else path, **options)

        yield start


@pytest.fixture
def own_site(serve, demo):
    """A served copy of the demo, to change."""
    return serve(demo)
