from hrmatch.workspace.session import Session


class Evaluating(Session):
    pass
