"""What gaps, plan, assign and letter return. `msgspec.to_builtins` turns each into the command line's JSON."""

from typing import Literal

from msgspec import Struct

from hrmatch.profiles import Facet, Priority

Objective = Literal["score", "placements", "stable"]
GapStatus = Literal["missing", "too low", "related", "unconfirmed"]


class Verdict(Struct, frozen=True):
    """`coverage` is the share of the required price that is met. `blockers` say why a person does not qualify."""

    qualifies: bool
    coverage: float
    score: float
    blockers: tuple[str, ...]
    unconfirmed: tuple[str, ...]  # hard constraints that are neither known to pass nor to fail


class Gap(Struct, frozen=True):
    """A requirement that is not met in full. `counts` says whether qualifying depends on it."""

    need: str
    facet: Facet
    priority: Priority
    status: GapStatus
    have: str | None
    met: float
    cost: float
    counts: bool
    notes: tuple[str, ...]


class Addition(Struct, frozen=True):
    """Something to acquire. `effort` is its insertion cost, less the share that the person already has."""

    concept: str
    label: str
    facet: Facet
    level: str | None
    months: int | None
    effort: float


class AdditionSet(Struct, frozen=True):
    """`coverage` and `score` come from scoring the changed profile."""

    additions: tuple[Addition, ...]
    effort: float
    coverage: float
    score: float


class PairGaps(Struct, frozen=True):
    job: str
    cv: str
    verdict: Verdict
    threshold: float
    gaps: tuple[Gap, ...]
    sets: tuple[AdditionSet, ...]  # cheapest first; each is minimal
    warnings: tuple[str, ...]


class Opening(Struct, frozen=True):
    """A point on a person's skyline: no other set of additions opens as many vacancies for less."""

    additions: tuple[Addition, ...]
    effort: float
    gained: int
    jobs: tuple[str, ...]


class NearbyOccupation(Struct, frozen=True):
    concept: str
    label: str
    coverage: float
    missing: tuple[str, ...]
    openings: int


class PersonGaps(Struct, frozen=True):
    cv: str
    qualifies_for: tuple[str, ...]
    skyline: tuple[Opening, ...]
    occupations: tuple[NearbyOccupation, ...]
    warnings: tuple[str, ...]


class Relaxation(Struct, frozen=True):
    """`more` people qualify who did not; `fewer` no longer do, having relied on what is dropped."""

    changes: tuple[str, ...]
    more: int
    fewer: int
    cvs: tuple[str, ...]


class VacancyGaps(Struct, frozen=True):
    job: str
    openings: int
    qualified: int
    relaxations: tuple[Relaxation, ...]
    warnings: tuple[str, ...]


class SkillGap(Struct, frozen=True):
    """Any of `concepts` will do. `near_misses` lack it for a vacancy that they nearly fit; it alone converts some."""

    concepts: tuple[str, ...]
    label: str
    facet: Facet
    openings: int
    unfilled: int
    people: int
    near_misses: int
    converted: int


class Branch(Struct, frozen=True):
    """A concept with all that lie below it. An opening or a person counts once."""

    concept: str
    label: str
    facet: Facet
    openings: int
    unfilled: int
    people: int


class Sector(Struct, frozen=True):
    """An ISCO group or a place. `people` belong to it; `qualified` may come from anywhere."""

    name: str
    openings: int
    unfilled: int
    people: int
    qualified: int
    lacking: tuple[str, ...]


class MarketGaps(Struct, frozen=True):
    """`fillable` is the greatest number of openings that qualified people can fill at once."""

    people: int
    vacancies: int
    openings: int
    fillable: int
    near: float
    pairs: int
    skills: tuple[SkillGap, ...]
    branches: tuple[Branch, ...]
    groups: tuple[Sector, ...]
    places: tuple[Sector, ...]
    warnings: tuple[str, ...]


class Purchase(Struct, frozen=True):
    course: str
    title: str
    seats: int
    runs: int | None
    cost: float


class Trainee(Struct, frozen=True):
    """`courses` are in an order that their prerequisites allow."""

    cv: str
    courses: tuple[str, ...]
    days: float | None
    job: str
    coverage_before: float
    coverage_after: float
    unconfirmed: tuple[str, ...]  # hard constraints to confirm before paying for a seat


class Outcome(Struct, frozen=True):
    """What a budget buys. No plan within it adds more placements than `bound`."""

    budget: float
    cost: float
    additional: int
    bound: int


class Plan(Struct, frozen=True):
    """`gap` is (bound - additional) / bound. `rule_*` describe buying the most commonly missing skills."""

    budget: float
    cost: float
    baseline: int
    additional: int
    cost_per_placement: float | None
    bound: int
    gap: float
    gap_relative_to: str
    rule_additional: int
    rule_cost: float
    priced_by: Literal["catalogue", "insertion costs"]
    purchases: tuple[Purchase, ...]
    trainees: tuple[Trainee, ...]
    curve: tuple[Outcome, ...]
    caveat: str
    warnings: tuple[str, ...]


class Placement(Struct, frozen=True):
    """`best_job` and `reason` are set if the person scores higher for another vacancy."""

    cv: str
    job: str
    score: float
    qualifies: bool
    pinned: bool = False
    best_job: str | None = None
    best_score: float | None = None
    reason: str = ""


class Unplaced(Struct, frozen=True):
    cv: str
    best_job: str | None
    best_score: float | None
    reason: str


class FrontPoint(Struct, frozen=True):
    placements: int
    mean_score: float


class Assignment(Struct, frozen=True):
    """Under the objective `score`, no assignment has a total above `bound`. `exact` says that this one is optimal."""

    results: tuple[Placement, ...]
    objective: Objective
    openings: int
    total_score: float
    bound: float | None
    exact: bool
    front: tuple[FrontPoint, ...]
    unplaced: tuple[Unplaced, ...]
    warnings: tuple[str, ...]


class Suggestion(Struct, frozen=True):
    id: str
    title: str
    detail: str


class Feedback(Struct, frozen=True):
    """All that a letter's template can use. It holds nothing about other applicants."""

    cv: str
    job: str
    name: str
    title: str
    qualifies: bool
    conditions: tuple[str, ...]
    strengths: tuple[str, ...]
    not_found: tuple[str, ...]
    partly_found: tuple[str, ...]
    obstacles: tuple[str, ...]
    to_confirm: tuple[str, ...]
    smallest_change: tuple[str, ...]
    courses: tuple[Suggestion, ...]
    vacancies: tuple[Suggestion, ...]


class Letter(Struct, frozen=True):
    text: str
    feedback: Feedback
    warnings: tuple[str, ...]
