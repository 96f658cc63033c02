"""Queries by text, file or saved name, and what their leading comments declare.

# What the query answers.
# param: language concept
# param: level number = 4
# best: 5
"""

import difflib
import os
import re
from pathlib import Path

from msgspec import Struct

from hrmatch.documents import read_text
from hrmatch.errors import NotFoundError
from hrmatch.resources import shipped

_PARAMETER = re.compile(r"^# *param: *(\w+) +(\w+)(?: *= *(.*?))? *$", re.MULTILINE)
_BEST = re.compile(r"^# *best: *(\d{1,9}) *$", re.MULTILINE)


class Parameter(Struct, frozen=True):
    name: str
    kind: str
    default: str | None

    def __str__(self) -> str:
        return f"{self.name}={self.kind.upper()}" if self.default is None else f"[{self.name}={self.default}]"


class SavedQuery(Struct, frozen=True):
    """`best` is how many stored matches of each job and CV it needs."""

    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    best: int
    text: str


def saved_queries() -> list[SavedQuery]:
    return [declared(path.stem, read_text(path)) for path in sorted(shipped("queries").glob("*.rq"))]


def find_query(given: str | os.PathLike[str] | SavedQuery) -> SavedQuery:
    """A saved name, else a file, else the text itself."""
    if isinstance(given, SavedQuery):
        return given
    text, saved = os.fspath(given), {path.stem: path for path in shipped("queries").glob("*.rq")}
    if isinstance(given, str) and text in saved:
        return declared(text, read_text(saved[text]))
    if not isinstance(given, str) or os.path.isfile(text):  # noqa: PTH113 (Path raises on a long text)
        return declared(text, read_text(Path(text)))
    if not re.search(r"[\s{<]", text):
        close = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(text, saved, 1))
        raise NotFoundError(f"{text!r} is no file and no saved query.{close} `hrmatch sparql --list` names them.")
    return declared("The query", text)


def declared(name: str, text: str) -> SavedQuery:
    """A query from text that is never taken for a name."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    parameters = tuple(Parameter(*found.groups()) for found in _PARAMETER.finditer(text))
    first, best = text.partition("\n")[0], _BEST.search(text)
    return SavedQuery(
        name, first.lstrip("# ") if first[:1] == "#" else "", parameters, int(best[1]) if best else 0, text
    )
