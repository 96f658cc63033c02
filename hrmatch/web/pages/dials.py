"""The cost model's values that the page offers, and a model with the values that it sends back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hrmatch.errors import InputError
from hrmatch.profiles import FACETS
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.scorer import APPLICANT_CRITERIA
from hrmatch.web.wording import CRITERIA


class Dial(NamedTuple):
    """`least` and `most` bound the slider. Its number may be typed beyond them."""

    table: str
    key: str
    name: str
    least: float
    most: float
    hint: str = ""


class Panel(NamedTuple):
    title: str
    meaning: str
    dials: list[Dial]


def _weights(side: str, criteria: tuple[str, ...]) -> list[Dial]:
    return [Dial(side, name, CRITERIA[name].name, 0, 2, CRITERIA[name].meaning) for name in criteria]


PANELS = (
    Panel(
        "When something is missing",
        "What it costs to lack something that the vacancy asks for (the insertion cost).",
        [Dial("insertion", facet, CRITERIA[facet].name, 0.1, 5) for facet in FACETS],
    ),
    Panel(
        "When someone has more than is asked",
        "Above zero it counts against them, and below zero for them (the deletion cost).",
        [Dial("deletion", facet, CRITERIA[facet].name, -1, 1) for facet in FACETS],
    ),
    Panel(
        "What matters to the employer",
        "Zero leaves a criterion out.",
        [
            Dial("employer", "concepts", "Requirements", 0, 3, "All that is missing or extra, as priced above"),
            *_weights("employer", ("evidence", "role", "lexical", "seniority")),
            Dial("employer", "beta", "This side as a whole", 0, 3),
        ],
    ),
    Panel(
        "What matters to the candidate",
        "Zero leaves a criterion out.",
        [*_weights("applicant", APPLICANT_CRITERIA), Dial("applicant", "beta", "This side as a whole", 0, 3)],
    ),
    Panel(
        "Near misses",
        "How much is given for coming close.",
        [
            Dial("prices", "preferred", "Nice to have", 0.05, 1, "What it counts, against 1 for a requirement"),
            Dial("paths", "decay", "Strictness", 0.05, 3, "The higher, the less a related skill stands in"),
            Dial("fit", "level_step", "One level too low", 0.05, 1, "The share that still counts"),
        ],
    ),
)
NAMED_TABLES = {
    "insertion.concepts": "is missing",
    "insertion.subtrees": "or anything under it is missing",
    "deletion.concepts": "is extra",
    "deletion.subtrees": "or anything under it is extra",
}


def turned(start: Costs, fields: Mapping[str, str]) -> Costs:
    """A field is named as its parameter is in a cost file. One that is absent keeps its value."""
    changes: dict[str, dict[str, Any]] = {}
    for dial in (dial for panel in PANELS for dial in panel.dials):
        if (given := fields.get(f"{dial.table}.{dial.key}")) is not None:
            changes.setdefault(dial.table, {})[dial.key] = _number(given, dial.name)
    if "prices.weighting" in fields:
        changes.setdefault("prices", {})["weighting"] = fields["prices.weighting"]
    named = dict(fields)
    if (concept := fields.get("new_concept", "").strip()) and fields.get("new_cost"):
        named[f"{fields.get('new_table')}.{concept}"] = fields["new_cost"]
    for field, given in named.items():
        table, kind, name = (*field.split(".", 2), "", "")[:3]
        if f"{table}.{kind}" in NAMED_TABLES:
            changes.setdefault(table, {}).setdefault(kind, {})[name] = _number(given, name)
    return start.changed(**changes)


def _number(text: str, name: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{name} needs a number, such as 1.5.") from None
