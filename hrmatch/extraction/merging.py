"""One item for each concept, and one requirement for each concept or ladder."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from hrmatch.profiles import FACETS, Item, Requirement, Step

_ORIGINS = ("inferred", "stated", "corrected")


def merged_items(items: Iterable[Item]) -> tuple[Item, ...]:
    """In a fixed order, so that the order in which a record lists them changes nothing."""
    same: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        same[item.concept].append(item)
    return tuple(sorted(map(_merged_item, same.values()), key=lambda item: (FACETS.index(item.facet), item.concept)))


def _merged_item(same: list[Item]) -> Item:
    if len(same) == 1:
        return same[0]
    best = max(same, key=lambda item: (_ORIGINS.index(item.origin), item.confidence))
    if best.origin == "corrected":
        return best
    known = {name: [v for item in same if (v := getattr(item, name)) is not None] for name in _GREATEST}
    greatest = {name: max(values, default=None) for name, values in known.items()}
    if best.last_used is None and best.origin == "stated":
        greatest["last_used"] = None
    return replace(best, confidence=max(item.confidence for item in same), **greatest)


_GREATEST = ("level", "months", "last_used", "expires")


def merged_requirements(requirements: Iterable[Requirement]) -> tuple[Requirement, ...]:
    """The strictest required step, and above it a preferred one if that asks for more."""
    same: dict[frozenset[str], list[Requirement]] = defaultdict(list)
    for requirement in requirements:
        same[frozenset(requirement.concepts)].append(requirement)
    merged = map(_merged_requirement, same.values())
    return tuple(sorted(merged, key=lambda need: (FACETS.index(need.facet), sorted(need.concepts))))


def _merged_requirement(same: list[Requirement]) -> Requirement:
    steps = [step for requirement in same for step in requirement.steps]
    first, *rest = (
        _strictest(own)
        for priority in ("required", "preferred")
        if (own := [s for s in steps if s.priority == priority])
    )
    higher = [s for s in rest if (s.level or 0) > (first.level or 0) or (s.months or 0) > (first.months or 0)]
    best = max(same, key=lambda need: (need.priority == "required", need.confidence))
    return replace(best, steps=(first, *higher), mandatory=any(need.mandatory for need in same))


def _strictest(steps: list[Step]) -> Step:
    return Step(
        steps[0].priority,
        max(step.weight for step in steps),
        max((step.level for step in steps if step.level is not None), default=None),
        max((step.months for step in steps if step.months is not None), default=None),
    )
