from hrmatch.workspace.session import Session


class Querying(Session):
    pass
