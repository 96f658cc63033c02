"""What the routes share."""

import datetime
from typing import Annotated, Any

from fastapi import Depends, Request

from hrmatch.errors import NotFoundError
from hrmatch.profiles import Kind
from hrmatch.scoring.costs import Costs
from hrmatch.store.erasure import erasure_mark
from hrmatch.web.settings import Settings
from hrmatch.web.tasks import Tasks, report_progress
from hrmatch.workspace import Workspace
from hrmatch.workspace.names import Names


class Service:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.workspace, self.settings = workspace, settings
        self.names, self.tasks = Names(workspace), Tasks(self._erasures)
        self.searches: dict[str, str] = {}  # what was typed, by a key that can stand in an address
        workspace.progress = report_progress

    def costs(self, name: str | None) -> Costs:
        """A preset or a saved model, by default the one in use. To the workspace, any other name would be a file's."""
        if name:
            known = {model.name for model in self.workspace.costs_list()}
            if name not in known and f"{name}@1" not in known:
                raise NotFoundError(f"There is no cost model {name!r}. Choose from {', '.join(sorted(known))}.")
        return self.workspace.costs_show(name or None)

    def state(self) -> object:
        """It differs whenever a result worked out earlier may be out of date."""
        with self.workspace.store.reading() as snapshot:
            return snapshot.revision, self.workspace.costs_show().version, datetime.date.today()

    def _erasures(self) -> int | None:
        try:
            return erasure_mark(self.workspace.store.connection)
        except NotFoundError:
            return None

    def erase(self, kind: Kind, *ids: str, **options: Any) -> Any:
        """Erase from the workspace, and let go of all that is held in memory about anyone."""
        self.tasks.forget_results()  # an erasure waits for those that read
        try:
            return self.workspace.erase(kind, *ids, **options)
        finally:
            self.tasks.forget_results()
            self.names.forget()
            self.searches = {}


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]
