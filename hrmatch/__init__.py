"""Match CVs and job offers through a knowledge base, and explain every score."""

import importlib
from typing import TYPE_CHECKING, Any

from hrmatch.errors import EncoderError, HrmatchError, InputError, NotFoundError, WorkspaceError

if TYPE_CHECKING:
    from hrmatch.scoring.costs import Costs, load_costs
    from hrmatch.workspace import Workspace
    from hrmatch.workspace.matching import match

__all__ = [
    "Costs",
    "EncoderError",
    "HrmatchError",
    "InputError",
    "NotFoundError",
    "Workspace",
    "WorkspaceError",
    "load_costs",
    "match",
]

_HOMES = {
    "Costs": "scoring.costs",
    "load_costs": "scoring.costs",
    "Workspace": "workspace",
    "match": "workspace.matching",
}


def __getattr__(name: str) -> Any:
    """Import numeric libraries on first use, so that `hrmatch --help` is instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'hrmatch' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hrmatch.{_HOMES[name]}"), name)
