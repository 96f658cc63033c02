"""The courses on offer, and the bundles of them that qualify a person for a vacancy."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hrmatch.planning.additions import Menu, insertion_costs, name_of, need_for
from hrmatch.planning.kernels import MOST_OPTIONS
from hrmatch.planning.pruning import hopeful_rows
from hrmatch.planning.qualifying import Gate, Judge, Standing
from hrmatch.profiles import CourseTerms, Item, Profile
from hrmatch.scoring.pool import Pool


class Course(NamedTuple):
    id: str
    title: str
    items: tuple[Item, ...]
    terms: CourseTerms
    prerequisites: tuple[Item, ...] = ()


def course_of(profile: Profile, prerequisites: Iterable[Item], judge: Judge) -> Course:
    """A course teaches what is confidently linked. It gives no occupation."""
    items = tuple(
        item for item in profile.items if item.confidence >= judge.thresholds.confident and item.facet != "occupations"
    )
    terms = profile.course or CourseTerms(0)
    return Course(profile.id, profile.title or profile.id, items, terms, tuple(prerequisites))


class Catalogue:
    """With `direct`, a course counts only towards the vacancies that ask for the very thing that it teaches."""

    def __init__(self, judge: Judge, courses: Sequence[Course], direct: bool = False) -> None:
        self.judge, self.courses, self.direct = judge, courses, direct
        self.prices = np.array([course.terms.price for course in courses], float)
        self.per_run = np.array([course.terms.per == "run" for course in courses], bool)
        self.seats = np.array([course.terms.seats or np.inf for course in courses], float)
        self.menu = Menu(judge, [course.items for course in courses], self.prices)
        self._needed = list(dict.fromkeys(item for course in courses for item in course.prerequisites))
        self._needs = [frozenset(map(self._needed.index, course.prerequisites)) for course in courses]
        self._has_needs = np.array([*map(bool, self._needs), False])
        self._is_free = ~self.per_run & np.isinf(self.seats) & ~self._has_needs[:-1]

    @classmethod
    def of_insertion_costs(cls, judge: Judge, items: Sequence[Item]) -> "Catalogue":
        """A course for each item, priced at its insertion cost."""
        priced = zip(items, insertion_costs(items, judge).tolist(), strict=True)
        return cls(judge, [Course(name_of(i), name_of(i), (i,), CourseTerms(price)) for i, price in priced], True)

    def warnings(self) -> Iterator[str]:
        for course in self.courses:
            if not course.items:
                yield f"The course {course.id} teaches nothing that is confidently linked. List its `skills`."
            for item in (item for item in course.prerequisites if not item.linked):
                yield f"The course {course.id} needs {item.label!r}, an unknown concept. See `hrmatch kb search`."

    def held(self, pool: Pool) -> np.ndarray:
        """Row x prerequisite: whether it holds that concept or one below it, at a level not known to be too low."""
        return pool.remember(("prerequisites", self), lambda: self._holders(pool))

    def _holders(self, pool: Pool) -> np.ndarray:
        taxonomy, items = self.judge.scorer.taxonomy, pool.items
        held, owners = np.zeros((len(pool), len(self._needed)), bool), np.repeat(pool.rows, np.diff(pool.item_starts))
        valid = (items["expires"] == 0) | (items["expires"] >= self.judge.scorer.as_of.toordinal())
        for place, item in enumerate(self._needed):
            keys, similarities = self.judge.scorer.near(item.concept)
            keys = keys[similarities == 1]
            if item.concept in taxonomy.numbers:
                keys = np.append(keys, taxonomy.keys[taxonomy.subtree(taxonomy.numbers[item.concept])])
            meets = np.isin(pool.keys, keys)[items["slot"]]
            high = (items["level"] < 0) | (items["level"] >= (item.level or 0))
            held[owners[meets & valid & high], place] = True
        return held

    @cached_property
    def _gives(self) -> list[frozenset[int]]:
        return [frozenset(np.flatnonzero(row).tolist()) for row in self._holders(self.menu.pool)]

    def in_order(self, bundle: Iterable[int], held: np.ndarray) -> list[int]:
        """Those of the courses that a person can take, in an order that their prerequisites allow."""
        have, left, order = set(np.flatnonzero(held).tolist()), sorted(bundle), []
        while (course := next((own for own in left if self._needs[own] <= have), None)) is not None:
            left.remove(course)
            order.append(course)
            have |= self._gives[course]
        return order

    def _completed(self, bundle: frozenset[int], held: np.ndarray, most: int) -> Iterator[frozenset[int]]:
        """The bundle, with the courses that give its prerequisites."""
        order = self.in_order(bundle, held)
        if len(order) == len(bundle):
            yield bundle
        elif len(bundle) < most:
            unmet = {need for course in bundle.difference(order) for need in self._needs[course] if not held[need]}
            for course, gives in enumerate(self._gives):
                if gives & unmet and course not in bundle:
                    yield from self._completed(bundle | {course}, held, most)

    def bundles(self, gate: Gate, pool: Pool, standing: Standing, most: int) -> np.ndarray:
        """Rows of a person and courses, padded by -1, that qualify them. Without limits on seats, the cheapest."""
        options = self.menu.useful(gate, direct=self.direct)
        rows, bundles = self.menu.bundles(gate, pool, standing, options, most, bool(self._is_free[options.rows].all()))
        plain, completed = ~self._has_needs[bundles].any(axis=1), set()
        for row, bundle in zip(rows[~plain].tolist(), bundles[~plain].tolist(), strict=True):
            for whole in self._completed(frozenset(bundle) - {-1}, self.held(pool)[row], most):
                completed.add((row, *sorted(whole), *[-1] * (MOST_OPTIONS - len(whole))))
        extra = np.array(sorted(completed), np.int64).reshape(-1, 1 + MOST_OPTIONS)
        return np.concatenate([np.column_stack([rows, bundles])[plain], extra])

    def teaching(self, *items: Item) -> list[int]:
        """The courses that meet a need for any of the items in full, cheapest seat first."""
        offer, pool = self.judge.plain.offer(Profile("", requirements=(need_for(*items),))), self.menu.pool
        found = hopeful_rows(offer, pool, offer.haves(pool), 0)
        found = found[offer.distances(pool, found).sum(axis=1) == 0]
        seat_prices = self.prices / np.where(self.per_run & np.isfinite(self.seats), self.seats, 1)
        return found[np.argsort(seat_prices[found], kind="stable")].tolist()

    def units(self, seats: np.ndarray) -> np.ndarray:
        """By course, the seats or runs to pay for."""
        return np.where(self.per_run, np.maximum(np.ceil(seats / self.seats), seats > 0), seats)

    def seats_in(self, bundles: np.ndarray) -> np.ndarray:
        return np.bincount(bundles[bundles >= 0], minlength=len(self.courses))

    def cost(self, bundles: np.ndarray) -> float:
        return round(float(self.units(self.seats_in(bundles)) @ self.prices), 6)

    def next_seat(self, course: int, taken: float) -> float:
        """What one more seat costs; infinite if there is none."""
        if self.per_run[course]:
            return self.prices[course] * (taken % self.seats[course] == 0)
        return self.prices[course] if taken < self.seats[course] else np.inf
