"""A logged decision, in the types in which it was given."""

from typing import Any

import msgspec
from msgspec import Struct

from hrmatch.planning.results import Assignment, Letter
from hrmatch.store.log import Logged
from hrmatch.workspace.results import Match, Shortlist
from hrmatch.workspace.skylines import Skyline

_TYPES: dict[str, type] = {"skyline": Skyline, "assign": Assignment, "letter": Letter}


class Decision(Struct, frozen=True):
    """`result` is None if its subject has been erased. `erased_places` count from 1 in the results as given."""

    entry: Logged
    asked: dict[str, Any]
    result: Shortlist | Skyline | Assignment | Letter | dict[str, Any] | None
    erased_places: tuple[int, ...]


def decision_of(entry: Logged, content: dict[str, Any]) -> Decision:
    given = content["result"] or {}
    places = tuple(place for place, row in enumerate(given.get("results", ()), 1) if row is None)
    result = compacted(content["result"])
    if result and entry.action == "top":
        matches = msgspec.convert(result["results"], tuple[Match, ...])
        result = Shortlist(matches, result["exact"], result["excluded"], tuple(result["warnings"]))
    elif result and entry.action in _TYPES:
        if places and entry.action == "assign":
            result["total_score"] = sum(row["score"] for row in result["results"])
        result = msgspec.convert(result, _TYPES[entry.action])
    return Decision(entry, compacted(content["asked"]), result, places)


def compacted(value: Any) -> Any:
    """Without the gaps that redaction leaves in lists."""
    if isinstance(value, dict):
        return {key: compacted(part) for key, part in value.items()}
    return [compacted(part) for part in value if part is not None] if isinstance(value, list) else value
