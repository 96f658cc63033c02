"""The verbs of job categories: classify_train and classify_predict."""

from hrmatch.workspace.session import Session


class Classifying(Session):
    pass
