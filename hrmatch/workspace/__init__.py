"""The public Python API: the command line's verbs, on one object."""

from hrmatch.workspace.answers import Answers
from hrmatch.workspace.auditing import Auditing
from hrmatch.workspace.browsing import Browsing
from hrmatch.workspace.classifying import Classifying
from hrmatch.workspace.demo import Demo
from hrmatch.workspace.encoders import Encoders
from hrmatch.workspace.evaluating import Evaluating
from hrmatch.workspace.intake import Intake
from hrmatch.workspace.planning import Planning
from hrmatch.workspace.privacy import Privacy
from hrmatch.workspace.querying import Querying
from hrmatch.workspace.teaching import Teaching


class Workspace(
    Demo, Intake, Privacy, Encoders, Teaching, Browsing, Answers, Querying, Planning, Classifying, Evaluating, Auditing
):
    """A folder of CVs, jobs and courses. The first write creates it. One object may serve many threads.

    `encoder` (a model's name, a folder or "none") applies when the workspace is created. `progress` is
    told a task's name, the work done and the work in all.
    """
