"""The public Python API: the command line's verbs, on one object."""

from hrmatch.workspace.answers import Answers
from hrmatch.workspace.browsing import Browsing
from hrmatch.workspace.demo import Demo
from hrmatch.workspace.evaluating import Evaluating
from hrmatch.workspace.intake import Intake
from hrmatch.workspace.knowledge import Knowledge
from hrmatch.workspace.planning import Planning
from hrmatch.workspace.querying import Querying


class Workspace(Demo, Intake, Knowledge, Browsing, Answers, Querying, Planning, Evaluating):
    """A folder of CVs, jobs and courses. The first write creates it. One object may serve many threads.

    `encoder` (a model's name, a folder or "none") applies when the workspace is created. `progress` is
    told a task's name, the work done and the work in all.
    """
