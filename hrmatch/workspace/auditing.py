"""The verbs that check fairness."""

from hrmatch.workspace.session import Session


class Auditing(Session):
    pass
