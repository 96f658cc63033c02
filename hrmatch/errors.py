"""The errors that hrmatch raises. A message names the input, the problem and the remedy."""


class HrmatchError(Exception):
    """Root of every error that a user can put right."""


class InputError(HrmatchError):
    """A file, record or argument cannot be used as given."""


class NotFoundError(HrmatchError):
    """An id, concept or workspace does not exist."""


class WorkspaceError(HrmatchError):
    """The workspace cannot be read or written."""


class EncoderError(HrmatchError):
    """The embedding model cannot be loaded."""
