"""What a learned model changed, in words."""

from collections.abc import Iterator, Mapping

from hrmatch.learning.feedback import SIDES
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.costs_text import Key, parameters_of
from hrmatch.scoring.prices import costs_by_concept
from hrmatch.taxonomy.taxonomy import Taxonomy

_SURE = 3.0  # standard errors; with dozens of dials, two arise by chance
_NOTABLE = 1.2  # a factor
_EXTRAS = {"education": "degrees", "occupations": "past occupations"}
_CRITERIA = {
    "concepts": "meeting the requirements",
    "evidence": "evidence in the CV's text",
    "role": "being that kind of worker",
    "lexical": "shared words",
    "vagueness": "how vague the advert is",
    "category": "the job category",
    "wishes": "the wished occupations",
    "hours": "working hours",
    "contract": "the kind of contract",
}


def findings(start: Costs, costs: Costs, sureness: Mapping[Key, float], taxonomy: Taxonomy) -> Iterator[str]:
    """The surest first. A change of less than three standard errors is called probable."""
    before, after = parameters_of(start), parameters_of(costs)
    for key in sorted(sureness, key=lambda key: -sureness[key]):
        was, name = before.get(key, 0.0), key[-1]
        if len(key) == 3:
            number = taxonomy.require(name)
            was = float(costs_by_concept(getattr(start, key[0]), taxonomy)[number])
            name = f"{taxonomy.facet(number)} in {taxonomy.labels[number]}"
        if said := _said(key, name, was, after[key]):
            yield said if sureness[key] >= _SURE else f"probably {said}"
    if costs.prices.weighting != start.prices.weighting:
        verb = "adds a requirement's weight to" if costs.prices.weighting == "additive" else "multiplies a weight by"
        yield f"{verb} its insertion cost"
    for side in SIDES:
        was, now = before[side, "beta"], after[side, "beta"]
        if was != now:
            yield f"sets the {side}'s β from {was:g} to {now:g}, so that an even chance of acceptance scores about 0.5"


def _said(key: Key, name: str, was: float, now: float) -> str | None:
    if key[0] == "deletion":
        extras = f"extra {_EXTRAS.get(name, name)}"
        if was * now > 0:
            extras += " more" if abs(now) > abs(was) else " less"
        return f"{'penalises' if now > 0 else 'rewards'} {extras} (deletion cost {now:g})" if now != was else None
    if not was or 1 / _NOTABLE < now / was < _NOTABLE:
        return None
    factor = f"{now / was:.2g} times as much"
    match key:
        case ("insertion", *_):
            return f"values {name} {factor}"
        case ("paths", _):
            return f"accepts near substitutes {'less' if now > was else 'more'} readily (decay {now:g})"
        case ("prices", "preferred"):
            return f"values what is only preferred {factor}"
        case ("sections", _):
            return f"trusts the CV's {name} section {factor}"
        case ("employer" | "applicant", _):
            return f"weighs {_CRITERIA.get(name, name)} {factor}"
    return None
