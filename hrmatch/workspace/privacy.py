"""The verbs of personal data: erase, export_person and log."""

from hrmatch.workspace.session import Session


class Privacy(Session):
    pass
