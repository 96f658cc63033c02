"""Who should take which courses, so that the most additional people are placed."""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from hrmatch.planning.additions import acquire, least_to_reach
from hrmatch.planning.catalogue import Catalogue, Course
from hrmatch.planning.kernels import MOST_OPTIONS
from hrmatch.planning.market import Demand, people_by_want
from hrmatch.planning.matching import Pairs, heaviest_matching, largest_matching
from hrmatch.planning.optimiser import Optimiser
from hrmatch.planning.qualifying import Agency
from hrmatch.planning.results import Outcome, Plan, Purchase, Trainee
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.terms import Status

CAVEAT = (
    "These results are modelled, not observed. They assume that everyone passes their courses, that the vacancies "
    "stay open, and that whoever qualifies is hired."
)
_CURVE = (0.25, 0.5, 0.75, 1.5, 2.0)  # shares of the budget

Enrolments = dict[int, list[int]]  # by row of the pool, the courses


def _ways(agency: Agency, catalogue: Catalogue, demand: Demand, most: int, job: int) -> tuple[np.ndarray, np.ndarray]:
    """For one vacancy, rows of a person and the courses that qualify them; and what its near misses lack."""
    gate = agency.gate(job)
    least = least_to_reach(gate, catalogue.menu.useful(gate, direct=catalogue.direct), most)
    standing = gate.standing(agency.pool, min(least, gate.share(agency.judge.near)))
    ready = np.full((standing.qualifies.sum(), 1 + MOST_OPTIONS), -1)
    ready[:, 0] = standing.rows[standing.qualifies]
    table = np.concatenate([ready, catalogue.bundles(gate, agency.pool, standing, most)])
    return table, demand.lacking(job, gate, standing)


