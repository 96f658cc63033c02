from hrmatch.workspace.session import Session


class Planning(Session):
    pass
