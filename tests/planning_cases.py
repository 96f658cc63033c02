"""Small random agencies, and the plainest reading of "qualifies" to check the planners against."""

import datetime
import random
from functools import lru_cache
from itertools import combinations, product

from msgspec.structs import replace

from hrmatch.planning.additions import acquire
from hrmatch.planning.catalogue import Course
from hrmatch.planning.qualifying import Agency
from hrmatch.profiles import CourseTerms, Item, Profile, Requirement, Step, Terms
from hrmatch.profiles.terms import Pay
from hrmatch.scoring.costs import load_costs
from hrmatch.scoring.scorer import Scorer
from hrmatch.scoring.terms import Status

TODAY = datetime.date(2024, 2, 29)
CONCEPTS = {
    "skills": ["Java", "C#", "Python", "Docker", "Kubernetes", "MIG welding", "TIG welding"],
    "languages": ["German"],
    "licences": ["forklift certificate", "reach truck certificate"],
}


def scorer_for(taxonomy, **changes):
    thresholds = {"coverage": 0.65, "role_floor": 0.3, "confident": 0.7}
    return Scorer(taxonomy, load_costs("concepts").changed(qualifying=thresholds, **changes), TODAY)


class Dice:
    def __init__(self, scorer, seed):
        self.scorer, self.random = scorer, random.Random(seed)
        taxonomy = scorer.taxonomy
        self.items = [
            Item(facet, taxonomy.uris[taxonomy.require(name, facet)], name)
            for facet, names in CONCEPTS.items()
            for name in names
        ]

    def some(self, least, most):
        chosen = self.random.sample(self.items, self.random.randint(least, most))
        return [replace(i, level=self.random.randint(2, 5)) if i.facet == "languages" else i for i in chosen]

    def person(self, id):
        pick = self.random.choice
        items = [
            replace(item, months=pick([None, 6, 40]), confidence=pick([1, 1, 0.6]), expires=pick([None] * 7 + [_PAST]))
            for item in self.some(1, 4)
        ]
        terms = Terms(pay=pick([None, None, Pay(min=20_000), Pay(min=28_000, max=40_000)]))
        return Profile(id, items=tuple(items), terms=terms, complete=pick([(), ("licences", "languages")]))

    def job(self, id, most=5):
        pick = self.random.choice
        needs = [
            Requirement(
                item.facet,
                (item.concept,),
                (item.label,),
                (Step(pick(["required"] * 5 + ["preferred"]), pick([1, 1, 2]), item.level, pick([None] * 4 + [24])),),
                confidence=pick([1] * 7 + [0.5]),
                mandatory=item.facet != "skills" and self.random.random() < 0.4,
            )
            for item in self.some(2, most)
        ]
        terms = Terms(openings=pick([1, 1, 2]), pay=pick([None, Pay(max=26_000), Pay(max=34_000)]))
        return Profile(id, requirements=tuple(needs), terms=terms)

    def course(self, id):
        pick = self.random.choice
        terms = CourseTerms(pick([1, 2, 3]), pick(["seat", "seat", "run"]), pick([None, 1, 2]))
        return Course(id, id, tuple(self.some(1, 2)), terms, tuple(self.some(1, 1)) if pick([0, 0, 1]) else ())

    def agency(self, people, jobs):
        cvs = {f"c{n:02}": self.person(f"c{n:02}") for n in range(people)}
        vacancies = [self.job(f"j{n}") for n in range(jobs)]
        return Agency(self.scorer, self.scorer.pack(*cvs.values()), vacancies, cvs.__getitem__)


_PAST = datetime.date(2020, 1, 1)


@lru_cache(maxsize=64)
def _offers(judge, job):
    kept = tuple(job.requirements[place] for place in judge.counted(job))
    return judge.scorer.offer(job), judge.scorer.offer(replace(job, requirements=kept))


@lru_cache(maxsize=64)
def _packed(judge, cv, added):
    return judge.scorer.pack(acquire(cv, added, judge))


def coverage(judge, job, cv, added=()):
    """From the edit distance to a vacancy cut down to the requirements that count."""
    offer, pool = _offers(judge, job)[1], _packed(judge, cv, tuple(added))
    return 1 - offer.distances(pool, pool.rows).sum() / offer.price if offer.price else 0.0


def qualifies(judge, job, cv, added=()):
    """As the CV stands, or with additions that leave no mandatory item unconfirmed."""
    if added and qualifies(judge, job, cv):
        return True
    if coverage(judge, job, cv, added) < judge.thresholds.coverage - 1e-9:
        return False
    pool, mandatory = _packed(judge, cv, tuple(added)), [need.label for need in job.requirements if need.mandatory]
    return not any(
        check.statuses[0] == Status.FAIL or (added and check.name in mandatory and check.statuses[0] != Status.PASS)
        for check in _offers(judge, job)[0].checks(pool, pool.rows)
    )


def subsets(values, most):
    return [subset for size in range(most + 1) for subset in combinations(values, size)]


def matchings(options, openings):
    """Every way to give each person one of their options, or None, within the openings."""
    for choice in product(*([None, *own] for own in options)):
        if all(choice.count(job) <= room for job, room in enumerate(openings)):
            yield choice


def most_placed(options, openings):
    return max(len(choice) - choice.count(None) for choice in matchings(options, openings))
