"""The fictional agency of `kb/demo`."""

from hrmatch.errors import InputError
from hrmatch.resources import shipped
from hrmatch.store.schema import DATABASE
from hrmatch.workspace.intake import Intake

_MARK = "demo"
_FEATURED_JOB = "warehouse-lead"


class Demo(Intake):
    def demo(self) -> str:
        """Fill a new workspace with fictional people, vacancies and courses. Returns a job worth looking at."""
        if (self.path / DATABASE).exists() and not (self.path / _MARK).exists():
            raise InputError(
                f"{self.path} is a workspace of your own, and the demo would mix into it. Name a new folder."
            )
        with self.store.writing():
            (self.path / _MARK).touch(0o600)
        for kind in ("cvs", "jobs", "courses"):
            self.add(kind, sorted(shipped("kb", "demo").glob(f"{kind}*")))
        return _FEATURED_JOB
