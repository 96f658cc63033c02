"""Who is acting: the name that labels, saved cost models and the log record."""

import datetime
import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_user: ContextVar[str] = ContextVar("user", default="")


def current_user() -> str:
    try:
        return _user.get() or os.environ.get("HRMATCH_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


@contextmanager
def acting_as(user: str) -> Iterator[None]:
    """Record what this thread or task does in the block under the name `user`."""
    token = _user.set(user)
    try:
        yield
    finally:
        _user.reset(token)


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
