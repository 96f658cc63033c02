"""Where the marks of a bar or a plot stand. The templates draw them as SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hrmatch.workspace.skylines import Point, Skyline


class Loss(NamedTuple):
    criterion: str
    penalty: float
    start: float
    points: float


def losses(penalties: Mapping[str, float]) -> list[Loss]:
    """The points that a score falls short of 100, shared out in proportion to the penalties; the greatest first."""
    total, found, start = sum(penalties.values()), [], 0.0
    for criterion, penalty in sorted(penalties.items(), key=lambda pair: -pair[1]):
        if penalty > 0:
            found.append(Loss(criterion, penalty, start, 100 * -math.expm1(-total) * penalty / total))
            start += found[-1].points
    return found


class Dot(NamedTuple):
    """All who stand at one place. `x` and `y` run from 0 to 100, and more is better."""

    x: float
    y: float
    layer: int
    members: list[Point]


class Scatter(NamedTuple):
    dots: Sequence[Dot]
    lowest: tuple[int, int]  # where the axes start


def scatter(skyline: Skyline) -> Scatter:
    """The dots by layer, and from left to right."""
    places: dict[tuple[float, ...], Dot] = {}
    for point in skyline:
        x, y = (_fit(name, point.criteria[name]) for name in skyline.by)
        places.setdefault((x, y, point.layer), Dot(x, y, point.layer, [])).members.append(point)
    dots = sorted(places.values(), key=lambda dot: (dot.layer, dot.x))
    return Scatter(dots, (_start([dot.x for dot in dots]), _start([dot.y for dot in dots])))


def _start(values: list[float]) -> int:
    return min(int(min(values, default=0) // 20) * 20, 80)


def _fit(criterion: str, value: float) -> float:
    """A whole side's value is a penalty, and any other a mismatch."""
    return 100 * (math.exp(-value) if criterion in ("employer", "applicant") else max(1 - value, 0))
