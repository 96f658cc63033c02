"""Training plans equal brute force."""

import math
from collections import Counter
from functools import cache
from itertools import permutations, product

import pytest
from planning_cases import Dice, most_placed, qualifies, scorer_for, subsets

from hrmatch.planning import optimiser
from hrmatch.planning.additions import acquire, insertion_costs, wants_of
from hrmatch.planning.catalogue import Course
from hrmatch.planning.plan import Planner
from hrmatch.planning.qualifying import Agency
from hrmatch.profiles import CourseTerms, Profile, Requirement, Terms


@pytest.fixture(scope="module")
def scorer(taxonomy):
    return scorer_for(taxonomy)


def holds(judge, cv, needed):
    return any(
        (
            item.concept == needed.concept
            or (needed.label, item.label) == ("forklift certificate", "reach truck certificate")
        )
        and item.expires is None
        and (item.level or 0) >= (needed.level or 0)
        for item in cv.items
    )


def can_take(judge, cv, courses):
    return all(
        holds(judge, acquire(cv, [item for earlier in courses[:place] for item in earlier.items], judge), needed)
        for place, course in enumerate(courses)
        for needed in course.prerequisites
    )


def cost_of(taken):
    total = 0
    for course, count in Counter(course for own in taken for course in own).items():
        seats = course.terms.seats or 1000
        if course.terms.per == "run":
            total += course.terms.price * math.ceil(count / seats)
        else:
            total += course.terms.price * count if count <= seats else math.inf
    return total


def outcomes(agency, courses, most):
    """The cost and the placements of every plan."""
    judge, choices = agency.judge, []
    for cv in map(agency.person, agency.pool.ids):
        bundles = [b for b in subsets(courses, most) if any(can_take(judge, cv, order) for order in permutations(b))]
        taught = [[item for course in bundle for item in course.items] for bundle in bundles]
        jobs = [tuple(n for n, job in enumerate(agency.jobs) if qualifies(judge, job, cv, own)) for own in taught]
        choices.append([(b, own) for b, own in zip(bundles, jobs, strict=True) if own or not b])
    placed = cache(lambda options: most_placed(options, agency.openings))
    return [(cost_of([b for b, _ in plan]), placed(tuple(own for _, own in plan))) for plan in product(*choices)]


def check(plan, every):
    for point in plan.curve:
        placed, cost = max((placed, -cost) for cost, placed in every if cost <= point.budget)
        assert (plan.baseline + point.additional, point.cost) == (placed, pytest.approx(-cost))
        assert point.bound == point.additional
    assert plan.rule_additional <= plan.additional and plan.rule_cost <= plan.budget
    assert sum(own.cost for own in plan.purchases) == pytest.approx(plan.cost)


@pytest.mark.parametrize("seed", range(30))
def test_a_plan_places_the_most_at_the_least_cost(scorer, seed, monkeypatch):
    dice = Dice(scorer, seed)
    agency, courses = dice.agency(4, 3), [dice.course(f"k{n}") for n in range(4)]
    if seed % 2:
        monkeypatch.setattr(optimiser, "_SMALL", 0)
    plan = Planner(agency, courses).plan(dice.random.randint(2, 7), 60)
    check(plan, outcomes(agency, courses, 3))
    for trainee in plan.trainees:
        taken = [courses[int(id[1:])] for id in trainee.courses]
        cv, job = agency.person(trainee.cv), agency.jobs[int(trainee.job[1:])]
        assert can_take(agency.judge, cv, taken)
        assert qualifies(agency.judge, job, cv, [item for course in taken for item in course.items])


@pytest.mark.parametrize("seed", range(4))
def test_without_a_catalogue_the_prices_are_insertion_costs(taxonomy, seed):
    agency = Dice(scorer_for(taxonomy, paths={"metric": "none"}), seed).agency(3, 2)
    items = list({item: None for job in agency.jobs for _, (item,) in wants_of(job, agency.judge)})
    prices = insertion_costs(items, agency.judge)
    courses = [Course("", "", (item,), CourseTerms(price)) for item, price in zip(items, prices, strict=True)]
    plan = Planner(agency, [], 2).plan(3, 60)
    assert plan.priced_by == "insertion costs"
    check(plan, outcomes(agency, courses, 2))


def test_forty_people_for_three_openings_place_three_with_courses_that_help_only_together(scorer):
    java, *_, welding, _, german, _, _ = Dice(scorer, 0).items
    needs = tuple(Requirement(item.facet, (item.concept,), (item.label,)) for item in (java, welding))
    people = {f"c{n:02}": Profile(f"c{n:02}", items=(german,)) for n in range(40)}
    job = Profile("j", requirements=needs, terms=Terms(openings=3))
    agency = Agency(scorer, scorer.pack(*people.values()), [job], people.__getitem__)
    courses = [Course(item.label, "", (item,), CourseTerms(10)) for item in (java, welding)]
    plan = Planner(agency, courses).plan(10_000, 60)
    assert (plan.additional, plan.cost, plan.cost_per_placement) == (3, 60, 20)
    assert Planner(agency, courses, 1).plan(10_000, 60).additional == 0