class Planner:
    """Finds once all the ways to qualify; then plans for any budget."""

    def __init__(self, agency: Agency, courses: Sequence[Course], most: int = MOST_OPTIONS) -> None:
        self.agency, self.most, self._demand = agency, most, Demand(agency)
        judge, pool = agency.judge, agency.pool
        self.catalogue = (
            Catalogue(judge, courses) if courses else Catalogue.of_insertion_costs(judge, self._demand.items)
        )
        found = list(agency.each_job("Ways to qualify", partial(_ways, agency, self.catalogue, self._demand, most)))
        tables, lacking = [table for table, _ in found], [own for _, own in found]
        self._pairs = Pairs.by_job([table[:, 0] for table in tables])
        self._bundles = np.concatenate([np.zeros((0, MOST_OPTIONS), np.int64), *(table[:, 1:] for table in tables)])
        self._ready = np.flatnonzero(self._bundles[:, 0] < 0)
        self._start = self._ready[largest_matching(self._pairs.take(self._ready), agency.openings)]
        self._lacking: csr_array = people_by_want(lacking, len(pool), len(self._demand.wants))
        self._optimiser = Optimiser(self._pairs, self._bundles, agency.openings, self.catalogue, self._start)

    def plan(self, budget: float, seconds: float, curve: bool = True) -> Plan:
        """The solver has half of `seconds` for the budget itself, and the rest for the curve."""
        deadline, baseline = time.monotonic() + seconds, len(self._start)
        solution = self._optimiser.solve(budget, seconds / 2 if curve else seconds)
        by_rule = self.by_rule(budget)
        outcomes = [(own, self.placed(own)) for own in (self._enrolments(self._best_suited(solution.columns)), by_rule)]
        enrolments, placed = max(outcomes, key=lambda outcome: len(outcome[1].people))
        jobs = dict(zip(placed.people.tolist(), placed.jobs.tolist(), strict=True))
        enrolments = {row: courses for row, courses in enrolments.items() if row in jobs}
        cost, additional = self._cost(enrolments), len(jobs) - baseline
        bound = max(solution.bound - baseline, additional)
        own = Outcome(budget, cost, additional, bound)
        return Plan(
            budget=budget,
            cost=cost,
            baseline=baseline,
            additional=additional,
            cost_per_placement=cost / additional if additional else None,
            bound=bound,
            gap=(bound - additional) / max(bound, 1),
            gap_relative_to=f"the most additional placements of any plan with up to {self.most} "
            f"course{'s' * (self.most > 1)} a person",
            rule_additional=len(outcomes[1][1].people) - baseline,
            rule_cost=self._cost(by_rule),
            priced_by="insertion costs" if self.catalogue.direct else "catalogue",
            purchases=self._purchases(enrolments),
            trainees=self._trainees(enrolments, jobs),
            curve=self._curve(own, deadline) if curve and budget else (own,),
            caveat=CAVEAT,
            warnings=(*self.agency.warnings, *self.catalogue.warnings()),
        )

    def _curve(self, own: Outcome, deadline: float) -> tuple[Outcome, ...]:
        points, baseline = [own], len(self._start)
        for done, share in enumerate(_CURVE):
            budget = share * own.budget
            columns, bound = self._optimiser.solve(budget, (deadline - time.monotonic()) / (len(_CURVE) - done))
            cost = self.catalogue.cost(self._bundles[columns])
            points.append(Outcome(budget, cost, len(columns) - baseline, bound - baseline))
        return tuple(
            Outcome(point.budget, best.cost, best.additional, min(p.bound for p in points if p.budget >= point.budget))
            for point in sorted(points, key=lambda point: point.budget)
            for best in [max((p for p in points if p.budget <= point.budget), key=lambda p: (p.additional, -p.cost))]
        )

    def _best_suited(self, columns: np.ndarray) -> np.ndarray:
        """The same courses for the same vacancies, given to the people who score highest for those today."""
        kinds = np.column_stack([self._pairs.jobs, np.sort(self._bundles, axis=1)])
        keys = np.ravel_multi_index(tuple(kinds.T + 1), tuple(kinds.max(axis=0, initial=0) + 2))
        slots, sizes = np.unique(keys[columns], return_counts=True)
        rivals = np.flatnonzero(np.isin(keys, slots))
        people, jobs = self._pairs.take(rivals)
        fits = np.zeros(len(rivals))
        for job in np.unique(jobs).tolist():
            offer = self.agency.gate(job).offer
            fits[jobs == job] = np.exp(-offer.score(self.agency.pool, people[jobs == job]).penalty)
        pairs = Pairs(people, np.searchsorted(slots, keys[rivals]))
        return rivals[heaviest_matching(pairs, fits + len(columns), sizes)]

    def _enrolments(self, columns: np.ndarray) -> Enrolments:
        chosen = zip(self._pairs.people[columns].tolist(), self._bundles[columns].tolist(), strict=True)
        return {row: [course for course in bundle if course >= 0] for row, bundle in chosen if bundle[0] >= 0}

    def by_rule(self, budget: float) -> Enrolments:
        """Buy the skill that the most near misses lack for all of them, the unplaced first; then the next skill."""
        catalogue, lacking = self.catalogue, self._lacking.tocsc()
        held, seats = catalogue.held(self.agency.pool), np.zeros(len(catalogue.courses))
        enrolments: Enrolments = {}
        counts = np.diff(lacking.indptr)
        for want in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
            rows = lacking.indices[lacking.indptr[want] : lacking.indptr[want + 1]]
            courses = catalogue.teaching(*self._demand.wants[want])
            for row in rows[np.argsort(np.isin(rows, self._pairs.people[self._start]), kind="stable")].tolist():
                taken = enrolments.get(row, [])
                for course in courses if len(taken) < self.most and set(taken).isdisjoint(courses) else ():
                    price = catalogue.next_seat(course, seats[course])
                    if price <= budget and course in catalogue.in_order([*taken, course], held[row]):
                        enrolments[row], budget = [*taken, course], budget - price
                        seats[course] += 1
                        break
        return enrolments

    def _trained(self, enrolments: Enrolments) -> Pool:
        agency, courses = self.agency, self.catalogue.courses
        return agency.scorer.pack(
            *(
                acquire(
                    agency.person(agency.pool.id(row)), [i for own in taken for i in courses[own].items], agency.judge
                )
                for row, taken in enrolments.items()
            )
        )

    def placed(self, enrolments: Enrolments) -> Pairs:
        """A largest matching after the training, found by scoring the changed profiles. It prefers the untrained."""
        rows, trained = np.array(list(enrolments), np.int64), self._trained(enrolments)
        gates = map(self.agency.gate, range(len(self.agency.jobs)))
        after = Pairs.by_job([rows[gate.qualified(trained, (self.agency.pool, rows))] for gate in gates])
        pairs = Pairs(*np.unique(np.concatenate([self._pairs.take(self._ready), after], axis=1), axis=1))
        weights = np.where(np.isin(pairs.people, rows), 1 - 0.5 / (len(rows) + 1), 1.0)
        return pairs.take(heaviest_matching(pairs, weights, self.agency.openings))

    def _cost(self, enrolments: Enrolments) -> float:
        return self.catalogue.cost(np.array([course for own in enrolments.values() for course in own], np.int64))

    def _purchases(self, enrolments: Enrolments) -> tuple[Purchase, ...]:
        catalogue = self.catalogue
        seats = catalogue.seats_in(np.array([course for own in enrolments.values() for course in own], np.int64))
        bought = [
            Purchase(course.id, course.title, count, int(units) if per_run else None, units * course.terms.price)
            for course, count, units, per_run in zip(
                catalogue.courses, seats.tolist(), catalogue.units(seats).tolist(), catalogue.per_run, strict=True
            )
            if count
        ]
        return tuple(sorted(bought, key=lambda purchase: (-purchase.cost, purchase.course)))

    def _trainees(self, enrolments: Enrolments, jobs: dict[int, int]) -> tuple[Trainee, ...]:
        pool, trained, trainees = self.agency.pool, self._trained(enrolments), []
        for place, (row, taken) in enumerate(enrolments.items()):
            gate = self.agency.gate(jobs[row])
            courses = [
                self.catalogue.courses[n] for n in self.catalogue.in_order(taken, self.catalogue.held(pool)[row])
            ]
            days = [course.terms.days for course in courses if course.terms.days is not None]
            before, after = (
                gate.met(own, np.array([n])).sum() / gate.price for own, n in ((pool, row), (trained, place))
            )
            duration = sum(days) if len(days) == len(courses) else None
            checks = gate.offer.checks(trained, np.array([place]))
            unsure = tuple(check.name for check in checks if check.statuses[0] == Status.UNKNOWN)
            ids = tuple(course.id for course in courses)
            trainees.append(Trainee(pool.id(row), ids, duration, gate.job.id, float(before), float(after), unsure))
        return tuple(sorted(trainees, key=lambda trainee: (trainee.job, trainee.cv)))
