"""The verbs of the encoder: encoder_show and encoder_use."""

from hrmatch.workspace.session import Session


class Encoders(Session):
    pass
